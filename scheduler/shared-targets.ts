import { type Job, keepsRows, toJob } from '../jobs/definition/job.ts';
import { diagnostic, mention, say, setting } from '../jobs/diagnostics.ts';
import { UnionyardError } from '../jobs/errors.ts';
import { quoted } from '../jobs/wording.ts';
import type { SchedulerServices } from './services.ts';
import { openRuns } from './unfinished-runs.ts';

const replacesOnSchedule = (job: Job): boolean => job.trigger !== undefined && !keepsRows(job.target);

/** What a job does to a dataset that a replace would undo. A one-time replace claims nothing beyond its own run. */
function useOf(job: Job, dataset: string): string | undefined {
  if (job.errorsInto === dataset) return 'adds there as bad rows ("errorsInto")';
  if (job.target.dataset !== dataset) return undefined;
  if (keepsRows(job.target)) return `${job.target.mode}s`;
  return replacesOnSchedule(job) ? 'writes' : undefined;
}

function checkDoesNotWipe(replacer: Job, other: Job): void {
  const { dataset } = replacer.target;
  const use = replacesOnSchedule(replacer) && useOf(other, dataset);
  if (!use) return;
  const words = `The recurring job ${quoted(replacer.name)} replaces ${dataset} on every run, which would wipe what ${quoted(other.name)} ${use}. Give each job a dataset of its own, let both append, or delete one of them; pausing it is not enough.`;
  throw new UnionyardError('refused', diagnostic('shared_target', words, { fix: setting('target.dataset') }));
}

function checkPair(job: Job, other: Job): void {
  checkDoesNotWipe(other, job);
  checkDoesNotWipe(job, other);
}

/** Refuses jobs that would wipe each other's rows or those of a saved job, or have theirs wiped by one. */
export function checkAgainstSavedJobs(saved: Job[], jobs: Job[]): void {
  const overwritten = new Set(jobs.filter((job) => job.trigger !== undefined).map((job) => job.name));
  const staying = saved.filter((job) => !overwritten.has(job.name));
  for (const [at, job] of jobs.entries()) {
    for (const other of [...staying, ...jobs.slice(0, at)]) checkPair(job, other);
  }
}

/** The job of each run that has yet to end, as that run has it. */
export async function jobsOfOpenRuns({ ledger }: SchedulerServices, except: Job[]): Promise<Job[]> {
  const jobs: Job[] = [];
  const names = except.map(({ name }) => name);
  for await (const run of openRuns(ledger, names)) jobs.push(toJob(run.definition));
  return jobs;
}

/** Refuses a recurring replace of a dataset to which other jobs are about to append, or have appended. */
export async function checkAgainstAppends(services: SchedulerServices, job: Job): Promise<void> {
  if (!replacesOnSchedule(job)) return;
  // Runs come first, so that one which ends in between is found in the dataset.
  for (const other of await jobsOfOpenRuns(services, [job])) checkDoesNotWipe(job, other);
  const { dataset } = job.target;
  const batches = (await services.catalog.current(dataset))?.batches ?? [];
  const appended = batches.find((batch) => batch.job !== job.name && batch.kind !== 'replace');
  if (!appended) return;
  const words = say`The recurring job ${quoted(job.name)} would wipe what ${quoted(appended.job)} has appended to ${dataset}. Choose another target, or use ${setting('target.mode', 'append')}. To discard those rows, first run it once with ${mention('target.mode', 'replace')} and no schedule.`;
  throw new UnionyardError('refused', diagnostic('wipes_appended', words, { fix: setting('target.dataset') }));
}
