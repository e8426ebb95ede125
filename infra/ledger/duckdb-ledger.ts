import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import pLimit from 'p-limit';
import { STATUSES } from '../../jobs/choices.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { LogEntry } from '../../jobs/records/job-record.ts';
import { isFinished, type Run, type RunSummary, type Status, summaryOf } from '../../jobs/records/run-record.ts';
import { openDatabase } from '../duckdb.ts';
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
import { type Commit, type RecordText, type RunRead, TransactionalLedger } from './transaction.ts';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS runs (id VARCHAR PRIMARY KEY, place VARCHAR, turn VARCHAR, job VARCHAR, dataset VARCHAR, status VARCHAR, summary VARCHAR, detail VARCHAR);
  CREATE TABLE IF NOT EXISTS logs (run VARCHAR, entries VARCHAR);
  CREATE TABLE IF NOT EXISTS records (kind VARCHAR, key VARCHAR, value VARCHAR, PRIMARY KEY (kind, key))`;
const RELABEL_JOBS = `
  UPDATE records SET value = $to || substr(value, length($from) + 1) WHERE kind = 'job' AND starts_with(value, $from)`;
const INSERT_RUN = 'INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)';
const UPDATE_RUN = 'UPDATE runs SET status = ?, summary = ?, detail = ? WHERE id = ?';
const FINISHED = STATUSES.filter(isFinished).map((status) => `'${status}'`);
const OPEN = "status IN ('queued', 'running')";

/** The ledger of one `serve`, in a file. The file's lock keeps a second server out. */
export class DuckDbLedger extends TransactionalLedger implements Ledger {
  readonly #instance: DuckDBInstance;
  readonly #connection: DuckDBConnection;
  /** One operation at a time makes each of them atomic. */
  readonly #oneAtATime = pLimit(1);
  readonly #listeners = new Set<(run: RunSummary) => void>();

  private constructor(instance: DuckDBInstance, connection: DuckDBConnection) {
    super();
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

  /** Whether it has changed a row. */
  async #change(sql: string, ...values: string[]): Promise<boolean> {
    return (await this.#connection.run(sql, values)).rowsChanged > 0;
  }

  #column(sql: string, ...values: string[]): Promise<string[]> {
    return this.#oneAtATime(async () => (await this.#query(sql, ...values)).map(([value = '']) => value));
  }

  async #storedRun(id: string): Promise<{ summary: string; detail: string; revision: string }> {
    const [[summary = '', detail = ''] = []] = await this.#query('SELECT summary, detail FROM runs WHERE id = ?', id);
    return { summary, detail, revision: summary + detail };
  }

  async #storedRecord(kind: string, key: string): Promise<string> {
    const [[text = ''] = []] = await this.#query('SELECT value FROM records WHERE kind = ? AND key = ?', kind, key);
    return text;
  }

  protected async readRun(id: string): Promise<RunRead> {
    const { summary, detail, revision } = await this.#oneAtATime(() => this.#storedRun(id));
    return { run: summary ? decodeRun(summary, detail) : undefined, revision };
  }

  protected readRecord(kind: string, key: string): Promise<string> {
    return this.#oneAtATime(() => this.#storedRecord(kind, key));
  }

  async #isUnchanged({ runs, records }: Commit['read']): Promise<boolean> {
    for (const { id, revision } of runs) if ((await this.#storedRun(id)).revision !== revision) return false;
    for (const { kind, key, text } of records) if ((await this.#storedRecord(kind, key)) !== text) return false;
    return true;
  }

  checkWritable(): Promise<void> {
    return this.#oneAtATime(() => this.#writeRecord({ kind: 'probe', key: 'writable', text: encode(Date.now()) }));
  }

  async #writeRun(run: Run): Promise<void> {
    const { id, job, dataset, status } = run;
    const { summary, detail } = encodeRun(run);
    const updated = await this.#change(UPDATE_RUN, status, summary, detail, id);
    if (!updated) await this.#change(INSERT_RUN, id, placeOf(run), turnOf(run), job, dataset, status, summary, detail);
  }

  async #writeRecord({ kind, key, text }: RecordText): Promise<void> {
    if (text === '') await this.#change('DELETE FROM records WHERE kind = ? AND key = ?', kind, key);
    else if (!(await this.#change('UPDATE records SET value = ? WHERE kind = ? AND key = ?', text, kind, key)))
      await this.#change('INSERT INTO records VALUES (?, ?, ?)', kind, key, text);
  }

  protected commit({ read, written }: Commit): Promise<boolean> {
    return this.#oneAtATime(async () => {
      if (!(await this.#isUnchanged(read))) return false;
      await this.#connection.run('BEGIN');
      try {
        for (const run of written.runs) await this.#writeRun(run);
        for (const record of written.records) await this.#writeRecord(record);
      } catch (error) {
        await this.#connection.run('ROLLBACK');
        throw error;
      }
      await this.#connection.run('COMMIT');
      for (const run of written.runs) for (const listener of this.#listeners) listener(summaryOf(run));
      return true;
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

  async summaries(ids: string[]): Promise<RunSummary[]> {
    if (ids.length === 0) return [];
    const found = await this.#column(`SELECT summary FROM runs WHERE id IN (${ids.map(() => '?')})`, ...ids);
    return found.map(decode<RunSummary>);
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
      (await this.#oneAtATime(() => this.#query('SELECT status, count(*) FROM runs GROUP BY status'))).map(
        ([status, amount]) => [status, Number(amount)],
      ),
    );
    return Object.fromEntries(STATUSES.map((status) => [status, counts.get(status) ?? 0])) as Record<Status, number>;
  }

  async pruneRuns(before: string): Promise<void> {
    await this.#oneAtATime(() => this.#change(`DELETE FROM runs WHERE place < ? AND status IN (${FINISHED})`, before));
    await this.#oneAtATime(() => this.#change('DELETE FROM logs WHERE run NOT IN (SELECT id FROM runs)'));
  }

  watch(listener: (run: RunSummary) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async appendLog(run: string, entries: LogEntry[]): Promise<void> {
    await this.#oneAtATime(() => this.#change('INSERT INTO logs VALUES (?, ?)', run, encode(entries)));
  }

  async log(run: string): Promise<LogEntry[]> {
    return (await this.#column('SELECT entries FROM logs WHERE run = ? ORDER BY rowid', run)).flatMap(
      decode<LogEntry[]>,
    );
  }

  async list<K extends keyof Records>(kind: K): Promise<Records[K][]> {
    return (await this.#column('SELECT value FROM records WHERE kind = ? ORDER BY key', kind)).map(decode<Records[K]>);
  }

  close(): Promise<void> {
    return this.#oneAtATime(async () => {
      this.#connection.closeSync();
      this.#instance.closeSync();
    });
  }
}
