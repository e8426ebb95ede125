import type { ByteRange, Pinned, Upload } from '../../infra/store/store.ts';
import type { CellOptions, Profile } from '../../jobs/cells/profile.ts';
import type { Output } from '../../jobs/definition/job.ts';
import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import type { Read } from '../../jobs/expressions/value.ts';
import type { CountedNotice } from '../../jobs/file-findings.ts';
import type { Operation, Projection, Sort } from '../../jobs/plan/flow.ts';
import type { Slot } from '../../jobs/plan/inputs.ts';
import type { Condition } from '../../jobs/plan/row-checks.ts';
import type { Segment } from '../../jobs/plan/segments.ts';
import type { Selection } from '../../jobs/plan/selection.ts';
import type { RowExample } from '../../jobs/records/check-result.ts';
import type { Part, PartitionValues } from '../../jobs/records/version.ts';
import type { Column, ColumnType } from '../../jobs/types/column-type.ts';
import type { Slice } from '../engine/exchange-files.ts';
import type { Losses } from '../engine/lost-rows.ts';
import type { FileFormat, Inspection } from '../formats/inspection.ts';
import type { InputFile } from '../sources/archives/member.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { TaskTally } from './tallies.ts';

export interface TaskFile extends InputFile {
  label: string;
  movesTo?: string | undefined;
  format: FileFormat;
  /** How many columns it has. */
  width: number;
  /** Equal for files that the engine may read in one go. */
  scanKey: string;
}

/** What some of a file's rows showed, and the options under which they were looked at. */
export interface Sample {
  profiles: Profile[];
  options: CellOptions;
}

/** What every value of a piece shows: the profiles of its cells, or the unit of its INT96 times. */
export type Survey = Profile[] | 'us' | 'ns';

/** A file, or a stretch of one. */
export interface Piece {
  file: TaskFile;
  slots: (Slot | null)[];
  /** Its place among all the pieces that a stage reads. */
  ordinal: number;
  /** Of a CSV file that was cut. */
  range?: ByteRange | undefined;
  /** Of a Parquet file: the row groups from `from` up to `before`, and their rows. */
  groups?: { from: number; before: number; firstRow: number; rows: number; all: boolean } | undefined;
  /** Of those row groups, it has only these `rows` from `first` on. The others belong to other pieces. */
  share?: { first: number; rows: number } | undefined;
  /** Rows to leave out, each from the first up to the second number: those of a batch that is being replaced. */
  drop?: [number, number][] | undefined;
  /** More rows to leave out, numbered among those that `drop` leaves. */
  lost?: Losses | undefined;
  batch?: string | undefined;
  /** Of rows that a merge has written aside: the input files of those that are read, in order. */
  cameFrom?: { file: string | undefined; rows: number }[] | undefined;
  /** Only this many rows are read, for a preview. */
  take?: number | undefined;
  /** What its plan has only guessed: its types, from a sample, and where it is cut. A surprise means planning again. */
  guesses?: { sample?: Sample | undefined; cuts?: boolean | undefined } | undefined;
}

/** Rows of one bucket, from one task. */
export interface Bucket extends Slice {
  bucket: number;
  rows: number;
}

/** All that a task has sent into an exchange. Its slices lie end to end, in the order of the index. */
export interface BucketFile {
  file: Pinned;
  index: [bucket: number, rows: number, bytes: number][];
}

export interface FileStream {
  kind: 'files';
  projection: Projection;
  side: number;
  source: number;
  /** What to do with a bad row. */
  badRows: 'fail' | 'collect' | 'skip';
  pieces: Piece[];
}

export interface OperationStream {
  kind: 'operation';
  projection: Projection;
  side: number;
  ordinal: number;
  operation: Operation;
  /** All of the input, which is plain Parquet if it is read `inPlace`; or one bucket of the exchange. */
  input: { streams: Stream[]; inPlace?: true | undefined } | { buckets: Bucket[] };
}

export type Stream = FileStream | OperationStream;

/** What to check in the result's rows. */
export interface CheckOrders {
  conditions: Condition[];
  /** These columns are sent into an exchange, which shows whether they repeat. */
  keys?: { columns: Read[]; sink: { kind: 'buckets'; operation: Operation; buckets: number } } | undefined;
}

