import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from '../test/support/yard.mjs';
import { fresh } from './files.mjs';
import { measure, report } from './measure.mjs';

export async function tiny({ work }) {
  const files = ['a', 'b'].map((name) => join(work, `tiny-${name}.csv`));
  for (const file of files) writeFileSync(file, 'id,name,amount\n1,bolt,2.50\n2,nut,0.10\n');
  const runs = [];
  for (let round = 0; round < 9; round++)
    runs.push(await measure([process.execPath, BIN, 'union', ...files, '-o', join(work, 'out/tiny.csv')], fresh(work)));
  report('Two tiny files', { 'unionyard union -o': runs });
}

export async function sources({ work, scale, repeats }) {
  const folder = join(work, 'one-row-sources');
  mkdirSync(folder, { recursive: true });
  const paths = Array.from({ length: Math.ceil(600 * scale) }, (_, at) => join(folder, `${at}.csv`));
  for (const [at, path] of paths.entries()) writeFileSync(path, `id,name,amount\n${at},bolt,2.50\n`);
  const job = `${folder}.job.json`;
  const target = { workspace: 'w', collection: 'c', dataset: 'out' };
  writeFileSync(job, JSON.stringify({ name: 'bench', sources: paths.map((path) => ({ path })), target }));
  const runs = [];
  for (let round = 0; round < repeats; round++)
    runs.push(await measure([process.execPath, BIN, 'run', job], fresh(work)));
  report('600 sources of one row', { 'unionyard run': runs });
}
