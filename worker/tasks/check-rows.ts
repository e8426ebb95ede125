import { stat } from 'node:fs/promises';
import pLimit from 'p-limit';
import type { Store } from '../../infra/store/store.ts';
import { groupBy, only, sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { call, constant, type Read, substitute, type Value } from '../../jobs/expressions/value.ts';
import type { Condition } from '../../jobs/plan/row-checks.ts';
import type { RowExample } from '../../jobs/records/check-result.ts';
import { storedColumns } from '../../jobs/records/partition-values.ts';
import { BOOLEAN } from '../../jobs/types/column-type.ts';
import type { PartRows } from '../formats/format.ts';
import { ownRows } from '../formats/own-rows.ts';
import { OUTPUT_FORMATS } from '../formats/registry.ts';
import { MOST_EXAMPLES, type TaskResult } from './results.ts';
import { type Piece, pieceByPiece, type Stream } from './streams.ts';
import { type CheckOrders, piecesIn, type Subtask, type Task } from './task.ts';
import { unproved } from './unproved.ts';

// Statistics settle most conditions. For the others, only the columns that they name are read.

export interface Checking {
  store: Store;
  subtask: Subtask;
}

export type LocalPart = PartRows & { path: string };
export type Checked = Pick<TaskResult, 'violations' | 'buckets'>;
/** The file that a stream's row is from, by the row's number from 1. */
type FileOf = (stream: Stream, row: number) => string | undefined;

const FALSE = constant('false', BOOLEAN);
const pieceOf = (stream: Stream) => (stream.kind === 'files' ? stream.pieces[0] : undefined);

/** The input file of one of the rows that these pieces give. */
function fileOfRow(pieces: Piece[], row: number, pieceRows?: PartRows['pieceRows']): string | undefined {
  const isCounted = pieceRows || pieces.every(({ cameFrom }) => cameFrom);
  if (!isCounted) return only(pieces.map(({ file }) => file.label));
  const runs = pieces.flatMap(
    ({ cameFrom, file, ordinal }) => cameFrom ?? [{ file: file.label, rows: pieceRows?.[ordinal] ?? 0 }],
  );
  let last = 0;
  for (const { file, rows } of runs) {
    last += rows;
    if (row <= last) return file;
  }
  return undefined;
}

/** Restates a value over the stream's columns in terms of the columns that the stream itself reads. */
const inlined = (value: Value, { projection }: Stream) =>
  substitute(value, ({ column }) => must(projection.values[column]));

/** The same stream, with these values of its rows as its columns. */
function projected(stream: Stream, values: Value[]): Stream {
  const { filters } = stream.projection;
  const projection = { values: values.map((value) => inlined(value, stream)), filters, checks: [] };
  if (stream.kind !== 'files') return { ...stream, projection };
  // A task fetches a piece once, with the columns of one stream, so no two streams may share one.
  return { ...stream, projection, pieces: stream.pieces.map((piece) => ({ ...piece })) };
}

/** Checks rows that a task could copy as they are, or that are already published. */
export async function checkRows(
  checking: Checking,
  all: Stream[],
  { conditions, keys }: CheckOrders,
  fileOf: FileOf = (stream, row) => fileOfRow(stream.kind === 'files' ? stream.pieces : [], row),
): Promise<Checked> {
  const streams = all.flatMap((stream): Stream[] => (stream.kind === 'files' ? pieceByPiece(stream) : [stream]));
  const counts = await countViolations(checking, streams, conditions);
  const suspects = conditions.map((condition, at) => ({
    condition,
    streams: streams.filter((stream) => counts.get(stream)?.[at]).slice(0, MOST_EXAMPLES),
  }));
  const violations = (await examplesOf(checking, suspects, fileOf)).map((examples, at) => ({
    count: sum([...counts.values()], (own) => own[at] ?? 0),
    examples,
  }));
  if (!keys || streams.length === 0) return { violations };
  const keyed = all.map((stream) => projected(stream, keys.columns));
  const { buckets } = await checking.subtask({ streams: keyed, types: keys.sink.operation.inputs, sink: keys.sink });
  return { violations, buckets };
}

/** Checks a part that a task has just written to a local file. */
export async function checkPart(
  checking: Checking,
  task: Task,
  { path, rows, pieceRows }: LocalPart,
): Promise<Checked> {
  const { sink } = task;
  if (sink.kind !== 'part' || !sink.checks) return {};
  if (rows === 0) return checkRows(checking, [], sink.checks);
  const { inspectWritten } = OUTPUT_FORMATS[sink.output.format];
  if (!inspectWritten) return checkRows(checking, task.streams, sink.checks);
  const { store } = checking;
  const file = { location: path, size: (await stat(path)).size, stamp: '', label: 'the result', folders: [] };
  const columns = storedColumns(sink.columns, sink.partition?.values);
  const inspection = await inspectWritten(store, file, { ...sink, columns });
  const inputs = task.streams.every(({ kind }) => kind === 'files') ? piecesIn(task) : [];
  const fileOf: FileOf = (_, row) => fileOfRow(inputs, row, pieceRows);
  const stream = await ownRows(store, file, inspection, sink.columns, sink.partition?.values);
  return checkRows(checking, [stream], sink.checks, fileOf);
}

/** For each stream that had to be read: how many of its rows break each condition. */
async function countViolations(
  { store, subtask }: Checking,
  streams: Stream[],
  conditions: Condition[],
): Promise<Map<Stream, number[]>> {
  const asked = await pLimit(8).map(streams, async (stream) => {
    const tests = conditions.map(({ test }) => inlined(test, stream));
    const open = await unproved(store, tests, pieceOf(stream));
    const values = conditions.map(({ test }, at) => (open.has(must(tests[at])) ? call('not', BOOLEAN, test) : FALSE));
    return { stream, values };
  });
  const open = asked.filter(({ values }) => values.some((value) => value !== FALSE));
  if (open.length === 0) return new Map();
  const { counts = [] } = await subtask({
    streams: open.map(({ stream, values }) => projected(stream, values)),
    types: conditions.map(() => BOOLEAN),
    sink: { kind: 'count' },
  });
  return new Map(open.map(({ stream }, at) => [stream, must(counts[at])]));
}

/** The first rows that break each condition, from streams that are known to hold some. */
async function examplesOf(
  { subtask }: Checking,
  suspects: { condition: Condition; streams: Stream[] }[],
  fileOf: FileOf,
): Promise<RowExample[][]> {
  const searches = suspects.flatMap(({ condition, streams }) => streams.map((stream) => ({ condition, stream })));
  if (searches.length === 0) return suspects.map(() => []);
  const shownReads = searches.flatMap(({ condition }) => condition.shown);
  const columns = [...groupBy(shownReads, ({ column }) => column).values()].map(([read]) => read);
  const { examples = [] } = await subtask({
    streams: searches.map(({ condition, stream }) =>
      projected(stream, [call('not', BOOLEAN, condition.test), ...columns]),
    ),
    types: [BOOLEAN, ...columns.map(({ type }) => type)],
    sink: { kind: 'examples' },
  });
  const placeOf = (read: Read) => columns.findIndex(({ column }) => column === read.column);
  return suspects.map(({ condition }) =>
    examples
      .filter(({ stream }) => searches[stream]?.condition === condition)
      .slice(0, MOST_EXAMPLES)
      .map(({ stream, row, cells }) => ({
        file: fileOf(must(searches[stream]).stream, row),
        values: Object.fromEntries(condition.shown.map((read) => [read.name, cells[placeOf(read)] ?? null])),
      })),
  );
}
