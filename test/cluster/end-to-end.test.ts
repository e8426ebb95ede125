import { Redis } from 'ioredis';
import parquetjs from 'parquetjs-lite';
import { beforeAll, expect, inject, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { Bench, readParquet, TARGET, TINY } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';
import { zipOf } from '../support/zip.ts';

const rowsOf = (file) => Array.from({ length: 300 }, (_, at) => `${file * 300 + at},w${at % 7}\n`).join('');
const yard = new Bench(
  Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`in/csv/${at + 10}.csv`, `id,word\n${rowsOf(at)}`])),
  {
    onS3: true,
    redis: inject('redis'),
    env: { ...TINY, UNIONYARD_TOKEN: TOKEN },
  },
);
const processes = [];
let client = new Client({ url: '', token: '' });
const job = (dataset, more) => yard.definition({ sources: ['in/csv'], target: { ...TARGET, dataset }, ...more });
const submitted = async (definition) => client.wait((await client.submit(definition)).run.id);

/** The most that the tasks which were under way at one moment add up to. */
const peak = (tasks, weigh) =>
  Math.max(
    ...tasks.map(({ startedAt }) =>
      tasks
        .filter((task) => task.startedAt <= startedAt && startedAt < task.finishedAt)
        .reduce((total, task) => total + weigh(task), 0),
    ),
  );

beforeAll(async () => {
  processes.push(await yard.start('scheduler'));
  client = new Client({ url: yard.env.UNIONYARD_URL, token: TOKEN });
});

test('a queued run says that no worker is alive, and two workers then share it', async () => {
  await yard.parquet('extra.parquet', "SELECT 9007199254740993 AS id, true AS flag, 'p' AS word");
  await yard.json('datasets', 'import', 'w/c/extra', 'extra.parquet');
  yard.write({ 'job.json': { sources: [{ path: 'in/csv' }, { dataset: 'w/c/extra' }], target: TARGET } });
  const { id } = await yard.json('submit', 'job.json');
  expect(await yard.json('runs', 'show', id)).toMatchObject({
    status: 'queued',
    reason: expect.stringMatching(/No worker is alive/),
  });

  processes.push(...(await Promise.all([1, 2].map(() => yard.start('worker', ['--cores', '2'])))));
  const run = await client.wait(id);
  expect(run).toMatchObject({
    status: 'succeeded',
    rows: 3601,
    version: 1,
    error: null,
    sources: [
      { name: 'csv', files: 12, read: 3600 },
      { name: 'extra', files: 1, read: 1 },
    ],
  });
  expect([run.partitions.done, run.partitions.total > 10]).toEqual([run.partitions.total, true]);

  const parts = await yard.parts();
  const rows = (await Promise.all(parts.map(({ bytes }) => readParquet(bytes)))).flatMap((part) => part.rows);
  expect(rows).toEqual([
    ...Array.from({ length: 3600 }, (_, at) => ({ id: BigInt(at), word: `w${(at % 300) % 7}`, flag: null })),
    { id: 9007199254740993n, word: 'p', flag: true },
  ]);
  const reader = await parquetjs.ParquetReader.openBuffer(parts[0].bytes);
  const first = await reader.getCursor().next();
  expect([String(first.id), first.word]).toEqual(['0', 'w0']);

  const logged = processes.flatMap(({ output }) =>
    output.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  );
  expect(logged.filter((entry) => entry.run === id && entry.task).length).toBeGreaterThanOrEqual(run.tasks.length);
  expect((await yard.json('workers')).map((worker) => worker.cores)).toEqual([2, 2]);
});

