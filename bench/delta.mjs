import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { provide } from '../test/support/programs.mjs';
import { BIN } from '../test/support/yard.mjs';
import { dataset } from './data.mjs';
import { competeAndCompare, jobOf } from './files.mjs';

const PEER = fileURLToPath(new URL('peer-deltalake.py', import.meta.url));

export async function delta(bench) {
  const folder = await dataset(bench, 'parquet', 24, 12e6);
  const job = `${folder}.job.json`;
  writeFileSync(job, JSON.stringify(jobOf(folder, 'delta')));
  const table = join(bench.work, 'out/w/c/out');
  // After one commit, a table's rows are those of its folder.
  const result = join(table, '*.parquet');
  const python = process.env.BENCH_PYTHON ?? provide('deltalake');
  await competeAndCompare(bench, 'Parquet to Delta, 12 million rows', [
    ['unionyard run', { command: [process.execPath, BIN, 'run', job], result, against: ['deltalake'] }],
    ['deltalake', { command: [python, PEER, join(folder, '*/*.parquet'), table], result }],
  ]);
}
