import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { heldFiles } from '../../infra/catalog/held-files.ts';
import { Client } from '../../jobs/client.ts';
import { Bench, OUT, TINY } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const nameOf = (path) => path.split('/').at(-1);
const csv = (...ids) => `id,n\n${ids.map((id) => `${id},1\n`).join('')}`;
const DROP = { 'in/a.csv': csv(1, 2), 'in/b.csv': csv(3, 4, 5) };
const sources = [{ path: 'in', stableFor: '0s' }];

async function filesOf(bench, query = {}) {
  const { files } = await heldFiles(bench.catalog, OUT, query);
  return files.map(({ file, run, rows, status }) => [nameOf(file), run, rows, status]);
}
const loadedBy = (run) => run.loaded.files.map(({ file, rows }) => `${nameOf(file)} ${rows}`).join();

describe.each([false, true])('on S3: %s', (onS3) => {
  test.each(['append', 'merge'])('%s: each file keeps the run that loaded it', async (mode) => {
    const bench = new Bench(DROP, { onS3 });
    const job = { name: 'j', sources, target: { mode }, ...(mode === 'merge' && { key: ['id'] }) };
    const first = await bench.publish(job);
    bench.write({ 'in/c.csv': csv(6) });
    const [second, idle] = [await bench.publish(job), await bench.publish(job)];
    const reload = await bench.publish(job, { reload: 'a.csv' });
    const runs = [first, second, idle, reload];
    expect(runs.map(loadedBy)).toEqual(['a.csv 2,b.csv 3', 'c.csv 1', '', 'a.csv 2']);
    expect(runs.map((run) => run.news.rows)).toEqual([5, 1, 0, 0]);
    expect(await filesOf(bench)).toEqual([
      ['a.csv', reload.id, 2, 'loaded'],
      ['b.csv', first.id, 3, 'loaded'],
      ['c.csv', second.id, 1, 'loaded'],
    ]);
  });

  test('a file that was set aside is listed with its run, until it is loaded', async () => {
    const bench = new Bench(DROP, { onS3 });
    const job = { name: 'j', sources, errorsInto: 'w/c/bad', badFiles: 'setAside', target: { mode: 'append' } };
    await bench.publish(job);
    bench.write({ 'in/c.parquet': 'PAR1 is all that it has' });
    const [found, again] = [await bench.publish(job), await bench.publish(job)];
    expect([found.news.badFiles, again.news.badFiles]).toEqual([1, 0]);
    expect(await filesOf(bench, { match: 'c.*' })).toEqual([['c.parquet', found.id, 0, 'set aside']]);
    await bench.parquet('in/c.parquet', 'SELECT 9 AS id, 1 AS n');
    const mended = await bench.publish(job);
    expect(await filesOf(bench, { match: 'c.*' })).toEqual([['c.parquet', mended.id, 1, 'loaded']]);
  });
});

test.each([
  ['reused parts', {}, TINY],
  ['an operation', { operation: 'distinct' }, {}],
])('replace with %s: every file has its rows, and only new input is news', async (_, more, env) => {
  const bench = new Bench({ ...DROP, 'in/b.csv': csv(3, 'x', 5) }, { env });
  const job = { name: 'j', sources, types: { id: 'integer' }, errorsInto: 'w/c/bad', ...more };
  const first = await bench.publish(job);
  bench.write({ 'in/c.csv': csv(6) });
  const [second, idle] = [await bench.publish(job), await bench.publish(job)];
  expect([first, second, idle].map(loadedBy)).toEqual(['a.csv 2,b.csv 2', 'a.csv 2,b.csv 2,c.csv 1', '']);
  expect([first, second, idle].map(({ news }) => [news.rows, news.rejected])).toEqual([
    [4, 1],
    [1, 0],
    [0, 0],
  ]);
  expect(await filesOf(bench, { match: 'b.csv' })).toEqual([['b.csv', second.id, 2, 'loaded']]);
});

test('a file that grows brings only its further bad rows as news, and a moved one is found by either name', async () => {
  const bench = new Bench({ 'in/a.csv': csv(1, 'x') });
  const job = { name: 'j', sources, types: { id: 'integer' }, errorsInto: 'w/c/bad', target: { mode: 'append' } };
  await bench.publish(job);
  bench.write({ 'in/a.csv': csv(1, 'x', 2, 'y', 'z') });
  const grown = await bench.publish(job);
  expect(grown.news.rejected).toBe(2);
  renameSync(bench.path('in/a.csv'), bench.path('in/done.csv'));
  await bench.publish(job);
  expect(await filesOf(bench, { match: 'a.csv' })).toEqual([['done.csv', grown.id, 2, 'loaded']]);
});

test('a record names 100 files; the command and the pages of the API give all', async () => {
  const names = Array.from({ length: 120 }, (_, at) => `in/${1000 + at}.csv`);
  const bench = new Bench(Object.fromEntries(names.map((name) => [name, csv(1)])), { env: { UNIONYARD_TOKEN: TOKEN } });
  const run = await bench.publish({ sources });
  expect([run.loaded.count, run.loaded.files.length]).toEqual([120, 100]);
  expect(await bench.json('datasets', 'files', OUT, '--match', '111*.csv', '--run', run.id)).toHaveLength(10);

  const client = new Client({ url: (await bench.start('serve')).url, token: TOKEN });
  const first = await client.files(OUT, { limit: 70 });
  const second = await client.files(OUT, { limit: 70, cursor: first.next });
  expect([...first.files, ...second.files].map(({ file }) => nameOf(file))).toEqual(names.map(nameOf));
  expect([first.total, second.next]).toEqual([120, null]);
  await expect(client.files('w/c/none')).rejects.toMatchObject({ code: 'not_found' });
});