test.each([
  [{ parallelism: 30, cores: 10 }, 10],
  [{ parallelism: 30, cores: 2 }, 2],
  [{ parallelism: 3, cores: 10 }, 3],
  [{ parallelism: 2, cores: 1 }, 1],
])('%j holds across the workers', async (limits, most) => {
  const run = await submitted(job(`limits${limits.parallelism}-${limits.cores}`, limits));
  expect([run.status, run.partitions.total <= limits.parallelism]).toEqual(['succeeded', true]);
  expect(peak(run.tasks, () => 1)).toBeLessThanOrEqual(most);
  expect(peak(run.tasks, () => 1)).toBeGreaterThanOrEqual(Math.min(most, 2));
  expect(peak(run.tasks, (task) => task.threads)).toBeLessThanOrEqual(limits.cores);
  expect(Math.max(...run.tasks.map((task) => task.threads))).toBeLessThanOrEqual(2);
  if (most === 10) expect(new Set(run.tasks.map((task) => task.worker)).size).toBe(2);
});

test('comparing, ordering and setting bad rows aside work across the workers', async () => {
  yard.write({ 'in/minus.csv': `id,word\n${rowsOf(0)}broken\n` });
  const run = await submitted(
    job('rest', {
      sources: ['in/csv', 'in/minus.csv'],
      operation: 'except',
      orderBy: ['id desc'],
      errorsInto: 'w/c/bad',
      parallelism: 3,
      cores: 3,
    }),
  );
  expect([run.error, run.stages.map((stage) => stage.name)]).toEqual([
    null,
    ['plan', 'read', 'exchange', 'compare', 'sample', 'exchange', 'write', 'publish'],
  ]);
  expect((await yard.rows('w/c/rest')).map(([id]) => Number(id))).toEqual(
    Array.from({ length: 3300 }, (_, at) => 3599 - at),
  );
  expect((await yard.rows('w/c/bad')).map((row) => [row[0], row.at(-1)])).toEqual([[run.id, 'broken']]);
});

test("a worker's error reaches the run, is not retried, and leaves nothing in the store or the queue", async () => {
  const run = await submitted(job('failing', { types: { word: 'integer' } }));
  expect(run).toMatchObject({
    status: 'failed',
    attempt: 1,
    error: { code: 'bad_data', message: expect.stringMatching(/\.csv line \d+, column word/) },
  });
  expect(await yard.parts('w/c/failing')).toEqual([]);
  const redis = new Redis(inject('redis'));
  await expect.poll(() => redis.keys(`${yard.env.UNIONYARD_REDIS_PREFIX}:*tasks:*-${run.id}-*`)).toEqual([]);
  await expect.poll(() => yard.catalog.store.list(`${yard.store}/_unionyard/runs`)).toEqual([]);
  redis.disconnect();
});

test('workers set a bad file aside and check the rows, and the record of a failed run has every result', async () => {
  yard.write({
    'in/more/open.csv': `id,word\n${rowsOf(0).repeat(100)}1,"open\n`,
    'in/more/again.csv': 'id,word\n7,\n',
  });
  const checked = (checks) =>
    job('checked', {
      sources: ['in/csv', 'in/more'],
      parallelism: 2,
      errorsInto: 'w/c/unread',
      badFiles: 'setAside',
      checks,
    });
  const { id } = await submitted(checked({ notNull: ['id', 'word'], unique: ['id'] }));
  expect(await client.run(id)).toMatchObject({
    error: { code: 'check_failed' },
    checks: [{ status: 'passed' }, { status: 'failed', count: 1 }, { examples: [{ values: { id: '7' } }] }],
  });
  expect((await yard.cli('runs', 'show', id)).stdout).toMatch(/notNull.id +passed.*\nnotNull.word +failed/);
  expect(await submitted(checked({ unique: ['id', 'word'] }))).toMatchObject({
    rows: 3601,
    badFiles: [{ code: 'unclosed_quote' }],
  });
  expect(await yard.rows('w/c/unread')).toHaveLength(1);
});

