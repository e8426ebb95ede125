import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, QueueEvents } from 'bullmq';
import type { Redis } from 'ioredis';
import { explain, hasCode, UnionyardError } from '../../jobs/errors.ts';
import { connectRedis } from '../redis.ts';
import { type BullOptions, consumeQueue } from './bull-consumer.ts';

/** A queue message holds only ids. The task itself lies in the store, under its key. */
export interface TaskMessage {
  /** The run in the ledger, and the folder of its plan in the store. */
  run: string;
  folder: string;
  key: string;
  id: string;
  /** How often a worker has really begun it. */
  starts?: number;
}

export interface TaskDelivery {
  message: TaskMessage;
  signal: AbortSignal;
  /** Records that the task begins now, and tells whoever waits for it. */
  begin(progress: object): Promise<void>;
}

/** BullMQ's event stream is trimmed and can be missed, so a task's state is also asked for, this often. */
const POLL_MILLIS = 2000;
const STOP_POLL_MILLIS = 250;
const WITHDRAW_TRIES = 15;
const WITHDRAW_POLL_MILLIS = 100;
const STOP_LASTS_SECONDS = 3600;

const jobIdOf = ({ run, key }: TaskMessage) => `task-${run}-${key}`;

/** The tasks of a cluster. A finished task stays until its run ends, so that a run which is replayed finds its result. */
export class BullTasks {
  readonly #options: BullOptions;
  readonly #redis: Redis;
  readonly #queue: Queue<TaskMessage>;
  readonly #updates = new EventEmitter();
  #events: Promise<[QueueEvents, Redis]> | undefined;

  constructor(options: BullOptions, redis: Redis) {
    this.#options = options;
    this.#redis = redis;
    this.#queue = new Queue('tasks', {
      connection: redis,
      prefix: options.prefix,
      streams: { events: { maxLen: 1000 } },
    });
    this.#queue.on('error', () => {});
  }

  #key(...words: string[]): string {
    return [this.#options.prefix, 'dispatch', ...words].join(':');
  }

  async #listen(): Promise<[QueueEvents, Redis]> {
    const connection = await connectRedis(this.#options.url, 'waiting');
    const events = new QueueEvents('tasks', {
      connection,
      prefix: this.#options.prefix,
      lastEventId: `${Number((await connection.time())[0]) * 1000}-0`,
    });
    events.on('error', () => {});
    events.on('progress', ({ jobId, data }) => this.#updates.emit(`${jobId} begun`, data));
    events.on('completed', ({ jobId }) => this.#updates.emit(jobId));
    events.on('failed', ({ jobId }) => this.#updates.emit(jobId));
    return [events, connection];
  }

  /** Has the task done, unless it has been, and gives what its worker returned. `save` puts the task in the store. */
  async request<T>(
    message: TaskMessage,
    save: () => Promise<void>,
    signal: AbortSignal,
    begun: (progress: never) => void,
  ): Promise<T> {
    this.#events ??= this.#listen();
    await this.#events.catch(() => {
      this.#events = undefined;
    });
    const jobId = jobIdOf(message);
    const onBegun = begun as (progress: unknown) => void;
    let woken = false;
    let wake = () => {};
    const onUpdate = () => {
      woken = true;
      wake();
    };
    this.#updates.on(jobId, onUpdate).on(`${jobId} begun`, onBegun);
    signal.addEventListener('abort', onUpdate);
    try {
      while (!signal.aborted) {
        woken = false;
        const result = await this.#advance<T>(message, save);
        if (result !== undefined) return result;
        await new Promise<void>((resolve) => {
          const timer = setTimeout(resolve, woken ? 0 : POLL_MILLIS);
          wake = () => {
            clearTimeout(timer);
            resolve();
          };
        });
      }
      // The next coordinator wants the task done; after any other abort nobody does.
      if (!hasCode(signal.reason, 'handed_over')) await this.#withdraw(jobId).catch(() => {});
      throw signal.reason;
    } finally {
      this.#updates.off(jobId, onUpdate).off(`${jobId} begun`, onBegun);
      signal.removeEventListener('abort', onUpdate);
    }
  }

  /** Gives nothing while the task is under way, or Redis is away. */
  async #advance<T>(message: TaskMessage, save: () => Promise<void>): Promise<T | undefined> {
    const jobId = jobIdOf(message);
    try {
      const job = await this.#queue.getJob(jobId);
      if (job?.returnvalue) return job.returnvalue;
      if (job && !job.finishedOn) return undefined;
      await job?.remove();
      await save().catch((error) => Promise.reject(explain(error)));
      await this.#redis
        .multi()
        .sadd(this.#key('runs'), message.run)
        .sadd(this.#key('tasks', message.run), jobId)
        .del(this.#key('stop', jobId))
        .exec();
      await this.#queue.add('task', message, { jobId });
    } catch (error) {
      // Whether to try the store again is for the run to decide. Redis is asked again at the next poll.
      if (error instanceof UnionyardError) throw error;
    }
    return undefined;
  }

  /** Removes a task that waits. One that is under way is stopped, and given a moment to end. */
  async #withdraw(jobId: string): Promise<void> {
    await this.#redis.set(this.#key('stop', jobId), 1, 'EX', STOP_LASTS_SECONDS);
    for (let tries = 0; tries < WITHDRAW_TRIES; tries++) {
      if (await this.#remove(jobId)) return;
      await sleep(WITHDRAW_POLL_MILLIS);
    }
  }

  /** Says whether the task is gone. An active one cannot be removed. */
  async #remove(jobId: string): Promise<boolean> {
    const removed = await this.#queue.remove(jobId);
    return removed > 0 || !(await this.#queue.getJob(jobId));
  }

  async drop(run: string): Promise<void> {
    const ids = await this.#redis.smembers(this.#key('tasks', run));
    for (const jobId of ids) {
      if (await this.#remove(jobId))
        await this.#redis.multi().srem(this.#key('tasks', run), jobId).del(this.#key('stop', jobId)).exec();
      // An active task is stopped now, and removed by the sweep.
      else await this.#redis.set(this.#key('stop', jobId), 1, 'EX', STOP_LASTS_SECONDS);
    }
    if ((await this.#redis.scard(this.#key('tasks', run))) === 0) await this.#redis.srem(this.#key('runs'), run);
  }

  runs(): Promise<string[]> {
    return this.#redis.smembers(this.#key('runs'));
  }

  waiting(): Promise<number> {
    return this.#queue.getWaitingCount();
  }

  consume(handle: (delivery: TaskDelivery) => Promise<unknown>, atOnce: number): Promise<() => Promise<void>> {
    return consumeQueue<TaskMessage>('tasks', this.#options, atOnce, async (job, lost) => {
      const stop = new AbortController();
      const check = async () => {
        const isStopped = await this.#redis.exists(this.#key('stop', job.id ?? '')).catch(() => 0);
        if (isStopped) stop.abort(new UnionyardError('cancelled', 'The task was stopped.'));
      };
      const watch = setInterval(check, STOP_POLL_MILLIS);
      const begin = async (progress: object) => {
        await job.updateData({ ...job.data, starts: (job.data.starts ?? 0) + 1 });
        await job.updateProgress(progress);
      };
      return handle({ message: job.data, signal: AbortSignal.any([lost, stop.signal]), begin }).finally(() =>
        clearInterval(watch),
      );
    });
  }

  async close(): Promise<void> {
    const [events, connection] = (await this.#events?.catch(() => undefined)) ?? [];
    await Promise.allSettled([this.#queue.close(), events?.close()]);
    connection?.disconnect();
  }
}
