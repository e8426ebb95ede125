import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BIN } from '../test/support/yard.mjs';
import { competeAndCompare, PYTHON } from './files.mjs';

const ROWS = 200_000;
const PEER = fileURLToPath(new URL('peer-pandas.py', import.meta.url));

export async function workbook(bench) {
  const rows = Math.ceil(ROWS * bench.scale);
  const input = join(bench.work, `orders-${rows}.xlsx`);
  const result = join(bench.work, 'out/one.parquet');
  if (!existsSync(input)) execFileSync(PYTHON, [PEER, 'make', input, String(rows)]);
  await competeAndCompare(bench, 'A workbook to Parquet, 200,000 rows of 10 columns', [
    [
      'unionyard union -o',
      { command: [process.execPath, BIN, 'union', input, '-o', result], result, against: ['pandas'] },
    ],
    ['pandas', { command: [PYTHON, PEER, 'read', input, result], result }],
  ]);
}
