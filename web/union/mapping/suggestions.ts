import { groupBy } from '../../../jobs/collections.ts';
import type { PlanReport } from '../../../jobs/records/reports.ts';
import { holdsTimes } from '../time-column.ts';
import { type Column, isAdded, isOnlyDefault, membersWithBoth, namesInMembers } from './columns.ts';

const WEIGHTS = { name: 4, type: 2, place: 1 };
/** Every pair is scored, so very wide and ragged unions go without. */
const MOST_PARTIAL = 60;
/** Below this length one more letter makes another word, as `county` and `country`. */
const SHORTEST_MISSPELT = 7;

const bare = (name: string) => name.toLowerCase().replace(/[\s_.-]/g, '');

function kindOf(column: Column): string {
  if (/^u?int/.test(column.type)) return 'whole number';
  if (/^(decimal|double|float)/.test(column.type)) return 'fraction';
  return holdsTimes(column) ? 'time' : column.type;
}

/** They are the same, apart from letter case, separators and one letter more or less. */
function haveLikeNames(a: Column, b: Column): boolean {
  const [short = '', long = ''] = [bare(a.name), bare(b.name)].sort((x, y) => x.length - y.length);
  if (short === long) return true;
  if (short.length < SHORTEST_MISSPELT) return false;
  return [...long].some((letter, at) => !/\d/.test(letter) && long.slice(0, at) + long.slice(at + 1) === short);
}

function scorerOf(plan: PlanReport): (a: Column, b: Column) => number {
  const names = namesInMembers(plan);
  const placesOf = ({ name }: Column) => names.map((own) => own.indexOf(name)).filter((place) => place >= 0);
  const places = new Map(plan.columns.map((column) => [column, placesOf(column)]));
  const sharePlace = (a: Column, b: Column) => places.get(a)?.some((place) => places.get(b)?.includes(place));
  return (a, b) =>
    (haveLikeNames(a, b) ? WEIGHTS.name : 0) +
    (kindOf(a) === kindOf(b) ? WEIGHTS.type : 0) +
    (sharePlace(a, b) ? WEIGHTS.place : 0);
}

const partialColumns = ({ columns }: PlanReport) =>
  columns.filter((column) => !isAdded(column) && !isOnlyDefault(column) && column.sources.includes(false));

const partnersOf = (plan: PlanReport, column: Column) =>
  partialColumns(plan).filter((other) => membersWithBoth(plan, column, other).length === 0);

/** The columns that this one could be merged with, the likeliest first. */
export function candidatesFor(plan: PlanReport, column: Column): Column[] {
  const score = scorerOf(plan);
  return partnersOf(plan, column).sort((a, b) => score(column, b) - score(column, a));
}

/** The pairs of columns that are probably one: each is the other's single best partner. A wrong suggestion is worse than none. */
export function likelyPairs(plan: PlanReport): [Column, Column][] {
  const partial = partialColumns(plan);
  if (partial.length > MOST_PARTIAL) return [];
  const score = scorerOf(plan);
  function bestFor(column: Column): Column | undefined {
    const byScore = groupBy(partnersOf(plan, column), (other) => score(column, other));
    const top = Math.max(...byScore.keys());
    const [best, rival] = byScore.get(top) ?? [];
    // Most columns are text, so for them a like type and place are mere chance.
    const least = ['text', 'empty'].includes(kindOf(column)) ? WEIGHTS.name : WEIGHTS.type + WEIGHTS.place;
    return top >= least && !rival ? best : undefined;
  }
  const best = new Map(partial.map((column) => [column, bestFor(column)]));
  return partial.flatMap((column, at): [Column, Column][] => {
    const other = best.get(column);
    return other && best.get(other) === column && partial.indexOf(other) > at ? [[column, other]] : [];
  });
}
