import { groupBy, most, sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import type { GroupFacts } from '../formats/inspection.ts';
import { partitionsFor, type Sizing } from '../planning/partition.ts';
import { withGroups } from '../planning/pieces.ts';
import type { Plan } from '../planning/plan.ts';
import type { KeyRange, TaskResult } from '../tasks/results.ts';
import { boundsOf } from './key-bounds.ts';
import { leastTasksFor } from './operation-units.ts';
import { type PieceUnit, weightOf } from './units.ts';

// In a piece that is in order, the rows of one range of keys lie together: they are that range's share of the piece. So
// each task reads its shares straight from the files, and merges them.

/** Runs a stage that reads only the sort keys. */
export type ReadKeys = (question: { kind: 'order' } | { kind: 'rank'; bounds: string[] }) => Promise<TaskResult[]>;

export interface SortedInput {
  plan: Pick<Plan, 'sources'>;
  sizing: Sizing;
  units: PieceUnit[];
  ranges: KeyRange[];
}

type Ranks = NonNullable<TaskResult['ranks']>;

/** A row group in which a range ends is read by two tasks. Past this many readings of the input, an exchange is cheaper. */
const MOST_READINGS = 2;
/** Rows of one key stay together. A range with more than this many times its even share is left to the exchange. */
const MOST_SKEW = 3;

/** For each range of keys, its shares of the units. Nothing, if the input does not divide well. */
export async function cutByKey(
  { plan, sizing, units, ranges }: SortedInput,
  readKeys: ReadKeys,
): Promise<PieceUnit[][] | undefined> {
  // A row whose key does not fit its type was passed over, so the others' numbers are not known.
  if (sum(ranges, ({ rows }) => rows) !== sum(units, ({ piece }) => must(piece.groups).rows)) return undefined;
  const least = Math.max(2, leastTasksFor(units, sizing));
  const wanted = Math.max(2 * least, Math.min(sizing.cores, partitionsFor(weightOf(units), sizing)));
  const results = await readKeys({ kind: 'rank', bounds: boundsOf(ranges, wanted) });
  const ranks = results.flatMap((result) => must(result.ranks));
  const files = plan.sources.flatMap((source) => source.files);
  const factsByFile = new Map(files.map(({ location, groups }) => [location, groups ?? []]));

  for (let joined = 1; wanted / joined >= least; joined *= 2) {
    const shares = sharesOf(units, ranks, joined, factsByFile);
    const isEven = most(shares, weightOf) <= (MOST_SKEW * weightOf(units) * joined) / wanted;
    if (isEven && sum(shares, weightOf) <= MOST_READINGS * weightOf(units)) return shares;
  }
  return undefined;
}

/** With every `joined` neighbouring ranges taken as one. */
function sharesOf(units: PieceUnit[], ranks: Ranks, joined: number, factsByFile: Map<string, GroupFacts[]>) {
  const inOrder = ranks.toSorted(([ordinalA, rangeA], [ordinalB, rangeB]) => rangeA - rangeB || ordinalA - ordinalB);
  const taken = units.map(() => 0);
  return [...groupBy(inOrder, ([, range]) => Math.floor(range / joined)).values()].map((ofRange) => {
    const byUnit = [...groupBy(ofRange, ([ordinal]) => ordinal)].sort(([a], [b]) => a - b);
    return byUnit.map(([ordinal, own]) => {
      const unit = must(units[ordinal]);
      const share = { first: must(taken[ordinal]), rows: sum(own, ([, , rows]) => rows) };
      taken[ordinal] = share.first + share.rows;
      return withShare(unit, share, must(factsByFile.get(unit.piece.file.location)));
    });
  });
}

/** The unit with only these of its rows, and only the row groups that hold them. */
function withShare(unit: PieceUnit, { first, rows }: { first: number; rows: number }, facts: GroupFacts[]): PieceUnit {
  const rowsAt = (group: number) => must(facts[group]).rows;
  let { from } = must(unit.piece.groups);
  let skipped = first;
  for (; skipped >= rowsAt(from); from++) skipped -= rowsAt(from);
  let before = from;
  for (let left = skipped + rows; left > 0; before++) left -= rowsAt(before);
  const piece = { ...withGroups(unit.piece, facts, from, before), share: { first: skipped, rows } };
  return { ...unit, piece, bytes: piece.bytes, weight: piece.weight };
}
