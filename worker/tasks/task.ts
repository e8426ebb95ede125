import type { ByteRange, Pinned } from '../../infra/store/store.ts';
import type { Output } from '../../jobs/definition/job.ts';
import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import type { Read } from '../../jobs/expressions/value.ts';
import type { Operation, Sort } from '../../jobs/plan/flow.ts';
import type { Condition } from '../../jobs/plan/row-checks.ts';
import type { Segment } from '../../jobs/plan/segments.ts';
import type { Selection } from '../../jobs/plan/selection.ts';
import type { PartitionValues } from '../../jobs/records/version.ts';
import type { Column, ColumnType } from '../../jobs/types/column-type.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { TaskResult } from './results.ts';
import { type Bucket, fileStreams, type Piece, type Stream } from './streams.ts';

// A task reads its streams into a sink, which says what is to be made of the rows.

/** What to check in the result's rows. */
export interface CheckOrders {
  conditions: Condition[];
  /** These columns are sent into an exchange, which shows whether they repeat. */
  keys?: { columns: Read[]; sink: { kind: 'buckets'; operation: Operation; buckets: number } } | undefined;
}

export interface PartSink {
  kind: 'part';
  index: number;
  columns: Column[];
  output: Output;
  /**
   * The dataset's folder and the run's staging folder; or a local `folder`, for parts that are joined into one file; or
   * a folder of the run, for parts that are put `aside` and read again.
   */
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
  /** The number of its run of neighbouring inputs (`stages/partition-by/runs.ts`). Two never share a fragment. */
  run: number;
  batch: string;
  rows?: number;
}

/** Makes fragments for parts like `part`. */
export interface SpreadSink {
  kind: 'spread';
  part: PartSink;
  /** In row order. */
  stretches: BatchRows[];
  mostFolders: number;
}

/** The subtask of `spread` that writes the fragments, once the rows are counted. */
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
  /** Says which files cannot be read through. */
  | { kind: 'faults' }
  /** Fails at the first of them. */
  | { kind: 'verify' }
  /** Looks at every value, to settle the columns' types. */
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

/** Does other work on a task's behalf, in the same process. */
export type Subtask = (work: Pick<Task, 'streams' | 'types' | 'sink'>) => Promise<TaskResult>;

export const piecesIn = ({ streams }: Task): Piece[] => fileStreams(streams).flatMap((stream) => stream.pieces);
