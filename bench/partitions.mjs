import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from '../test/support/yard.mjs';
import { dataset } from './data.mjs';
import { competeAndCompare, jobOf, statementCommand } from './files.mjs';

/** Every input file has rows of every day, which is the hardest case. */
export async function partitionByDay(bench) {
  const folder = await dataset(bench, 'parquet', 24, 12e6);
  const job = jobOf(folder, 'parquet');
  const jobFile = join(bench.work, 'partitions.job.json');
  const target = { ...job.target, partitionBy: ['day'] };
  writeFileSync(jobFile, JSON.stringify({ ...job, add: { day: 'date(ordered_at)' }, target }));
  const select = `SELECT *, ordered_at::DATE AS day FROM read_parquet('${folder}/*/*.parquet', union_by_name = true)`;
  const out = join(bench.work, 'out/days');
  await competeAndCompare(bench, 'Parquet into 365 daily partitions, 12 million rows', [
    [
      'unionyard run',
      {
        command: [process.execPath, BIN, 'run', jobFile],
        result: join(bench.work, 'out/w/c/out/*/*.parquet'),
        against: ['DuckDB'],
      },
    ],
    [
      'DuckDB',
      {
        command: statementCommand(`COPY (${select}) TO '${out}' (FORMAT parquet, PARTITION_BY (day))`),
        result: join(out, '*/*.parquet'),
      },
    ],
  ]);
}
