import { stat } from 'node:fs/promises';
import pLimit from 'p-limit';
import type { Store } from '../../infra/store/store.ts';
import { only, sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { isNever } from '../../jobs/expressions/proof.ts';
import type { Read, Value } from '../../jobs/expressions/value.ts';
import { call, constant, substitute } from '../../jobs/expressions/value.ts';
import type { Condition } from '../../jobs/plan/row-checks.ts';
import type { RowExample } from '../../jobs/records/check-result.ts';
import { BOOLEAN, sameType } from '../../jobs/types/column-type.ts';
import type { PartRows, StatisticsAt } from '../formats/format.ts';
import { ownRows } from '../formats/own-rows.ts';
import { formatOf, OUTPUT_FORMATS } from '../formats/registry.ts';
import type { CheckOrders, PartSink, Piece, Stream, Subtask, Task, TaskResult, Violations } from './task.ts';
import { fixedTextOf, MOST_EXAMPLES, piecesIn } from './task.ts';

// Statistics settle most conditions. For the others, only the columns that they name are read.

export interface Checking {
  store: Store;
  subtask: Subtask;
}

type Checked = Pick<TaskResult, 'violations' | 'buckets'>;
/** The file that a stream's row is from, by the row's number from 1. */
type FileOf = (stream: Stream, row: number) => string | undefined;

const FALSE = constant('false', BOOLEAN);
const pieceOf = (stream: Stream) => (stream.kind === 'files' ? stream.pieces[0] : undefined);

/** A value of the stream's rows, as a value of what the stream reads. */
const inlined = (value: Value, { projection }: Stream) =>
  substitute(value, ({ column }) => must(projection.values[column]));

const giving = (stream: Stream, values: Value[]): Stream => ({
  ...stream,
  projection: { ...stream.projection, values, checks: [] },
});

/** Checks rows that a task could copy as they are, or that are already published. */
export async function checkRows(
  checking: Checking,
  all: Stream[],
  { conditions, keys }: CheckOrders,
  fileOf: FileOf = (stream) => pieceOf(stream)?.file.label,
): Promise<Checked> {
  const streams = all.flatMap((stream): Stream[] =>
    stream.kind === 'files' ? stream.pieces.map((piece) => ({ ...stream, pieces: [piece] })) : [stream],
  );
  const counts = await countViolations(checking, streams, conditions);
  const violations: Violations[] = [];
  for (const [at, condition] of conditions.entries()) {
    const violating = streams.filter((stream) => counts.get(stream)?.[at]).slice(0, MOST_EXAMPLES);
    violations.push({
      count: sum([...counts.values()], (own) => own[at] ?? 0),
      examples: violating.length > 0 ? await examplesOf(checking, violating, condition, fileOf) : [],
    });
  }
  if (!keys || streams.length === 0) return { violations };
  const keyed = all.map((stream) =>
    giving(
      stream,
      keys.columns.map((read) => inlined(read, stream)),
    ),
  );
  const { buckets } = await checking.subtask({ streams: keyed, types: keys.sink.operation.inputs, sink: keys.sink });
  return { violations, buckets };
}

/** Checks a part that a task has just written to a local file. */
export async function checkPart(
  checking: Checking,
  task: Task,
  sink: PartSink,
  { path, rows, pieceRows }: PartRows & { path: string },
): Promise<Checked> {
  if (!sink.checks) return {};
  if (rows === 0) return checkRows(checking, [], sink.checks);
  const { store } = checking;
  const file = { location: path, size: (await stat(path)).size, stamp: '', label: 'the result', folders: [] };
  const inspection = await OUTPUT_FORMATS[sink.output.format].inspectWritten(store, file, sink);
  const inputs = task.streams.every(({ kind }) => kind === 'files') ? piecesIn(task) : [];
  const fileOf: FileOf = (_, row) => {
    if (!pieceRows) return only(inputs.map((piece) => piece.file.label));
    let last = 0;
    for (const piece of inputs) {
      last += pieceRows[piece.ordinal] ?? 0;
      if (row <= last) return piece.file.label;
    }
    return undefined;
  };
  return checkRows(checking, [await ownRows(store, file, inspection, sink.columns)], sink.checks, fileOf);
}

/** For each stream that had to be read: how many of its rows break each condition. */
async function countViolations(
  { store, subtask }: Checking,
  streams: Stream[],
  conditions: Condition[],
): Promise<Map<Stream, number[]>> {
  const asked = await pLimit(8).map(streams, async (stream) => {
    const piece = pieceOf(stream);
    const groups = piece && (await formatOf(piece.file).statistics?.(store, piece));
    const isProved = (test: Value) =>
      isNever(false, test, () => ({})) ||
      (piece && groups?.every((group) => isNever(false, test, (read) => statisticsOf(read, piece, group))));
    const tests = conditions.map(({ test }) => inlined(test, stream));
    return { stream, values: tests.map((test) => (isProved(test) ? FALSE : call('not', BOOLEAN, test))) };
  });
  const open = asked.filter(({ values }) => values.some((value) => value !== FALSE));
  if (open.length === 0) return new Map();
  const { counts = [] } = await subtask({
    streams: open.map(({ stream, values }) => giving(stream, values)),
    types: conditions.map(() => BOOLEAN),
    sink: { kind: 'count' },
  });
  return new Map(open.map(({ stream }, at) => [stream, must(counts[at])]));
}

function statisticsOf(read: Read, piece: Piece, statisticsAt: StatisticsAt): ReturnType<StatisticsAt> {
  const fixed = fixedTextOf(read, piece);
  if (fixed !== undefined) return { hasNull: fixed === null, isAllNull: fixed === null };
  const slot = piece.slots[read.column];
  if (slot?.kind !== 'typed' || read.reading) return {};
  const { min, max, ...nulls } = statisticsAt(slot.at, slot.type);
  if (sameType(slot.type, read.type)) return { ...nulls, min, max };
  // A conversion keeps each value or fails, except that it may read an empty text as null.
  return slot.type.kind === 'text' ? {} : nulls;
}

async function examplesOf(
  { subtask }: Checking,
  streams: Stream[],
  { test, shown }: Condition,
  fileOf: FileOf,
): Promise<RowExample[]> {
  const values = [call('not', BOOLEAN, test), ...shown];
  const { examples = [] } = await subtask({
    streams: streams.map((stream) =>
      giving(
        stream,
        values.map((value) => inlined(value, stream)),
      ),
    ),
    types: values.map(({ type }) => type),
    sink: { kind: 'examples' },
  });
  return examples.slice(0, MOST_EXAMPLES).map(({ stream, row, cells }) => ({
    file: fileOf(must(streams[stream]), row),
    values: Object.fromEntries(shown.map(({ name }, at) => [name, cells[at] ?? null])),
  }));
}
