import { groupBy } from '../../../jobs/collections.ts';
import type { PlanReport } from '../../../jobs/records/reports.ts';
import { nearest } from '../../../jobs/wording.ts';
import { type Column, isAdded, isOnlyDefault, membersWithBoth, namesInMembers } from './columns.ts';

const WEIGHTS = { name: 4, type: 2, place: 1 };
/** A like name, or a like type with a like place. */
const LIKELY = WEIGHTS.type + WEIGHTS.place;
/** Every pair is scored, so very wide and ragged unions go without. */
const MOST_PARTIAL = 60;
const SHORTEST_PART = 4;

const bare = (name: string) => name.toLowerCase().replace(/[\s_.-]/g, '');

function kindOf({ type }: Column): string {
  if (/^(u?int|decimal|double|float)/.test(type)) return 'number';
  return /^(date|timestamp)/.test(type) ? 'time' : type;
}

function haveLikeNames(a: Column, b: Column): boolean {
  const [short = '', long = ''] = [bare(a.name), bare(b.name)].sort((x, y) => x.length - y.length);
  return short === long || (short.length >= SHORTEST_PART && (long.includes(short) || nearest(short, [long]) === long));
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

/** The pairs of columns that are probably one: each is the other's single best partner. */
export function likelyPairs(plan: PlanReport): [Column, Column][] {
  const partial = partialColumns(plan);
  if (partial.length > MOST_PARTIAL) return [];
  const score = scorerOf(plan);
  function bestFor(column: Column): Column | undefined {
    const byScore = groupBy(partnersOf(plan, column), (other) => score(column, other));
    const top = Math.max(...byScore.keys());
    const [best, rival] = byScore.get(top) ?? [];
    // Most columns are text, so being the only other text says nothing.
    const least = kindOf(column) === 'text' ? LIKELY : WEIGHTS.type;
    return top >= least && !rival ? best : undefined;
  }
  const best = new Map(partial.map((column) => [column, bestFor(column)]));
  return partial.flatMap((column, at): [Column, Column][] => {
    const other = best.get(column);
    return other && best.get(other) === column && partial.indexOf(other) > at ? [[column, other]] : [];
  });
}
