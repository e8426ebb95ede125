import { pino } from 'pino';
import { readerOf } from '../../cli/reader.ts';
import { submit } from '../../scheduler/submit.ts';
import { sweepQueue } from '../../scheduler/sweep.ts';
import { fireDue, followJobs, releaseWaiting, watchArrivals } from '../../scheduler/triggers/fire.ts';
import { startWorker } from '../../worker/service/start-worker.ts';
import { performerOf } from '../../worker/services.ts';
import { Bench, never, TARGET } from './in-process.ts';
import { until } from './servers.mjs';

/** A scheduler whose clock the test sets, and whose passes the test calls. */
export async function openOffice(openBackEnd, time, files = {}, options = {}) {
  const bench = new Bench(files, options);
  let clock = Date.parse(time);
  const now = () => clock;
  const backEnd = await openBackEnd();
  const reader = readerOf({ ...bench.services, now });
  const services = {
    ...backEnd,
    now,
    reader,
    catalog: bench.catalog,
    log: pino({ level: 'silent' }),
    keepRunsDays: 30,
  };
  const runs = async (filter) => (await services.ledger.runs({ limit: 1000, ...filter })).reverse();
  return {
    bench,
    services,
    runs,
    submit: ({ target, ...job }) =>
      submit(services, bench.definition({ ...job, target: { ...TARGET, ...target } }), undefined, never),
    /** Sets the clock, and lets three schedulers see the new time at once. */
    async at(next) {
      clock = typeof next === 'number' ? next : Date.parse(next);
      for (const pass of [fireDue, releaseWaiting, watchArrivals, followJobs])
        await Promise.all([1, 2, 3].map(() => pass(services)));
    },
    /** Starts a worker, and stops it when no run is left. */
    async work(store = bench.catalog.store) {
      const performer = { ...performerOf(bench.settings, store), now };
      const stop = await startWorker({ ...services, settings: bench.settings, performer, tasks: backEnd.queue.tasks });
      const isIdle = async () => (await services.ledger.jobsWithOpenRuns()).length === 0;
      await until('the runs to end', async () => {
        const wasIdle = await isIdle();
        await Promise.all([sweepQueue(services), followJobs(services), followJobs(services)]);
        return wasIdle && isIdle();
      }).finally(() => stop(true));
    },
  };
}
