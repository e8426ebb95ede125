import { schedule } from 'node-cron';
import { explain } from '../jobs/errors.ts';
import { sendAlerts } from './alerts.ts';
import { reviewGaps, watchOverdue } from './health.ts';
import type { SchedulerServices } from './services.ts';
import { prune, sweepLeftovers, sweepQueue } from './sweep.ts';
import { fireDue, followJobs, releaseWaiting, watchArrivals } from './triggers/fire.ts';

/** A scheduler that only reads would not notice that a failover has left it with a replica. */
const checkLedger = ({ ledger }: SchedulerServices) => ledger.checkWritable();

/** node-cron only keeps time here. It never reads a user's schedule: it loses fire times around clock changes and downtime. */
const DUTIES = [
  ['* * * * * *', fireDue],
  ['* * * * * *', followJobs],
  ['* * * * * *', watchArrivals],
  ['* * * * * *', releaseWaiting],
  ['* * * * * *', sendAlerts],
  ['*/2 * * * * *', sweepQueue],
  ['1-59/2 * * * * *', watchOverdue],
  ['1-59/2 * * * * *', reviewGaps],
  ['*/2 * * * * *', checkLedger],
  ['*/10 * * * * *', sweepLeftovers],
  ['0 17 * * * *', prune],
] as const;

/** Does each duty now and from now on, until the returned function is called. */
export function startHeartbeat(services: SchedulerServices): () => Promise<void> {
  const quiet = { info() {}, warn() {}, error() {}, debug() {} };
  const duties = DUTIES.map(([cron, duty]) => {
    let busy: Promise<void> | undefined;
    let lastFault = '';
    const pass = async () => {
      const fault = await duty(services).then(
        () => '',
        (error) => explain(error).message,
      );
      // An outage is logged once, not once a second.
      if (fault && fault !== lastFault) services.log.warn({ duty: duty.name }, fault);
      lastFault = fault;
      busy = undefined;
    };
    const beat = () => {
      busy ??= pass();
    };
    beat();
    return { duty, beat, task: schedule(cron, beat, { timezone: 'UTC', logger: quiet }), done: () => busy };
  });
  // A backfill flows down a chain one window at a time, and should not lose a second to each.
  const unwatch = services.ledger.watch(({ status, trigger }) => {
    if (status === 'succeeded' && trigger === 'after') duties.find(({ duty }) => duty === followJobs)?.beat();
  });
  return async () => {
    unwatch();
    await Promise.all(duties.map(({ task }) => task.destroy()));
    await Promise.all(duties.map(({ done }) => done()));
  };
}
