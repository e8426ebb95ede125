import { sum } from '../../../jobs/collections.ts';
import { partFormatOf } from '../../../jobs/definition/job.ts';
import { must } from '../../../jobs/errors.ts';
import { type Column, fitsInCell } from '../../../jobs/types/column-type.ts';
import { ownRows } from '../../formats/own-rows.ts';
import { PART_FORMATS } from '../../formats/registry.ts';
import { type Checked, type Checking, checkPart } from '../check-rows.ts';
import { type TaskResult, violationsIn, type WrittenPart } from '../results.ts';
import type { FileStream, Stream } from '../streams.ts';
import { type BatchRows, type PartSink, piecesIn, type SpreadSink, type Task } from '../task.ts';
import { storedPlaces } from './values.ts';

/** Streams that are written together pass through a table. That costs less than starting the engine for each of many. */
const MOST_WRITTEN_APART = 8;

/** A local file without compression, and the streams that were written to it. */
interface PlainFile {
  streams: Stream[];
  result: TaskResult;
  part: WrittenPart & { path: string };
}

/** Has the task's rows cut into a fragment for each folder. */
export async function spread(task: Task, sink: SpreadSink, folder: string, checking: Checking): Promise<TaskResult> {
  return (await fromInputs(task, sink, checking)) ?? throughPlainFiles(task, sink, folder, checking);
}

const givesEveryRow = (stream: Stream) =>
  stream.kind === 'files' &&
  stream.projection.filters.length === 0 &&
  !stream.projection.keys &&
  stream.pieces.every(({ groups, drop, lost, take }) => groups && !drop && !lost && !take);

/** If the inputs hold the rows just as they are to be written, the engine only has to compute their folders. */
async function fromInputs(task: Task, sink: SpreadSink, { store, subtask }: Checking): Promise<TaskResult | undefined> {
  const { streams, types } = task;
  const format = PART_FORMATS[partFormatOf(sink.part.output)].fragments;
  if (sink.part.checks || !streams.every(givesEveryRow)) return undefined;
  if (!(await format.mayScatter?.(store, task, storedPlaces(sink.part)))) return undefined;
  const pieceRows = new Map(piecesIn(task).map(({ ordinal, groups }) => [ordinal, must(groups).rows]));
  const stretches = sink.stretches
    .map((stretch) => ({ ...stretch, rows: stretch.rows ?? must(pieceRows.get(stretch.ordinal)) }))
    .filter(({ rows }) => rows > 0);
  if (stretches.length === 0) return undefined;
  const cut = await subtask({ streams, types, sink: { ...sink, kind: 'cut', stretches, fromInputs: true } });
  return cut.fragments && cut;
}

/** Writes the task's rows to plain local files, and checks them there before they are cut. */
async function throughPlainFiles(
  task: Task,
  sink: SpreadSink,
  folder: string,
  checking: Checking,
): Promise<TaskResult> {
  const columns = task.types.map((type, at) => ({ name: `c${at}`, type }));
  const plain: PartSink = {
    kind: 'part',
    index: 0,
    columns,
    output: { format: 'parquet' },
    to: { folder },
    plain: true,
  };
  const written: PlainFile[] = [];
  for (const streams of groupsOf(task.streams)) {
    const result = await checking.subtask({ streams, types: task.types, sink: plain });
    const part = must(result.parts[0]);
    written.push({ streams, result, part: { ...part, path: `${folder}/${part.name}` } });
  }

  const checkedSink = { ...plain, columns: typedColumns(sink.part, columns), checks: sink.part.checks };
  const checked: Checked[] = [];
  for (const { streams, part } of written)
    checked.push(await checkPart(checking, { ...task, streams, sink: checkedSink }, part));

  const stretches = written.flatMap((each) => counted(sink.stretches, each));
  const rows = await rowsOf(written, plain, checking);
  const cut =
    rows && (await checking.subtask({ streams: [rows], types: task.types, sink: { ...sink, kind: 'cut', stretches } }));
  const results = written.map(({ result }) => result);
  return {
    tallies: results.flatMap((result) => result.tallies),
    removed: sum(results, (result) => result.removed),
    notices: results.flatMap((result) => result.notices),
    rejects: results.flatMap((result) => result.rejects),
    method: 'engine',
    threads: results[0]?.threads ?? 1,
    parts: [],
    fragments: cut?.fragments,
    buckets: checked.flatMap((each) => each.buckets ?? []),
    violations: sink.part.checks?.conditions.map((_, at) => violationsIn(checked, at)),
  };
}

function groupsOf(streams: Stream[]): Stream[][] {
  const groups: Stream[][] = [];
  for (const stream of streams) {
    const open = groups.at(-1);
    const joins = streams.length > MOST_WRITTEN_APART && stream.kind === 'files' && open?.[0]?.kind === 'files';
    if (joins) open.push(stream);
    else groups.push([stream]);
  }
  return groups;
}

/** Rows that are bound for CSV are text by now, and checks read them in their own types. */
const typedColumns = ({ columns }: PartSink, given: Column[]) =>
  columns.map((column, at) => (fitsInCell(column.type) ? column : { ...column, type: must(given[at]).type }));

/** The stretches of one file, each with its rows. Where pieces were not counted, all have the same run and batch. */
function counted(all: BatchRows[], { streams, part }: PlainFile): Required<BatchRows>[] {
  const ordinals = new Set(
    streams.flatMap((stream) =>
      stream.kind === 'files' ? stream.pieces.map(({ ordinal }) => ordinal) : stream.ordinal,
    ),
  );
  const own = all.filter(({ ordinal }) => ordinals.has(ordinal));
  const pieceRows = part.pieceRows ?? { [must(own[0]).ordinal]: part.rows };
  return own
    .map((stretch) => ({ ...stretch, rows: stretch.rows ?? pieceRows[stretch.ordinal] ?? 0 }))
    .filter(({ rows }) => rows > 0);
}

/** The rows of all the files as one scan, unless there are none. */
async function rowsOf(written: PlainFile[], sink: PartSink, { store }: Checking): Promise<FileStream | undefined> {
  const streams: FileStream[] = [];
  for (const { part } of written.filter(({ part }) => part.rows > 0)) {
    const file = { location: part.path, size: part.bytes, stamp: '', label: 'the result', folders: [] };
    streams.push(
      await ownRows(store, file, await PART_FORMATS.parquet.inspectWritten(store, file, sink), sink.columns),
    );
  }
  const pieces = streams
    .flatMap((stream) => stream.pieces)
    .map((piece, ordinal) => ({ ...piece, ordinal, file: { ...piece.file, scanKey: 'alike' } }));
  return streams[0] && { ...streams[0], pieces };
}