test('workers rename, compute, merge and compare by key', async () => {
  const shaped = { rename: { word: 'name', Word: 'name' }, add: { price: 'id / 100' }, key: ['id'] };
  const merging = job('merged', { ...shaped, name: 'merging', sources: ['in/csv', 'in/late'] });
  merging.target.mode = 'merge';
  yard.write({ 'in/late/1.csv': 'id,Word\n5,first\n' });
  expect(await submitted(merging)).toMatchObject({ merged: { inserted: 3600, ignored: 1 } });
  yard.write({ 'in/late/2.csv': 'id,Word\n5,second\n9000,new\n' });
  expect(await submitted(merging)).toMatchObject({ merged: { inserted: 1, updated: 1 } });

  const versions = [{ dataset: 'w/c/merged', version: 'previous' }, { dataset: 'w/c/merged' }];
  await submitted(job('changes', { sources: versions, operation: 'diff', key: ['id'], orderBy: ['id'] }));
  expect(await yard.rows('w/c/changes')).toEqual([
    ['changed', '5', 'name', 'first', 'second', '0.05', '0.05'],
    ['added', '9000', null, null, 'new', null, '90.00'],
  ]);
  const latest = await submitted(job('latest', { ...shaped, sources: ['in/csv', 'in/late'], operation: 'latest' }));
  expect(latest).toMatchObject({ rows: 3601, removed: 2 });
  expect((await yard.rows('w/c/latest')).sort()).toEqual((await yard.rows('w/c/merged')).sort());
});

test('workers write one part into each partition folder', async () => {
  const target = { ...TARGET, dataset: 'by-word', partitionBy: ['word'] };
  const sources = ['in/csv/10.csv', 'in/csv/11.csv', 'in/csv/12.csv'];
  expect(await submitted(job('by-word', { sources, target }))).toMatchObject({ status: 'succeeded', rows: 900 });
  const { parts } = await yard.catalog.current('w/c/by-word');
  expect(parts.map(({ name }) => name.split('/')[0])).toEqual([0, 1, 2, 3, 4, 5, 6].map((at) => `word=w${at}`));
  expect(new Set((await yard.rows('w/c/by-word')).map(([id]) => id)).size).toBe(900);
});

test('workers share the members of an archive that was uploaded', async () => {
  await yard.parquet(
    'member.parquet',
    "SELECT 600 + i AS id, 'p' AS word FROM range(5000) t(i)",
    'ROW_GROUP_SIZE 2048',
  );
  const parquet = await yard.catalog.store.get(yard.path('member.parquet'));
  const archive = zipOf({ 'a.csv': `id,word\n${rowsOf(0)}`, 'b.csv': `id,word\n${rowsOf(1)}`, 'c.parquet': parquet });
  await client.upload('w/c/zipped', 'export.zip', new Blob([archive]));
  const run = await submitted(job('unzipped', { sources: [{ dataset: 'w/c/zipped' }] }));
  expect(run).toMatchObject({ status: 'succeeded', sources: [{ files: 3 }] });
  expect((await yard.rows('w/c/unzipped')).map(([id]) => Number(id))).toEqual([...Array(5600).keys()]);
});

test('a cancel stops the tasks on every worker, and nothing is published', async () => {
  await yard.parquet('in/slow/a.parquet', "SELECT repeat('ab', 5000) AS text FROM range(1000000)");
  const where = "regexp_matches(lower(upper(text || length(text))), 'b{3}[0-9]')";
  const { run } = await client.submit(
    job('cancelled', { sources: [1, 2, 3].map((n) => ({ path: 'in/slow', where, name: `s${n}` })) }),
  );
  const busy = async () => (await client.workers()).flatMap((worker) => worker.tasks).length;
  await expect.poll(busy).toBeGreaterThan(1);
  expect((await yard.json('runs', 'cancel', run.id)).status).toBe('cancelled');
  await expect.poll(busy).toBe(0);
  expect(await yard.catalog.current('w/c/cancelled')).toBeUndefined();
});

test('SIGTERM ends every process cleanly', async () => {
  for (const { child } of processes) child.kill('SIGTERM');
  expect((await Promise.all(processes.map(({ ended }) => ended))).map(({ code }) => code)).toEqual([0, 0, 0]);
});