/** The rows for which a condition is false. */
export interface Violations {
  count: number;
  examples: RowExample[];
}

export const MOST_EXAMPLES = 3;

export interface PartSink {
  kind: 'part';
  index: number;
  columns: Column[];
  output: Output;
  /** The dataset's folder and the run's staging folder; or a local folder, for parts that are joined into one file; or a folder of the run, for parts that are read again. */
  to: { dataset: string; staging: string } | { folder: string } | { aside: string };
  /** These columns get bounds even if they are text, or come late. */
  key?: string[] | undefined;
  /** The plan gave one task all the input because it can be spliced, and is wrong if it cannot. */
  method?: 'splice' | undefined;
  checks?: CheckOrders | undefined;
  /** Under `partitionBy`: the folder that all its rows belong to. The part leaves out the columns that name it. */
  partition?: { path: string; values: PartitionValues } | undefined;
  /** It is read again at once, so it has neither compression nor dictionaries. */
  plain?: boolean | undefined;
}

/** The places of the columns of `partitionBy`. */
export const partitionPlaces = ({ columns, output }: PartSink): number[] =>
  (output.partitionBy ?? []).map((name) => columns.findIndex((column) => column.name === name));

/** Rows of one piece or operation that belong to one batch. Without `rows`, it has all of them. */
export interface BatchRows {
  ordinal: number;
  /** The rows of different runs never share a fragment. */
  run: number;
  batch: string;
  rows?: number;
}

/** The rows that one task has for one partition folder. They are encoded, and only need joining with others. */
export interface Fragment {
  run: number;
  values: PartitionValues;
  batches: Part['batches'];
  file: Pinned;
  ranges: ByteRange[];
}

/** Makes fragments for parts like `part`. */
export interface SpreadSink {
  kind: 'spread';
  part: PartSink;
  /** In row order. */
  stretches: BatchRows[];
  mostFolders: number;
}

/** The second half of that, once the rows are counted. */
export interface CutSink extends Omit<SpreadSink, 'kind' | 'stretches'> {
  kind: 'cut';
  stretches: Required<BatchRows>[];
  /** The task reads the job's own inputs, and not plain local files that were made of them. */
  fromInputs?: boolean;
}

/** Joins fragments into parts like `part`. */
export interface GatherSink {
  kind: 'gather';
  part: PartSink;
  parts: {
    index: number;
    partition: NonNullable<PartSink['partition']>;
    rows: number;
    fragments: { file: Pinned; range: ByteRange }[];
  }[];
}

/** How a merge reads keys. With `onlyDelivered`, a row of the target counts only if its key is among the delivered ones. */
export interface KeyReading {
  dataset: string;
  key: string[];
  onlyDelivered: boolean;
}

/** One step in finding the rows that an operation keeps. */
export type SelectionSink = { kind: 'select'; operation: Selection } & (
  | { step: 'hash' | 'exchange'; buckets: number }
  | { step: 'match'; files: Bucket[] }
  /** Without `files`, it reads the task's streams. */
  | { step: 'compare'; files?: Bucket[] }
);

export type Sink =
  | SelectionSink
  | PartSink
  | SpreadSink
  | CutSink
  | GatherSink
  /** Finds the pieces that have only one value in each of these columns. */
  | { kind: 'locate'; columns: Column[] }
  | (KeyReading & { kind: 'probe'; buckets: number })
  | (KeyReading & { kind: 'match'; segments: Segment[]; probed: Bucket[] })
  /** `bounds` are sort keys in hex. Without them, rows are spread by the hash of their keys. */
  | { kind: 'buckets'; operation: Operation; buckets: number; bounds?: string[] | undefined }
  | { kind: 'regroup'; files: Bucket[] }
  | { kind: 'sample'; operation: Operation }
  /** Says whether each piece's rows are in this order. */
  | { kind: 'order'; operation: Sort }
  /** Counts each piece's rows between ascending sort keys. */
  | { kind: 'rank'; operation: Sort; bounds: string[] }
  | { kind: 'inspect'; files: ResolvedFile[]; csv: CsvOptions }
  /** The first rows as text. */
  | { kind: 'rows'; limit: number }
  /** Counts each piece's rows between ascending times. */
  | { kind: 'census'; bounds: number[] }
  | { kind: 'check'; checks: CheckOrders }
  /** For each stream, counts the rows in which each column is true. */
  | { kind: 'count' }
  /** The first rows of each stream whose first column is true. */
  | { kind: 'examples' }
  /** Says which files cannot be read through. `verify` fails at the first of them. */
  | { kind: 'faults' | 'verify' }
  | { kind: 'survey' };

