import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { backfill } from '../../scheduler/backfill.ts';
import { deleteJob, jobDetail, trigger } from '../../scheduler/jobs.ts';
import { BACK_ENDS } from '../support/back-ends.ts';
import { Bench, OUT } from '../support/in-process.ts';
import { openOffice } from '../support/office.ts';

const HOUR = 3_600_000;
const ids = async (bench) => (await bench.rows()).map(([id]) => id).join();
const nightly = (time, more) => ({
  name: 'nightly',
  sources: [{ path: 'in', time: { ...time, last: 'period' } }],
  schedule: { cron: '0 2 * * *' },
  target: { mode: 'append' },
  ...more,
});
const on = (day) => ({ at: `2026-03-${day}T02:30:00Z` });
const days = (...numbers) => `id,day\n${numbers.map((day) => `${day},2026-03-${day}\n`).join('')}`;

test('a date belongs to the window in which its day ends', async () => {
  const bench = new Bench();
  for (const day of [10, 11, 12]) {
    bench.write({ [`in/${day}.csv`]: days(day) });
    expect(await bench.publish(nightly({ column: 'day' }), on(day + 1))).toMatchObject({ rows: 1, notices: [] });
  }
  expect(await ids(bench)).toBe('10,11,12');
});

describe('windows that release 0.1.0 published', () => {
  /** It took the day that began in the window, as a window that ends at the next midnight does now. */
  async function publishedBefore(files) {
    const bench = new Bench(files);
    await bench.publish(nightly({ column: 'day' }, { schedule: { cron: '0 0 * * *' } }), {
      ...on(12),
      allowMissing: true,
    });
    const path = bench.catalog.layout.version(OUT, 1);
    const { selections, ...version } = JSON.parse(readFileSync(path, 'utf8'));
    const window = { from: '2026-03-10T02:00:00.000Z', before: '2026-03-11T02:00:00.000Z' };
    const batches = version.batches.map(({ timezone, bounds, ...batch }) => ({ ...batch, window }));
    await bench.catalog.store.put(path, Buffer.from(JSON.stringify({ ...version, batches })));
    return bench;
  }

  test('keep the day that they took', async () => {
    const bench = await publishedBefore({ 'in/a.csv': days(11, 12, 13) });
    for (const day of [12, 13, 11, 14]) await bench.publish(nightly({ column: 'day' }), on(day));
    expect(await ids(bench)).toBe('12,11,13');
  });

  test('leave a day that they found no row of to the next', async () => {
    const bench = await publishedBefore({ 'in/a.csv': days(12) });
    bench.write({ 'in/b.csv': days(11) });
    for (const day of [12, 13]) await bench.publish(nightly({ column: 'day' }), on(day));
    expect(await ids(bench)).toBe('11,12');
  });
});

test('across edits of zone and schedule, and when windows are run again, each row is in exactly one', async () => {
  const hours = Array.from({ length: 24 * 12 }, (_, hour) => new Date(Date.UTC(2026, 2, 24, hour)).toISOString());
  const files = {
    'in/clock.csv': `id,t\n${hours.map((hour) => `clock ${hour},${hour.slice(0, 19)}\n`).join('')}`,
    'in/date.csv': `id,t\n${hours.map((hour) => `date ${hour},${hour.slice(0, 10)}\n`).join('')}`,
    ...Object.fromEntries(
      hours
        .filter((hour) => hour.includes('T00'))
        .map((hour) => [`in/d/${hour.slice(0, 10)}.csv`, `id,v\npath ${hour},x\n`]),
    ),
  };
  const byColumn = (name) => ({
    path: `in/${name}.csv`,
    columns: ['id', 't'],
    time: { column: 't', last: 'period' },
    stableFor: '0s',
  });
  const sources = [byColumn('clock'), byColumn('date'), { path: 'in/d', time: { last: 'period' } }];
  const edit = fc.record({
    timezone: fc.constantFrom('UTC', 'Europe/Berlin', 'America/Los_Angeles', 'Pacific/Auckland', 'Asia/Kolkata'),
    schedule: fc.record({ cron: fc.constantFrom('0 2 * * *', '0 0 * * *', '30 18 * * *') }),
  });
  const check = async (edits) => {
    const start = Date.UTC(2026, 2, 27);
    const office = await openOffice(BACK_ENDS[0][1], new Date(start).toISOString(), files);
    for (const [at, change] of edits.entries()) {
      await office.submit(nightly({}, { sources, ...change }));
      await office.at(start + (at + 1) * 30 * HOUR);
      await office.work();
    }
    const taken = async () => (await office.bench.rows()).map(([id]) => id).sort();
    const first = await taken();
    const [from] = (await office.runs()).map((run) => run.window.from);
    await backfill(office.services, 'nightly', { from, before: '2026-05-01', all: true });
    await office.work();
    expect((await office.runs()).filter((run) => run.status !== 'succeeded')).toEqual([]);
    expect(await taken()).toEqual(expect.arrayContaining(first));
    for (const [kind, step] of [
      ['clock', 1],
      ['date', 1],
      ['path', 24],
    ]) {
      const times = (await taken()).filter((id) => id.startsWith(kind)).map((id) => Date.parse(id.split(' ')[1]));
      expect(new Set(times.slice(1).map((time, at) => (time - times[at]) / HOUR))).toEqual(new Set([step]));
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(edit, { minLength: 4, maxLength: 4 }), check), {
    seed: 12,
    numRuns: 2,
    endOnFailure: true,
  });
});

