import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from '../test/support/yard.mjs';
import { dataset } from './data.mjs';
import { checkAgreement, compete, jobOf, OURS, race, statementCommand } from './files.mjs';

const FILES = 8;
const ROWS = 4e6;
const FIRST_ID = 9007199254740993n;

/** Times a job beside the statement that ends in `clause`. */
async function besideStatement(bench, title, changed, clause, env) {
  const folder = await dataset(bench, 'unrepeated', FILES, ROWS);
  const jobFile = join(bench.work, 'ordering.job.json');
  writeFileSync(jobFile, JSON.stringify(changed(jobOf(folder, 'parquet'))));
  const out = join(bench.work, 'out/one.parquet');
  const select = `FROM read_parquet('${folder}/*/*.parquet', union_by_name = true) ${clause}`;
  const ours = {
    command: [process.execPath, BIN, 'run', jobFile],
    result: join(bench.work, 'out/w/c/out/*.parquet'),
    against: ['DuckDB'],
  };
  const entries = [
    ['unionyard run', ours],
    ['DuckDB', { command: statementCommand(`COPY (${select}) TO '${out}'`), result: out }],
  ];
  const details = await compete(bench, `${title}, Parquet, 4 million rows`, entries, env);
  checkAgreement(Object.entries(details).map(([name, { print }]) => [name, print]));
}

/** The ids rise through the files, so each filter cuts through one row group. */
export async function whereByStatistics(bench) {
  for (const percent of [5, 55]) {
    const where = `order_id >= ${FIRST_ID + BigInt(Math.round(ROWS * bench.scale * (1 - percent / 100)))}`;
    const filtered = (job) => ({ ...job, sources: job.sources.map((source) => ({ ...source, where })) });
    await besideStatement(bench, `A where that keeps ${percent}%`, filtered, `WHERE ${where}`);
  }
}

export async function orderBy(bench) {
  const by = (title, column, env) =>
    besideStatement(bench, title, (job) => ({ ...job, orderBy: [column] }), `ORDER BY ${column}`, env);
  await by('orderBy', 'ordered_at');
  await by('orderBy with 256 MiB for Unionyard', 'ordered_at', { UNIONYARD_MEMORY: '256MiB' });
  await by('orderBy of files that are in order', 'order_id');
}

export const parquetToCsv = (bench) =>
  race(bench, 'Parquet to CSV, 4 million rows', {
    from: 'unrepeated',
    to: 'csv',
    files: FILES,
    rows: ROWS,
    who: [...OURS, 'DuckDB'],
  });
