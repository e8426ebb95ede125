import { isRemote } from '../../infra/store/location.ts';
import { byText, groupBy, sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import type { Feed, Operation } from '../../jobs/plan/flow.ts';
import { MOST_PARTITION_BYTES, pack, partitionsFor, type Sizing } from '../planning/partition.ts';
import type { SizedPiece } from '../planning/pieces.ts';
import type { FileStream, OperationStream, Sink, Stream, TaskResult } from '../tasks/task.ts';
import type { RunStage } from './stages.ts';

/** The least that one task can be given: a piece of a file, or an operation on a bucket or on a small input. */
export type Unit = { feed: Feed; side: number; ordinal: number; bytes: number; weight: number; alone?: boolean } & (
  | { piece: SizedPiece; badRows: FileStream['badRows'] }
  | { operation: Operation; input: OperationStream['input'] }
);

export interface Execution {
  pieces: SizedPiece[][];
  badRows: FileStream['badRows'];
  sizing: Sizing;
  stage: RunStage;
  /** The results of the stages whose rows go on into the result. */
  counted: TaskResult[];
}

export function streamsOf(units: Unit[]): Stream[] {
  const streams: Stream[] = [];
  for (const [at, unit] of units.entries()) {
    const { origin, ...projection } = unit.feed;
    const { side, ordinal } = unit;
    if ('operation' in unit) {
      streams.push({ kind: 'operation', projection, side, ordinal, operation: unit.operation, input: unit.input });
      continue;
    }
    const { bytes, weight, holds, ...piece } = unit.piece;
    const open = streams.at(-1);
    if (open?.kind === 'files' && units[at - 1]?.feed === unit.feed) open.pieces.push({ ...piece, ordinal });
    else
      streams.push({
        kind: 'files',
        projection,
        side,
        source: origin.kind === 'source' ? origin.index : 0,
        badRows: unit.badRows,
        pieces: [{ ...piece, ordinal }],
      });
  }
  return streams;
}

export const numbered = (units: Unit[]): Unit[] => units.map((unit, ordinal) => ({ ...unit, ordinal }));
export const bytesOf = (units: readonly { bytes: number }[]): number => sum(units, (unit) => unit.bytes);

export function fileUnits(feed: Feed, pieces: SizedPiece[], badRows: FileStream['badRows'], side = 0): Unit[] {
  return pieces.map((piece) => ({ feed, side, ordinal: 0, bytes: piece.bytes, weight: piece.weight, piece, badRows }));
}

/** The units that give these feeds' rows, in order. Any exchange that an operation needs is run on the way. */
export async function unitsOf(feeds: Feed[], execution: Execution, side = 0): Promise<Unit[]> {
  const units: Unit[][] = [];
  for (const feed of feeds) {
    const { origin } = feed;
    if (origin.kind === 'source') {
      units.push(fileUnits(feed, must(execution.pieces[origin.index]), execution.badRows, side));
      continue;
    }
    const sides: Unit[][] = [];
    for (const [at, inner] of origin.sides.entries()) sides.push(await unitsOf(inner, execution, at));
    const inputs = await exchange(origin.operation, numbered(sides.flat()), execution);
    units.push(inputs.map((input) => ({ feed, side, ordinal: 0, operation: origin.operation, ...input })));
  }
  return units.flat();
}

// Reading local Parquet costs a fifth of sending it through the exchange. So while few tasks are needed, each reads it
// all and keeps its own share of the rows.
const MOST_SHARES = 4;
const SHARE_BYTES = 560 * 2 ** 20;

const isCheapToRead = (unit: Unit) =>
  'piece' in unit && unit.piece.file.format.kind === 'parquet' && !isRemote(unit.piece.file.location);

/** Brings related rows together. An input that fits one task needs no exchange. */
async function exchange(operation: Operation, units: Unit[], execution: Execution) {
  const { sizing, stage } = execution;
  const [bytes, weight] = [bytesOf(units), sum(units, (unit) => unit.weight)];
  const partitions = pack(units, partitionsFor(bytes, sizing));
  const needed = Math.ceil(weight / Math.max(sizing.leastBytes, MOST_PARTITION_BYTES));
  if (partitions.length <= 1 && needed <= 1) return [{ bytes, weight, input: { streams: streamsOf(units) } }];

  const shares = 2 * Math.ceil(weight / SHARE_BYTES / 2);
  if (operation.kind === 'compare' && shares <= MOST_SHARES && sizing.parallelism > 1 && units.every(isCheapToRead)) {
    const streams = streamsOf(units);
    const each = { bytes: bytes / shares, weight: weight / shares, alone: true };
    return Array.from({ length: shares }, (_, index) => ({
      ...each,
      input: { streams, share: { index, of: shares } },
    }));
  }
  // Every task writes a file for every bucket, so there are no more buckets than can be worked on at once, or must be.
  const buckets = operation.keys === 0 ? 1 : Math.max(needed, Math.min(partitionsFor(bytes, sizing), sizing.cores));
  const run = (name: string, sink: Sink) =>
    stage(
      name,
      partitions.map((partition) => ({ streams: streamsOf(partition), types: operation.inputs, sink })),
    );
  const bounds =
    operation.kind === 'sort' ? boundsOf(await run('sample', { kind: 'sample', operation }), buckets) : undefined;
  const results = await run('exchange', { kind: 'buckets', operation, buckets, bounds });
  execution.counted.push(...results);
  const filled = [
    ...groupBy(
      results.flatMap((result) => result.buckets ?? []),
      (file) => file.bucket,
    ),
  ].sort(([a], [b]) => a - b);
  return filled.map(([, files]) => ({
    bytes: bytes / filled.length,
    weight: sum(files, (file) => file.size),
    alone: true,
    input: { buckets: files },
  }));
}

/** Sort keys that divide the rows into ranges of about equal size. */
function boundsOf(results: TaskResult[], buckets: number): string[] {
  const keys = results
    .flatMap(({ sample }) => sample?.keys.map((key) => ({ key, rows: sample.rows / sample.keys.length })) ?? [])
    .sort((a, b) => byText(a.key, b.key));
  return pack(
    keys.map(({ key, rows }) => ({ key, bytes: rows })),
    buckets,
  )
    .slice(1)
    .map(([first]) => must(first).key);
}
