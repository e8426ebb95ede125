import type { Pinned, Store } from '../../infra/store/store.ts';
import type { CountedNotice } from '../../jobs/file-findings.ts';
import type { Engine } from '../engine/engine.ts';
import type { TaskContext } from '../engine/task-context.ts';
import type { Bucket, Piece } from './streams.ts';
import type { TaskTally } from './tallies.ts';
import type { Task } from './task.ts';

/** A piece as a local file. A format may keep more of its own here. */
export interface Local {
  path: string;
}

export interface Fetching {
  store: Store;
  signal: AbortSignal;
  /** Gives the path of a local file, and has it checked for changes afterwards. */
  pathInPlace(file: Pinned): string;
}

export interface Fetched {
  pieces: Map<Piece, Local>;
  buckets: Map<Bucket, string>;
  /** Local files that are read where they lie. */
  inPlace: Pinned[];
}

/** What one task works with, and what it has counted so far. */
export interface Workbench extends TaskContext {
  task: Task;
  engine: Engine;
  /** The bytes that it may hold. */
  memory: number;
  fetched: Fetched;
  tallies: TaskTally[];
  removed: number;
  notices: CountedNotice[];
  rejects: { piece: Piece; path: string; filtered: boolean }[];
}

/** Takes the rows of a query, and says how many they were if it knows. */
export type Write = (select: string) => Promise<number | undefined>;
