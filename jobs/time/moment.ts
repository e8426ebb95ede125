import { byText } from '../collections.ts';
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

/** What is left of a window when these others are taken out of it. */
export function uncovered(window: Window, others: readonly Window[]): Window[] {
  const gaps: Window[] = [];
  let from = window.from;
  for (const other of others
    .filter((each) => each.from < window.before && each.before > window.from)
    .sort((a, b) => (a.from < b.from ? -1 : 1))) {
    if (other.from > from) gaps.push({ from, before: other.from });
    if (other.before > from) from = other.before;
  }
  return from < window.before ? [...gaps, { from, before: window.before }] : gaps;
}

/** The stretches of time that these windows cover together, oldest first. */
export function joined(windows: readonly Window[]): Window[] {
  const stretches: Window[] = [];
  for (const { from, before } of windows.toSorted((a, b) => byText(a.from, b.from))) {
    const open = stretches.at(-1);
    if (!open || from > open.before) stretches.push({ from, before });
    else if (before > open.before) open.before = before;
  }
  return stretches;
}
