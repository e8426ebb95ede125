import { expect, inject, test, vi } from 'vitest';
import { Bench, TINY } from '../support/in-process.ts';
import { startProxy } from '../support/s3-proxy.mjs';

const MANY_TASKS = 10;

// A hundred tasks take half a minute, so here ten send their buckets in groups.
vi.mock('../../worker/stages/exchange.ts', async (importOriginal) => ({
  ...(await importOriginal()),
  groupsFor: (work) => (work.length >= MANY_TASKS ? 3 : undefined),
}));

/** Each id is in two neighbouring files, but for the first and the last ten. One is twice in its own file. */
const idsOf = (file: number) => [...Array.from({ length: 20 }, (_, at) => file * 10 + at), file * 10];
const filesOf = (amount: number) =>
  Object.fromEntries(
    Array.from({ length: amount }, (_, file) => [`in/${1000 + file}.csv`, `id\n${idsOf(file).join('\n')}\n`]),
  );
const upTo = (length: number) => Array.from({ length }, (_, id) => id);
const idsIn = (rows: string[][]) => rows.map(([id]) => Number(id));

test('on S3, a task sends one file into the exchange, and the next stage reads ranges of it', async () => {
  const proxy = await startProxy(inject('s3'));
  const bench = new Bench(filesOf(6), { s3: proxy.endpoint, env: TINY });
  const asked: { method: string; range?: string }[] = [];
  proxy.choose = ({ method, url, headers }) => {
    if (/-buckets\b/.test(url)) asked.push({ method, range: headers.range });
  };
  const { stages } = await bench.publish({ sources: ['in'], orderBy: ['id'], parallelism: 6 });
  expect(idsIn(await bench.rows())).toEqual(
    upTo(6)
      .flatMap(idsOf)
      .sort((a, b) => a - b),
  );
  expect(asked.filter(({ method }) => method === 'PUT')).toHaveLength(
    stages.find(({ name }) => name === 'exchange').tasks,
  );
  expect(asked.some(({ method, range }) => method === 'GET' && !range?.startsWith('bytes=0-'))).toBe(true);
});

test('more than a hundred tasks send groups of buckets', async () => {
  const real = await vi.importActual('../../worker/stages/exchange.ts');
  const work = (tasks, buckets) => Array(tasks).fill({ sink: { buckets } });
  expect([work(100, 500), work(500, 100), work(101, 101)].map(real.groupsFor)).toEqual([undefined, undefined, 11]);
});

const MANY = { sources: ['in'], parallelism: MANY_TASKS, cores: MANY_TASKS };

test('where tasks send groups of buckets, every row still meets its equal', async () => {
  const bench = new Bench(filesOf(MANY_TASKS), { env: TINY });
  const { stages } = await bench.publish({ ...MANY, operation: 'distinct' });
  expect(stages.map(({ name }) => name)).toContain('regroup');
  expect(idsIn(await bench.rows())).toEqual(upTo(MANY_TASKS * 10 + 10));
});

test('the keys that `unique` checks are regrouped too', async () => {
  const bench = new Bench(filesOf(MANY_TASKS), { env: TINY });
  const { stages, error } = await bench.run({ ...MANY, checks: { unique: ['id'] } });
  expect(stages.map(({ name }) => name)).toContain('regroup');
  expect(error?.message).toMatch(/91 values of \(id\) are in more than one row/);
});
