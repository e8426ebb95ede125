import { expect, test } from 'vitest';
import { Bench } from '../support/in-process.ts';

const FILES = 1000;
const stagesOf = (run) => run.stages.map(({ name }) => name);

test('many new files are inspected in tasks, with the same faults and rows, and only once', async () => {
  const ids = Array.from({ length: FILES }, (_, id) => String(id).padStart(4, '0'));
  const bench = new Bench(Object.fromEntries(ids.map((id) => [`in/${id}.csv`, `id,amount\n${id},1.5\n`])));
  bench.write({ 'in/0400.parquet': 'not Parquet at all' });
  const job = { sources: ['in'] };
  const failed = await bench.run(job);
  expect(stagesOf(failed)).toContain('inspect');
  expect(failed.error.message).toContain('0400.parquet');

  await bench.parquet('in/0400.parquet', "SELECT 'x' AS id, 2.25 AS amount");
  expect(stagesOf(await bench.publish(job))).toContain('inspect');
  expect(await bench.rows()).toEqual(ids.map((id) => [id, '1.50']).toSpliced(401, 0, ['x', '2.25']));
  expect(stagesOf(await bench.publish(job))).not.toContain('inspect');
});
