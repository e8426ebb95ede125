import { mkdirSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { cleanUp } from '../test/support/yard.mjs';
import { zippedCsv } from './archives.mjs';
import { checksOnCsv, checksOnParquet, unique } from './checks.mjs';
import { delta } from './delta.mjs';
import { OURS, race } from './files.mjs';
import { growth } from './growth.mjs';
import { manyFiles, manyVersions, oldWindows } from './history.mjs';
import { jsonLines, nestedJsonLines } from './json.mjs';
import { diff, latest, latestOfCsv, ofSnapshots } from './keys.mjs';
import { ledger } from './ledger.mjs';
import { merge } from './merge.mjs';
import { orderBy, parquetToCsv, whereByStatistics } from './ordering.mjs';
import { manyPartitions, partitionByDay } from './partitions.mjs';
import { requests } from './requests.mjs';
import { again, surprise } from './rereading.mjs';
import { manySchedules } from './schedules.mjs';
import { cluster } from './services.mjs';
import { addComputed, addConstants } from './shaping.mjs';
import { sources, tiny } from './small-runs.mjs';
import { ways } from './ways.mjs';
import { workbook } from './workbooks.mjs';

// npm run bench -- [CASE...] [--repeats N] [--only CONTESTANT] [--scale FACTOR]
// docs/performance.md has the method and the figures.

const CSV = { from: 'csv', files: 12, rows: 6e6 };
const PARQUET = { from: 'parquet', to: 'parquet', files: 24, rows: 12e6 };
const BESIDE_DUCKDB = { to: 'parquet', who: [...OURS, 'DuckDB'] };

function dialectCases(from, title) {
  const inFiles = (files, where) => (bench) =>
    race(bench, `${title} to Parquet, 2 million rows in ${where}`, { ...BESIDE_DUCKDB, from, files, rows: 2e6 });
  return { [from]: inFiles(12, '12 files'), [`${from}-one`]: inFiles(1, 'one file') };
}

const underBudget = (from, title, rows) => (bench) =>
  race(bench, `${title}, 300 MB of CSV to Parquet, with 256 MiB for Unionyard`, {
    ...BESIDE_DUCKDB,
    from,
    files: 3,
    rows,
    env: { UNIONYARD_MEMORY: '256MiB' },
  });

const CASES = {
  parquet: (bench) => race(bench, 'Parquet to Parquet, 12 million rows', PARQUET),
  csv: (bench) => race(bench, 'CSV to Parquet, 6 million rows', { ...CSV, to: 'parquet' }),
  'csv-csv': (bench) => race(bench, 'CSV to CSV, 6 million rows', { ...CSV, to: 'csv' }),
  ...dialectCases('german', 'German CSV'),
  ...dialectCases('american', 'American CSV'),
  ...dialectCases('windows-1252', 'German CSV in Windows-1252'),
  gzip: (bench) => race(bench, 'gzip CSV to Parquet, 6 million rows', { ...CSV, ...BESIDE_DUCKDB, from: 'gzip' }),
  jsonl: jsonLines,
  'jsonl-nested': nestedJsonLines,
  zip: zippedCsv,
  wide: underBudget('wide', '2,000 columns', 25_500),
  'long-cells': underBudget('long-cells', 'Cells of 1 MB', 300),
  distinct: (bench) => race(bench, 'distinct, Parquet, 12 million rows', { ...PARQUET, operation: 'distinct' }),
  'distinct-unrepeated': (bench) =>
    race(bench, 'distinct, Parquet, 12 million rows without repeats', {
      ...PARQUET,
      ...BESIDE_DUCKDB,
      from: 'unrepeated',
      operation: 'distinct',
    }),
  'distinct-csv': (bench) =>
    race(bench, 'distinct, CSV, 2 million rows', { ...CSV, ...BESIDE_DUCKDB, rows: 2e6, operation: 'distinct' }),
  except: ofSnapshots('except', 'EXCEPT'),
  'except-all': ofSnapshots('exceptAll', 'EXCEPT ALL'),
  intersect: ofSnapshots('intersect', 'INTERSECT'),
  'intersect-all': ofSnapshots('intersectAll', 'INTERSECT ALL'),
  where: whereByStatistics,
  order: orderBy,
  'parquet-csv': parquetToCsv,
  'add-constants': addConstants,
  'add-computed': addComputed,
  latest,
  'latest-csv': latestOfCsv,
  diff,
  'checks-csv': checksOnCsv,
  'checks-parquet': checksOnParquet,
  unique,
  merge,
  partitions: partitionByDay,
  'partitions-many': manyPartitions,
  delta,
  again,
  surprise,
  workbook,
  // Polars did not finish this one in seven minutes.
  small: (bench) =>
    race(bench, '5,000 CSV files of 100 rows to Parquet', {
      ...BESIDE_DUCKDB,
      from: 'csv',
      files: 5000,
      rows: 5e5,
    }),
  tiny,
  sources,
  ways,
  growth,
  cluster,
  requests,
  ledger,
  schedules: manySchedules,
  versions: manyVersions,
  commits: manyFiles,
  windows: oldWindows,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    repeats: { type: 'string', default: '3' },
    only: { type: 'string' },
    scale: { type: 'string', default: '1' },
  },
});
const unknown = positionals.find((name) => !CASES[name]);
if (unknown) throw new Error(`There is no case ${unknown}. Choose from ${Object.keys(CASES).join(', ')}.`);
const scale = Number(values.scale);
if (!(scale > 0)) throw new Error('--scale takes a number above 0, such as 0.01.');
const work = process.env.BENCH_FOLDER ?? join(tmpdir(), 'unionyard-bench');
mkdirSync(work, { recursive: true });
console.log(
  `${availableParallelism()} cores (${cpus()[0].model}), Node ${process.version}. The data is kept in ${work}.`,
);
if (scale !== 1) console.log(`The data has ${scale} times the rows and bytes that the titles name.`);
for (const name of positionals.length > 0 ? positionals : Object.keys(CASES)) {
  try {
    await CASES[name]({ work, scale, repeats: Number(values.repeats), only: values.only }).finally(cleanUp);
  } catch (error) {
    console.error(`\nThe case ${name} FAILED: ${error.message}`);
    process.exitCode = 1;
  }
}
rmSync(join(work, 'out'), { recursive: true, force: true });
