import type { Window } from '../time/time-range.ts';
import type { Success } from './trigger-records.ts';

/** Of all of a job's runs. */
export interface Totals {
  rows: number;
  rejected: number;
  badFiles: number;
  failures: number;
}
export const NO_TOTALS: Totals = { rows: 0, rejected: 0, badFiles: 0, failures: 0 };

/** How a job, recurring or not, has fared, and which of its runs has its turn. */
export interface JobState {
  name: string;
  turn: string | null;
  failing: { code: string; toldAt: string } | null;
  lastSuccessAt: string | null;
  lastSuccess?: Success | undefined;
  /** The run that failed last, unless one has succeeded since. */
  failedRun?: string | undefined;
  /** The window for which no file came last, unless a run has succeeded since. */
  missedWindow?: Window | undefined;
  lastNewRowsAt?: string | undefined;
  totals?: Totals | undefined;
  /** The stretches of time that its target lacks, although their runs have ended. */
  gaps?: Window[] | undefined;
  /** When `gaps` was last compared with the target, and a digest of what led to it. */
  gapsReviewed?: { at: string; of: string } | undefined;
  /** The webhook has been told that it is overdue, and it still is. */
  isToldOverdue?: boolean | undefined;
  /** The webhook has been told of trouble, and not yet of the recovery. */
  owesRecovery?: boolean | undefined;
  /** Runs that follow this job. It starts no run until they have found their files. */
  givesWayTo?: string[] | undefined;
  /** Nor until this time, because a job that follows it has been kept waiting too long. */
  givesWayUntil?: string | undefined;
  updatedAt: string;
}

/** Something that the webhook has yet to be told. */
export interface Alert {
  key: string;
  event: 'failed' | 'recovered' | 'overdue' | 'missing' | 'rejected' | 'set_aside';
  /** One that no run has led to names its job instead. */
  run?: string | undefined;
  job?: string | undefined;
  overdue?: { newRowsEvery: string; lastNewRowsAt: string | null } | undefined;
  /** A scheduler is sending it, and has until then. */
  leasedUntil?: string | undefined;
}
