import { describe, expect, inject, test } from 'vitest';
import { Catalog } from '../../infra/catalog/catalog.ts';
import { restore } from '../../infra/catalog/restore.ts';
import { sweepRuns } from '../../infra/catalog/sweep-store.ts';
import { Bench, OUT, sql, TINY } from '../support/in-process.ts';
import { holdBack, startProxy } from '../support/s3-proxy.mjs';

const WEEK = 7 * 86_400_000;
const isGuard = (name) => name.includes('being-replaced');
const job = { name: 'j', sources: ['d'] };
const deliver = (bench, n) => bench.write({ 'd/1.csv': `n\n${n}1\n`, 'd/2.csv': `n\n${n}2\n` });
const sweep = (bench, now = Date.now()) => sweepRuns(bench.catalog, now, async () => true);

async function folderOf({ catalog }) {
  const entries = await catalog.store.list(catalog.layout.dataset(OUT));
  return entries
    .map(({ location }) => location.split('/').at(-1))
    .filter((name) => name !== '_SUCCESS')
    .sort();
}

const hasSuccess = async ({ catalog }) => Boolean(await catalog.store.stat(catalog.layout.part(OUT, '_SUCCESS')));
const partsOf = async (bench) => (await bench.catalog.current(OUT)).parts.map(({ name }) => name).sort();

/** Another process's view of the store. `around` gets each change that it makes, as a function that makes it. */
function processOn(bench, around) {
  const store = { ...bench.catalog.store };
  for (const method of ['put', 'copy', 'remove', 'reveal'])
    store[method] = (...args) => around(() => bench.catalog.store[method](...args), `${method} ${args[0]}`);
  return new Catalog(store, bench.store);
}

/** Commits the next version, and dies at the first change of this kind. */
async function publishUntil(bench, fatal) {
  const catalog = processOn(bench, (change, what) => (fatal.test(what) ? Promise.reject(new Error('died')) : change()));
  await expect(bench.runWith({ ...bench.services, catalog }, job)).rejects.toThrow(/died/);
}

/** Every state of the folder, one change at a time. */
async function statesDuring(bench, work) {
  const states = [];
  let last = Promise.resolve();
  const catalog = processOn(bench, (change) => {
    last = last.then(change).then(async (result) => {
      states.push(await folderOf(bench));
      return result;
    });
    return last;
  });
  await work(catalog);
  return states;
}

