import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from '../test/support/yard.mjs';
import { dataset } from './data.mjs';
import { competeAndCompare, jobOf, statementCommand } from './files.mjs';

const NOT_NULL = ['order_id', 'customer', 'price'];
/** Bounds and dictionaries prove these. */
const PROVED = {
  positive: 'quantity > 0',
  recent: "ordered_at >= '2025-01-01'",
  known: "status in ('placed', 'paid', 'shipped', 'delivered', 'returned')",
  modest: 'quantity * price < 100000',
};
/** For this one, a column has to be read. */
const SCANNED = { coded: "customer like 'C%'" };
const CHECKED = {
  'notNull and four rules': { notNull: NOT_NULL, rules: PROVED },
  'and a rule with like': { notNull: NOT_NULL, rules: { ...PROVED, ...SCANNED } },
};

/** Times a job with each set of checks, beside the job without any and a statement that raises an error instead. */
async function withChecks(bench, title, job, variants, selects) {
  const out = join(bench.work, 'out/one.parquet');
  const ours = Object.entries({ 'no checks': undefined, ...variants }).map(([name, checks], at) => {
    const jobFile = join(bench.work, `checks-${at}.job.json`);
    writeFileSync(jobFile, JSON.stringify({ ...job, checks }));
    const result = join(bench.work, 'out/w/c/out/*.parquet');
    return [name, { command: [process.execPath, BIN, 'run', jobFile], result, against: ['no checks', 'DuckDB'] }];
  });
  const peer = { command: statementCommand(selects(out)), result: out };
  await competeAndCompare(bench, title, [...ours, ['DuckDB', peer]]);
}

const tableOf = (folder, format) => `read_${format}('${folder}/*/*.${format}', union_by_name = true)`;

const rowChecks = (format, title, files, rows) => async (bench) => {
  const folder = await dataset(bench, format, files, rows);
  const tests = [...NOT_NULL.map((name) => `${name} IS NOT NULL`), ...Object.values({ ...PROVED, ...SCANNED })];
  const guard = `CASE WHEN NOT (${tests.join(' AND ')}) THEN error('a check failed') ELSE true END`;
  const statement = (out) => `COPY (FROM ${tableOf(folder, format)} WHERE ${guard}) TO '${out}'`;
  await withChecks(bench, title, jobOf(folder, 'parquet'), CHECKED, statement);
};

export const checksOnCsv = rowChecks('csv', 'Checks, CSV to Parquet, 6 million rows', 12, 6e6);
export const checksOnParquet = rowChecks('parquet', 'Checks, Parquet to Parquet, 12 million rows', 24, 12e6);

export async function unique(bench) {
  const folder = await dataset(bench, 'unrepeated', 24, 12e6);
  const statements = (out) => `COPY (FROM ${tableOf(folder, 'parquet')}) TO '${out}';
    SELECT error('a key repeats') FROM '${out}' GROUP BY order_id HAVING count(*) > 1`;
  const variants = { unique: { unique: ['order_id'] } };
  await withChecks(
    bench,
    'unique, Parquet to Parquet, 12 million rows',
    jobOf(folder, 'parquet'),
    variants,
    statements,
  );
}
