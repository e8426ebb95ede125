import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { getJson, jsonBytes } from '../../infra/store/store.ts';
import { Bench, OUT, TINY } from '../support/in-process.ts';

const BAD = 'w/c/bad';
/** Its source is optional, so that a window without a file is published too. */
const daily = (source, more) => ({
  name: 'daily',
  sources: [{ path: 'in', time: { column: 'at', last: 'period' }, optional: true, ...source }],
  schedule: { cron: '0 0 * * *' },
  target: { mode: 'append' },
  ...more,
});
const forDay = (day) => ({ at: `2026-03-${day + 1}T00:00:00Z` });
const csv = (...lines) => `id,at\n${lines.map((line) => `${line}\n`).join('')}`;
const noon = (day) => `${day},2026-03-${day} 12:00:00`;
const ids = async (bench) => (await bench.rows()).map(([id]) => id).join();

/** The rows that a run's tasks have read, which are not those of its receipts if a file was left unread. */
const counted = ({ tasks }) =>
  tasks.filter(({ stage }) => stage === 'count windows').reduce((total, { rows }) => total + rows, 0);

async function forgetTimes({ catalog }) {
  const version = await catalog.current(OUT);
  if (!version) return;
  const location = catalog.layout.version(OUT, version.number);
  const { checked, ...file } = await getJson(catalog.store, location);
  await catalog.store.put(location, jsonBytes({ ...file, checked: checked.map(({ times, ...entry }) => entry) }));
}

describe('a window job on a time column', () => {
  test.each(['append', 'replace'])('does not read a file outside its window again (%s)', async (mode) => {
    const bench = new Bench({
      'in/10.csv': csv(noon(10), '0,'),
      'in/11.csv.gz': gzipSync(csv(noon(11))),
      'in/13.csv': csv(noon(13)),
      'in/none.csv': csv('0,'),
    });
    const job = daily({}, { target: { mode } });
    await bench.publish(job, forDay(11));
    bench.write({ 'in/12.csv': csv(noon(12)) });

    const { store } = bench.services.catalog;
    const { read, stat } = store;
    const opened = new Set();
    store.read = (file, ...rest) => {
      opened.add(file.location);
      return read(file, ...rest);
    };
    store.stat = (location) => {
      opened.add(location);
      return stat(location);
    };
    const window = { from: '2026-03-12T00:00:00.000Z', before: '2026-03-13T00:00:00.000Z' };
    const { outcome } = await bench.runWith(bench.services, job, { moment: { scheduledAt: window.before, window } });
    expect([...opened].filter((location) => location.includes('/in/'))).toEqual([bench.path('in/12.csv')]);
    expect(outcome).toMatchObject({ rows: 1, sources: [{ files: 5, read: 6, filtered: 5, rejected: 0 }] });

    await bench.publish(job, forDay(13));
    expect(await ids(bench)).toBe(mode === 'append' ? '11,12,13' : '13');
  });

  test('takes the rows at the very edges of its window', async () => {
    const bench = new Bench({
      'in/a.csv': csv('1,2026-03-11 23:59:59.999999'),
      'in/b.csv': csv('2,2026-03-12 00:00:00'),
    });
    const rows = [];
    for (const day of [10, 11, 12, 13]) rows.push((await bench.publish(daily(), forDay(day))).rows);
    expect([rows, await ids(bench)]).toEqual([[0, 1, 1, 0], '1,2']);
  });

  test('reads an old file again when it has changed, and tells of its late rows', async () => {
    const bench = new Bench({ 'in/a.csv': csv(noon(10)) });
    for (const day of [10, 11]) await bench.publish(daily(), forDay(day));
    bench.write({ 'in/a.csv': csv(noon(10), noon(11), noon(12)) });
    for (const day of [12, 13])
      expect((await bench.publish(daily(), forDay(day))).notices.join()).toMatch(/Late data for 2026-03-11.*1 row/);
    await bench.publish(daily(), forDay(11));
    expect(await ids(bench)).toBe('10,12,11');
  });

  test('goes by the times that it reads now, after an edit', async () => {
    const bench = new Bench({ 'in/a.csv': 'id,at,sent\n1,2026-03-10 12:00:00,2026-03-12 12:00:00\n' });
    await bench.publish(daily(), forDay(11));
    await bench.publish(daily({ time: { column: 'sent', last: 'period' } }), forDay(12));
    expect(await ids(bench)).toBe('1');
  });

  test('finds the bad row that an edit makes in an old file', async () => {
    const bench = new Bench({ 'in/a.csv': 'id,at,n\n1,2026-03-10 12:00:00,x\n' });
    await bench.publish(daily(), forDay(11));
    expect((await bench.run(daily({ types: { n: 'integer' } }), forDay(12))).error.code).toBe('bad_data');
  });

  test('learns the ranges of the files that release 0.1.0 had looked through', async () => {
    const bench = new Bench({ 'in/a.csv': csv(noon(10)) });
    await bench.publish(daily(), forDay(10));
    await forgetTimes(bench);
    const runs = [await bench.publish(daily(), forDay(11)), await bench.publish(daily(), forDay(12))];
    expect(runs.map(counted)).toEqual([1, 0]);
  });

  test('gives the rows, receipts, notices and bad rows of one that reads every file', async () => {
    const day = fc.integer({ min: 10, max: 14 });
    const line = fc.oneof(
      { weight: 8, arbitrary: day.map(noon) },
      day.map((each) => `x,2026-03-${each} 00:00:00`),
      fc.constantFrom('1,', '2,soon', '3,2026-03-10 12:00:00,extra', ''),
    );
    const step = fc.record({ name: fc.constantFrom(...'abcd'), lines: fc.array(line, { maxLength: 3 }), day });
    const job = daily({ types: { at: 'timestamp' } }, { errorsInto: BAD });
    const property = fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 5 }), async (steps) => {
      const [remembering, forgetting] = [0, 1].map(() => new Bench({ 'in/0.csv': csv(noon(10)) }, { env: TINY }));
      const seen = async (bench, { name, lines, day }) => {
        bench.write({ [`in/${name}.csv`]: csv(...lines) });
        const { status, rows, sources, notices } = await bench.run(job, forDay(day));
        const bad = (await bench.catalog.current(BAD))?.rows;
        return { status, rows, sources, bad, notices: notices.join().replaceAll(bench.folder, '') };
      };
      for (const each of steps) {
        await forgetTimes(forgetting);
        expect(await seen(remembering, each)).toEqual(await seen(forgetting, each));
      }
      expect(await remembering.rows()).toEqual(await forgetting.rows());
    });
    await fc.assert(property, { seed: 1, numRuns: 4, endOnFailure: true });
  });
});
