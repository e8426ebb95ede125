import { expect, test } from 'vitest';
import { Bench, sorted, TINY } from '../support/in-process.ts';

const LATEST = { operation: 'latest', key: ['id'] };
const DIFF = { operation: 'diff', key: ['id'] };

test('a null in a key is a bad row with its file and line, unless a filter drops the row', async () => {
  const bench = new Bench({ 'in/a.csv': 'id,note\n1,"two\nlines"\n\n,lost\n2,b\n' });
  await bench.parquet('in/b.parquet', "SELECT * FROM (VALUES (3, 'c'), (NULL, 'lost')) t(id, note)");
  const failed = await bench.run({ sources: ['in/a.csv'], ...LATEST });
  expect(failed.error.message).toContain('a.csv line 5, column id: the key is null');
  await expect(bench.union({ sources: ['in/b.parquet'], ...LATEST })).rejects.toThrow('b.parquet row 2, column id');

  const filtered = await bench.union({ sources: [{ path: 'in', where: "note <> 'lost'" }], ...LATEST });
  expect(filtered.rows.map(([id]) => id)).toEqual(['1', '2', '3']);
  await bench.publish({ sources: ['in'], ...LATEST, errorsInto: 'w/c/bad' });
  expect((await bench.rows('w/c/bad')).map((row) => row.slice(4))).toEqual([
    ['5', 'id', null, 'the key is null', ',lost'],
    ['2', 'id', null, 'the key is null', '{"id":null,"note":"lost"}'],
  ]);
});

test('a file or a source that lacks the key is named, and so is a null that an operation gives', async () => {
  const bench = new Bench({ 'in/a.csv': 'id,n\n1,1\n,2\n', 'in/b.csv': 'no,n\n1,1\n' });
  const where = 'n = 1';
  await expect(bench.union({ sources: [{ path: 'in', where }], ...LATEST })).rejects.toThrow('b.csv line 2, column id');
  await expect(bench.union({ sources: ['in/a.csv', 'in/b.csv'], ...LATEST })).rejects.toThrow('b has no column "id"');
  const nested = { sources: [{ path: 'in/a.csv' }], operation: 'distinct' };
  await expect(bench.union({ sources: [nested], ...LATEST })).rejects.toThrow('The key id is null in a row');
});

test.each(['csv', 'parquet'])('a bad row of %s does not win, whichever task reads it', async (format) => {
  const bench = new Bench({ 'csv/a.csv': 'id,n\n1,5\n2,6\n', 'csv/b.csv': 'id,n\n1,x\n2,7\n2,x\n' }, { env: TINY });
  await bench.parquet('parquet/a.parquet', "SELECT * FROM (VALUES (1, '5'), (2, '6')) t(id, n)");
  await bench.parquet('parquet/b.parquet', "SELECT * FROM (VALUES (1, 'x'), (2, '7'), (2, 'x')) t(id, n)");
  const job = {
    sources: [{ path: format, where: 'id > 0' }],
    ...LATEST,
    types: { n: 'integer' },
    errorsInto: 'w/c/bad',
  };
  const { rows, removed, sources } = await bench.union(job);
  expect([sorted(rows), removed, sources[0].rejected]).toEqual([['["1","5"]', '["2","7"]'], 1, 2]);
});

test('latestBy is not compared as text because of a stray cell', async () => {
  const bench = new Bench({ 'a.csv': 'id,v\n1,9\n1,10\n1,11\n1,soon\n' });
  const job = { sources: ['a.csv'], ...LATEST, latestBy: 'v' };
  await expect(bench.union(job)).rejects.toThrow('v decides which row is the latest, but is text');
  expect((await bench.union({ ...job, types: { v: 'text' } })).rows).toEqual([['1', 'soon']]);
  expect((await bench.union({ ...job, types: { v: 'integer' }, errorsInto: 'w/c/bad' })).rows).toEqual([['1', '11']]);
});

test('a key that repeats very often does not land on one task', async () => {
  const lines = (from) => `id,n\n${Array.from({ length: 5000 }, (_, at) => `7,${from + at}\n`).join('')}`;
  const bench = new Bench(
    { 'in/a.csv': lines(0), 'in/b.csv': lines(5000) },
    { env: { UNIONYARD_PARTITION_SIZE: '100' } },
  );
  const { rows, removed, tasks } = await bench.union({ sources: ['in'], ...LATEST, cores: 4 });
  expect([rows, removed]).toEqual([[['7', '9999']], 9999]);
  expect(tasks.some((task) => task.stage === 'exchange')).toBe(true);
});

