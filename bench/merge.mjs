import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from '../test/support/yard.mjs';
import { duckdb, madeOnce, selectRows } from './data.mjs';
import { checkAgreement, statementCommand } from './files.mjs';
import { measure, report } from './measure.mjs';
import { fingerprint } from './results.mjs';

const FILES = 24;
const ROWS = 12e6;

/** Rows with keys of their own: the repeats that `selectRows` makes are left out. */
const orders = (first, amount) => `${selectRows('eu', first, amount)} WHERE n % 10 <> 9`;

/** The table's files, and a delivery of 1% as many rows: updates scattered over the newest 2% of the keys, and new keys. */
async function makeData({ work, scale }) {
  const perFile = Math.ceil((ROWS * scale) / FILES / 0.9);
  return madeOnce(join(work, `merge-${perFile}`), async (draft) => {
    for (const name of ['table', 'delivery']) mkdirSync(join(draft, name), { recursive: true });
    for (let file = 0; file < FILES; file++) {
      const path = join(draft, 'table', `${String(file).padStart(2, '0')}.parquet`);
      await duckdb(`COPY (${orders(file * perFile, perFile)}) TO '${path}'`);
    }
    const percent = Math.ceil((perFile * FILES) / 100);
    const recent = orders(perFile * FILES - 2 * percent, Math.ceil(2.5 * percent));
    const changed = `SELECT * REPLACE (ordered_at + INTERVAL 1 DAY AS ordered_at, 'returned' AS status) FROM (${recent})`;
    await duckdb(`COPY (${changed} WHERE hash(order_id) % 5 < 2) TO '${join(draft, 'delivery/new.parquet')}'`);
  });
}

/** What a user would write instead. It joins, which is faster than ranking all rows. */
const rewriting = (table, delivery) => `
  FROM '${table}' t ANTI JOIN '${delivery}' d ON d.order_id = t.order_id AND d.ordered_at >= t.ordered_at
  UNION ALL FROM '${delivery}' d ANTI JOIN '${table}' t ON d.order_id = t.order_id AND d.ordered_at < t.ordered_at`;

export async function merge(bench) {
  const { work, repeats } = bench;
  const data = await makeData(bench);
  const [loaded, store, out] = ['loaded', 'store', 'one.parquet'].map((name) => join(work, 'out', name));
  const jobFile = join(work, 'merge.job.json');
  const run = (path, into) => {
    const target = { workspace: 'w', collection: 'c', dataset: 'out', mode: 'merge' };
    const sources = [{ path, stableFor: '0s' }];
    writeFileSync(
      jobFile,
      JSON.stringify({ name: 'bench', sources, key: ['order_id'], latestBy: 'ordered_at', target }),
    );
    return measure([process.execPath, BIN, 'run', jobFile], {
      UNIONYARD_STORE: into,
      UNIONYARD_SCRATCH: join(work, 'scratch'),
    });
  };
  rmSync(join(work, 'out'), { recursive: true, force: true });
  mkdirSync(loaded, { recursive: true });
  const load = await run(join(data, 'table'), loaded);

  const statement = `COPY (${rewriting(`${loaded}/w/c/out/*.parquet`, `${data}/delivery/new.parquet`)}) TO '${out}'`;
  const results = { 'unionyard run': [], DuckDB: [], 'the first load': [load] };
  for (let round = 0; round < repeats; round++) {
    for (const path of [store, out]) rmSync(path, { recursive: true, force: true });
    cpSync(loaded, store, { recursive: true });
    results['unionyard run'].push(await run(data, store));
    results.DuckDB.push(await measure(statementCommand(statement)));
  }
  report('merge, Parquet, 1% of recent keys into 12 million rows', results, {
    'unionyard run': { against: ['DuckDB'] },
  });
  checkAgreement([
    ['unionyard run', await fingerprint(`${store}/w/c/out/*.parquet`)],
    ['DuckDB', await fingerprint(out)],
  ]);
}
