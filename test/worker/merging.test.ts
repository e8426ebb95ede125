import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { restore } from '../../infra/catalog/restore.ts';
import { Bench, OUT, readParquet, TINY } from '../support/in-process.ts';

const JOB = {
  name: 'orders',
  sources: [{ path: 'drop', stableFor: '0s' }],
  key: ['id'],
  latestBy: 'at',
  target: { mode: 'merge' },
};
const BY_ORDER = { ...JOB, latestBy: undefined };
const APPENDING = { ...BY_ORDER, key: undefined, target: { mode: 'append' } };

const csv = (...lines: string[]) => `id,at,note\n${lines.join('\n')}\n`;
const counts = (inserted: number, updated: number, ignored: number, deleted = 0) => ({
  inserted,
  updated,
  ignored,
  deleted,
});
const linesIn = async (bench: Bench) => (await bench.rows()).map((row) => row.join()).sort();
const partsOf = async (bench: Bench) => (await bench.catalog.current(OUT)).parts;
const refusal = async (run: ReturnType<Bench['run']>) => (await run).error?.message;

describe.each([
  ['Parquet on a disk', 'parquet', false],
  ['Parquet on S3', 'parquet', true],
  ['CSV', 'csv', false],
])('%s', (_, format, onS3) => {
  const job = { ...JOB, target: { mode: 'merge', format } };

  test('the newest row wins, also when an older file comes late, and nothing new publishes nothing', async () => {
    const bench = new Bench({ 'drop/b.csv': csv('1,9,old', '2,10,kept', '1,10,first') }, { onS3 });
    expect(await bench.publish(job)).toMatchObject({ rows: 3, merged: counts(2, 0, 1) });
    bench.write({ 'drop/a.csv': csv('1,100,newest', '2,9,late', '3,1,new') });
    expect(await bench.publish(job)).toMatchObject({ rows: 3, version: 2, merged: counts(1, 1, 1) });
    expect(await linesIn(bench)).toEqual(['1,100,newest', '2,10,kept', '3,1,new']);
    expect(await bench.publish(job)).toMatchObject({ rows: 0, version: 2 });
  });

  test('a new column and a wider type reach the rows that stay', async () => {
    const bench = new Bench({ 'drop/a.csv': csv('1,1,a', '2,1,b') }, { onS3 });
    await bench.publish(job);
    bench.write({ 'drop/b.csv': 'id,at,note,more\n2.0,1.5,c,x\n' });
    expect((await bench.publish(job)).merged).toEqual(counts(0, 1, 0));
    const rows = (await bench.rows()).map(([id, at, ...rest]) => [Number(id), Number(at), ...rest]);
    expect(rows).toEqual([
      [1, 1, 'a', null],
      [2, 1.5, 'c', 'x'],
    ]);
  });

  test('--reload replaces the rows of a file, which keeps its place among the deliveries', async () => {
    const byOrder = { ...job, latestBy: undefined };
    const bench = new Bench(
      { 'drop/a.csv': csv('1,1,a', '2,1,a', '3,1,a'), 'drop/b.csv': csv('2,1,b', '4,1,b') },
      { onS3 },
    );
    await bench.publish(byOrder);
    bench.write({ 'drop/c.csv': csv('4,1,c') });
    const narrower = { ...byOrder, sources: [{ ...JOB.sources[0], where: 'id <> 3' }] };
    const run = await bench.publish(narrower, { reload: 'a.csv' });
    expect(run.merged).toEqual(counts(1, 1, 1, 2));
    expect(await linesIn(bench)).toEqual(['1,1,a', '2,1,b', '4,1,c']);
  });
});

test('a changed or grown file is a newer delivery, and takes no row away', async () => {
  const bench = new Bench();
  for (const [lines, merged] of [
    [['1,1,a', '2,1,a'], counts(2, 0, 0)],
    [['1,1,b'], counts(0, 1, 0)],
    [['1,1,b', '3,1,b'], counts(1, 1, 0)],
    [['1,1,a', '2,1,a'], counts(0, 2, 0)],
  ] as const) {
    bench.write({ 'drop/today.csv': csv(...lines) });
    expect((await bench.publish(BY_ORDER)).merged).toEqual(merged);
  }
  expect(await linesIn(bench)).toEqual(['1,1,a', '2,1,a', '3,1,b']);
});

