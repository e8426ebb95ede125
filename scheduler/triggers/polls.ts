import type { Coordination } from '../../infra/ledger/turns.ts';
import type { Job } from '../../jobs/definition/job.ts';
import { explain } from '../../jobs/errors.ts';
import type { SourcesProbe } from '../../jobs/records/trigger-records.ts';
import { iso, type Moment } from '../../jobs/time/time-range.ts';
import type { SchedulerServices } from '../services.ts';

/** Whether it is time for this look, and ours to take. The next one is then due after `interval`. */
export function takePoll({ ledger, now }: Coordination, key: string, interval: number): Promise<boolean> {
  return ledger.transact(async (transaction) => {
    const poll = await transaction.get('poll', key);
    if (poll && poll.dueAt > iso(now())) return false;
    transaction.put('poll', key, { key, dueAt: iso(now() + interval) });
    return true;
  });
}

/** Sources that cannot be listed count as files that have yet to come. */
export function lookAtSources({ reader }: SchedulerServices, job: Job, moment: Moment): Promise<SourcesProbe> {
  return reader.probe(job, moment).catch((error) => ({
    fingerprints: [],
    isEmpty: false,
    faults: [],
    lacks: [`Its sources cannot be listed: ${explain(error).message}`],
  }));
}

// A job's name holds no slash.
export const pollOfJob = (name: string): string => `job/${name}`;
export const pollOfRun = (id: string): string => `run/${id}`;
