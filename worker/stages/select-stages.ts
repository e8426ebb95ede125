import { groupBy, sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { constant } from '../../jobs/expressions/value.ts';
import { type Feed, readsOf } from '../../jobs/plan/flow.ts';
import { COUNTED, removesRepeats, type Selection } from '../../jobs/plan/selection.ts';
import { sameType } from '../../jobs/types/column-type.ts';
import type { LeftPiece } from '../planning/left-piece.ts';
import type { SizedPiece } from '../planning/pieces.ts';
import type { TaskResult } from '../tasks/results.ts';
import type { Bucket } from '../tasks/streams.ts';
import type { SelectionSink } from '../tasks/task.ts';
import { byBucket, listedLosses, rowsIn, sentBy } from './exchange.ts';
import type { RunStage } from './run-stage.ts';
import { unbalanced } from './unbalanced.ts';
import { type PieceUnit, streamsOf } from './units.ts';

// `distinct`, `latest`, `except` and `intersect` change no row. So these stages only find the places of the rows that
// go, and the input is then read without them: in its own order, and spliced where it loses none.

export interface SelectionStage {
  operation: Selection;
  /** Without buckets, one task compares all rows where they lie. */
  buckets: number | undefined;
  tasks: PieceUnit[][];
}

export interface SelectionResult {
  results: TaskResult[];
  /** By the ordinals of the units. */
  left: (LeftPiece | undefined)[];
}

const rowsOf = ({ groups, lost }: SizedPiece) => must(groups).rows - (lost?.rows ?? 0);

/** The piece without the rows that the files list, or with only those. Nothing, if no row is left. */
function withLosses(piece: SizedPiece, files: Bucket[] = [], listed: 'lost' | 'kept'): SizedPiece | undefined {
  const lost = listedLosses(files, listed, must(piece.groups).rows);
  if (lost.rows === lost.of) return undefined;
  return lost.rows === 0 ? piece : { ...piece, lost };
}

export async function runSelection(
  { operation, buckets, tasks }: SelectionStage,
  runStage: RunStage,
): Promise<SelectionResult> {
  const results: TaskResult[] = [];
  const run = async (work: { units?: PieceUnit[]; sink: SelectionSink }[]) => {
    const all = work.map(({ units = [], sink }) => ({ streams: streamsOf(units), types: operation.inputs, sink }));
    const done = await runStage(work[0]?.sink.step ?? '', all);
    results.push(...done);
    return sentBy(done);
  };
  const base = { kind: 'select', operation } as const;
  const spread = async (step: 'hash' | 'exchange', lists: PieceUnit[][], buckets: number) => {
    const filled = lists.filter((units) => units.length > 0);
    const files = await run(filled.map((units) => ({ units, sink: { ...base, step, buckets } })));
    const [given, arrived] = [sum(lists.flat(), ({ piece }) => rowsOf(piece)), rowsIn(files)];
    if (given !== arrived) throw unbalanced(`${given} were to be compared, but ${arrived} reached the exchange`);
    return files;
  };
  const forEachBucket = (step: 'match' | 'compare', all: Bucket[]) =>
    run([...byBucket(all).values()].map((files) => ({ sink: { ...base, step, files } })));
  const withRepeatedHashes = async (lists: PieceUnit[][], buckets: number) => {
    const repeated = byBucket(await forEachBucket('match', await spread('hash', lists, buckets)));
    return lists.map((units) => onlyListed(units, repeated));
  };
  const compare = async (lists: PieceUnit[][]) => {
    if (buckets === undefined) {
      const filled = lists.filter((units) => units.length > 0);
      return run(filled.map((units) => ({ units, sink: { ...base, step: 'compare' } })));
    }
    const files = await spread(
      'exchange',
      removesRepeats(operation) ? await withRepeatedHashes(lists, buckets) : lists,
      buckets,
    );
    // Rows that have lost within their own task come as places, in buckets that are numbered after those of the rows.
    const rows = files.filter(({ bucket }) => bucket < buckets);
    const lostEarly = files
      .filter(({ bucket }) => bucket >= buckets)
      .map((file) => ({ ...file, bucket: file.bucket - buckets }));
    return [...lostEarly, ...(await forEachBucket('compare', rows))];
  };

  const places = byBucket(await compare(tasks.map((units) => withComparedColumns(operation, units))));
  const left: SelectionResult['left'] = [];
  for (const { piece, ordinal, feed } of tasks.flat()) {
    const staying = withLosses(piece, places.get(ordinal), removesRepeats(operation) ? 'lost' : 'kept');
    // The rows of an operation belong to no one file.
    left[ordinal] = staying && { piece: { ...staying, batch: undefined }, values: feed.values };
  }
  return { results, left };
}

/** The units for a second reading, of only the rows at these places. */
function onlyListed(units: PieceUnit[], places: Map<number, Bucket[]>): PieceUnit[] {
  return units.flatMap((unit) => {
    const piece = withLosses(unit.piece, places.get(unit.ordinal), 'kept');
    const feed: Feed = {
      origin: { kind: 'source', index: COUNTED },
      values: unit.feed.values,
      filters: [],
      checks: [],
    };
    return piece ? [{ ...unit, piece, feed }] : [];
  });
}

/** The units, giving only the columns that are compared. A value that may not fit is checked in every row, also in one that loses. */
function withComparedColumns(operation: Selection, units: PieceUnit[]): PieceUnit[] {
  const isCompared = (at: number) => at < operation.keys || (operation.kind === 'latest' && operation.by.includes(at));
  return [...groupBy(units, ({ feed }) => feed)].flatMap(([original, own]) => {
    const checks = readsOf(original).filter((read) =>
      own.some(({ piece }) => {
        const slot = piece.slots[read.column];
        return slot && (slot.kind !== 'typed' || !sameType(slot.type, read.as));
      }),
    );
    const values = original.values.map((value, at) => (isCompared(at) ? value : constant(null, value.type)));
    const feed = { ...original, values, checks };
    return own.map((unit) => ({ ...unit, feed }));
  });
}
