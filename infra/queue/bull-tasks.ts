import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, Queue, QueueEvents } from 'bullmq';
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
  /** The version of Unionyard that wrote the task. No other can be sure what it means. */
  release: string;
  id: string;
  /** From 1, and different for all tasks that a run has under way. Lower ones go first, so runs share the workers. */
  lane: number;
  /** It belongs to a stage with little to do, and need not wait behind the tasks of others. */
  small: boolean;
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

/** A worker takes tasks ahead of its cores, so only a queue of their own lets small ones pass those. */
const QUEUES = { task: 'tasks', small: 'small-tasks' };

const jobIdOf = ({ run, key, small }: TaskMessage) => `${small ? 'small' : 'task'}-${run}-${key}`;

/** The tasks of a cluster. A finished task stays until its run ends, so that a run which is replayed finds its result. */
export class BullTasks {
  readonly #options: BullOptions;
  readonly #redis: Redis;
  readonly #queues: Record<keyof typeof QUEUES, Queue<TaskMessage>>;
  readonly #updates = new EventEmitter();
  #events: Promise<[QueueEvents[], Redis]> | undefined;

  constructor(options: BullOptions, redis: Redis) {
    this.#options = options;
    this.#redis = redis;
    const settings = { connection: redis, prefix: options.prefix, streams: { events: { maxLen: 1000 } } };
    const open = (name: string) => new Queue<TaskMessage>(name, settings).on('error', () => {});
    this.#queues = { task: open(QUEUES.task), small: open(QUEUES.small) };
  }

  #queueOf(jobId: string): Queue<TaskMessage> {
    return jobId.startsWith('small-') ? this.#queues.small : this.#queues.task;
  }

  #key(...words: string[]): string {
    return [this.#options.prefix, 'dispatch', ...words].join(':');
  }

  async #listen(): Promise<[QueueEvents[], Redis]> {
    const connection = await connectRedis(this.#options.url, 'waiting');
    const lastEventId = `${Number((await connection.time())[0]) * 1000}-0`;
    const settings = { connection, prefix: this.#options.prefix, lastEventId };
    const listeners = Object.values(QUEUES).map((name) => new QueueEvents(name, settings));
    for (const events of listeners) {
      events.on('error', () => {});
      events.on('progress', ({ jobId, data }) => this.#updates.emit(`${jobId} begun`, data));
      events.on('completed', ({ jobId }) => this.#updates.emit(jobId));
      events.on('failed', ({ jobId }) => this.#updates.emit(jobId));
    }
    return [listeners, connection];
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
      const job = await this.#queueOf(jobId).getJob(jobId);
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
      await this.#queueOf(jobId).add('task', message, { jobId, priority: message.lane });
    } catch (error) {
      // Whether to try the store again is for the run to decide. Redis is asked again at the next poll.
      if (error instanceof UnionyardError) throw error;
    }
    return undefined;
  }

  /** Removes a task that waits. One that is under way is stopped, and given a moment to end. */
  async #withdraw(jobId: string): Promise<void> {
    await this.#askToStop(jobId);
    for (let tries = 0; tries < WITHDRAW_TRIES; tries++) {
      if (await this.#remove(jobId)) return;
      await sleep(WITHDRAW_POLL_MILLIS);
    }
  }

  /** The worker that has the task polls for this key. */
  async #askToStop(jobId: string): Promise<void> {
    await this.#redis.set(this.#key('stop', jobId), 1, 'EX', STOP_LASTS_SECONDS);
  }

  /** Says whether the task is gone. An active one cannot be removed. */
  async #remove(jobId: string): Promise<boolean> {
    const queue = this.#queueOf(jobId);
    const removed = await queue.remove(jobId);
    return removed > 0 || !(await queue.getJob(jobId));
  }

  async drop(run: string): Promise<void> {
    const ids = await this.#redis.smembers(this.#key('tasks', run));
    for (const jobId of ids) {
      if (await this.#remove(jobId))
        await this.#redis.multi().srem(this.#key('tasks', run), jobId).del(this.#key('stop', jobId)).exec();
      // An active task is stopped now, and removed by the sweep.
      else await this.#askToStop(jobId);
    }
    if ((await this.#redis.scard(this.#key('tasks', run))) === 0) await this.#redis.srem(this.#key('runs'), run);
  }

  runs(): Promise<string[]> {
    return this.#redis.smembers(this.#key('runs'));
  }

  async waiting(): Promise<number> {
    const { task, small } = this.#queues;
    return (await task.count()) + (await small.count());
  }

  /** Takes `atOnce` tasks from each queue. */
  async consume(handle: (delivery: TaskDelivery) => Promise<unknown>, atOnce: number): Promise<() => Promise<void>> {
    const deliver = async (job: Job<TaskMessage>, lost: AbortSignal) => {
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
    };
    const stops = await Promise.all(
      Object.values(QUEUES).map((name) => consumeQueue(name, this.#options, atOnce, deliver)),
    );
    return async () => {
      await Promise.all(stops.map((stop) => stop()));
    };
  }

  async close(): Promise<void> {
    const [listeners = [], connection] = (await this.#events?.catch(() => undefined)) ?? [];
    await Promise.allSettled([...Object.values(this.#queues), ...listeners].map((each) => each.close()));
    connection?.disconnect();
  }
}
