import { UnionyardError } from '../../jobs/errors.ts';
import type { TokenRecord } from '../../jobs/records/access.ts';
import { LEDGER_FORMAT, type LogEntry, type SavedJob, type WorkerRecord } from '../../jobs/records/job-record.ts';
import type { Alert, JobState } from '../../jobs/records/job-state.ts';
import { type Run, type RunSummary, type Status, summaryOf } from '../../jobs/records/run-record.ts';
import type { Poll } from '../../jobs/records/trigger-records.ts';

export interface RunFilter {
  job?: string | undefined;
  status?: Status | undefined;
  dataset?: string | undefined;
  /** On the time when the run was recorded; `before` is not included. */
  since?: string | undefined;
  before?: string | undefined;
  /** The `placeOf` of the last run on the previous page. */
  cursor?: string | undefined;
  limit: number;
}

export interface Records {
  job: SavedJob;
  state: JobState;
  alert: Alert;
  poll: Poll;
  worker: WorkerRecord;
  token: TokenRecord;
}

/** Gives the new value, null to delete the record, or nothing to leave it. It may be called again after a race. */
export type Change<T> = (current: T | undefined) => T | null | undefined;

/** Reads see what is stored, not what this transaction has put. */
export interface Transaction {
  run(id: string): Promise<Run | undefined>;
  get<K extends keyof Records>(kind: K, key: string): Promise<Records[K] | undefined>;
  putRun(run: Run): void;
  /** Null deletes the record. */
  put<K extends keyof Records>(kind: K, key: string, value: Records[K] | null): void;
}

/** The truth about jobs and runs. The queue only delivers. Every write is atomic, and durable when it returns. */
export interface Ledger {
  /** Stores all that `work` puts, or nothing. If something that it read has changed meanwhile, it is called again. */
  transact<T>(work: (transaction: Transaction) => Promise<T>): Promise<T>;

  /** False if a run with this id exists. */
  createRun(run: Run): Promise<boolean>;
  run(id: string): Promise<Run | undefined>;
  /** Returns the new record, or nothing if there is no such run or `change` gave nothing. */
  updateRun(id: string, change: (run: Run) => Run | undefined): Promise<Run | undefined>;
  /** Newest first. */
  runs(filter: RunFilter): Promise<RunSummary[]>;
  /** Those of these runs that exist, in any order. */
  summaries(ids: string[]): Promise<RunSummary[]>;
  /** The ids of a job's queued and running runs, the earliest scheduled first. */
  openRuns(job: string, limit: number): Promise<string[]>;
  jobsWithOpenRuns(): Promise<string[]>;
  countRuns(): Promise<Record<Status, number>>;
  /** Deletes finished runs that were recorded before this time, with their logs. */
  pruneRuns(before: string): Promise<void>;
  /** Calls the listener after any process has changed a run. It returns the way to stop. */
  watch(listener: (run: RunSummary) => void): () => void;

  appendLog(run: string, entries: LogEntry[]): Promise<void>;
  log(run: string): Promise<LogEntry[]>;

  get<K extends keyof Records>(kind: K, key: string): Promise<Records[K] | undefined>;
  list<K extends keyof Records>(kind: K): Promise<Records[K][]>;
  /** Returns the record as it is afterwards. */
  update<K extends keyof Records>(kind: K, key: string, change: Change<Records[K]>): Promise<Records[K] | undefined>;

  /** Tries a write that changes no run and no record. */
  checkWritable(): Promise<void>;
  close(): Promise<void>;
}

/** Sorts as runs are listed. */
export const placeOf = (run: RunSummary): string => `${run.createdAt}|${run.scheduledAt}|${run.id}`;
/** Sorts as a job's runs take their turns. */
export const turnOf = (run: RunSummary): string => `${run.scheduledAt}|${run.createdAt}|${run.id}`;
export const idIn = (place: string): string => place.slice(place.lastIndexOf('|') + 1);

export const encode = (value: unknown): string => JSON.stringify({ format: LEDGER_FORMAT, value });

/**
 * Every record of format 1 is one of format 2, and is stored as such when it next changes. Saved jobs are at once: a
 * scheduler reads them as it starts, so one of release 0.1.0 stops there, before it moves any job's place in its schedule.
 */
export const RELABEL = { from: '{"format":1,', to: `{"format":${LEDGER_FORMAT},` };

export function decode<T>(text: string): T {
  const { format, value } = JSON.parse(text);
  if (format > LEDGER_FORMAT) throw newerFormat('A record in the ledger', format);
  return value;
}

export function newerFormat(what: string, format: number): UnionyardError {
  return new UnionyardError(
    'refused',
    `${what} has format ${format}, and this Unionyard reads up to format ${LEDGER_FORMAT}. Upgrade Unionyard.`,
  );
}

/** A run is stored in two pieces, so that a list of runs need not read their definitions and tasks. */
export function encodeRun(run: Run): { summary: string; detail: string } {
  const { definition, permissions, stages, tasks, loaded } = run;
  return { summary: encode(summaryOf(run)), detail: encode({ definition, permissions, stages, tasks, loaded }) };
}

export const decodeRun = (summary: string, detail: string): Run => ({
  ...decode<RunSummary>(summary),
  ...decode<Omit<Run, keyof RunSummary>>(detail),
});
