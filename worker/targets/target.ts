import type { Catalog } from '../../infra/catalog/catalog.ts';
import type { Job } from '../../jobs/definition/job.ts';
import type { Permissions, Run } from '../../jobs/records/run-record.ts';
import type { Batch, Selection, Version } from '../../jobs/records/version.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import type { Report, ResolvedSource } from '../sources/resolve.ts';

/** Why a run takes place. `local` is `unionyard run`; `submission` only checks a job that is to run later. */
export type Cause = Run['trigger'] | 'local' | 'plan' | 'submission';

export const isDryRun = (cause: Cause): boolean => cause === 'plan' || cause === 'submission';

export interface BatchRequest {
  job: Job;
  selection: Selection;
  base: Version | undefined;
  sources: ResolvedSource[];
  moment: Moment;
  cause: Cause;
  permissions: Permissions;
  catalog: Catalog;
  report: Report;
}

/** What a run adds to its target, and what stays. */
export interface Batching {
  kept: Batch[];
  added: Batch[];
  /** The sources, if the run leaves some of their files alone. */
  sources?: ResolvedSource[] | undefined;
  /** Which files are read, and the batch of each; the files of a single batch are not listed. */
  byFile?: Map<string, string> | undefined;
  /** Why there is nothing to do, if so. */
  idle?: string | undefined;
  /** A version must record what was learnt, such as a file's new place, even if no row changes. */
  revised?: boolean | undefined;
  /** Batches that were not made by window, and may hold rows of this run's window. */
  loads?: Batch[] | undefined;
}
