import { allSources, type Job, type Union, usesPeriod } from '../definition/job.ts';
import { lastWindow } from './schedule.ts';
import { iso, type Moment, shifted, type Window } from './time-range.ts';

/** A job that runs after others is given its windows by them. To plan it without them, the last whole day stands in. */
const DAILY = '0 0 * * *';

/** A run off the schedule takes the last complete period. */
export function momentAt(job: Union & Pick<Job, 'trigger'>, at: number): Moment {
  const { trigger, timezone } = job;
  const cron = trigger?.kind === 'cron' ? trigger.cron : DAILY;
  return { scheduledAt: iso(at), window: trigger && usesPeriod(job) ? lastWindow({ cron, timezone }, at) : null };
}

/** The window that a run's record shows: its period, or else the longest of its rolling intervals. */
export function shownWindow(job: Union, { scheduledAt, window }: Moment): Window | null {
  if (usesPeriod(job)) return window;
  const starts = allSources(job.sources).flatMap(({ time }) =>
    time?.last ? [shifted(Date.parse(scheduledAt), time.last, -1, job.timezone)] : [],
  );
  return starts.length > 0 ? { from: iso(Math.min(...starts)), before: scheduledAt } : null;
}

export const momentOfRun = (job: Union, { scheduledAt, window }: Moment): Moment => ({
  scheduledAt,
  window: usesPeriod(job) ? window : null,
});
