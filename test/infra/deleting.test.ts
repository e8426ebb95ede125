import { rmSync, symlinkSync } from 'node:fs';
import { expect, inject, test } from 'vitest';
import { Catalog } from '../../infra/catalog/catalog.ts';
import { deleteDataset } from '../../infra/catalog/delete-dataset.ts';
import { Client } from '../../jobs/client.ts';
import { Bench, OUT, TARGET, TINY } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const FILES = { 'in/a.csv': 'id\n1\n', 'in/b.csv': 'id\n2\n' };
const job = { name: 'j', sources: ['in/'], target: { mode: 'append' } };
const remove = (catalog: Catalog) => deleteDataset(catalog, OUT, Date.now(), async () => undefined);

async function filesOf({ catalog: { store, layout } }: Bench, dataset = OUT): Promise<string[]> {
  const entries = [...(await store.list(layout.dataset(dataset))), ...(await store.list(layout.records(dataset)))];
  return entries.map(({ location }) => location).sort();
}

/** The store as another process has it. `before` is told of each change that it is about to make. */
function watched({ catalog, store: root }: Bench, before: (change: string) => unknown): Catalog {
  const store = { ...catalog.store };
  for (const method of ['put', 'create', 'remove', 'removeFolder'])
    store[method] = async (...args) => {
      await before(`${method} ${args[0]}`);
      return catalog.store[method](...args);
    };
  return new Catalog(store, root);
}

test.each([false, true])('a dataset goes with all its records, and nothing else does (S3: %s)', async (onS3) => {
  const bench = new Bench(FILES, { onS3 });
  await bench.publish(job);
  await bench.publish({ ...job, sources: ['in/'], types: { id: 'text' } });
  await bench.publish({ ...job, target: { dataset: 'out2' } });
  const neighbour = await filesOf(bench, 'w/c/out2');

  expect(await bench.cli('datasets', 'delete', OUT)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--yes'),
  });
  expect(await bench.json('datasets', 'delete', OUT, '--yes')).toEqual({ name: OUT, left: [] });
  expect(await filesOf(bench)).toEqual([]);
  expect(await filesOf(bench, 'w/c/out2')).toEqual(neighbour);
  await expect(remove(bench.catalog)).rejects.toThrow('There is no dataset');
  expect(await bench.publish(job)).toMatchObject({ version: 1, rows: 2 });
});

test('what no job wrote stays, and no link is followed', async () => {
  const bench = new Bench({ ...FILES, 'elsewhere/part-00000-0123456789abcdef.parquet': 'x' });
  await bench.publish(job);
  bench.write({ [`store/${OUT}/notes.txt`]: 'mine' });
  symlinkSync(bench.path('elsewhere'), bench.path(`store/${OUT}/link`));
  expect((await remove(bench.catalog)).left).toEqual(['notes.txt']);
  expect(await bench.catalog.list()).toEqual([{ name: OUT, kind: 'plain' }]);
  await remove(bench.catalog);
  expect(await bench.catalog.list()).toEqual([]);

  symlinkSync(bench.path('elsewhere'), bench.path(`store/${OUT}`));
  await expect(remove(bench.catalog)).rejects.toThrow('leads through a link');
  expect(bench.files('elsewhere')).toHaveLength(1);
});

test('a deletion that dies at any step leaves a whole dataset or a clear refusal, and can be repeated', async () => {
  const bench = new Bench(FILES, { env: TINY });
  for (let fatal = 0, died = true; died; fatal++) {
    await bench.publish(job);
    await bench.publish({ ...job, types: { id: 'text' } });
    let steps = 0;
    const dying = watched(bench, () => steps++ >= fatal && Promise.reject(new Error('died')));
    died = await remove(dying).then(
      () => false,
      () => true,
    );
    if (!died) expect(fatal).toBeGreaterThan(4);
    else if (fatal === 0) expect(await bench.rows()).toEqual([['1'], ['2']]);
    else {
      await expect(bench.rows()).rejects.toThrow('is being deleted');
      expect((await bench.run(job)).error.message).toContain('finish it with');
    }
    if (died) await remove(bench.catalog);
    expect(await filesOf(bench)).toEqual([]);
  }
});