test.each([
  ['integer', (n: number) => String(n)],
  ['text', (n: number) => `k${n}`],
])(
  'only parts that hold a delivered %s key are rewritten, and only those within its bounds are read',
  async (_, keyOf) => {
    const files = [1, 2, 3].map((at) => [`drop/${at}.csv`, csv(`${keyOf(at * 10)},1,a`, `${keyOf(at * 10 + 5)},1,a`)]);
    const bench = new Bench(Object.fromEntries(files), { env: TINY });
    const job = { ...JOB, parallelism: 3 };
    await bench.publish(job);
    const before = (await partsOf(bench)).map(({ name }) => name);
    bench.write({ 'drop/4.csv': csv(`${keyOf(22)},2,b`, `${keyOf(30)},2,b`) });
    const run = await bench.publish({ ...job, parallelism: 1 });
    const after = (await partsOf(bench)).map(({ name }) => name);
    expect(before.map((name) => after.includes(name))).toEqual([true, true, false]);
    // The keys of two of the three parts, and those of the delivery.
    expect(run.tasks.filter(({ stage }) => stage === 'match')).toMatchObject([{ rows: 6 }]);
  },
);

test('row groups that lose no row are copied, and the others keep their order', async () => {
  const bench = new Bench();
  const rows = 'SELECT i AS id, 1 AS "at", [i] AS list FROM range(40960) t(i)';
  await bench.parquet('drop/a.parquet', rows, 'ROW_GROUP_SIZE 8192');
  await bench.publish(JOB);
  const isUpdated = (id: number) => (id >= 8192 && id < 16_384) || (id >= 32_768 && id % 3 === 0);
  const updates = `SELECT * REPLACE (2 AS "at") FROM (${rows}) WHERE id BETWEEN 8192 AND 16383 OR (id >= 32768 AND id % 3 = 0)`;
  await bench.parquet('drop/b.parquet', updates);
  expect((await bench.publish(JOB)).partitions).toMatchObject({ total: 2, spliced: 2 });
  const [first] = await bench.parts();
  const rewritten = await readParquet(first.bytes);
  const staying = Array.from({ length: 40_960 }, (_, id) => id).filter((id) => !isUpdated(id));
  expect(rewritten.rows.map(({ id, list }) => [Number(id), Number(list[0])])).toEqual(staying.map((id) => [id, id]));
  expect(rewritten.metadata.row_groups).toHaveLength(4);
});

test('many merges leave few parts', { timeout: 120_000 }, async () => {
  const bench = new Bench();
  for (let day = 1; day <= 20; day++) {
    bench.write({
      [`drop/${day}.csv`]: csv(`${2 * day},${day},a`, `${2 * day + 1},${day},a`, `${2 * day - 2},${day},b`),
    });
    await bench.publish(JOB);
  }
  expect((await partsOf(bench)).length).toBeLessThan(8);
  expect(await bench.rows()).toHaveLength(41);
});

test('a null key is a bad row, and a column that is not there a conflict', async () => {
  const bench = new Bench({ 'drop/a.csv': csv('1,1,a', ',1,b') });
  expect(await refusal(bench.run(JOB))).toMatch(/a\.csv line 3, column id: the key is null/);
  expect(await refusal(bench.run({ ...JOB, latestBy: 'when' }))).toMatch(/latestBy: .*when/);
  const run = await bench.publish({ ...JOB, errorsInto: 'w/c/bad' });
  expect(run).toMatchObject({ merged: counts(1, 0, 0), sources: [{ read: 2, rejected: 1 }] });
  expect(await bench.rows('w/c/bad')).toHaveLength(1);
});

