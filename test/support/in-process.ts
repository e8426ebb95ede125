import { randomUUID } from 'node:crypto';
import { DuckDBInstance } from '@duckdb/node-api';
import { parquetMetadata, parquetReadObjects, parquetSchema } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { inject } from 'vitest';
import { anchored } from '../../cli/job-path.ts';
import { runHere } from '../../cli/run-here.ts';
import { Catalog } from '../../infra/catalog/catalog.ts';
import { readSettings } from '../../infra/settings.ts';
import { openStore } from '../../infra/store/open-store.ts';
import { readBytes } from '../../infra/store/store.ts';
import { checkDefinition, toOutput, toUnion } from '../../jobs/definition/job.ts';
import { validJob } from '../../jobs/definition/job-rules.ts';
import { momentAt } from '../../jobs/time/moment.ts';
import { typeName } from '../../jobs/types/column-type.ts';
import { exportRows } from '../../worker/destinations/file.ts';
import { planOnly } from '../../worker/destinations/plan-only.ts';
import { planReport } from '../../worker/destinations/plan-report.ts';
import { run } from '../../worker/destinations/publish-run.ts';
import { localServices } from '../../worker/services.ts';
import { Progress } from '../../worker/stages/progress.ts';
import { Yard } from './yard.mjs';

export const TARGET = { workspace: 'w', collection: 'c', dataset: 'out' };
export const OUT = 'w/c/out';
export const TINY = { UNIONYARD_PARTITION_SIZE: '1' };
/** A few small files are then too much to gather in a table, and too little for an exchange. */
export const SMALL = { UNIONYARD_PARTITION_SIZE: '2kb' };
export const never = new AbortController().signal;

const duckdb = DuckDBInstance.create(':memory:', { threads: '1', autoinstall_known_extensions: 'false' });

/** DuckDB as any user would call it, to write inputs and to check outputs. */
export async function sql(query) {
  const connection = await (await duckdb).connect();
  await connection.run("SET TimeZone = 'UTC'");
  return (await connection.runAndReadAll(query).finally(() => connection.closeSync())).getRowsJson();
}

/** A reader of RFC 4180 that shares nothing with the product's. A cell that is empty and unquoted is null. */
export function parseCsv(text, delimiter = ',') {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(
    new RegExp(`(?:"((?:[^"]|"")*)"|([^"${delimiter}\\r\\n]*))([${delimiter}]|\\r?\\n)`, 'gy'),
  )) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? (plain || null));
    if (end !== delimiter) rows.push([]);
  }
  return rows.slice(0, -1);
}

/** Reads Parquet with hyparquet, which shares nothing with the engine. */
export async function readParquet(bytes) {
  const file = bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.length);
  const metadata = parquetMetadata(file);
  return {
    metadata,
    columns: parquetSchema(metadata).children.map((child) => child.element.name),
    rows: await parquetReadObjects({ file, compressors }),
  };
}

export const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

/** A yard whose jobs run in the test's own process. */
export class Bench extends Yard {
  constructor(files = {}, { onS3 = false, ...options } = {}) {
    super({ ...options, s3: onS3 ? inject('s3') : options.s3 });
    this.write(files);
    this.settings = readSettings(this.env);
    this.catalog = new Catalog(openStore(this.settings), this.store);
    this.services = localServices(this.settings);
  }

  definition({ sources, ...job }) {
    return anchored(
      checkDefinition({
        ...job,
        ...(sources && { sources: sources.map((source) => (typeof source === 'string' ? { path: source } : source)) }),
      }),
      this.folder,
    );
  }

  async parquet(name, select, options = '') {
    this.write({ [name]: '' });
    await sql(`COPY (${select}) TO '${this.path(name)}' (FORMAT parquet${options && `, ${options}`})`);
    return this;
  }

  /** Runs a job into w/c/out, and gives its record. */
  run({ target, ...job }, options = {}) {
    return runHere(this.definition({ ...job, target: { ...TARGET, ...target } }), this.settings, {
      ...options,
      at: options.at && Date.parse(options.at),
    });
  }

  /** The same with other services, such as a store with a fault in it. It gives the run's ending. */
  runWith(services, { target, ...job }, { onProgress, ...request } = {}) {
    const valid = validJob(this.definition({ ...job, target: { ...TARGET, ...target } }));
    const basics = {
      id: `local-${randomUUID()}`,
      cause: 'submit',
      permissions: {},
      signal: never,
      deadline: Date.now() + 60_000,
      resumable: false,
      retries: 0,
    };
    return run(
      {
        ...basics,
        job: valid,
        moment: momentAt(valid, Date.now()),
        progress: new Progress(Date.now, onProgress),
        ...request,
      },
      services,
    );
  }

  /** The same, for a run that must succeed. */
  async publish(job, options) {
    const record = await this.run(job, options);
    if (record.status !== 'succeeded') throw new Error(record.error?.message ?? record.reason);
    return record;
  }

  async plan(job) {
    const definition = this.definition(job);
    return planReport(
      definition,
      await planOnly(definition, this.services, { at: Date.now(), surveyBytes: 1e9, signal: never }),
    );
  }

  /** The union as one file, CSV unless the job's target says otherwise. */
  async export(job, output = {}) {
    const definition = this.definition({ ...job, target: { format: 'csv', ...job.target } });
    const file = this.path(`exported-${Math.random()}`);
    const progress = new Progress(Date.now);
    const request = {
      union: toUnion(definition),
      output: { ...toOutput(definition.target), ...output },
      labelFrom: this.folder,
      progress,
      signal: never,
    };
    const outcome = await exportRows(request, this.services, (content) =>
      this.catalog.store.write(file, content, { passing: true }),
    );
    return {
      ...outcome,
      file,
      bytes: await this.catalog.store.get(file),
      stages: progress.snapshot.stages.map((stage) => stage.name),
      tasks: progress.snapshot.tasks,
    };
  }

  /** The union's columns and rows, as text. */
  async union(job) {
    const result = await this.export(job);
    const text = result.bytes.toString();
    const [columns, ...rows] = parseCsv(text, job.target?.csv?.delimiter);
    return { ...result, text, columns, rows, said: result.notices.join('\n') };
  }

  async rows(dataset = OUT) {
    return (await this.union({ sources: [{ dataset }], orderBy: 'none' })).rows;
  }

  async types(dataset = OUT) {
    return Object.fromEntries(
      (await this.catalog.current(dataset)).columns.map(({ name, type }) => [name, typeName(type)]),
    );
  }

  /** The parts that another tool would find in the dataset's folder, in name order. */
  async parts(dataset = OUT) {
    const entries = (await this.catalog.looseFiles(dataset)).sort((a, b) => (a.location < b.location ? -1 : 1));
    return Promise.all(
      entries.map(async (entry) => ({
        name: entry.location.split('/').at(-1),
        bytes: await readBytes(this.catalog.store, entry),
      })),
    );
  }
}
