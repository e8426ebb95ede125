import { newerFormat } from '../infra/ledger/ledger.ts';
import { byText } from '../jobs/collections.ts';
import { checkChains } from '../jobs/definition/chains.ts';
import { type Job, keepsRows, toJob, usesPeriod } from '../jobs/definition/job.ts';
import { validJob } from '../jobs/definition/job-rules.ts';
import { inputsOf, waitOf } from '../jobs/definition/trigger.ts';
import { diagnostic } from '../jobs/diagnostics.ts';
import { must, UnionyardError } from '../jobs/errors.ts';
import {
  type JobDetail,
  type JobsExport,
  type JobView,
  LEDGER_FORMAT,
  type SavedJob,
} from '../jobs/records/job-record.ts';
import type { Permissions, Run } from '../jobs/records/run-record.ts';
import type { Hold } from '../jobs/records/trigger-records.ts';
import { momentAt, uncovered } from '../jobs/time/moment.ts';
import { nextFires } from '../jobs/time/schedule.ts';
import { triggerInWords } from '../jobs/time/schedule-words.ts';
import { iso, type Moment } from '../jobs/time/time-range.ts';
import { listed, quoted, suggestion } from '../jobs/wording.ts';
import { versionOf } from './job-versions.ts';
import { publishedWindows } from './published-windows.ts';
import { cancelRun } from './runs.ts';
import type { SchedulerServices } from './services.ts';
import { checkAgainstSavedJobs } from './shared-targets.ts';
import { runOf, startRuns } from './start-run.ts';
import { noteStartByHand } from './triggers/after.ts';
import { scheduleOf } from './triggers/cron.ts';
import { importedCursors } from './triggers/cursors.ts';
import { fireJob } from './triggers/fire.ts';
import { headOfChain, InputWindows } from './triggers/input-windows.ts';

const EVERY_RUN = 1_000_000;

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

async function holdsOf({ ledger }: SchedulerServices, saved: SavedJob, job: Job): Promise<Hold[]> {
  const waiting = waitOf(job) ? await ledger.runs({ job: job.name, status: 'waiting', limit: 1 }) : [];
  const ofCursor = saved.paused ? undefined : (saved.after ?? saved.arrival)?.heldBy;
  return ofCursor ?? waiting.map(({ reason }) => ({ job: null, reason: reason ?? '' }));
}

export async function jobView(services: SchedulerServices, saved: SavedJob): Promise<JobView> {
  const { ledger, now } = services;
  const job = toJob(saved.definition);
  const outcomes = await Promise.all(
    (['succeeded', 'failed'] as const).map((status) => ledger.runs({ job: saved.name, status, limit: 1 })),
  );
  const [lastRun = null] = outcomes.flat().sort((a, b) => byText(b.finishedAt ?? '', a.finishedAt ?? ''));
  const nextRuns = saved.paused || saved.next === null ? [] : nextFires(scheduleOf(job), now(), 5).map(iso);
  return {
    ...saved,
    version: versionOf(saved),
    dataset: job.target.dataset,
    schedule: triggerInWords(must(job.trigger), job.timezone),
    nextRuns,
    heldBy: await holdsOf(services, saved, job),
    lastRun,
    windowed: usesPeriod(job),
  };
}

export async function jobDetail(services: SchedulerServices, name: string): Promise<JobDetail> {
  const saved = await savedJob(services, name);
  const job = toJob(saved.definition);
  const view = await jobView(services, saved);
  const head = view.windowed ? await headOfChain(services, saved) : undefined;
  const windowSchedule = head ? scheduleOf(toJob(head.definition)) : null;
  if (!head || !keepsRows(job.target)) return { ...view, windowSchedule, missing: [] };
  const published = await publishedWindows(services, job);
  const [from = saved.since] = [saved.since, ...published.map((window) => window.from)].sort(byText);
  return { ...view, windowSchedule, missing: uncovered({ from, before: head.cursor }, published) };
}

/** Runs that wait or are queued still finish. What happens meanwhile is dealt with when the job is resumed. */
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

/** A window job takes its last complete window. */
async function momentByHand(services: SchedulerServices, { lastWindow, next }: SavedJob, job: Job): Promise<Moment> {
  const now = services.now();
  const moment = momentAt(job, now);
  if (!moment.window) return moment;
  // Just after its schedule was edited, the job's last period is not one of the new schedule's.
  if (next !== null) return lastWindow && Date.parse(next) > now ? { ...moment, window: lastWindow } : moment;
  const window = (await InputWindows.of(services, job)).latest();
  if (window) return { ...moment, window };
  const words = `${quoted(job.name)} has no window to run yet: none has been published by ${listed(inputsOf(job))}.`;
  throw new UnionyardError('refused', diagnostic('no_window_to_follow', words));
}

export async function trigger(
  services: SchedulerServices,
  name: string,
  permissions: Permissions,
  by?: string,
): Promise<Run> {
  const saved = await savedJob(services, name);
  const job = toJob(saved.definition);
  const moment = await momentByHand(services, saved, job);
  const run = runOf(job, saved.definition, moment, services.now(), { trigger: 'manual', requestedBy: by, permissions });
  await startRuns(services, [run]);
  await noteStartByHand(services, job);
  return run;
}

/** Refused while another job runs after it, which would then never run again. */
export async function deleteJob(services: SchedulerServices, name: string, by?: string): Promise<void> {
  await savedJob(services, name);
  const followers = (await savedJobs(services)).filter((job) => job.name !== name && inputsOf(job).includes(name));
  if (followers.length > 0) {
    const words = `${listed(followers.map((job) => quoted(job.name)))} would never run again without ${quoted(name)}. First take it out of "after" there, or delete what follows it. "unionyard jobs pause" stops it meanwhile.`;
    throw new UnionyardError('refused', diagnostic('job_is_followed', words));
  }
  await removeJob(services, name, by);
}

/** Its data and its finished runs stay. A run under way finishes; those that have not started are cancelled. */
export async function removeJob(services: SchedulerServices, name: string, by?: string): Promise<void> {
  const { ledger } = services;
  await ledger.update('job', name, () => null);
  services.log.info({ job: name, by }, 'A job was deleted.');
  const waiting = await ledger.runs({ job: name, status: 'waiting', limit: EVERY_RUN });
  const ids = [...waiting.map(({ id }) => id), ...(await ledger.openRuns(name, EVERY_RUN)).reverse()];
  for (const id of ids) await cancelRun(services, id, { only: 'unstarted', by });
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
    if (job.name !== saved.name || job.trigger === undefined)
      throw new UnionyardError(
        'invalid_job',
        `${quoted(saved.name)} in the export is not a recurring job of that name.`,
      );
  }
  const before = await savedJobs(services);
  const coming = jobs.map((saved) => toJob(saved.definition));
  checkAgainstSavedJobs(before, coming);
  checkChains([...before, ...coming]);
  for (const saved of jobs) {
    await ledger.update('job', saved.name, (current) => {
      // An export can be edited, so the names in it prove nothing.
      return {
        ...saved,
        ...importedCursors(saved, current, services.now()),
        createdBy: current ? current.createdBy : by,
        updatedBy: by,
        pausedBy: saved.paused ? by : undefined,
      };
    });
  }
  return jobs.map((job) => job.name);
}
