import { isDeepStrictEqual } from 'node:util';
import { checkChains } from '../jobs/definition/chains.ts';
import { validJob } from '../jobs/definition/job-rules.ts';
import type { Definition } from '../jobs/definition/job-schema.ts';
import { messagesOf } from '../jobs/diagnostics.ts';
import { UnionyardError } from '../jobs/errors.ts';
import type { Submission } from '../jobs/records/job-record.ts';
import { summaryOf } from '../jobs/records/run-record.ts';
import { momentAt } from '../jobs/time/moment.ts';
import { checkWorkableWhenReady, datasetsToComeFromInputs } from './apply/coming-inputs.ts';
import { checkEdit } from './job-edits.ts';
import { checkVersion } from './job-versions.ts';
import { jobView } from './job-views.ts';
import { savedJobs } from './jobs.ts';
import { keyedRunId } from './run-ids.ts';
import { type SaveOptions, saveJob } from './save-job.ts';
import type { SchedulerServices } from './services.ts';
import { checkAgainstAppends, checkAgainstSavedJobs } from './shared-targets.ts';
import { runOf, startRuns } from './start-run.ts';

export interface SubmitOptions extends Omit<SaveOptions, 'origin'> {
  /** A one-time job that is sent again with the same key is not run again. */
  key?: string | undefined;
  /** Only check it. */
  dryRun?: boolean | undefined;
}

/** Queues a one-time job, or saves a recurring one. A job that cannot work is refused now. */
export async function submit(
  services: SchedulerServices,
  definition: Definition,
  options: SubmitOptions = {},
  signal: AbortSignal,
): Promise<Submission> {
  const { ledger, now } = services;
  const { key, by, ifVersion } = options;
  const job = validJob(definition);
  checkVersion(job.name, await ledger.get('job', job.name), ifVersion);
  const id = key === undefined || job.trigger !== undefined ? undefined : keyedRunId(key);
  const runWithSameKey = async () => {
    const run = id === undefined ? undefined : await ledger.run(id);
    if (run && !isDeepStrictEqual(run.definition, JSON.parse(JSON.stringify(definition))))
      throw new UnionyardError('refused', 'This Idempotency-Key was used before, for another job. Use a new key.');
    return run;
  };
  const earlier = await runWithSameKey();
  // A job that could never start is told so, rather than that its source is missing.
  if (job.trigger?.kind === 'after') checkChains([...(await savedJobs(services)), job]);
  const coming = await datasetsToComeFromInputs(services, job);
  const diagnostics = earlier ? [] : await checkWorkableWhenReady(services, { job, definition }, coming, signal);
  // Planning can take a while, so the other jobs are looked at after it.
  if (!earlier) {
    const saved = await savedJobs(services);
    checkAgainstSavedJobs(saved, [job]);
    if (job.trigger) checkChains([...saved, job]);
    await checkAgainstAppends(services, job);
    await checkEdit(services, saved, job);
  }
  const notices = messagesOf(diagnostics);
  if (options.dryRun) return { run: null, job: null, changes: null, notices, diagnostics };
  if (job.trigger !== undefined) {
    const { saved, changes } = await saveJob(services, job, definition, options);
    return { run: null, job: await jobView(services, saved), changes, notices, diagnostics };
  }

  const run =
    earlier ??
    runOf(job, definition, momentAt(job, now()), now(), { trigger: 'submit', requestedBy: by, ...(id ? { id } : {}) });
  await startRuns(services, [run]);
  return { run: summaryOf((await runWithSameKey()) ?? run), job: null, changes: null, notices: [], diagnostics: [] };
}
