import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { duckdb, madeOnce } from './data.mjs';

// Every feature once, on data that is unlike the orders of the other cases: readings of sensors, with UUIDs and doubles.

const FILES_A_SOURCE = 3;
export const SOURCES = ['north', 'south'];

const readings = (first, rows) => `
  SELECT md5(i::VARCHAR)::UUID::VARCHAR AS id, 'sensor-' || hash(i, 1) % 3000 AS sensor,
    TIMESTAMP '2026-01-01' + to_seconds((hash(i, 2) % (30 * 86400))::INT) AS taken_at,
    round((hash(i, 3) % 100000) / 997, 3) AS reading, (hash(i, 4) % 100)::BIGINT AS battery, hash(i, 5) % 50 = 0 AS alarm
  FROM range(${first}, ${first + rows}) t(i)`;

const FORMAT_OPTIONS = {
  parquet: 'FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 50000',
  csv: 'FORMAT csv',
  jsonl: 'FORMAT json',
};

/** The folder of two sources that have a fifth of their rows in common. */
export async function readingsIn({ work, scale }, format, rows) {
  const perFile = Math.ceil((rows * scale) / SOURCES.length / FILES_A_SOURCE);
  return madeOnce(join(work, 'readings', `${format}-${perFile}`), async (draft) => {
    for (const [at, source] of SOURCES.entries()) {
      mkdirSync(join(draft, source), { recursive: true });
      const start = Math.floor(at * 0.8 * perFile * FILES_A_SOURCE);
      for (let file = 0; file < FILES_A_SOURCE; file++) {
        const path = join(draft, source, `${file}.${format}`);
        await duckdb(`COPY (${readings(start + file * perFile, perFile)}) TO '${path}' (${FORMAT_OPTIONS[format]})`);
      }
    }
  });
}

const DIFFERS = ['sensor', 'taken_at', 'reading', 'battery', 'alarm'].map(
  (name) => `a.${name} IS DISTINCT FROM b.${name}`,
);

/**
 * For each feature: the format that it reads, its keys in a job, its flags where `unionyard union` has such, and the
 * statement that a user would write instead, over the views `north`, `south` and `readings`.
 */
export const FEATURES = {
  Parquet: { flags: [] },
  CSV: { from: 'csv', flags: [] },
  'JSON Lines': { from: 'jsonl', flags: [] },
  where: {
    source: { where: 'battery < 50' },
    flags: ['--where', 'battery < 50'],
    sql: 'FROM readings WHERE battery < 50',
  },
  add: {
    job: { add: { low: 'battery < 10' } },
    flags: ['--add', 'low=battery < 10'],
    sql: 'SELECT *, battery < 10 AS low FROM readings',
  },
  checks: {
    job: { checks: { notNull: ['id'], rules: { named: "sensor like 'sensor-%'" } } },
    flags: ['--not-null', 'id', '--rule', "named=sensor like 'sensor-%'"],
    sql: "FROM readings WHERE CASE WHEN id IS NULL OR sensor NOT LIKE 'sensor-%' THEN error('bad') ELSE true END",
  },
  distinct: {
    job: { operation: 'distinct' },
    flags: ['--operation', 'distinct'],
    sql: 'SELECT DISTINCT * FROM readings',
  },
  except: { job: { operation: 'except' }, flags: ['--operation', 'except'], sql: 'FROM north EXCEPT FROM south' },
  intersect: {
    job: { operation: 'intersect' },
    flags: ['--operation', 'intersect'],
    sql: 'FROM north INTERSECT FROM south',
  },
  latest: {
    job: { operation: 'latest', key: ['id'], latestBy: 'taken_at' },
    flags: ['--operation', 'latest', '--key', 'id', '--latest-by', 'taken_at'],
    sql: 'FROM readings QUALIFY row_number() OVER (PARTITION BY id ORDER BY taken_at DESC) = 1',
  },
  diff: {
    job: { operation: 'diff', key: ['id'] },
    flags: ['--operation', 'diff', '--key', 'id'],
    sql: `FROM north b FULL JOIN south a USING (id) WHERE ${DIFFERS.join(' OR ')}`,
  },
  orderBy: {
    job: { orderBy: ['taken_at'] },
    flags: ['--order-by', 'taken_at'],
    sql: 'FROM readings ORDER BY taken_at',
  },
  summarize: {
    source: { summarize: { by: ['sensor'], values: { mean: 'avg(reading)' } } },
    sql: SOURCES.map((name) => `SELECT sensor, avg(reading) AS mean FROM ${name} GROUP BY sensor`).join(' UNION ALL '),
  },
  merge: {
    job: { key: ['id'], latestBy: 'taken_at' },
    target: { mode: 'merge' },
    sql: 'FROM readings QUALIFY row_number() OVER (PARTITION BY id ORDER BY taken_at DESC) = 1',
  },
  partitionBy: {
    job: { add: { day: 'date(taken_at)' } },
    target: { partitionBy: ['day'] },
    sql: 'SELECT *, taken_at::DATE AS day FROM readings',
    copy: ', PARTITION_BY (day)',
  },
  Delta: { target: { format: 'delta' } },
};

/** The feature's job over the sources below `folder`. */
export const jobFor = (feature, folder, dataset) => ({
  name: dataset,
  sources: SOURCES.map((name) => ({ path: `${folder}/${name}/`, stableFor: '0s', ...feature.source })),
  ...feature.job,
  target: { workspace: 'w', collection: 'c', dataset, ...feature.target },
});

export function statementFor({ from = 'parquet', sql = 'FROM readings', copy = '' }, folder, output) {
  const globs = { north: 'north', south: 'south', readings: '*' };
  const views = Object.entries(globs).map(
    ([name, glob]) => `${name} AS NOT MATERIALIZED (FROM '${folder}/${glob}/*.${from}')`,
  );
  return `COPY (WITH ${views.join(', ')} ${sql}) TO '${output}' (FORMAT parquet${copy})`;
}
