import { execFileSync } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from '../test/support/yard.mjs';
import { dataset } from './data.mjs';
import { competeAndCompare, statementCommand } from './files.mjs';

const PEER = 'unzip, then DuckDB';

/** One archive of CSV files, beside what a user would do instead. It needs `zip` and `unzip`. */
export async function zippedCsv(bench) {
  const folder = await dataset(bench, 'csv', 12, 6e6);
  const archive = `${folder}.zip`;
  if (!existsSync(archive)) {
    execFileSync('zip', ['-qr', `${archive}.draft`, '.'], { cwd: folder });
    renameSync(`${archive}.draft`, archive);
  }
  const [unpacked, out] = [join(bench.work, 'out/unpacked'), join(bench.work, 'out/one.parquet')];
  const statement = `COPY (FROM read_csv('${unpacked}/*/*.csv', union_by_name = true)) TO '${out}'`;
  const unzipThen = ['sh', '-c', 'unzip -q "$0" -d "$1" && shift && exec "$@"', archive, unpacked];
  await competeAndCompare(bench, 'A zip of CSV to Parquet, 6 million rows', [
    [
      'unionyard union -o',
      { command: [process.execPath, BIN, 'union', archive, '-o', out], result: out, against: [PEER] },
    ],
    [PEER, { command: [...unzipThen, ...statementCommand(statement)], result: out }],
  ]);
}
