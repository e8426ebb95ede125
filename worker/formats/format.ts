import type { Pinned, Store } from '../../infra/store/store.ts';
import type { Profile } from '../../jobs/cells/profile.ts';
import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import type { ColumnStatistics } from '../../jobs/expressions/proof.ts';
import type { Column } from '../../jobs/types/column-type.ts';
import type { TaskContext } from '../engine/task-context.ts';
import type { Scope } from '../engine/value-sql.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { Survey, WrittenPart } from '../tasks/results.ts';
import type { FileStream, Piece, TaskFile } from '../tasks/streams.ts';
import type { PieceCounts } from '../tasks/tallies.ts';
import type { PartSink, Task } from '../tasks/task.ts';
import type { Fetching, Local, Workbench, Write } from '../tasks/workbench.ts';
import type { FragmentFormat } from './fragments.ts';
import type { InspectedFile, Inspection } from './inspection.ts';
import type { Seam } from './join.ts';

export interface SplitRequest {
  store: Store;
  /** The size to aim at. Without it the file stays whole. */
  step: number | undefined;
  /** A guess at where rows start has proved wrong. */
  exact: boolean;
  /** Only rows are wanted whose column, by its place in the file, lies between these times. */
  window: { at: number; from: number; before: number } | undefined;
  signal?: AbortSignal | undefined;
}

/** A stretch of a file, with what there is to read, and about what that takes in memory. */
export interface Stretch extends Pick<Piece, 'range' | 'groups'> {
  bytes: number;
  weight: number;
}

/** Pieces that are read by one statement. */
export interface Scan {
  stream: FileStream;
  pieces: [Piece, ...Piece[]];
  /** The engine is about to look for bad rows in this one piece, so a format that holds text gives their `trace`. */
  traced?: boolean | undefined;
  /** A format with `splicing` then gives each row's number in its piece, from 0, as `_number`. */
  numbered?: boolean | undefined;
}

/** A scan's rows as the engine reads them: always typed columns, with each piece's place in the scan as `_file`. */
export interface TypedRows {
  from: string;
  scope: Scope;
  /** True for those rows of `from` that the piece leaves out. */
  dropped?: string | undefined;
  /** A row's line and its text as written. Without it, rows are known by their number. */
  trace?: { line: string; text: string } | undefined;
  /** For each piece: all of its rows, and those of them that never reached `from`. */
  counts: PieceCounts[];
}

export type PartRows = Pick<WrittenPart, 'rows' | 'pieceRows'>;

/** A part that was put together from its inputs' own bytes. */
export interface Splice extends PartRows {
  content: AsyncIterable<Uint8Array>;
  /** Known once the content has been read. */
  bounds(): WrittenPart['bounds'];
  inputs: { piece: Piece; stream: FileStream }[];
}

/** What a file states about a column in some of its rows. It takes the column's place in the file. */
export type StatisticsAt = (at: number) => ColumnStatistics;

export type SpliceBench = TaskContext & Pick<Workbench, 'task' | 'engine'>;

/** A kind of file that can be read. Each method is given only files that the same format has inspected. */
export interface InputFormat {
  /** What a message calls the place of a row. */
  place: 'line' | 'row';
  /** The words for a row, or for its cell in the column `at`, where a number alone does not find it. */
  placeIn?: ((file: TaskFile, line: number, at: number | undefined) => string) | undefined;
  /** Its rows each name their columns, so a sample may lack some. */
  mayHideColumns?: true;
  /** Where `split` cuts, a row is sure to start. */
  cutsExactly?: true;
  /** A name that is trusted, which saves a read. */
  names?: RegExp;
  recognise(start: Buffer, location: string): boolean;
  /** `start` is absent where the name was enough. */
  inspect(
    store: Store,
    file: ResolvedFile,
    start: Buffer | undefined,
    csv: CsvOptions,
    scratch: string,
  ): Promise<Inspection>;
  /** Equal for files that one scan may read together. */
  scanKey(file: InspectedFile): unknown;
  /** `skipped` counts the rows that the window rules out. */
  split(file: InspectedFile, request: SplitRequest): Promise<{ stretches: Stretch[]; skipped: number }>;

  /** Looks at every value of some pieces, in a task. */
  survey(bench: Workbench, pieces: Piece[]): Promise<Survey[]>;
  /** Reads some pieces through, in a task, and fails at the first that cannot be. A bad row is no failure. */
  verify(bench: Workbench, pieces: Piece[]): Promise<void>;
  /** The inspection, completed by the surveys of all the file's pieces. */
  amend(store: Store, file: InspectedFile, surveys: Survey[]): Promise<Inspection>;
  /** The inspection, with the profiles of some rows that its sample did not foresee. */
  learn?(file: InspectedFile, profiles: Profile[]): Inspection;
  /** The line that starts at a byte. */
  lineAt?(store: Store, file: Pinned, byte: number): Promise<number>;

  /** For each stretch of a piece's rows, what is known without decoding them. It tries to list the values of the columns in `listed`. */
  statistics?(store: Store, piece: Piece, listed: number[]): Promise<StatisticsAt[]>;

  /** Brings what a task needs of a piece within its reach. What has to be copied goes to `path`. */
  fetch(fetching: Fetching, piece: Piece, stream: FileStream, path: string): Promise<Local>;
  read(bench: Workbench, scan: Scan): Promise<TypedRows>;
  /** Writes a task's part without the engine, where it can. */
  convert?(bench: Workbench, sink: PartSink, path: string): Promise<PartRows | undefined>;
  /** Its files can be read in parts, at little cost, and be copied into a part of their own format. */
  splicing?: {
    isPossible(task: Task): boolean;
    splice(bench: SpliceBench, sink: PartSink): Promise<Splice | undefined>;
  };
}

/** A format that datasets are published in. */
export interface DatasetFormat extends InputFormat {
  /** A part of a published dataset. */
  inspectOwn(store: Store, file: ResolvedFile): Promise<Inspection>;
}

/** Rows as a local file of CSV, written without any options. */
export interface PlainTable {
  path: string;
  columns: Column[];
  rows: number;
}

/** A kind of file that cannot be joined from parts, and is therefore made from all the rows at the end. */
export interface FinalForm {
  /** Refuses more rows than it can hold. */
  checkRowCount(rows: number): void;
  write(table: PlainTable, path: string, signal: AbortSignal): Promise<void>;
}

/** A kind of file that can be written. */
export interface OutputFormat {
  /** Has the engine write a part. */
  writer(bench: Workbench, sink: PartSink, path: string): Write;
  boundsOf?(path: string, sink: PartSink): Promise<WrittenPart['bounds']>;
  /** A part that was just written, so that its rows can be checked. Without it, they are computed again for that. */
  inspectWritten?(store: Store, file: ResolvedFile, sink: PartSink): Promise<Inspection>;
  /** For one file that is joined from parts. */
  seam(): Seam;
}

/** One that a dataset's parts can have. */
export interface PartFormat extends OutputFormat {
  inspectWritten: NonNullable<OutputFormat['inspectWritten']>;
  /** For parts under `partitionBy`. */
  fragments: FragmentFormat;
}
