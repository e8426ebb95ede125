import type { Coordination } from '../../infra/ledger/turns.ts';
import { iso } from '../../jobs/time/time-range.ts';

/** Whether it is time for this look, and ours to take. The next one is then due after `interval`. */
export function takePoll({ ledger, now }: Coordination, key: string, interval: number): Promise<boolean> {
  return ledger.transact(async (transaction) => {
    const poll = await transaction.get('poll', key);
    if (poll && poll.dueAt > iso(now())) return false;
    transaction.put('poll', key, { key, dueAt: iso(now() + interval) });
    return true;
  });
}

// A job's name holds no slash.
export const pollOfJob = (name: string): string => `job/${name}`;
export const pollOfRun = (id: string): string => `run/${id}`;
