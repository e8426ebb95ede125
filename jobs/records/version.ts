import type { Output } from '../definition/job.ts';
import type { ResultColumn, SourceMemory } from '../plan/inputs.ts';
import type { Period, Window } from '../time/time-range.ts';
import type { Outcome } from './run-record.ts';

export const VERSION_FORMAT = 1;

/** An input file as it was when it was read. */
export interface InputRecord {
  /** Relative to the store when it lies inside, so that a store can be moved. */
  file: string;
  size: number;
  stamp: string;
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
  /** The rows that it had in a batch's window, for a job that picks rows by a time column. */
  rows?: number | undefined;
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
  inputs: InputRecord[];
}

/** How many rows one source gave, and what became of them. */
export interface Tally {
  source: number;
  read: number;
  filtered: number;
  rejected: number;
}

export interface Part {
  name: string;
  rows: number;
  bytes: number;
  /** Its rows from first to last, as runs that each belong to one batch. */
  batches: { key: string; rows: number }[];
  /** What it was made from, so that a later run can tell whether it would make the same. */
  origin?: { fingerprints: string[]; tallies: Tally[] } | undefined;
}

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

export interface Version extends VersionStub {
  scheduledAt: string;
  output: Output;
  columns: ResultColumn[];
  /** In row order. */
  parts: Part[];
  batches: Batch[];
  memory: (SourceMemory & { job: string; source: string })[];
  /** What each job selected when it last published. */
  selections?: (Selection & { job: string })[] | undefined;
  /** Digests of the input files that are known to hold no late rows, by job. */
  checked: { job: string; files: string[] }[];
  /** Of everything that the rows were made from, for a version that replaced all rows. */
  fingerprint?: string | undefined;
  keepVersions: number;
  incoming: { name: string; staged: Staged }[];
  outgoing: string[];
}

export const isKept = (version: VersionStub | undefined): version is Version =>
  version !== undefined && 'parts' in version;
