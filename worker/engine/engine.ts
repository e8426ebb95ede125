import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { openDatabase } from '../../infra/duckdb.ts';
import { registerReadCell } from './cell-sql.ts';
import { listOf } from './sql.ts';

export interface EngineOptions {
  threads: number;
  memory: number;
  /** The only folder that it may write to, and the only other files that it may read. */
  folder: string;
  readable: string[];
  signal: AbortSignal;
}

/** Only the start of DuckDB's message is its own. The rest may repeat a cell, a column's name or the query. */
export class EngineError extends Error {
  /** DuckDB's name for the error, such as "Conversion" or "Out of Memory". */
  get kind(): string | undefined {
    return /^([A-Za-z ]+?) Error: /.exec(this.message)?.[1];
  }

  /** What follows the marker, if the query itself raised this error with `error(marker || ...)`. */
  raisedWith(marker: string): string | undefined {
    const start = `Invalid Input Error: ${marker}`;
    return this.message.startsWith(start) ? this.message.slice(start.length) : undefined;
  }
}

export type Row = (string | number | boolean | null)[];

/** One DuckDB instance, for one task: threads and memory are settings of the instance. It starts on its first query. */
export class Engine {
  readonly #options: EngineOptions;
  #opened: Promise<[DuckDBInstance, DuckDBConnection]> | undefined;

  constructor(options: EngineOptions) {
    this.#options = options;
  }

  async #open(): Promise<[DuckDBInstance, DuckDBConnection]> {
    const { threads, memory, folder, readable } = this.#options;
    const instance = await openDatabase(':memory:', {
      threads: String(threads),
      memory_limit: `${Math.round(memory / 2 ** 20)}MiB`,
      temp_directory: `${folder}/spill`,
      // It would write a column that happens to have no nulls as REQUIRED, so that parts differ, and trust statistics about NaN.
      disabled_optimizers: 'statistics_propagation',
    });
    const connection = await instance.connect();
    registerReadCell(connection);
    // With its caching operators, DuckDB holds back a small batch of filtered rows and lets later ones overtake it.
    // To prefetch is to hold whole row groups in memory, however large, and every file that it reads is local.
    await connection.run(`
      SET enable_caching_operators = false; SET disable_parquet_prefetching = true;
      SET TimeZone = 'UTC'; SET Calendar = 'gregorian'; SET enable_geoparquet_conversion = false; SET enable_external_file_cache = false;
      SET allowed_directories = ${listOf([folder])}; SET allowed_paths = ${listOf(readable)};
      SET enable_external_access = false; SET lock_configuration = true`);
    return [instance, connection];
  }

  async rows(sql: string): Promise<Row[]> {
    const { signal } = this.#options;
    this.#opened ??= this.#open();
    const [, connection] = await this.#opened;
    signal.throwIfAborted();
    // An interrupt that comes just as a query starts is lost, so it is repeated.
    const watch = setInterval(() => signal.aborted && connection.interrupt(), 50);
    try {
      return (await connection.runAndReadAll(sql)).getRowsJson() as Row[];
    } catch (cause) {
      signal.throwIfAborted();
      throw new EngineError((cause as Error).message, { cause });
    } finally {
      clearInterval(watch);
    }
  }

  /** The first row of the answer, as numbers. For COPY and INSERT that is the count of rows. */
  async numbers(sql: string): Promise<number[]> {
    return ((await this.rows(sql))[0] ?? []).map(Number);
  }

  async count(sql: string): Promise<number> {
    return (await this.numbers(sql))[0] ?? 0;
  }

  async close(): Promise<void> {
    const [instance, connection] = (await this.#opened?.catch(() => undefined)) ?? [];
    connection?.closeSync();
    instance?.closeSync();
  }
}