/** One unit of work, as plain data. Doing it twice does no harm: what it writes has a name of its own each time. */
export interface Task {
  streams: Stream[];
  types: ColumnType[];
  sink: Sink;
  /** Where its files for the exchange and its bad rows go. */
  folder: string;
  /** The most threads that it may use. */
  threads: number;
  /** It sends its buckets in this many groups, for a stage `regroup` to take apart. */
  groups?: number | undefined;
  /** For the record of a bad row: its run, its job and the names of the job's sources. */
  origin: { run: string; job: string };
  sources?: string[] | undefined;
}

export interface WrittenPart {
  /** Its path within the dataset's folder. */
  name: string;
  rows: number;
  bytes: number;
  upload: Upload;
  bounds?: Part['bounds'];
  partitionValues?: PartitionValues | undefined;
  /** The rows of each piece, by ordinal, when the pieces belong to different batches. */
  pieceRows?: Record<number, number> | undefined;
}

/** A piece's rows, grouped by how many of the bounds their time has reached. Those without a time have the rank -1. */
export type Census = { rank: number; rows: number; earliest: number; latest: number }[];

/** The sort keys, in hex, of the first, the last and some other rows of a piece that is in order. */
export type KeyRange = { ordinal: number; rows: number; first: string; last: string; keys: string[] };

export interface TaskResult {
  tallies: TaskTally[];
  removed: number;
  notices: CountedNotice[];
  /** Files of bad rows, each from one piece of the `input` file. `filtered`: another time filter would find others. */
  rejects: (Pinned & { input: string; filtered: boolean; ordinal: number })[];
  method: 'engine' | 'splice' | 'convert';
  threads: number;
  parts: WrittenPart[];
  buckets?: BucketFile[] | undefined;
  fragments?: Fragment[] | undefined;
  located?: { ordinal: number; rows: number; values: PartitionValues }[] | undefined;
  sample?: { keys: string[]; rows: number } | undefined;
  keyRanges?: KeyRange[] | undefined;
  /** For each piece, its rows in each range that has any. */
  ranks?: [ordinal: number, range: number, rows: number][] | undefined;
  /** For each file. Nothing, for one that cannot be inspected. */
  inspections?: (Inspection | null)[] | undefined;
  rows?: (string | null)[][] | undefined;
  /** For each condition that the task was to check. */
  violations?: Violations[] | undefined;
  counts?: number[][] | undefined;
  examples?: { stream: number; row: number; cells: (string | null)[] }[] | undefined;
  faults?: { location: string; fault: Diagnostic }[] | undefined;
  /** How many rows each segment loses, by its place, and how many delivered rows replace one of the target. */
  matched?: { lost: Record<number, number>; updated: number } | undefined;
  /** By ordinal. */
  census?: Record<number, Census> | undefined;
  surveys?: Record<number, Survey> | undefined;
}

/** Does other work on a task's behalf, in the same process. */
export type Subtask = (work: Pick<Task, 'streams' | 'types' | 'sink'>) => Promise<TaskResult>;

export const fileStreams = (streams: Stream[]): FileStream[] =>
  streams.flatMap((stream) =>
    stream.kind === 'files' ? [stream] : 'streams' in stream.input ? fileStreams(stream.input.streams) : [],
  );

export const bucketsIn = (streams: Stream[]): Bucket[] =>
  streams.flatMap((stream) =>
    stream.kind === 'files' ? [] : 'streams' in stream.input ? bucketsIn(stream.input.streams) : stream.input.buckets,
  );

export const piecesIn = ({ streams }: Task): Piece[] => fileStreams(streams).flatMap((stream) => stream.pieces);
