import { type Job, keepsWindows, toJob } from '../jobs/definition/job.ts';
import { inputsOf } from '../jobs/definition/trigger.ts';
import { command, diagnostic, mention, say } from '../jobs/diagnostics.ts';
import { must, UnionyardError } from '../jobs/errors.ts';
import type { JobDetail, JobView, SavedJob } from '../jobs/records/job-record.ts';
import type { Permissions, Run } from '../jobs/records/run-record.ts';
import { momentAt } from '../jobs/time/moment.ts';
import type { Moment } from '../jobs/time/time-range.ts';
import { joined } from '../jobs/time/windows.ts';
import { listed, quoted, suggestion } from '../jobs/wording.ts';
import { jobView } from './job-views.ts';
import { missingWindows, publishedWindows } from './published-windows.ts';
import { cancelRun } from './runs.ts';
import type { SchedulerServices } from './services.ts';
import { runOf, startRuns } from './start-run.ts';
import { noteStartByHand } from './triggers/after.ts';
import { scheduleOf } from './triggers/cron.ts';
import { fireJob } from './triggers/fire.ts';
import { headOfChain, InputWindows } from './triggers/input-windows.ts';
import { EVERY_RUN } from './unfinished-runs.ts';

export async function savedJob({ ledger }: SchedulerServices, name: string): Promise<SavedJob> {
  const saved = await ledger.get('job', name);
  if (saved) return saved;
  const names = (await ledger.list('job')).map((job) => job.name);
  throw new UnionyardError('not_found', `There is no recurring job ${quoted(name)}.${suggestion(name, names)}`);
}

export async function savedJobs({ ledger }: SchedulerServices): Promise<Job[]> {
  return (await ledger.list('job')).map((saved) => toJob(saved.definition));
}

export async function jobDetail(services: SchedulerServices, name: string): Promise<JobDetail> {
  const saved = await savedJob(services, name);
  const job = toJob(saved.definition);
  const view = await jobView(services, saved);
  const head = view.windowed ? await headOfChain(services, saved) : undefined;
  const windowSchedule = head ? scheduleOf(toJob(head.definition)) : null;
  const published = view.windowed ? await publishedWindows(services, job) : [];
  const missing = head && keepsWindows(job) ? missingWindows(saved, published, head.cursor) : [];
  return { ...view, windowSchedule, held: joined(published), missing };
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
    const words = say`${listed(followers.map((job) => quoted(job.name)))} would never run again without ${quoted(name)}. First take it out of ${mention('schedule.after')} there, or delete what follows it. ${command('jobs pause', name)} stops it meanwhile.`;
    throw new UnionyardError(
      'refused',
      diagnostic('job_is_followed', words, { fix: command('jobs show', must(followers[0]).name) }),
    );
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
