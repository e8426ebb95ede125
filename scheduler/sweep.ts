import { end } from '../infra/catalog/decisions.ts';
import { sweepMarks, sweepRuns } from '../infra/catalog/sweep-store.ts';
import { ended, enqueueNext, finishRun } from '../infra/ledger/turns.ts';
import { DEFAULTS } from '../jobs/definition/job.ts';
import { isFinished } from '../jobs/records/run-record.ts';
import { DAY_MILLIS, iso, shifted } from '../jobs/time/time-range.ts';
import type { SchedulerServices } from './services.ts';

/** A live coordinator ends its own run at the time limit. The sweep does so this much later, for one that has none. */
const GRACE_MILLIS = 10_000;

/** Enqueues whatever the ledger has as unfinished and the queue may have lost. */
export async function sweepQueue(services: SchedulerServices): Promise<void> {
  for (const job of await services.ledger.jobsWithOpenRuns()) await enqueueNext(services, job);
}

/** Ends runs that are past their time limit, and removes what ended runs left in the queue and the store. */
export async function sweepLeftovers(services: SchedulerServices): Promise<void> {
  const { ledger, queue, catalog, now } = services;
  const isAlive = async (id: string) => {
    const run = await ledger.run(id);
    return run && !isFinished(run.status);
  };
  for (const { id, startedAt } of await ledger.runs({ status: 'running', limit: 10_000 })) {
    const timeout = (await ledger.run(id))?.definition.timeout ?? DEFAULTS.timeout;
    if (!startedAt || shifted(Date.parse(startedAt), timeout, 1) + GRACE_MILLIS > now()) continue;
    const ending = await end(catalog, id, {
      error: {
        code: 'timed_out',
        message: `The run passed its time limit of ${timeout} with no worker on it, and nothing was published.`,
      },
    });
    await finishRun(services, id, (run) => ended(run, ending, now()));
  }
  for (const id of await queue.runsWithTasks()) if (!(await isAlive(id))) await queue.dropTasks(id);
  await sweepRuns(catalog, now(), isAlive);
}

export async function prune({ ledger, catalog, now, keepRunsDays }: SchedulerServices): Promise<void> {
  const oldest = iso(now() - keepRunsDays * DAY_MILLIS);
  await ledger.pruneRuns(oldest);
  for (const { name, updatedAt } of await ledger.list('state')) {
    if (updatedAt < oldest && !(await ledger.get('job', name)))
      await ledger.update('state', name, (state) => (state && state.updatedAt < oldest ? null : undefined));
  }
  for (const { id, seenAt } of await ledger.list('worker'))
    if (Date.parse(seenAt) < now() - DAY_MILLIS) await ledger.update('worker', id, () => null);
  for (const { key, dueAt } of await ledger.list('poll'))
    if (dueAt < iso(now() - DAY_MILLIS)) await ledger.update('poll', key, () => null);
  await sweepMarks(catalog, now());
}
