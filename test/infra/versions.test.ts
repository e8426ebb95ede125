import { utimesSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import pLimit from 'p-limit';
import { describe, expect, test } from 'vitest';
import { commit, end } from '../../infra/catalog/decisions.ts';
import { restore } from '../../infra/catalog/restore.ts';
import { sweepMarks } from '../../infra/catalog/sweep-store.ts';
import { getJson, jsonBytes } from '../../infra/store/store.ts';
import { Bench, OUT } from '../support/in-process.ts';
import { isWrite, total, watchStore } from '../support/traffic.mjs';

const upTo = (length, first = 0) => Array.from({ length }, (_, at) => first + at);
const adding = (n, target) => ({ name: `j${n}`, sources: [{ rows: [{ n }] }], target: { mode: 'append', ...target } });

describe.each([
  ['in a folder', false],
  ['on S3', true],
])('%s', (_, onS3) => {
  /** A dataset with one row, and a way to give it versions as release 0.1.0 left them. */
  async function published() {
    const bench = new Bench({}, { onS3 });
    await bench.publish(adding(1));
    const { store, layout } = bench.catalog;
    const first = await getJson(store, layout.version(OUT, 1));
    const write = async (location, bytes) => (onS3 ? store.put(location, bytes) : writeFileSync(location, bytes));
    const addVersions = async (numbers) => {
      const { parts, ...stub } = { ...first, format: 1, incoming: [] };
      const newest = numbers.at(-1);
      const fileOf = (number) => jsonBytes({ ...stub, number, ...(number === newest && { parts }) });
      await pLimit(16).map(numbers, (number) => write(layout.version(OUT, number), fileOf(number)));
      await write(layout.settled(OUT, newest), Buffer.alloc(0));
    };
    return { bench, store, layout, addVersions };
  }

  describe('the newest version', () => {
    test('is found whatever latest.json holds', async () => {
      const { bench, store, layout, addVersions } = await published();
      await addVersions(upTo(12, 2));
      for (const text of [...upTo(16).map((number) => JSON.stringify({ number })), '', 'null', '{"number":"3"}']) {
        await store.put(layout.latest(OUT), Buffer.from(text));
        expect((await bench.catalog.current(OUT)).number, text).toBe(13);
      }
    });

    test('of an old dataset is found where the files of earlier ones were cleared away', async () => {
      const { bench, store, layout, addVersions } = await published();
      await addVersions([2, 3, 100_000, 100_001]);
      await store.remove([layout.latest(OUT)]);
      expect((await bench.publish(adding(2))).version).toBe(100_002);
      expect(await bench.rows()).toEqual([['1'], ['2']]);
    });

    test('of an old dataset is searched for once, and a reader need not be allowed to write', async () => {
      const { bench, store, layout, addVersions } = await published();
      await addVersions(upTo(1100, 2));
      await store.remove([layout.latest(OUT)]);
      const { put } = store;
      store.put = () => Promise.reject(new Error('read only'));
      expect((await bench.catalog.current(OUT)).number).toBe(1101);
      store.put = put;
      const calls = watchStore(store);
      await bench.catalog.current(OUT);
      expect(calls().length).toBeLessThan(25);
      await bench.catalog.current(OUT);
      expect(calls().map(({ method }) => method)).toEqual(['get', 'stat', 'stat', 'get', 'get']);

      await bench.publish(adding(2));
      await restore(bench.catalog, OUT, 1101, Date.now());
      expect((await bench.catalog.versions(OUT, 3)).map(({ number }) => number)).toEqual([1103, 1102, 1101]);
      expect(total(calls(), 'names')).toBeLessThan(10);
    });
  });

  describe('a dataset of many files', () => {
    const batchOf = (n, stamp = '1') => ({
      key: `key-${n}`,
      job: 'feed',
      kind: 'file',
      inputs: [{ file: `drops/${n}.csv`, size: n, stamp, digest: 'd'.repeat(43) }],
    });
    let runs = 0;
    const following = (base, batches, more) => ({
      ...base,
      number: base.number + 1,
      run: `run-${runs++}`,
      incoming: [],
      parts: base.parts.map((part) => ({ ...part, batches: batches.map(({ key }) => ({ key, rows: 1 })) })),
      batches,
      ...more,
    });
    async function withFiles(amount) {
      const { bench, store, layout } = await published();
      const { catalog } = bench;
      const batches = upTo(amount).map((n) => batchOf(n));
      await commit(catalog, OUT, following(await catalog.current(OUT), batches));
      const manifests = async () =>
        (await store.list(layout.manifests(OUT))).map(({ location }) => location.split('/').at(-1)).sort();
      const needed = async (...numbers) => {
        const files = await Promise.all(numbers.map((number) => getJson(store, layout.version(OUT, number))));
        return [...new Set(files.flatMap((file) => file.manifests ?? []))].sort();
      };
      return { bench, catalog, store, layout, manifests, needed };
    }

    test('writes what is new, is read in a few requests, and keeps no manifest that it does not need', async () => {
      const { catalog, store, manifests, needed } = await withFiles(5000);
      const calls = watchStore(store);
      let version = await catalog.current(OUT);
      const whole = jsonBytes(version).length;
      const rounds = onS3 ? 5 : 40;
      for (const round of upTo(rounds)) {
        const added = upTo(20, 5000 + 20 * round).map((n) => batchOf(n));
        version = following(version, [...version.batches, ...added]);
        await commit(catalog, OUT, version);
      }
      expect(total(calls().filter(isWrite), 'bytes') / rounds).toBeLessThan(whole / 30);
      expect(await catalog.current(OUT)).toEqual(version);
      expect(calls().length).toBeLessThan(10);
      expect(await manifests()).toEqual(await needed(version.number - 1, version.number));
    });

    test('is unharmed by a run that loses its race or dies before it commits, whose manifests go', async () => {
      const { catalog, store, manifests, needed } = await withFiles(300);
      const base = await catalog.current(OUT);
      const [dead, winner, loser] = [300, 301, 302].map((n) => following(base, [...base.batches, batchOf(n)]));
      const { create } = store;
      store.create = () => Promise.reject(new Error('the process died here'));
      await expect(commit(catalog, OUT, dead)).rejects.toThrow('died');
      store.create = create;
      await commit(catalog, OUT, winner);
      expect(await commit(catalog, OUT, loser)).toMatchObject({ open: 1 });
      expect([await catalog.current(OUT), (await manifests()).length]).toEqual([winner, 4]);
      await commit(catalog, OUT, following(winner, winner.batches));
      expect(await manifests()).toEqual(await needed(3, 4));
    });

    test('gets the version of a run that died after its decision', async () => {
      const { catalog, store } = await withFiles(300);
      const base = await catalog.current(OUT);
      const next = following(base, [...base.batches, batchOf(300)]);
      const { create } = store;
      store.create = (location, bytes) =>
        location.includes('/versions/') ? Promise.reject(new Error('the process died here')) : create(location, bytes);
      await expect(commit(catalog, OUT, next)).rejects.toThrow('died');
      store.create = create;
      expect(await end(catalog, next.run, { error: { code: 'timed_out', message: '' } })).toHaveProperty('outcome');
      expect(await catalog.current(OUT)).toEqual(next);
    });

    test('is read whole while a later version takes its manifests away', async () => {
      const { catalog, store } = await withFiles(300);
      const next = following(await catalog.current(OUT), [batchOf(0)], { keepVersions: 1 });
      const { get } = store;
      store.get = async (location) => {
        if (location.includes('/manifests/')) {
          store.get = get;
          await commit(catalog, OUT, next);
        }
        return get(location);
      };
      expect(await catalog.current(OUT)).toEqual(next);
    });

    test('is refused when a manifest is lost, rather than taken for one with fewer files', async () => {
      const { bench, store, layout } = await withFiles(300);
      await store.removeFolder(layout.manifests(OUT));
      expect((await bench.run(adding(2))).error.message).toMatch(/Version 2 of w\/c\/out needs 2-\w+\.jsonl in /);
    });

    test('gives back every kept version as it was committed, after any changes', async () => {
      const step = fc.record({
        from: fc.nat(400),
        removed: fc.oneof(fc.nat(3), fc.nat(400)),
        added: fc.oneof(fc.nat(3), fc.nat(200)),
        inputs: fc.nat(9),
        keepVersions: fc.integer({ min: 1, max: 4 }),
      });
      const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 14 }), async (steps) => {
        const { catalog, manifests, needed } = await withFiles(300);
        const versions = [await catalog.current(OUT)];
        for (const [round, { from, removed, added, inputs, keepVersions }] of steps.entries()) {
          const base = versions.at(-1);
          const fresh = upTo(added, 1000 * (round + 1)).map((n) => ({
            ...batchOf(n),
            inputs: upTo(inputs, n).flatMap((each) => batchOf(each, 'a\nb').inputs),
          }));
          const batches = base.batches.toSpliced(from, removed, ...fresh);
          const keys = batches.map(({ key }) => key);
          const checked = [{ job: 'feed', files: keys, times: keys.map((key) => ({ key, rows: 1 })) }];
          versions.push(following(base, batches, { keepVersions, checked }));
          await commit(catalog, OUT, versions.at(-1));
          const kept = (await catalog.versions(OUT, 9)).filter((view) => view.kept && view.number > 1);
          for (const { number } of kept) expect(await catalog.version(OUT, number)).toEqual(versions[number - 2]);
          expect(await manifests()).toEqual(await needed(...kept.map(({ number }) => number)));
        }
      });
      await fc.assert(property, { seed: 1, numRuns: onS3 ? 1 : 4 });
    });
  });

  test('fields that a later release has added survive an append and a restore', async () => {
    const { bench, store, layout } = await published();
    const first = await getJson(store, layout.version(OUT, 1));
    const later = {
      setAside: [{ file: 'x.csv' }],
      parts: [{ ...first.parts[0], bounds: { n: [1, 1] } }],
      batches: [{ ...first.batches[0], merged: { inserted: 1 } }],
    };
    await store.put(layout.version(OUT, 1), jsonBytes({ ...first, ...later }));
    await bench.publish(adding(2));
    const { setAside, parts, batches } = await bench.catalog.current(OUT);
    expect({ setAside, parts: parts.slice(0, 1), batches: batches.slice(0, 1) }).toEqual(later);
    await restore(bench.catalog, OUT, 1, Date.now());
    expect(await bench.catalog.current(OUT)).toMatchObject({ ...later, restoredFrom: 1 });
    await bench.publish(adding(3));
    expect((await bench.catalog.current(OUT)).restoredFrom).toBeUndefined();
  });
});

test('many marks are not listed by every sweep, and still go when they are old', async () => {
  const bench = new Bench(Object.fromEntries(upTo(1001).map((n) => [`store/_unionyard/marks/r${n}.0.json`, '{}'])));
  const now = Date.now();
  await sweepMarks(bench.catalog, now);
  utimesSync(bench.catalog.layout.mark('r0', 0), 0, 0);
  const calls = watchStore(bench.catalog.store);
  await sweepMarks(bench.catalog, now + 60_000);
  expect(calls()).toHaveLength(1);
  await sweepMarks(bench.catalog, now + 86_400_000);
  expect(bench.files('store/_unionyard/marks')).toHaveLength(1000);
});