test('diff takes null, NaN and zeros for equal, and looks into nested values', async () => {
  const bench = new Bench({}, { env: TINY });
  const table = (rows) => `SELECT id, x::DOUBLE AS x, box FROM (VALUES ${rows}) t(id, x, box)`;
  await bench.parquet(
    'a.parquet',
    table("(1, 'nan', {n: [1, NULL]}), (2, '0', NULL), (3, NULL, {n: [1]}), (4, NULL, NULL)"),
  );
  await bench.parquet(
    'b.parquet',
    table("(1, 'nan', {n: [1, NULL]}), (2, '-0.0', NULL), (3, NULL, {n: [2]}), (4, 'nan', {n: NULL})"),
  );
  const { rows } = await bench.union({ sources: ['a.parquet', 'b.parquet'], ...DIFF });
  expect(sorted(rows)).toEqual(
    sorted([
      ['changed', '3', 'box', null, null, '{"n":[1]}', '{"n":[2]}'],
      ['changed', '4', 'x,box', null, 'nan', null, '{"n":null}'],
    ]),
  );
});

test('diff compares values and not their spelling, and a column of one side with null', async () => {
  const bench = new Bench({ 'a.csv': 'id,price\n1,1.5\n2,2.0\n', 'b.csv': 'id,price,change\n1,1.50,\n2,2.0,up\n' });
  const job = { sources: ['a.csv', 'b.csv'], ...DIFF };
  const { text, said } = await bench.union(job);
  expect(text).toBe(
    'change,id,changed,price_before,price_after,change_before,change_after\nchanged,2,change,2.0,2.0,,up\n',
  );
  expect(said).toContain('a has no column change, so diff takes it for null there');
  expect((await bench.union({ ...job, keep: 'common' })).rows).toEqual([]);
  const keyed = { sources: ['b.csv', 'b.csv'], ...DIFF, key: ['change'] };
  await expect(bench.union(keyed)).rejects.toThrow('diff makes a column "change"');
});

test.each(['csv', 'parquet'])(
  'a key that repeats in %s stops a diff, until its latest row is taken',
  async (format) => {
    const bench = new Bench({ 'old.csv': 'id,n\n1,1\n', 'new.csv': 'id,n\n1,1\n1,2\n' }, { env: TINY });
    for (const name of ['old', 'new']) await bench.parquet(`${name}.parquet`, `FROM '${bench.path(`${name}.csv`)}'`);
    const failed = await bench.run({ sources: [`old.${format}`, `new.${format}`], ...DIFF });
    expect(failed.error.message).toContain('new (after) has 2 rows with the key id "1"');
    const sources = [`old.${format}`, { sources: [{ path: `new.${format}` }], ...LATEST }];
    const outer = {
      sources: [
        {
          sources: sources.map((each) => (each.sources ? each : { path: each })),
          ...DIFF,
          columns: ['n_after', 'change'],
        },
      ],
    };
    expect((await bench.union(outer)).rows).toEqual([['2', 'changed']]);
  },
);

test.each([
  [{ operation: 'latest' }, 'key is missing'],
  [{ key: ['id'] }, 'key has no use'],
  [{ ...DIFF, latestBy: 'n' }, 'latestBy has no use'],
  [DIFF, 'diff takes two sources, before and after, and has 1'],
  [{ ...LATEST, key: ['idd'] }, 'has no column "idd"'],
  [{ ...LATEST, latestBy: 'when' }, 'has no column "when"'],
])('%j is refused', async (keys, message) => {
  await expect(new Bench({ 'a.csv': 'id,n\n1,1\n' }).union({ sources: ['a.csv'], ...keys })).rejects.toThrow(message);
});

test('a key that is computed, or comes from the path, is checked like any other', async () => {
  const bench = new Bench({ 'in/acme.csv': 'no,n\n a,1\nA,2\n-,3\n', 'in/globex.csv': 'no,n\na,4\n' });
  const source = { path: 'in', fromPath: '{vendor}.csv', add: { id: "nullif(upper(trim(no)), '-')" }, exclude: ['no'] };
  const job = { sources: [source], operation: 'latest', key: ['vendor', 'id'] };
  await expect(bench.union(job)).rejects.toThrow('acme.csv line 4, column id: the key is null');
  expect((await bench.union({ ...job, errorsInto: 'w/c/bad' })).text).toBe('n,vendor,id\n2,acme,A\n4,globex,A\n');
});
