import type { SavedJob } from '../../jobs/records/job-record.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { forEachJob } from '../each-job.ts';
import type { SchedulerServices } from '../services.ts';
import { followInputs } from './after.ts';
import { pollArrivals } from './arrival.ts';
import { fireOnClock } from './cron.ts';
import { pollOfJob } from './polls.ts';
import { pollWaiting } from './waiting.ts';

// Each kind of trigger has a pass of its own, so that a slow store never makes the clock late.

export const MOST_WAITING = 10_000;

/** Starts what is due by the clock, or after other jobs. */
export function fireJob(services: SchedulerServices, saved: SavedJob): Promise<void> {
  return saved.after ? followInputs(services, saved.name) : fireOnClock(services, saved);
}

export async function fireDue(services: SchedulerServices): Promise<void> {
  await forEachJob(services, await services.ledger.list('job'), (saved) => fireOnClock(services, saved));
}

export async function followJobs(services: SchedulerServices): Promise<void> {
  const followers = (await services.ledger.list('job')).filter((saved) => saved.after && !saved.paused);
  await forEachJob(services, followers, ({ name }) => followInputs(services, name));
}

export async function watchArrivals(services: SchedulerServices): Promise<void> {
  const { ledger, now } = services;
  const watchers = (await ledger.list('job')).filter((saved) => saved.arrival && !saved.paused);
  if (watchers.length === 0) return;
  const dueAt = new Map((await ledger.list('poll')).map((poll) => [poll.key, poll.dueAt]));
  const due = watchers.filter(({ name }) => (dueAt.get(pollOfJob(name)) ?? '') <= iso(now()));
  await forEachJob(services, due, ({ name }) => pollArrivals(services, name));
}

export async function releaseWaiting(services: SchedulerServices): Promise<void> {
  const oldestFirst = (await services.ledger.runs({ status: 'waiting', limit: MOST_WAITING })).reverse();
  await forEachJob(services, oldestFirst, (run) => pollWaiting(services, run));
}