describe.each([
  ['a folder', false],
  ['S3', true],
])('in %s', (_, onS3) => {
  const open = () => deliver(new Bench({}, { onS3, env: TINY }), 1);

  test('the folder shows one whole version, or a guard at each end of its listing', async () => {
    const bench = open();
    const run = (target) => (catalog) => bench.runWith({ ...bench.services, catalog }, { ...job, target });
    const steps = [run(), run(), (catalog) => restore(catalog, OUT, 1, Date.now()), run({ format: 'csv' })];
    let before = [];
    for (const [at, step] of steps.entries()) {
      deliver(bench, at + 1);
      const states = await statesDuring(bench, step);
      const after = await partsOf(bench);
      const mixed = states.filter(
        (names) => ![`${before}`, `${after}`].includes(`${names.filter((name) => !isGuard(name))}`),
      );
      expect(mixed).not.toEqual([]);
      for (const names of mixed) {
        for (const extension of new Set(names.map((name) => name.split('.').at(-1)))) {
          const globbed = names.filter((name) => name.endsWith(extension));
          expect([globbed[0], globbed.at(-1)].map(isGuard)).toEqual([true, true]);
        }
      }
      expect([states.at(-1), await bench.catalog.store.list(bench.catalog.layout.guardNotes)]).toEqual([after, []]);
      before = after;
    }
  });

  test('adding one part never stops a reader', async () => {
    const bench = open();
    const append = { ...job, target: { mode: 'append' } };
    await bench.publish(append);
    bench.write({ 'd/3.csv': 'n\n3\n' });
    const states = await statesDuring(bench, (catalog) => bench.runWith({ ...bench.services, catalog }, append));
    expect([states.flat().filter(isGuard), states.at(-1).length]).toEqual([[], 3]);
  });

  test('after a crash at any step, the sweep alone leaves one whole version and no guard', async () => {
    const bench = open();
    await bench.publish(job);
    for (let step = 0, died = true; died; step++) {
      const before = await partsOf(bench);
      deliver(bench, step + 2);
      await publishUntil(bench, /^copy/);
      let changes = 0;
      const dying = processOn(bench, (change) => (changes++ < step ? change() : Promise.reject(new Error('died'))));
      died = await dying.current(OUT).then(() => false, Boolean);
      await sweep(bench);
      const shown = await folderOf(bench);
      expect([before, await partsOf(bench)]).toContainEqual(shown);
    }
    await sweep(bench, Date.now() + 2 * WEEK);
    expect(await bench.catalog.store.list(bench.catalog.layout.guardNotes)).toEqual([]);
  }, 120_000);

  test.for(['finishes', 'dies'])('a settler that wakes during a later version and %s harms nothing', async (fate) => {
    const bench = open();
    await bench.publish(job);
    await publishUntil(deliver(bench, 2), /^copy/);
    const gates = {};
    const frozen = new Promise((resolve) => Object.assign(gates, { freeze: resolve }));
    const woken = new Promise((resolve) => Object.assign(gates, { wake: resolve }));
    const slow = processOn(bench, async (change, what) => {
      if (isGuard(what)) gates.freeze();
      if (isGuard(what)) await woken;
      if (fate === 'dies' && what.startsWith('reveal')) throw new Error('died');
      return change();
    });
    const ended = slow.current(OUT).catch(() => {});
    await frozen;
    await sweep(bench);
    await publishUntil(deliver(bench, 3), /^reveal/);
    gates.wake();
    await ended;
    const guards = (await folderOf(bench)).filter(isGuard);
    expect([guards.filter((name) => name.includes('v3')).length, guards.length]).toEqual([2, fate === 'dies' ? 4 : 2]);
    await sweep(bench);
    expect(await folderOf(bench)).toEqual(await partsOf(bench));
  });

  test('_SUCCESS comes back if a settler wakes after the work is done, removes it and dies', async () => {
    const bench = open();
    await bench.publish(job);
    await publishUntil(deliver(bench, 2), /^copy/);
    const slow = processOn(bench, async (change, what) => {
      if (!/^remove .*_SUCCESS/.test(what)) return change();
      await bench.catalog.current(OUT);
      await change();
      throw new Error('died');
    });
    await slow.current(OUT).catch(() => {});
    expect(await hasSuccess(bench)).toBe(false);
    await sweep(bench);
    expect(await hasSuccess(bench)).toBe(true);
  });

  test('several may settle at once, and Unionyard takes no guard for data', async () => {
    const bench = open();
    await publishUntil(bench, /^reveal/);
    expect(await bench.catalog.looseFiles(OUT)).toEqual([]);
    const [rows] = await Promise.all([bench.rows(), bench.catalog.baseFor(OUT), sweep(bench)]);
    expect([rows, await folderOf(bench)]).toEqual([[['11'], ['12']], await partsOf(bench)]);
  });
});

test.for([
  ['a guard', /^PUT .*out\/part-0-being-replaced/],
  ['the removal of _SUCCESS', /^POST .*\?delete/],
])('%s that reaches S3 after its sender has repeated it and finished is undone by the sweep', async ([, late]) => {
  const proxy = await startProxy(inject('s3'));
  const bench = new Bench({ 'd/1.csv': 'k,n\na,1\nb,2\n' }, { s3: proxy.endpoint });
  let isSettling = false;
  let landing = null;
  proxy.choose = async (asked) => {
    isSettling ||= asked.method === 'PUT' && asked.url.includes('/guards/');
    if (!isSettling || landing || !late.test(`${asked.method} ${asked.url}`)) return undefined;
    landing = holdBack(asked, inject('s3'));
    await landing;
    return 'broken connection';
  };
  await bench.publish({ ...job, target: { partitionBy: ['k'] } });
  const shown = async () => [await folderOf(bench), await hasSuccess(bench)];
  const whole = await shown();
  await sweep(bench);
  const land = await landing;
  await land();
  expect(await shown()).not.toEqual(whole);
  await sweep(bench);
  expect(await shown()).toEqual(whole);
});

test.for(['parquet', 'csv'])('a guard stops DuckDB, and a job of another store, in a folder of %s', async (format) => {
  const bench = deliver(new Bench({}, { env: TINY }), 1);
  const catalog = processOn(bench, (change, what) =>
    /^remove .*being-replaced/.test(what) ? Promise.reject(new Error('died')) : change(),
  );
  await expect(bench.runWith({ ...bench.services, catalog }, { ...job, target: { format } })).rejects.toThrow(/died/);
  const read = () => sql(`SELECT count(*)::INT FROM '${bench.store}/${OUT}/*.${format}'`);
  await expect(read()).rejects.toThrow(/being-replaced/);
  await expect(new Bench().union({ sources: [`${bench.store}/${OUT}`] })).rejects.toThrow(/being replaced/);
  await sweep(bench);
  expect(await read()).toEqual([[2]]);
});
