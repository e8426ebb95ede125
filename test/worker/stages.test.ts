import { expect, test } from 'vitest';
import { Bench, OUT, TARGET, TINY } from '../support/in-process.ts';

const FILES = { 'in/a.csv': 'id,day\n-7,2026-01-02\n3,\n', 'in/b.csv': 'id,day\n9007199254740993,1970-01-11\n' };

test('plan gives the stages that a run then has', async () => {
  const bench = new Bench(FILES, { env: TINY });
  const job = { sources: ['in'], operation: 'distinct', orderBy: ['id'] };
  const { stages } = await bench.plan({ ...job, target: TARGET });
  expect(stages.map(({ name }) => name)).toEqual(['read', 'compare', 'sample', 'exchange', 'write']);
  const run = await bench.publish(job);
  const withTasks = run.stages.filter(({ tasks }) => tasks > 0);
  expect(withTasks.map(({ name, tasks }) => [name, tasks])).toEqual(stages.map(({ name, tasks }) => [name, tasks]));
});

test('plan says which parts an append keeps', async () => {
  const bench = new Bench(FILES);
  await bench.publish({ name: 'feed', sources: ['in'], target: { mode: 'append' } });
  bench.write({ 'in/c.csv': 'id,day\n4,2026-02-03\n' });
  const { stages } = await bench.plan({ name: 'feed', sources: ['in'], target: { ...TARGET, mode: 'append' } });
  expect(stages).toEqual([{ name: 'write', tasks: 1, does: 'adds 1 part and keeps 1 part' }]);
});

test('a part records the bounds of its columns, however it was written', async () => {
  const bench = new Bench(FILES);
  const { file } = await bench.export({ sources: ['in'], target: { format: 'parquet' } });
  const ways = {
    convert: { path: 'in' },
    engine: { path: 'in', where: 'id <> 0' },
    splice: { path: file, stableFor: '0s' },
  };
  for (const [method, source] of Object.entries(ways)) {
    const run = await bench.publish({ name: 'feed', sources: [source] });
    const { parts } = await bench.catalog.current(OUT);
    expect(run.tasks.map((task) => task.method)).toEqual([method]);
    expect(parts.map((part) => part.bounds)).toEqual([{ id: ['-7', '9007199254740993'], day: ['10', '20455'] }]);
  }
});
