import { type Job, Worker } from 'bullmq';
import { UnionyardError } from '../../jobs/errors.ts';
import { connectRedis } from '../redis.ts';

export interface BullOptions {
  url: string;
  prefix: string;
}

/** With BullMQ's defaults of 30 s each, the job of a killed worker would wait up to a minute. */
const LOCK_MILLIS = 8000;
const STALL_CHECK_MILLIS = 1000;

/** Handles a queue's jobs until the returned function is called. */
export async function consumeQueue<T>(
  name: string,
  { url, prefix }: BullOptions,
  concurrency: number,
  handle: (job: Job<T>, lost: AbortSignal) => Promise<unknown>,
): Promise<() => Promise<void>> {
  const connection = await connectRedis(url, 'waiting');
  const active = new Map<string | undefined, { lost: AbortController; work: Promise<unknown> }>();
  const processor = (job: Job<T>) => {
    const lost = new AbortController();
    // The same job can come back to the process that lost it, while its first handler is still winding down.
    active.get(job.id)?.lost.abort(handedOver());
    const entry = { lost, work: handle(job, lost.signal) };
    active.set(job.id, entry);
    return entry.work.finally(() => {
      if (active.get(job.id) === entry) active.delete(job.id);
    });
  };
  // The handlers count their own attempts, so a stall never fails a job.
  const worker = new Worker<T>(name, processor, {
    connection,
    prefix,
    concurrency,
    lockDuration: LOCK_MILLIS,
    stalledInterval: STALL_CHECK_MILLIS,
    maxStalledCount: 1_000_000,
  });
  // A worker that has lost a lock is not told by BullMQ's own signal, and would go on working.
  worker.on('lockRenewalFailed', (ids: string[]) => {
    for (const id of ids) active.get(id)?.lost.abort(handedOver());
  });
  worker.on('error', () => {});
  await connection.ask(worker.waitUntilReady());
  return async () => {
    // With Redis away, a graceful close would wait for it to return.
    await (connection.status === 'ready'
      ? worker.close()
      : Promise.allSettled([worker.close(true), ...[...active.values()].map(({ work }) => work)]));
    connection.disconnect();
  };
}

const handedOver = (): UnionyardError => new UnionyardError('handed_over', 'Another worker carries this on.');
