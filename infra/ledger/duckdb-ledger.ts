import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import pLimit from 'p-limit';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { LogEntry } from '../../jobs/records/job-record.ts';
import { type Run, type RunSummary, STATUSES, type Status, summaryOf } from '../../jobs/records/run-record.ts';
import { openDatabase } from '../duckdb.ts';
import {
  type Change,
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

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS runs (id VARCHAR PRIMARY KEY, place VARCHAR, turn VARCHAR, job VARCHAR, dataset VARCHAR, status VARCHAR, summary VARCHAR, detail VARCHAR);
  CREATE TABLE IF NOT EXISTS logs (run VARCHAR, entries VARCHAR);
  CREATE TABLE IF NOT EXISTS records (kind VARCHAR, key VARCHAR, value VARCHAR, PRIMARY KEY (kind, key))`;
const RELABEL_JOBS = `
  UPDATE records SET value = $to || substr(value, length($from) + 1) WHERE kind = 'job' AND starts_with(value, $from)`;
const OPEN = "status IN ('queued', 'running')";

/** The ledger of one `serve`, in a file. The file's lock keeps a second server out. */
export class DuckDbLedger implements Ledger {
  readonly #instance: DuckDBInstance;
  readonly #connection: DuckDBConnection;
  /** One operation at a time makes each of them atomic. */
  readonly #inTurn = pLimit(1);
  readonly #listeners = new Set<(run: RunSummary) => void>();

  private constructor(instance: DuckDBInstance, connection: DuckDBConnection) {
    this.#instance = instance;
    this.#connection = connection;
  }

  static async open(path: string): Promise<DuckDbLedger> {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const instance = await openDatabase(path, {
      threads: '1',
      memory_limit: '256MiB',
      checkpoint_threshold: '4MiB',
    }).catch((cause) => {
      const locked = /^IO Error: Could not set lock on file/.test(cause.message);
      throw new UnionyardError(
        'misconfigured',
        locked
          ? diagnostic(
              'ledger_in_use',
              `Another "unionyard serve" is using ${dirname(path)}. Stop it, or give this one its own UNIONYARD_HOME.`,
            )
          : `The ledger ${path} cannot be opened: ${cause.message}`,
        { cause },
      );
    });
    const connection = await instance.connect();
    await connection.run(SCHEMA);
    await connection.run(RELABEL_JOBS, RELABEL);
    return new DuckDbLedger(instance, connection);
  }

  async #query(sql: string, ...values: string[]): Promise<string[][]> {
    return (await this.#connection.runAndReadAll(sql, values)).getRowsJson() as string[][];
  }

  #column(sql: string, ...values: string[]): Promise<string[]> {
    return this.#inTurn(async () => (await this.#query(sql, ...values)).map(([value = '']) => value));
  }

  async #run(id: string): Promise<Run | undefined> {
    const [[summary, detail] = []] = await this.#query('SELECT summary, detail FROM runs WHERE id = ?', id);
    return summary && detail ? decodeRun(summary, detail) : undefined;
  }

  #announce(run: Run): void {
    for (const listener of this.#listeners) listener(summaryOf(run));
  }

  createRun(run: Run): Promise<boolean> {
    return this.#inTurn(async () => {
      if (await this.#run(run.id)) return false;
      const { summary, detail } = encodeRun(run);
      await this.#query(
        'INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
        run.id,
        placeOf(run),
        turnOf(run),
        run.job,
        run.dataset,
        run.status,
        summary,
        detail,
      );
      this.#announce(run);
      return true;
    });
  }

  run(id: string): Promise<Run | undefined> {
    return this.#inTurn(() => this.#run(id));
  }

  updateRun(id: string, change: (run: Run) => Run | undefined): Promise<Run | undefined> {
    return this.#inTurn(async () => {
      const current = await this.#run(id);
      const run = current && change(current);
      if (!run) return undefined;
      const { summary, detail } = encodeRun(run);
      await this.#query(
        'UPDATE runs SET status = ?, summary = ?, detail = ? WHERE id = ?',
        run.status,
        summary,
        detail,
        id,
      );
      this.#announce(run);
      return run;
    });
  }

  async runs({ job, status, dataset, since, before, cursor, limit }: RunFilter): Promise<RunSummary[]> {
    const given = [
      ['job = ?', job],
      ['status = ?', status],
      ['dataset = ?', dataset],
      ['place >= ?', since],
      ['place < ?', before],
      ['place < ?', cursor],
    ].filter((pair): pair is [string, string] => pair[1] !== undefined);
    const where = given.map(([test]) => test).join(' AND ') || 'true';
    return (
      await this.#column(
        `SELECT summary FROM runs WHERE ${where} ORDER BY place DESC LIMIT ${Math.floor(limit)}`,
        ...given.map(([, value]) => value),
      )
    ).map(decode<RunSummary>);
  }

  async openRuns(job: string, limit: number): Promise<string[]> {
    return (
      await this.#column(
        `SELECT turn FROM runs WHERE ${OPEN} AND job = ? ORDER BY turn LIMIT ${Math.floor(limit)}`,
        job,
      )
    ).map(idIn);
  }

  jobsWithOpenRuns(): Promise<string[]> {
    return this.#column(`SELECT job FROM runs WHERE ${OPEN} GROUP BY job ORDER BY min(place)`);
  }

  async countRuns(): Promise<Record<Status, number>> {
    const counts = new Map(
      (await this.#inTurn(() => this.#query('SELECT status, count(*) FROM runs GROUP BY status'))).map(
        ([status, amount]) => [status, Number(amount)],
      ),
    );
    return Object.fromEntries(STATUSES.map((status) => [status, counts.get(status) ?? 0])) as Record<Status, number>;
  }

  async pruneRuns(before: string): Promise<void> {
    await this.#column(`DELETE FROM runs WHERE place < ? AND NOT ${OPEN}`, before);
    await this.#column('DELETE FROM logs WHERE run NOT IN (SELECT id FROM runs)');
  }

  watch(listener: (run: RunSummary) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async appendLog(run: string, entries: LogEntry[]): Promise<void> {
    await this.#column('INSERT INTO logs VALUES (?, ?)', run, encode(entries));
  }

  async log(run: string): Promise<LogEntry[]> {
    return (await this.#column('SELECT entries FROM logs WHERE run = ? ORDER BY rowid', run)).flatMap(
      decode<LogEntry[]>,
    );
  }

  async get<K extends keyof Records>(kind: K, key: string): Promise<Records[K] | undefined> {
    return (await this.#column('SELECT value FROM records WHERE kind = ? AND key = ?', kind, key)).map(
      decode<Records[K]>,
    )[0];
  }

  async list<K extends keyof Records>(kind: K): Promise<Records[K][]> {
    return (await this.#column('SELECT value FROM records WHERE kind = ? ORDER BY key', kind)).map(decode<Records[K]>);
  }

  update<K extends keyof Records>(kind: K, key: string, change: Change<Records[K]>): Promise<Records[K] | undefined> {
    return this.#inTurn(async () => {
      const [[text] = []] = await this.#query('SELECT value FROM records WHERE kind = ? AND key = ?', kind, key);
      const current = text ? decode<Records[K]>(text) : undefined;
      const next = change(current);
      if (next === undefined) return current;
      if (next === null) await this.#query('DELETE FROM records WHERE kind = ? AND key = ?', kind, key);
      else
        await this.#query(
          text
            ? 'UPDATE records SET value = $3 WHERE kind = $1 AND key = $2'
            : 'INSERT INTO records VALUES ($1, $2, $3)',
          kind,
          key,
          encode(next),
        );
      return next ?? undefined;
    });
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      this.#connection.closeSync();
      this.#instance.closeSync();
    });
  }
}
