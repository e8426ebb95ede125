import { STATUSES } from '../../jobs/choices.ts';
import { byText } from '../../jobs/collections.ts';
import type { LogEntry } from '../../jobs/records/job-record.ts';
import { isFinished, isOpen, type RunSummary, type Status } from '../../jobs/records/run-record.ts';
import { connectRedis, type RedisConnection } from '../redis.ts';
import { checkRedisVersion, redisRisks } from '../redis-checks.ts';
import {
  decode,
  decodeRun,
  encode,
  encodeRun,
  idIn,
  type Ledger,
  placeOf,
  RELABEL,
  type Records,
  type RunFilter,
  turnOf,
} from './ledger.ts';
import { COMMIT, LIST_RUNS, PRUNE_RUNS, READ_SUMMARIES, RELABEL_JOBS } from './redis-scripts.ts';
import { type Commit, type RunRead, TransactionalLedger } from './transaction.ts';

const PROBE_LASTS_SECONDS = 60;

/** The ledger of a cluster. */
export class RedisLedger extends TransactionalLedger implements Ledger {
  readonly #prefix: string;
  readonly #redis: RedisConnection;
  readonly #subscriber: RedisConnection;
  readonly #listeners = new Set<(run: RunSummary) => void>();

  private constructor(prefix: string, redis: RedisConnection, subscriber: RedisConnection) {
    super();
    this.#prefix = `${prefix}:ledger:`;
    this.#redis = redis;
    this.#subscriber = subscriber;
  }

  static async open(url: string, prefix: string): Promise<RedisLedger> {
    const redis = await connectRedis(url, 'prompt');
    let ledger: RedisLedger | undefined;
    try {
      await checkRedisVersion(redis, `${prefix}:ledger:runs:all`);
      ledger = new RedisLedger(prefix, redis, await connectRedis(url, 'waiting'));
      await ledger.#start();
      return ledger;
    } catch (error) {
      redis.disconnect();
      await ledger?.close();
      throw error;
    }
  }

  async #start(): Promise<void> {
    this.#subscriber.on('message', (_, summary: string) => {
      for (const listener of this.#listeners) listener(JSON.parse(summary).value);
    });
    await this.#subscriber.ask(this.#subscriber.subscribe(`${this.#prefix}changes`));
    await this.#script(RELABEL_JOBS, RELABEL.from, RELABEL.to);
  }

  async checkWritable(): Promise<void> {
    await this.#ask(this.#redis.set(`${this.#prefix}writable`, 1, 'EX', PROBE_LASTS_SECONDS));
  }

  risks(): Promise<string[]> {
    return redisRisks(this.#redis);
  }

  #ask<T>(command: Promise<T>): Promise<T> {
    return this.#redis.ask(command);
  }

  #script<T>(script: string, ...values: (string | number)[]): Promise<T> {
    return this.#ask(this.#redis.eval(script, 0, this.#prefix, ...values) as Promise<T>);
  }

  protected async readRun(id: string): Promise<RunRead> {
    const [revision, summary, detail] = await this.#ask(
      this.#redis.hmget(`${this.#prefix}run:${id}`, 'revision', 'summary', 'detail'),
    );
    return { run: summary && detail ? decodeRun(summary, detail) : undefined, revision: revision ?? '' };
  }

  protected async readRecord(kind: string, key: string): Promise<string> {
    return (await this.#ask(this.#redis.hget(this.#prefix + kind, key))) ?? '';
  }

  protected async commit({ read, written }: Commit): Promise<boolean> {
    const runs = written.runs.map((run) => {
      const { id, job, dataset, status } = run;
      return {
        id,
        job,
        dataset,
        status,
        place: placeOf(run),
        turn: turnOf(run),
        open: isOpen(status),
        ...encodeRun(run),
      };
    });
    return (await this.#script(COMMIT, JSON.stringify(read), JSON.stringify({ ...written, runs }))) === 1;
  }

  async runs({ job, status, dataset, since, before, cursor, limit }: RunFilter): Promise<RunSummary[]> {
    const indexes = Object.entries({ job, status, dataset }).flatMap(([kind, value]) =>
      value === undefined ? [] : [`${kind}:${value}`],
    );
    const [high] = [before, cursor].filter((bound) => bound !== undefined).sort(byText);
    const summaries = await this.#script<string[]>(
      LIST_RUNS,
      high === undefined ? '+' : `(${high}`,
      since === undefined ? '-' : `[${since}`,
      limit,
      ...(indexes.length > 0 ? indexes : ['all']),
    );
    return summaries.map(decode<RunSummary>);
  }

  async summaries(ids: string[]): Promise<RunSummary[]> {
    const found = await this.#script<(string | null)[]>(READ_SUMMARIES, ...ids);
    return found.flatMap((summary) => (summary ? [decode<RunSummary>(summary)] : []));
  }

  async openRuns(job: string, limit: number): Promise<string[]> {
    return (await this.#ask(this.#redis.zrangebylex(`${this.#prefix}open:${job}`, '-', '+', 'LIMIT', 0, limit))).map(
      idIn,
    );
  }

  jobsWithOpenRuns(): Promise<string[]> {
    return this.#ask(this.#redis.smembers(`${this.#prefix}open-jobs`));
  }

  async countRuns(): Promise<Record<Status, number>> {
    const counts = STATUSES.map(async (status) => [
      status,
      await this.#ask(this.#redis.zcard(`${this.#prefix}runs:status:${status}`)),
    ]);
    return Object.fromEntries(await Promise.all(counts));
  }

  async pruneRuns(before: string): Promise<void> {
    for (const status of STATUSES.filter(isFinished)) {
      // The script takes a few hundred at a time, since Redis serves nobody else meanwhile.
      let pruned: number;
      do pruned = await this.#script<number>(PRUNE_RUNS, status, before);
      while (pruned > 0);
    }
  }

  watch(listener: (run: RunSummary) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async appendLog(run: string, entries: LogEntry[]): Promise<void> {
    await this.#ask(this.#redis.rpush(`${this.#prefix}log:${run}`, encode(entries)));
  }

  async log(run: string): Promise<LogEntry[]> {
    return (await this.#ask(this.#redis.lrange(`${this.#prefix}log:${run}`, 0, -1))).flatMap(decode<LogEntry[]>);
  }

  async list<K extends keyof Records>(kind: K): Promise<Records[K][]> {
    const entries = Object.entries(await this.#ask(this.#redis.hgetall(this.#prefix + kind)));
    return entries.sort(([a], [b]) => byText(a, b)).map(([, text]) => decode(text));
  }

  async close(): Promise<void> {
    this.#redis.disconnect();
    this.#subscriber.disconnect();
  }
}
