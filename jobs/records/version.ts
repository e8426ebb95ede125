import type { Output } from '../definition/job.ts';
import type { Diagnostic } from '../diagnostics.ts';
import type { ResultColumn, SourceMemory } from '../plan/inputs.ts';
import type { Period, Window } from '../time/time-range.ts';
import type { Outcome } from './run-record.ts';

export const VERSION_FORMAT = 2;

/** An input file as it was when it was read. */
export interface InputRecord {
  /** Relative to the store when it lies inside, so that a store can be moved. */
  file: string;
  size: number;
  stamp: string;
  /** For a file of a Delta table: the table's commit at which it was read. */
  commit?: number | undefined;
  /** Of the content, for a job that appends by file. */
  digest?: string | undefined;
  /** How many bytes it has once it is decompressed, if that differs from its size. */
  length?: number | undefined;
  /** The path under which it was appended, if it has been moved since. */
  deliveredAs?: string | undefined;
  /** The stamp of a compressed or unpacked copy that lies beside it. */
  copy?: string | undefined;
  /** The file is no longer there, or a later delivery has taken its name. */
  gone?: boolean | undefined;
  /** The rows that it had in a batch's window, for a job that picks rows by a time column, or a table's files by their paths. */
  rows?: number | undefined;
  /** The rows that were read from it, and those that were neither filtered nor rejected, if that was counted by file. */
  counts?: { read: number; passed?: number | undefined } | undefined;
}

/** The times in an input file, for a job that picks rows by a time column. */
export interface FileTimes {
  /** A digest of the file as it was, and of how it was read. */
  key: string;
  rows: number;
  /** The earliest and the latest, in milliseconds. None if no row has a time. */
  range?: [number, number] | undefined;
}

/** Digests of what a job takes: from which places in which shape, under which filter, and for which time. */
export interface Selection {
  shape: string;
  where?: string | undefined;
  range?: string | undefined;
}

/** Rows that are added, and replaced, as one. */
export interface Batch extends Partial<Omit<Period, 'window'>> {
  key: string;
  job: string;
  kind: 'replace' | 'file' | 'window' | 'result';
  window?: Window | undefined;
  /** Of a batch that holds all of a run's result. */
  selection?: Selection | undefined;
  /** Its job replaces it on a schedule. */
  recurring?: boolean | undefined;
  /** The run that made it. */
  loaded?: { run: string; at: string } | undefined;
  /** In an errors dataset: why its one input was set aside, a digest of how that was to be read, and for which dataset. */
  unreadable?: { fault: Diagnostic; reading: string; target?: string | undefined } | undefined;
  /** In an errors dataset: how many of its rows earlier runs had already found. */
  knownRows?: number | undefined;
  inputs: InputRecord[];
}

/** How many rows one source gave, and what became of them. */
export interface Tally {
  source: number;
  read: number;
  filtered: number;
  rejected: number;
}

/** By column of `partitionBy`, the value as text: `2026-01-31`, `true`, `1.50`. Empty text is not null. */
export type PartitionValues = Record<string, string | null>;

/** A part's record has the bounds of no more columns than this, so that it stays small. */
export const MOST_BOUNDED_COLUMNS = 32;

export interface Part {
  /** Its path from the dataset's folder. */
  name: string;
  rows: number;
  bytes: number;
  /** What all its rows hold in the columns of `partitionBy`. */
  partitionValues?: PartitionValues | undefined;
  /** Its rows from first to last, as runs that each belong to one batch. */
  batches: { key: string; rows: number }[];
  /**
   * By column: the least and the greatest value, as the integers that Parquet stores, or as text. A column without them may hold any.
   * For a Delta table, the number of nulls follows.
   */
  bounds?: Record<string, [least: string, greatest: string, nulls?: number]> | undefined;
  /** What it was made from, so that a later run can tell whether it would make the same. */
  origin?: { fingerprints: string[]; tallies: Tally[] } | undefined;
}

/** What a merged dataset has one row for, as the job that last merged names it. */
export interface MergeKey {
  job: string;
  columns: string[];
  latestBy?: string | undefined;
}

/** A release that does not know `key` would append rows and still pass it on. */
export const KEY_FEATURE = 'key';

/** A release that does not know `output.compression` would misread such parts, or add others that lack it. */
export const COMPRESSION_FEATURE = 'compression';

/** A release that does not know the layout would remove parts that the table's log still names. */
export const DELTA_FEATURE = 'delta';

/** The Delta table of a dataset, with digests of what it holds before a version's commit and after it. */
export interface TableStates {
  tableId: string;
  /** None if the commit makes the table. */
  before?: string | undefined;
  after: string;
}

/** Of a tombstone: the version file with which the deletion of a dataset begins. */
export const DELETION_FEATURE = 'deletion';

/** A release that does not know `output.partitionBy` would miss the columns that only the folders hold. */
export const PARTITION_FEATURE = 'partitionBy';

/** A part that is written but not yet visible. */
export interface Staged {
  /** The staging folder, relative to the store. */
  folder: string;
  upload?: { id: string; etags: string[] } | undefined;
}

/** What stays of a version's file once the version is no longer kept. */
export interface VersionStub {
  format: number;
  number: number;
  run: string;
  plan: number;
  job: string;
  createdAt: string;
  rows: number;
  outcome: Outcome;
  restoredFrom?: number | undefined;
}

/**
 * What is about one run belongs in `outcome`. A field that is added elsewhere is carried on by a release that does not
 * know it, for as long as the rows that it describes stay. If that would do harm, `requires` must name it.
 */
export interface Version extends VersionStub {
  /** Features without which the dataset must be neither read nor written. */
  requires?: string[] | undefined;
  scheduledAt: string;
  output: Output;
  columns: ResultColumn[];
  key?: MergeKey | undefined;
  /** In row order. */
  parts: Part[];
  batches: Batch[];
  memory: (SourceMemory & { job: string; source: string })[];
  /** What each job selected when it last published. */
  selections?: (Selection & { job: string })[] | undefined;
  /** By job: digests of the input files that are known to hold no late rows, and the times of those without bad rows. */
  checked: { job: string; files: string[]; times?: FileTimes[] | undefined }[];
  /** Of everything that the rows were made from, for a version that replaced all rows. */
  fingerprint?: string | undefined;
  keepVersions: number;
  /** How long a Delta table keeps removed parts in place, if not for the default time. */
  keepRemoved?: string | undefined;
  delta?: TableStates | undefined;
  incoming: { name: string; staged: Staged }[];
  outgoing: string[];
}

export const isKept = (version: VersionStub | undefined): version is Version =>
  version !== undefined && 'parts' in version;

/** How many rows these parts hold of each batch, by its key. */
export function rowsByBatch(parts: Part[]): Map<string, number> {
  const rows = new Map<string, number>();
  for (const run of parts.flatMap((part) => part.batches)) rows.set(run.key, (rows.get(run.key) ?? 0) + run.rows);
  return rows;
}