test('a window job under another name knows its windows', async () => {
  const bench = new Bench({ 'in/a.csv': days(10, 11) });
  await bench.publish(nightly({ column: 'day' }), on(11));
  for (const day of [11, 12]) await bench.publish(nightly({ column: 'day' }, { name: 'renamed' }), on(day));
  expect(await ids(bench)).toBe('10,11');
});

describe.each([
  ['replace', 'nightly'],
  ['replace', 'load'],
  ['append', 'load'],
])('a window job over a first load in %s mode by the job %s', (mode, name) => {
  const load = (bench, time) => bench.publish({ name, sources: [{ path: 'in', time }], target: { mode } });

  test.each([
    ['a column', { column: 'day' }],
    ['paths', {}],
  ])('takes only the files that came since, by %s', async (_, time) => {
    const bench = new Bench({ 'in/2026-03-10/a.csv': days(10), 'in/2026-03-11/a.csv': days(11) });
    await load(bench);
    bench.write({ 'in/2026-03-11/b.csv': 'id,day\n99,2026-03-11\n', 'in/2026-03-12/a.csv': days(12) });
    for (const day of [11, 12, 13]) await bench.publish(nightly(time), on(day));
    expect(await ids(bench)).toBe('10,11,99,12');
  });

  test('is refused only for a window that the load has rows of, if the file has grown', async () => {
    const bench = new Bench({ 'in/log.csv': days(10, 11) });
    await load(bench);
    bench.write({ 'in/log.csv': days(10, 11, 12) });
    expect((await bench.run(nightly({ column: 'day' }), on(12))).error.message).toMatch(
      /already holds 1 row for the window.*time: \{before/,
    );
    await bench.publish(nightly({ column: 'day' }), on(13));
    expect(await ids(bench)).toBe('10,11,12');
  });

  test('goes on where a load up to a date has stopped', async () => {
    const bench = new Bench({ 'in/log.csv': days(10, 11, 12) });
    await load(bench, { column: 'day', before: '2026-03-11' });
    for (const day of [12, 13]) await bench.publish(nightly({ column: 'day' }), on(day));
    expect([(await bench.run(nightly({ column: 'day' }), on(11))).status, await ids(bench)]).toEqual([
      'failed',
      '10,11,12',
    ]);
  });
});

describe('a saved job that has published a window', () => {
  const job = nightly({ column: 'day' });
  async function afterOneNight() {
    const [[, embedded]] = BACK_ENDS;
    const office = await openOffice(embedded, '2026-03-10T12:00:00Z', { 'in/a.csv': days(10, 11, 12) });
    await office.submit({ ...job, sources: [{ ...job.sources[0], stableFor: '1s' }] });
    await office.at('2026-03-11T02:00:00Z');
    await office.work();
    return office;
  }

  test('is deleted before it is renamed, and the new one knows which windows are missing', async () => {
    const office = await afterOneNight();
    const renamed = { ...job, name: 'renamed' };
    await expect(office.submit(renamed)).rejects.toThrow('unionyard jobs delete nightly');
    await deleteJob(office.services, 'nightly');
    await office.at('2026-03-12T12:00:00Z');
    await office.submit(renamed);
    const missed = [{ from: '2026-03-11T02:00:00.000Z', before: '2026-03-12T02:00:00.000Z' }];
    expect((await jobDetail(office.services, 'renamed')).missing).toEqual(missed);
    const range = { from: '2026-03-10T02:00', before: '2026-03-13' };
    expect((await backfill(office.services, 'renamed', range)).windows).toEqual(missed);
    await office.work();
    expect(await ids(office.bench)).toBe('10,11');
  });

  test('in release 0.1.0 keeps its zone until it has run again', async () => {
    const office = await afterOneNight();
    const { catalog } = office.bench;
    const path = catalog.layout.version(OUT, 1);
    const { selections, ...version } = JSON.parse(readFileSync(path, 'utf8'));
    const batches = version.batches.map(({ timezone, bounds, ...batch }) => batch);
    await catalog.store.put(path, Buffer.from(JSON.stringify({ ...version, batches })));
    const moved = { ...job, timezone: 'Asia/Tokyo' };
    await expect(office.submit(moved)).rejects.toThrow('unionyard jobs trigger nightly');
    await trigger(office.services, 'nightly', {});
    await office.work();
    expect((await office.submit(moved)).changes).toContain('timezone: (not set) -> "Asia/Tokyo"');
  });
});
