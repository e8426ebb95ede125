import type { Catalog } from '../../infra/catalog/catalog.ts';
import type { Job } from '../../jobs/definition/job.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Merged, Permissions, Run } from '../../jobs/records/run-record.ts';
import type { Batch, Part, Selection, Version } from '../../jobs/records/version.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import type { Attempt } from '../attempts.ts';
import type { WrittenAside } from '../planning/own-parts.ts';
import type { Plan } from '../planning/plan.ts';
import type { Report, ResolvedSource } from '../sources/resolve.ts';
import type { PartChoice, StagesRequest } from '../stages/stages.ts';
import type { Unit } from '../stages/units.ts';

/** Why a run takes place. `local` is `unionyard run`; `submission` only checks a job that is to run later. */
export type Cause = Run['trigger'] | 'local' | 'plan' | 'submission';

export const isDryRun = (cause: Cause): boolean => cause === 'plan' || cause === 'submission';

/** Nobody has looked at the files before such a run starts. */
export const isUnattended = (cause: Cause): boolean => ['schedule', 'after', 'arrival'].includes(cause);

/** What a job writes is never its input. */
export const foldersWrittenBy = ({ target, errorsInto }: Job, { layout }: Catalog): string[] =>
  [target.dataset, errorsInto].flatMap((name) => (name ? [layout.dataset(name)] : []));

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
  /** The sources, if the run leaves some of their files alone, or reads others in their place. */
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

/** The sources that have no file for a run's window. */
export interface Absence {
  notice: Diagnostic;
  /** No source has one, and nobody has said that this is all right. */
  isTotal: boolean;
}

/** The locations of files, by the name of their source. */
export type FilesBySource = Map<string, Set<string>>;

/** What a run is to read, and what its target already holds. */
export interface Selected {
  /** The job with its tables looked up. */
  job: Job;
  selection: Selection;
  moment: Moment;
  base: Version | undefined;
  sources: ResolvedSource[];
  batching: Batching;
  /** It can be told only once the times in the files are known. */
  absence?(ofOtherWindows: FilesBySource): Absence | undefined;
}

export interface Prepared extends Selected {
  plan: Plan;
}

/** What is left to write, once the job's rows have been compared with the target's. */
export interface Combined {
  request: StagesRequest;
  merged: Merged;
  notices: Diagnostic[];
}

/** A way to write to a dataset. */
export interface WriteMode {
  chooseBatches(request: BatchRequest): Promise<Batching>;
  /** The new version in row order. `units` give the job's rows; `intact` are the last version's parts that are still there. */
  chooseParts(prepared: Prepared, units: Unit[], intact: Part[]): PartChoice[];
  /** For a mode that must see the job's rows before it can choose. The parts of `chooseParts` are then written aside. */
  combine?(prepared: Prepared, aside: WrittenAside, attempt: Attempt): Promise<Combined>;
  /** Equal for two runs exactly when they would publish the same version. */
  fingerprint?(prepared: Prepared): string;
}

export const notByFile = (job: string): UnionyardError =>
  new UnionyardError(
    'refused',
    `--reload is for a job that appends file by file, and ${job} does not. A window is read again by "jobs backfill --all", and "mode: replace" reads everything.`,
  );

/** A job that is only being submitted is accepted with a notice, since the danger may have passed when it runs. */
export function refuseUnlessSubmitted({ cause, report }: BatchRequest, danger: Diagnostic): void {
  if (cause !== 'submission') throw new UnionyardError('refused', danger);
  report.notices.push(danger);
}
