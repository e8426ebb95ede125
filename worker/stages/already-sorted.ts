import { byText } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { readsIn } from '../../jobs/expressions/value.ts';
import type { Feed, Sort } from '../../jobs/plan/flow.ts';
import { formatOf } from '../formats/registry.ts';
import { pack, partitionsFor, type Sizing } from '../planning/partition.ts';
import type { Plan } from '../planning/plan.ts';
import type { KeyRange } from '../tasks/results.ts';
import { feedOver } from './awaited.ts';
import { cutByKey, type ReadKeys } from './key-shares.ts';
import { fitsInPlace } from './operation-units.ts';
import type { RunStage } from './run-stage.ts';
import type { StagesRequest } from './stages.ts';
import { bytesOf, fileUnits, numbered, type PieceUnit, streamsOf, type Unit, weightOf } from './units.ts';

// Pieces that are each in order need no exchange. If their keys do not overlap, they are put one after another, and
// otherwise merged. Statistics cannot show the order within a row group, and a footer's claim may be wrong, so the keys
// themselves are read.

/** The units that give a sorted result from pieces that are in order, if they are. */
export async function unitsInOrder(
  plan: Plan,
  request: StagesRequest,
  runStage: RunStage,
): Promise<Unit[] | undefined> {
  const [result, ...others] = request.feeds;
  if (result?.origin.kind !== 'operation' || others.length > 0) return undefined;
  const { operation, sides } = result.origin;
  if (operation.kind !== 'sort' || !passesAllOn(result, operation)) return undefined;
  const feeds = sides.flat();
  if (!feeds.every((feed) => readsKeys(feed, operation))) return undefined;
  const units = numbered(feeds.flatMap((feed) => fileUnits(feed, piecesOf(feed, request), request.badRows)));
  if (units.length === 0 || bytesOf(units) < request.sizing.leastBytes || !units.every(isCheapToRead)) return undefined;

  const readKeys = keyReader(units, operation, request.sizing, runStage);
  const results = await readKeys({ kind: 'order' });
  if (!results.every(({ keyRanges }) => keyRanges)) return undefined;
  const ranges = results.flatMap(({ keyRanges }) => must(keyRanges));
  const sequence = inSequence(ranges);
  if (sequence) {
    const direct = new Map(feeds.map((feed) => [feed, { ...feed, values: feedOver(result, feed.values).values }]));
    return sequence.map(({ ordinal }) => {
      const unit = must(units[ordinal]);
      return { ...unit, feed: must(direct.get(unit.feed)) };
    });
  }
  // One sort on all cores costs less than cutting a moderate amount of local input.
  if (fitsInPlace(units, request.sizing)) return undefined;
  const shares = await cutByKey({ plan, sizing: request.sizing, units, ranges }, readKeys);
  return shares?.map((own) => ({
    feed: result,
    side: 0,
    ordinal: 0,
    operation,
    input: { units: own },
    bytes: bytesOf(own),
    weight: weightOf(own),
    alone: true,
  }));
}

const piecesOf = ({ origin }: Feed, { pieces }: StagesRequest) =>
  origin.kind === 'source' ? must(pieces[origin.index]) : [];

const isCheapToRead = (unit: Unit): unit is PieceUnit =>
  'piece' in unit && formatOf(unit.piece.file).splicing !== undefined;

/** The result has every row and reads every column of the sort, so that the same rows are bad without it. */
function passesAllOn({ values, filters, keys }: Feed, { inputs }: Sort): boolean {
  const read = new Set(readsIn(values).map(({ column }) => column));
  return filters.length === 0 && !keys && read.size === inputs.length;
}

/** A computed key might fail on a row that a filter drops. */
const readsKeys = ({ origin, values }: Feed, { order }: Sort) =>
  origin.kind === 'source' && order.every(({ input }) => values[input]?.kind === 'read');

/** It looks at all rows. If those are in order, so are the ones that the filters keep. */
function keyReader(units: Unit[], { order, inputs }: Sort, sizing: Sizing, runStage: RunStage): ReadKeys {
  const ofKeys = units.map((unit): Unit => {
    const values = order.map(({ input }) => must(unit.feed.values[input]));
    const feed = { origin: unit.feed.origin, values, filters: [], checks: [] };
    return { ...unit, feed, badRows: 'skip', bytes: (unit.bytes * order.length) / inputs.length };
  });
  const types = order.map(({ input }) => must(inputs[input]));
  const ownOrder = order.map(({ descending }, input) => ({ input, descending }));
  const operation: Sort = { kind: 'sort', inputs: types, keys: types.length, order: ownOrder };
  const tasks = pack(ofKeys, partitionsFor(bytesOf(ofKeys), sizing));
  return (question) => {
    const work = tasks.map((own) => ({ streams: streamsOf(own), types, sink: { ...question, operation } }));
    return runStage(question.kind, work);
  };
}

/** The ranges in order, unless two overlap. They may share a key only if its rows then keep the order of the sources. */
function inSequence(ranges: KeyRange[]): KeyRange[] | undefined {
  const sorted = ranges.toSorted((a, b) => byText(a.first, b.first) || a.ordinal - b.ordinal);
  const follows = (range: KeyRange, before: KeyRange) =>
    before.last < range.first || (before.last === range.first && before.ordinal < range.ordinal);
  return sorted.slice(1).every((range, at) => follows(range, must(sorted[at]))) ? sorted : undefined;
}
