import { dataset } from './data.mjs';
import { besideStatement, jobOf, OURS, race } from './files.mjs';

const FILES = 8;
const ROWS = 4e6;
const FIRST_ID = 9007199254740993n;

/** Times a job beside the statement that ends in `clause`. */
async function besideClause(bench, title, changed, clause, env) {
  const folder = await dataset(bench, 'unrepeated', FILES, ROWS);
  const select = `FROM read_parquet('${folder}/*/*.parquet', union_by_name = true) ${clause}`;
  await besideStatement(bench, `${title}, Parquet, 4 million rows`, changed(jobOf(folder, 'parquet')), select, env);
}

/** The ids rise through the files, so each filter cuts through one row group. */
export async function whereByStatistics(bench) {
  for (const percent of [5, 55]) {
    const where = `order_id >= ${FIRST_ID + BigInt(Math.round(ROWS * bench.scale * (1 - percent / 100)))}`;
    const filtered = (job) => ({ ...job, sources: job.sources.map((source) => ({ ...source, where })) });
    await besideClause(bench, `A where that keeps ${percent}%`, filtered, `WHERE ${where}`);
  }
}

export async function orderBy(bench) {
  const by = (title, column, env) =>
    besideClause(bench, title, (job) => ({ ...job, orderBy: [column] }), `ORDER BY ${column}`, env);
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
