import { describe, expect, test } from 'vitest';
import { restore } from '../../infra/catalog/restore.ts';
import { deltaPeer, PLACES } from '../support/delta-peer.ts';
import { Bench, OUT, sorted } from '../support/in-process.ts';

const peer = deltaPeer();
const TEXTS = ['a', 'A', 'a b', 'a/../b', '50%', '%41', 'x=y', 'a+b', '日本', 'NULL', null];
const csvOf = (values, first = 0) =>
  `id,k,n\n${values.map((value, at) => `${first + at},${value === null ? '' : `"${value}"`},x\n`).join('')}`;
const job = (target, more = {}) => ({ name: 'feed', sources: [{ path: 'in', stableFor: '0s' }], target, ...more });

test.each(['parquet', 'csv'])('pyarrow reads the folders of %s', async (format) => {
  const values = [...TEXTS, ''];
  const bench = new Bench({ 'in/a.csv': csvOf(values) });
  await bench.publish(job({ format, partitionBy: ['k'] }));
  const read = `rows(ds.dataset(uri, format="${format}", partitioning="hive").to_table(["id", "k"]).sort_by("id"))`;
  expect(await peer(bench.catalog.layout.dataset(OUT), read)).toEqual(values.map((value, id) => [id, value]));
});

describe.each(PLACES)('a partitioned Delta table %s', (_, onS3) => {
  test('follows appends, a merge, another partitionBy and a restore', async () => {
    const values = [...TEXTS, 'long'.repeat(100)];
    const bench = new Bench({ 'in/0.csv': 'id,k,n\n' }, { onS3 });
    const table = bench.catalog.layout.dataset(OUT);
    const held = () => peer(table, 'rows(query("SELECT id, k FROM t ORDER BY id"))');
    const types = { id: 'integer', k: 'text', n: 'text' };
    const publish = (mode, partitionBy, more = {}) =>
      bench.publish(job({ format: 'delta', mode, partitionBy }, { types, ...more }));
    await publish('append', ['k']);
    expect(await held()).toEqual([]);

    bench.write({ 'in/1.csv': csvOf(values) });
    await publish('append', ['k']);
    const expected = values.map((value, id) => [id, value]);
    expect(await held()).toEqual(expected);
    expect(await peer(table, 'rows(table().to_pyarrow_table(columns=["id", "k"]).sort_by("id"))')).toEqual(expected);
    expect(await peer(table, `rows(query("SELECT id FROM t WHERE k = '50%'"))`)).toEqual([[4]]);

    bench.write({ 'in/2.csv': csvOf(['moved']) });
    await publish('merge', ['k'], { key: ['id'] });
    const merged = [[0, 'moved'], ...expected.slice(1)];
    expect(await held()).toEqual(merged);

    const columns = () => peer(table, 'table().metadata().partition_columns');
    await publish('merge', ['n'], { key: ['id'] });
    expect([await columns(), await held()]).toEqual([['n'], merged]);
    await restore(bench.catalog, OUT, 3, Date.now());
    expect([await columns(), await held()]).toEqual([['k'], merged]);
  });
});

test('a Delta table has its partition values in their types, also when it is read by its log', async () => {
  const bench = new Bench();
  await bench.parquet(
    'in/a.parquet',
    `SELECT 1 AS id, DATE '2026-03-01' AS day, true AS flag, 1.50 AS rate, -7 AS n,
      TIMESTAMP '2026-03-01 10:00:00.5' AS clock, TIMESTAMPTZ '2026-03-01 10:00:00Z' AS instant`,
  );
  await bench.publish(job({ format: 'delta', partitionBy: ['day', 'flag', 'rate', 'n', 'clock', 'instant'] }));
  const table = bench.catalog.layout.dataset(OUT);
  const row = [1, '2026-03-01', true, '1.50', -7, '2026-03-01 10:00:00.500000', '2026-03-01 10:00:00+00:00'];
  expect(await peer(table, 'rows(query())')).toEqual([row]);
  expect(await peer(table, 'rows(table().to_pyarrow_table())')).toEqual([row]);
  const elsewhere = await new Bench().union({ sources: [table] });
  expect(sorted(elsewhere.rows)).toEqual(sorted(await bench.rows()));
});

test('empty text is refused as a partition of a Delta table, and the advice settles it', async () => {
  const bench = new Bench({ 'in/a.csv': csvOf(['a', '']) });
  const target = { format: 'delta', partitionBy: ['k'] };
  expect((await bench.run(job(target))).error.message).toMatch(/would give back as null.*nullif\(k, ''\)/);
  expect((await bench.publish(job(target, { add: { k: "nullif(k, '')" } }))).rows).toBe(2);
});
