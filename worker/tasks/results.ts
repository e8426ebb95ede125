import type { ByteRange, Pinned, Upload } from '../../infra/store/store.ts';
import type { Profile } from '../../jobs/cells/profile.ts';
import { sum } from '../../jobs/collections.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import type { CountedNotice } from '../../jobs/file-findings.ts';
import type { RowExample } from '../../jobs/records/check-result.ts';
import type { Part, PartitionValues } from '../../jobs/records/version.ts';
import type { Inspection } from '../formats/inspection.ts';
import type { TaskTally } from './tallies.ts';

// What a task reports. Each kind of sink fills in its own fields of `TaskResult`.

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

/** All that a task has sent into an exchange. Its slices lie end to end, in the order of the index. */
export interface BucketFile {
  file: Pinned;
  index: [bucket: number, rows: number, bytes: number][];
}

/** The rows that one task has for one partition folder. They are encoded, and only need joining with others. */
export interface Fragment {
  run: number;
  values: PartitionValues;
  batches: Part['batches'];
  file: Pinned;
  ranges: ByteRange[];
}

/** The rows for which a condition is false. */
export interface Violations {
  count: number;
  examples: RowExample[];
}

export const MOST_EXAMPLES = 3;

/** What several tasks have found for one condition, by its place. */
export function violationsIn(results: Pick<TaskResult, 'violations'>[], condition: number): Violations {
  const found = results.flatMap(({ violations }) => violations?.[condition] ?? []);
  return {
    count: sum(found, (each) => each.count),
    examples: found.flatMap(({ examples }) => examples).slice(0, MOST_EXAMPLES),
  };
}

/** What every value of a piece shows: the profiles of its cells, or the unit of its INT96 times. */
export type Survey = Profile[] | 'us' | 'ns';

/** A piece's rows, grouped by how many of the bounds their time has reached. Those without a time have the rank -1. */
export type Census = { rank: number; rows: number; earliest: number; latest: number }[];

/** The sort keys, in hex, of the first, the last and some other rows of a piece that is in order. */
export type KeyRange = { ordinal: number; rows: number; first: string; last: string; keys: string[] };

export interface TaskResult {
  tallies: TaskTally[];
  /** How many rows an operation took out. */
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

export const NOTHING_MADE: TaskResult = {
  tallies: [],
  removed: 0,
  notices: [],
  rejects: [],
  method: 'engine',
  threads: 1,
  parts: [],
};
