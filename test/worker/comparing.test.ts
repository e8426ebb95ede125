import { expect, test } from 'vitest';
import { Bench, SMALL, sorted } from '../support/in-process.ts';

const FILES = { 'in/a.csv': 'day,n\nx,1\ny,2\nx,1\n', 'in/b.csv': 'day,n\ny,2\ny,3\n', 'in/c.csv': 'day,n\ny,3\n' };
const DISTINCT = { sources: ['in'], operation: 'distinct' };

test('the rows that stay can be written in partition folders', async () => {
  const bench = new Bench(FILES, { env: SMALL });
  const run = await bench.publish({ ...DISTINCT, target: { partitionBy: ['day'] } });
  expect([run.rows, run.removed]).toEqual([3, 3]);
});

test('the rows that stay can be merged, and checked', async () => {
  const bench = new Bench(FILES, { env: SMALL });
  await bench.publish({
    ...DISTINCT,
    name: 'days',
    key: ['day'],
    checks: { unique: ['n'] },
    target: { mode: 'merge' },
  });
  expect(sorted(await bench.rows())).toEqual(['["x","1"]', '["y","3"]']);
});

test('a result without rows keeps its columns', async () => {
  const bench = new Bench(FILES, { env: SMALL });
  const { columns, rows, removed } = await bench.union({ sources: ['in/b.csv', 'in'], operation: 'except' });
  expect([columns, rows, removed]).toEqual([['day', 'n'], [], 8]);
});

test('rows that are written aside to be compared keep values of every kind', async () => {
  const bench = new Bench({}, { env: SMALL });
  const row = (zero) =>
    `SELECT {xs: ['${zero}'::DOUBLE, NULL]} AS box, MAP {'k': 1} AS pairs, '\\xFF'::BLOB AS bytes, NULL AS nothing,
      TIMESTAMP_NS '2026-01-02 03:04:05.123456789' AS exact, TIMESTAMPTZ '2026-01-02 03:04:05Z' AS zoned, TIME '03:04:05' AS clock,
      '00000000-0000-0000-0000-000000000007'::UUID AS id, 18446744073709551615::UBIGINT AS large, 1.5::DECIMAL(38,10) AS amount`;
  await bench.parquet('in/a.parquet', row('0'));
  await bench.parquet('in/b.parquet', row('-0.0'));
  const { rows } = await bench.union({ sources: [{ path: 'in', where: 'amount > 0' }], operation: 'distinct' });
  expect(rows).toEqual((await bench.union({ sources: ['in/a.parquet'] })).rows);
});
