import { expect, inject, test } from 'vitest';
import { Bench, TINY } from '../support/in-process.ts';
import { startProxy } from '../support/s3-proxy.mjs';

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

const FILES = 104;
const MANY = { sources: ['in'], parallelism: FILES, cores: FILES };

test('more than a hundred tasks send groups of buckets, and every row still meets its equal', async () => {
  const bench = new Bench(filesOf(FILES), { env: TINY });
  const { stages } = await bench.publish({ ...MANY, operation: 'distinct' });
  expect(stages.filter(({ name }) => name === 'regroup').length).toBeGreaterThan(0);
  expect(idsIn(await bench.rows())).toEqual(upTo(FILES * 10 + 10));
}, 120_000);

test('the keys that `unique` checks are regrouped too', async () => {
  const bench = new Bench(filesOf(FILES), { env: TINY });
  const { stages, error } = await bench.run({ ...MANY, checks: { unique: ['id'] } });
  expect(stages.map(({ name }) => name)).toContain('regroup');
  expect(error?.message).toMatch(/1,031 values of \(id\) are in more than one row/);
}, 120_000);