test('a null key is a bad row in Parquet too, which would otherwise be copied unseen', async () => {
  const bench = await new Bench().parquet('drop/a.parquet', 'SELECT nullif(i, 1) AS id, 1 AS "at" FROM range(3) t(i)');
  expect(await refusal(bench.run(JOB))).toMatch(/a\.parquet row 2, column id: the key is null/);
});

test('a renamed key is the same key, in the rows that stay too', async () => {
  const bench = new Bench({ 'drop/a.csv': csv('1,1,a', '2,1,a') });
  await bench.publish(JOB);
  bench.write({ 'drop/b.csv': 'order,at,note\n2,2,b\n' });
  expect((await bench.publish({ ...JOB, rename: { id: 'order' }, key: ['order'] })).merged).toEqual(counts(0, 1, 0));
  expect(Object.keys(await bench.types())).toEqual(['order', 'at', 'note']);
  expect(await linesIn(bench)).toEqual(['1,1,a', '2,2,b']);
});

test('checks see the rows that the dataset would hold', async () => {
  const job = { ...JOB, key: ['note'], checks: { unique: ['note'], rules: { small: 'id < 10' } } };
  const bench = new Bench({ 'drop/a.csv': csv('1,2,a', '2,2,b') });
  await bench.publish(job);
  bench.write({ 'drop/b.csv': csv('99,1,a', '3,3,b') });
  await bench.publish(job);
  bench.write({ 'drop/c.csv': csv('99,3,a') });
  expect((await bench.run(job)).error).toMatchObject({ code: 'check_failed' });
  expect(await linesIn(bench)).toEqual(['1,2,a', '3,3,b']);
});

test('a stray cell that would make latestBy text stops the run', async () => {
  const bench = new Bench({ 'drop/a.csv': csv('1,100,a') });
  await bench.publish(JOB);
  bench.write({ 'drop/b.csv': csv('1,9,b', '2,soon,b') });
  expect((await bench.run(JOB)).status).toBe('failed');
  expect(await linesIn(bench)).toEqual(['1,100,a']);
});

test('the key may hold the column of the source', async () => {
  const bench = new Bench({ 'eu/a.csv': csv('1,1,a'), 'us/a.csv': csv('1,1,b') });
  const sources = ['eu', 'us'].map((path) => ({ path, stableFor: '0s' }));
  const job = { ...JOB, sources, sourceColumn: 'shop', key: ['shop', 'id'] };
  expect((await bench.publish(job)).merged).toEqual(counts(2, 0, 0));
});

test('an appended dataset is switched to merge and back', async () => {
  const bench = new Bench({ 'drop/a.csv': csv('1,2,a', '2,1,a'), 'drop/b.csv': csv('1,1,b', '2,1,b') });
  await bench.publish(APPENDING);
  const switched = await bench.publish(JOB);
  expect(switched.merged).toEqual(counts(0, 0, 0, 2));
  expect(switched.notices.join()).toMatch(/held some keys more than once.*removes 2 rows/);
  expect(await linesIn(bench)).toEqual(['1,2,a', '2,1,b']);

  bench.write({ 'drop/c.csv': csv('1,3,c') });
  expect((await bench.publish(APPENDING)).notices.join()).toMatch(/may repeat its keys/);
  expect(await bench.rows()).toHaveLength(3);
  await bench.publish(JOB);
  expect(await linesIn(bench)).toEqual(['1,3,c', '2,1,b']);
});

test('a dataset that holds a row without a key is not merged', async () => {
  const bench = new Bench({ 'drop/a.csv': csv('1,1,a', ',1,b', ',1,c') });
  await bench.publish(APPENDING);
  expect(await refusal(bench.run(JOB))).toMatch(/holds rows without a value in "id"/);
  await bench.publish({ ...JOB, errorsInto: 'w/c/bad' }, { reload: '*' });
  expect(await linesIn(bench)).toEqual(['1,1,a']);
});

