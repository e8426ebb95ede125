import { readSettings } from '../infra/settings.ts';
import { absolute } from '../infra/store/location.ts';
import { checkDefinition } from '../jobs/definition/job.ts';
import { validJob } from '../jobs/definition/job-rules.ts';
import type { Definition } from '../jobs/definition/job-schema.ts';
import { UnionyardError } from '../jobs/errors.ts';
import type { Run } from '../jobs/records/run-record.ts';
import { anchored, loadDefinition } from './job-path.ts';
import { type RunHereOptions, runHere } from './run-here.ts';

export { Client, type ClientOptions } from '../jobs/client.ts';
export type { Definition } from '../jobs/definition/job-schema.ts';
export type { Source } from '../jobs/definition/source-schema.ts';
export type { Diagnostic, Fix } from '../jobs/diagnostics.ts';
export { type ErrorCode, UnionyardError } from '../jobs/errors.ts';
export type { Caller, CreatedToken, Role, TokenView } from '../jobs/records/access.ts';
export type { Applied, Deployment } from '../jobs/records/deployment.ts';
export type { FilePage, FileQuery, HeldFile } from '../jobs/records/input-files.ts';
export type { JobView, Submission } from '../jobs/records/job-record.ts';
export type { JobLinks } from '../jobs/records/lineage.ts';
export type { PlanReport } from '../jobs/records/reports.ts';
export type { Run, RunSummary, Status } from '../jobs/records/run-record.ts';
export type { PartitionPage, PartPage, PartQuery } from '../jobs/records/stored-parts.ts';

export interface RunOptions extends Omit<RunHereOptions, 'at'> {
  /** The time that the run is for. The default is now. */
  at?: Date | undefined;
  /** A folder or an s3:// prefix. The default is UNIONYARD_STORE. */
  store?: string | undefined;
  /** For the references in a job file. A definition is taken as it is. */
  variables?: Record<string, string> | undefined;
  /** Where the settings are read from. The default is `process.env`. */
  env?: Record<string, string | undefined> | undefined;
}

/**
 * Runs a job, given as a definition or as the path of a job file, in this process. It throws if the job is not valid;
 * a run that fails is returned, with its `status` and `error`.
 */
export async function runJob(
  job: Definition | string,
  { at, store, env, variables, signal, ...options }: RunOptions = {},
): Promise<Run> {
  const definition =
    typeof job === 'string'
      ? await loadDefinition(job, variables, validJob)
      : anchored(checkDefinition(job), process.cwd());
  const settings = readSettings(env);
  const cancel = new AbortController();
  const abort = () => cancel.abort(new UnionyardError('cancelled', 'The run was cancelled.'));
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);
  return runHere(definition, store ? { ...settings, store: absolute(store) } : settings, {
    ...options,
    at: at?.getTime(),
    signal: cancel.signal,
  }).finally(() => signal?.removeEventListener('abort', abort));
}
