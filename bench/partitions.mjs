import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from '../test/support/yard.mjs';
import { dataset } from './data.mjs';
import { compete, competeAndCompare, jobOf, statementCommand } from './files.mjs';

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

/** The same rows into ever more folders, to show that memory does not follow their number. */
export async function manyPartitions(bench) {
  const job = jobOf(await dataset(bench, 'unrepeated', 8, 4e6), 'parquet');
  const entries = [10, 365, 10_000].map((folders) => {
    const jobFile = join(bench.work, `partitions-${folders}.job.json`);
    const target = { ...job.target, partitionBy: ['k'] };
    writeFileSync(jobFile, JSON.stringify({ ...job, add: { k: `order_id % ${folders}` }, target }));
    return [`${folders} folders`, { command: [process.execPath, BIN, 'run', jobFile] }];
  });
  await compete(bench, '4 million rows into folders', entries);
  await compete(bench, 'The same, with 256 MiB for Unionyard', entries, { UNIONYARD_MEMORY: '256MiB' });
}