test('it is refused while a run publishes, and a run that had only planned starts afresh', async () => {
  const bench = new Bench(FILES);
  await bench.publish(job);
  bench.write({ 'in/c.csv': 'id\n3\n' });
  const beforeCommit = () => expect(remove(bench.catalog)).rejects.toThrow(/the run local-.* is using it/);
  expect(await bench.runWith(bench.services, job, { beforeCommit })).toMatchObject({ outcome: { version: 2 } });

  bench.write({ 'in/d.csv': 'id\n4\n' });
  let deletion: Promise<unknown> | undefined;
  const catalog = watched(bench, (change) => {
    if (change.endsWith('lease.json')) deletion ??= remove(bench.catalog);
    return deletion;
  });
  expect(await bench.runWith({ ...bench.services, catalog }, job)).toMatchObject({ outcome: { version: 1, rows: 4 } });
});

test('a saved job that reads or writes it stands in the way, with or without its server', async () => {
  const bench = new Bench(FILES, { env: { UNIONYARD_TOKEN: TOKEN } });
  await bench.publish(job);
  const server = await bench.start('serve');
  const client = new Client({ url: server.url, token: TOKEN });
  const other = { ...TARGET, dataset: 'other' };
  const save = (keys: object) =>
    client.submit({ name: 'saved', schedule: { cron: '0 0 29 2 *' }, target: other, ...keys });
  const own = [{ path: bench.path('in') }];
  const uses: [string, object][] = [
    ['reads it', { sources: [{ sources: [{ dataset: OUT }] }] }],
    ['reads it', { sources: [{ table: 'ou*' }], in: 'w/c' }],
    ['reads it', { sources: [{ path: `${bench.store}/w/*/ou?/*.parquet` }] }],
    ['puts its bad rows there', { sources: own, errorsInto: OUT }],
    ['writes it', { sources: own, target: { ...TARGET, mode: 'append' } }],
  ];
  for (const [use, keys] of uses) {
    await save(keys);
    await expect(client.deleteDataset(OUT)).rejects.toThrow(`the job "saved" ${use}`);
  }
  await expect(client.deleteDataset(OUT, '/another')).rejects.toThrow("this server's store is");
  expect((await bench.cli('datasets', 'delete', OUT, '--yes')).stderr).toContain('writes it');

  await bench.publish({ ...job, target: { dataset: 'unused' } });
  expect(await client.deleteDataset('w/c/unused')).toEqual({ name: 'w/c/unused', left: [] });
  server.child.kill();
  await server.ended;
  delete bench.env.UNIONYARD_URL;
  expect((await bench.cli('datasets', 'delete', OUT, '--yes')).stderr).toContain('writes it');
});

test.each([
  ['append', 'parquet'],
  ['append', 'csv'],
  ['merge', 'parquet'],
  ['append', 'delta'],
  ['replace', 'delta'],
])('a folder that was deleted by hand is explained, and the advice works: %s, %s', async (mode, format) => {
  const bench = new Bench(FILES);
  const own = { ...job, key: mode === 'merge' ? ['id'] : undefined, target: { mode, format } };
  await bench.publish(own);
  rmSync(bench.path(`store/${OUT}`), { recursive: true });
  const { error } = await bench.run(own);
  expect(error.message).toContain(`give the dataset up with "unionyard datasets delete ${OUT} --yes"`);
  await expect(bench.rows()).rejects.toThrow('were deleted or moved');
  await remove(bench.catalog);
  expect(await bench.publish(own)).toMatchObject({ rows: 2 });
});

test('that advice also works for a saved job of a cluster', async () => {
  const bench = new Bench(FILES, { redis: inject('redis'), env: { UNIONYARD_TOKEN: TOKEN } });
  await bench.publish(job);
  const { url } = await bench.start('serve');
  const client = new Client({ url, token: TOKEN });
  await client.submit(
    bench.definition({ ...job, target: { ...TARGET, mode: 'append' }, schedule: { cron: '0 0 29 2 *' } }),
  );
  rmSync(bench.path(`store/${OUT}`), { recursive: true });
  delete bench.env.UNIONYARD_URL;
  await bench.json('datasets', 'delete', OUT, '--yes');
  expect(await client.wait((await client.trigger('j')).id)).toMatchObject({ status: 'succeeded', rows: 2 });
});