test('another key or latestBy needs all files read again, or --force', async () => {
  const bench = new Bench({ 'drop/a.csv': csv('1,2,a', '1,1,b', '2,1,a') });
  await bench.publish(JOB);
  const wider = { ...JOB, key: ['id', 'note'] };
  for (const edited of [wider, BY_ORDER]) expect(await refusal(bench.run(edited))).toMatch(/--reload '\*'.*--force/);
  await bench.publish(wider, { reload: '*' });
  expect(await linesIn(bench)).toEqual(['1,1,b', '1,2,a', '2,1,a']);
  expect((await bench.publish({ ...wider, key: ['note', 'id'] })).version).toBe(2);

  rmSync(bench.path('drop/a.csv'));
  expect((await bench.publish({ ...JOB, key: ['note'] }, { force: true })).merged).toEqual(counts(0, 0, 0, 1));
  expect(await linesIn(bench)).toEqual(['1,1,b', '1,2,a']);
});

test('after a restore, the files that came since are merged again', async () => {
  const bench = new Bench({ 'drop/a.csv': csv('1,1,a') });
  await bench.publish(JOB);
  bench.write({ 'drop/b.csv': csv('1,2,b') });
  await bench.publish(JOB);
  await restore(bench.catalog, OUT, 1, Date.now());
  expect(await linesIn(bench)).toEqual(['1,1,a']);
  expect((await bench.publish(JOB)).merged).toEqual(counts(0, 1, 0));
});

test('two jobs merge into one dataset at once, but not by another key, and a third may not append', async () => {
  const bench = new Bench({ 'drop/a.csv': csv('1,2,a', '2,1,a'), 'more/b.csv': csv('1,1,b', '2,2,b') });
  const other = { name: 'more', sources: [{ path: 'more', stableFor: '0s' }] };
  await Promise.all([bench.publish(JOB), bench.publish({ ...JOB, ...other })]);
  expect(await linesIn(bench)).toEqual(['1,2,a', '2,2,b']);
  bench.write({ 'third/c.csv': csv('1,3,c') });
  const third = { name: 'third', sources: [{ path: 'third', stableFor: '0s' }] };
  expect(await refusal(bench.run({ ...JOB, ...third, key: ['note'] }))).toMatch(/was merged by the job/);
  expect(await refusal(bench.run({ ...APPENDING, ...third }))).toMatch(/keeps one row for each key/);
});

test('windows are merged, and one that is run again takes no row away', async () => {
  const bench = new Bench({ 'drop/a.csv': csv('1,2026-03-01,a', '2,2026-03-01,a', '1,2026-03-02,b') });
  const sources = [{ ...JOB.sources[0], time: { column: 'at', last: 'period' } }];
  const job = { ...JOB, sources, schedule: { cron: '0 0 * * *' } };
  for (const day of ['02', '03']) await bench.publish(job, { at: `2026-03-${day}T00:00:00Z` });
  bench.write({ 'drop/a.csv': csv('1,2026-03-01,a', '3,2026-03-01,c') });
  expect((await bench.publish(job, { at: '2026-03-02T00:00:00Z' })).merged).toEqual(counts(1, 0, 1));
  expect(await linesIn(bench)).toEqual(['1,2026-03-02,b', '2,2026-03-01,a', '3,2026-03-01,c']);
});

test('a whole result is merged whenever it differs from the last, also on a schedule', async () => {
  const bench = new Bench();
  const job = { ...BY_ORDER, operation: 'distinct', schedule: { cron: '0 0 * * *' } };
  const versions = [];
  for (const note of ['a', 'b', 'a', 'a']) {
    bench.write({ 'drop/a.csv': csv(`1,1,${note}`) });
    versions.push((await bench.publish(job)).version);
    expect(await linesIn(bench)).toEqual([`1,1,${note}`]);
  }
  expect(versions).toEqual([1, 2, 3, 3]);
});

test('the command says what became of the rows', async () => {
  const target = { workspace: 'w', collection: 'c', dataset: 'out', mode: 'merge' };
  const bench = new Bench({ 'drop/a.csv': csv('1,1,a', '1,2,b'), 'job.json': { ...JOB, target } });
  expect((await bench.cli('run', 'job.json')).stdout).toContain('2 rows (1 inserted, 0 updated, 1 ignored)');
});
