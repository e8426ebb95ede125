import { Queue } from 'bullmq';
import { connectRedis, type RedisConnection } from '../redis.ts';
import { type BullOptions, consumeQueue } from './bull-consumer.ts';
import { BullTasks } from './bull-tasks.ts';
import type { RunHandler, RunQueue } from './queue.ts';

/** Runs and tasks have a queue each, so that runs which wait for their tasks can never keep those from a worker. */
export class BullQueue implements RunQueue {
  readonly tasks: BullTasks;
  readonly #options: BullOptions;
  readonly #redis: RedisConnection;
  readonly #runs: Queue;

  private constructor(options: BullOptions, redis: RedisConnection) {
    this.#options = options;
    this.#redis = redis;
    this.#runs = new Queue('runs', { connection: redis, prefix: options.prefix, streams: { events: { maxLen: 100 } } });
    this.#runs.on('error', () => {});
    this.tasks = new BullTasks(options, redis);
  }

  static async open(options: BullOptions): Promise<BullQueue> {
    return new BullQueue(options, await connectRedis(options.url, 'prompt'));
  }

  async enqueue(id: string): Promise<void> {
    // The prefix keeps the id from being a number, or one of BullMQ's own keys.
    await this.#redis.ask(
      this.#runs.add('run', { run: id }, { jobId: `run-${id}`, removeOnComplete: true, removeOnFail: true }),
    );
  }

  consume(handler: RunHandler, atOnce: number): Promise<() => Promise<void>> {
    return consumeQueue<{ run: string }>('runs', this.#options, atOnce, (job, lost) => handler(job.data.run, lost));
  }

  dropTasks(run: string): Promise<void> {
    return this.#redis.ask(this.tasks.drop(run));
  }

  runsWithTasks(): Promise<string[]> {
    return this.#redis.ask(this.tasks.runs());
  }

  async depth(): Promise<{ runs: number; tasks: number }> {
    return {
      runs: await this.#redis.ask(this.#runs.getWaitingCount()),
      tasks: await this.#redis.ask(this.tasks.waiting()),
    };
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#runs.close(), this.tasks.close()]);
    this.#redis.disconnect();
  }
}
