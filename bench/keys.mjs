import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { dataset, duckdb, madeOnce, selectRows } from './data.mjs';
import { besideStatement, jobOf } from './files.mjs';

const SNAPSHOT_FILES = 12;
const SNAPSHOT_ROWS = 6e6;
const COMPARED = ['customer', 'sku', 'quantity', 'price', 'ordered_at', 'status', 'note', 'country', 'vat'];

async function latestOf(bench, { format, files, rows, title }) {
  const folder = await dataset(bench, format, files, rows);
  await besideStatement(
    bench,
    `latest, ${title}, of which one in ten repeats a key`,
    { ...jobOf(folder, 'parquet', 'latest'), key: ['order_id'], latestBy: 'ordered_at' },
    `FROM read_${format}('${folder}/*/*.${format}', union_by_name = true) QUALIFY row_number() OVER (PARTITION BY order_id ORDER BY ordered_at DESC) = 1`,
  );
}

export const latest = (bench) =>
  latestOf(bench, { format: 'parquet', files: 24, rows: 12e6, title: 'Parquet, 12 million rows' });
export const latestOfCsv = (bench) =>
  latestOf(bench, { format: 'csv', files: 12, rows: 2e6, title: 'CSV, 2 million rows' });

/** Two snapshots of one table. Of a hundred keys, one is added, one removed and one changed. */
async function snapshots({ work, scale }) {
  // The repeats that `selectRows` makes are left out.
  const perFile = Math.ceil((SNAPSHOT_ROWS * scale) / SNAPSHOT_FILES / 0.9);
  return madeOnce(join(work, `snapshots-${perFile}`), async (draft) => {
    const lot = 'hash(order_id) % 100';
    const sides = {
      before: (rows) => `FROM (${rows}) WHERE ${lot} <> 0`,
      after: (rows) => `SELECT * REPLACE (quantity + (${lot} = 2)::INT AS quantity) FROM (${rows}) WHERE ${lot} <> 1`,
    };
    for (const [side, select] of Object.entries(sides)) {
      mkdirSync(join(draft, side), { recursive: true });
      for (let file = 0; file < SNAPSHOT_FILES; file++) {
        const rows = `${selectRows('eu', file * perFile, perFile)} WHERE n % 10 <> 9`;
        await duckdb(`COPY (${select(rows)}) TO '${join(draft, side, `${file}.parquet`)}'`);
      }
    }
  });
}

const snapshotsIn = (folder) => ['before', 'after'].map((side) => ({ path: join(folder, side) }));

/** `keyword` is the operation in SQL. */
export const ofSnapshots = (operation, keyword) => async (bench) => {
  const folder = await snapshots(bench);
  await besideStatement(
    bench,
    `${operation}, Parquet, two nearly equal snapshots of 6 million rows`,
    { ...jobOf(folder, 'parquet', operation), sources: snapshotsIn(folder) },
    `FROM '${folder}/before/*.parquet' ${keyword} FROM '${folder}/after/*.parquet'`,
  );
};

export async function diff(bench) {
  const folder = await snapshots(bench);
  const differs = (name) => `b.${name} IS DISTINCT FROM a.${name}`;
  const isOneSided = 'a.order_id IS NULL OR b.order_id IS NULL';
  const columns = [
    "CASE WHEN b.order_id IS NULL THEN 'added' WHEN a.order_id IS NULL THEN 'removed' ELSE 'changed' END AS change",
    'coalesce(a.order_id, b.order_id) AS order_id',
    `CASE WHEN NOT (${isOneSided}) THEN concat_ws(',', ${COMPARED.map((name) => `CASE WHEN ${differs(name)} THEN '${name}' END`)}) END AS changed`,
    ...COMPARED.map((name) => `b.${name} AS ${name}_before, a.${name} AS ${name}_after`),
  ];
  await besideStatement(
    bench,
    'diff, Parquet, two snapshots of 6 million rows',
    { ...jobOf(folder, 'parquet', 'diff'), sources: snapshotsIn(folder), key: ['order_id'] },
    `SELECT ${columns} FROM '${folder}/before/*.parquet' b FULL JOIN '${folder}/after/*.parquet' a ON a.order_id = b.order_id WHERE ${isOneSided} OR ${COMPARED.map(differs).join(' OR ')}`,
  );
}
