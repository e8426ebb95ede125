import { namesBefore, selectionOf } from '../infra/catalog/selections.ts';
import { newerFormat } from '../infra/ledger/ledger.ts';
import { byText } from '../jobs/collections.ts';
import { type Job, keepsRows, toJob, usesPeriod } from '../jobs/definition/job.ts';
import { validJob } from '../jobs/definition/job-rules.ts';
import { UnionyardError } from '../jobs/errors.ts';
import {
  type JobDetail,
  type JobsExport,
  type JobView,
  LEDGER_FORMAT,
  type SavedJob,
} from '../jobs/records/job-record.ts';
import type { Permissions, Run } from '../jobs/records/run-record.ts';
import { momentAt, uncovered } from '../jobs/time/moment.ts';
import { nextFires } from '../jobs/time/schedule.ts';
import { scheduleInWords } from '../jobs/time/schedule-words.ts';
import { iso, type Window } from '../jobs/time/time-range.ts';
import { quoted, suggestion } from '../jobs/wording.ts';
import { fireJob, scheduleOf } from './fire.ts';
import { versionOf } from './job-versions.ts';
import { cancelRun } from './runs.ts';
import type { SchedulerServices } from './services.ts';
import { checkAgainstSavedJobs } from './shared-targets.ts';
import { runOf, startRuns } from './start-run.ts';

export async function savedJob({ ledger }: SchedulerServices, name: string): Promise<SavedJob> {
  const saved = await ledger.get('job', name);
  if (saved) return saved;
  throw new UnionyardError(
    'not_found',
    `There is no recurring job ${quoted(name)}.${suggestion(
      name,
      (await ledger.list('job')).map((job) => job.name),
    )}`,
  );
}

export async function savedJobs({ ledger }: SchedulerServices): Promise<Job[]> {
  return (await ledger.list('job')).map((saved) => toJob(saved.definition));
}

export async function jobView({ ledger, now }: SchedulerServices, saved: SavedJob): Promise<JobView> {
  const job = toJob(saved.definition);
  const outcomes = await Promise.all(
    (['succeeded', 'failed'] as const).map((status) => ledger.runs({ job: saved.name, status, limit: 1 })),
  );
  const [lastRun = null] = outcomes.flat().sort((a, b) => byText(b.finishedAt ?? '', a.finishedAt ?? ''));
  const nextRuns = saved.paused ? [] : nextFires(scheduleOf(job), now(), 5).map(iso);
  return {
    ...saved,
    version: versionOf(saved),
    dataset: job.target.dataset,
    schedule: scheduleInWords(scheduleOf(job)),
    nextRuns,
    lastRun,
    windowed: usesPeriod(job),
  };
}

/** The target's version, not the ledger, is the authority on which windows are there. */
export async function publishedWindows({ catalog }: SchedulerServices, job: Job): Promise<Window[]> {
  const version = await catalog.current(job.target.dataset);
  if (!version) return [];
  const former = keepsRows(job.target) ? namesBefore(job, selectionOf(job, catalog.layout.root), version) : [];
  const names = [job.name, ...former];
  return version.batches.flatMap((batch) => (names.includes(batch.job) && batch.window) || []);
}

export async function jobDetail(services: SchedulerServices, name: string): Promise<JobDetail> {
  const saved = await savedJob(services, name);
  const job = toJob(saved.definition);
  const view = await jobView(services, saved);
  if (!view.windowed || !keepsRows(job.target)) return { ...view, missing: [] };
  const published = await publishedWindows(services, job);
  const [from = saved.since] = [saved.since, ...published.map((window) => window.from)].sort(byText);
  return { ...view, missing: uncovered({ from, before: saved.cursor }, published) };
}

/** Runs that are queued still finish. The times that pass meanwhile are dealt with when the job is resumed. */
export async function setPaused(
  services: SchedulerServices,
  name: string,
  paused: boolean,
  by?: string,
): Promise<JobView> {
  await services.ledger.update('job', name, (job) => job && { ...job, paused, pausedBy: paused ? by : undefined });
  await fireJob(services, await savedJob(services, name));
  return jobView(services, await savedJob(services, name));
}

export async function trigger(
  services: SchedulerServices,
  name: string,
  permissions: Permissions,
  by?: string,
): Promise<Run> {
  const { definition, lastWindow, next } = await savedJob(services, name);
  const job = toJob(definition);
  const now = services.now();
  const moment = momentAt(job, now);
  // Just after its schedule was edited, the job's last period is not one of the new schedule's.
  const run = runOf(
    job,
    definition,
    { ...moment, window: lastWindow && Date.parse(next) > now ? lastWindow : moment.window },
    now,
    { trigger: 'manual', requestedBy: by, permissions },
  );
  await startRuns(services, [run]);
  return run;
}

/** Its data and its finished runs stay. A run under way finishes; those that still wait are cancelled. */
export async function deleteJob(services: SchedulerServices, name: string, by?: string): Promise<void> {
  const { ledger } = services;
  await savedJob(services, name);
  await ledger.update('job', name, () => null);
  services.log.info({ job: name, by }, 'A job was deleted.');
  for (const id of (await ledger.openRuns(name, 1_000_000)).reverse())
    await cancelRun(services, id, { only: 'queued', by });
}

export async function importJobs(
  services: SchedulerServices,
  { format, jobs }: JobsExport,
  by?: string,
): Promise<string[]> {
  const { ledger } = services;
  if (format > LEDGER_FORMAT) throw newerFormat('The export', format);
  for (const saved of jobs) {
    const job = validJob(saved.definition);
    if (job.name !== saved.name || job.cron === undefined)
      throw new UnionyardError(
        'invalid_job',
        `${quoted(saved.name)} in the export is not a recurring job of that name.`,
      );
  }
  checkAgainstSavedJobs(
    await savedJobs(services),
    jobs.map((saved) => toJob(saved.definition)),
  );
  for (const saved of jobs) {
    // A job that has got further here keeps its place, as long as its schedule is the same.
    await ledger.update('job', saved.name, (current) => {
      const ahead =
        current &&
        current.cursor > saved.cursor &&
        JSON.stringify(scheduleOf(toJob(current.definition))) === JSON.stringify(scheduleOf(toJob(saved.definition)));
      // An export can be edited, so the names in it prove nothing.
      const imported = {
        ...saved,
        createdBy: current ? current.createdBy : by,
        updatedBy: by,
        pausedBy: saved.paused ? by : undefined,
      };
      return ahead
        ? { ...imported, cursor: current.cursor, next: current.next, lastWindow: current.lastWindow }
        : imported;
    });
  }
  return jobs.map((job) => job.name);
}
