import { utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { backfill } from '../../scheduler/backfill.ts';
import { deleteJob, jobDetail, trigger } from '../../scheduler/jobs.ts';
import { cancelRun } from '../../scheduler/runs.ts';
import { BACK_ENDS } from '../support/back-ends.ts';
import { openOffice } from '../support/office.ts';

const dayFile = (day) => ({ [`in/drop/2026-03-${day}.csv`]: `id,day\n${day},2026-03-${day}\n` });
const nightly = (waitFor, time = { last: 'period' }) => ({
  name: 'n',
  sources: [{ path: 'in/drop', time }],
  target: { mode: 'append' },
  schedule: { cron: '0 2 * * *', waitFor },
});
const ELEVENTH = { from: '2026-03-11T02:00:00.000Z', before: '2026-03-12T02:00:00.000Z' };

describe.each(BACK_ENDS)('%s', (_, backEnd) => {
  async function open(job, files) {
    const office = await openOffice(backEnd, '2026-03-10T06:00Z', files);
    await office.submit(job);
    return {
      ...office,
      /** The status of each run, once all that can run at this time has. */
      async statusesAt(time) {
        await office.at(`2026-03-${time}Z`);
        await office.work();
        return (await office.runs()).map((run) => run.status).join();
      },
    };
  }

  test("a run waits for its window's file and marker, and fails when they do not come", async () => {
    const job = nightly({ until: '3h', marker: '*.flag' });
    const { services, bench, runs, statusesAt } = await open(job, { ...dayFile('09'), 'in/drop/2026-03-09.flag': '' });
    expect(await statusesAt('11T02:00')).toBe('waiting');
    expect((await jobDetail(services, 'n')).heldBy[0].reason).toMatch(
      /No file has come in drop.*until 2026-03-11T05:00/,
    );
    bench.write(dayFile(10));
    expect([await statusesAt('11T03:00'), (await runs())[0].reason]).toEqual([
      'waiting',
      expect.stringMatching(/marker/),
    ]);
    bench.write({ 'in/drop/2026-03-10.flag': '' });
    expect(await statusesAt('11T04:00')).toBe('succeeded');

    expect([await statusesAt('12T04:59'), await statusesAt('12T05:00')]).toEqual([
      'succeeded,waiting',
      'succeeded,failed',
    ]);
    expect((await runs())[1].notices).toEqual([expect.stringContaining('stays missing')]);
    expect([(await jobDetail(services, 'n')).missing, await services.ledger.list('alert')]).toMatchObject([
      [ELEVENTH],
      [{ event: 'failed' }],
    ]);
  });

  test('after downtime, files that came are taken however late it is', async () => {
    const { statusesAt } = await open(nightly({ until: '3h' }), { ...dayFile(10), ...dayFile(12) });
    expect(await statusesAt('13T12:00')).toBe('succeeded,failed,succeeded');
  });

  test('a waiting run holds up no other, is cancelled by hand or with its job, and is not backfilled twice', async () => {
    const { services, bench, runs, statusesAt } = await open(nightly({ until: '1w' }), dayFile(11));
    expect(await statusesAt('13T02:00')).toBe('waiting,succeeded,waiting');
    expect((await backfill(services, 'n', { from: '2026-03-10T02:00', before: '2026-03-13' })).windows).toEqual([]);
    await cancelRun(services, (await runs())[0].id);
    await deleteJob(services, 'n');
    bench.write({ ...dayFile(10), ...dayFile(12) });
    expect(await statusesAt('13T03:00')).toBe('cancelled,succeeded,cancelled');
  });

  test("a job that appends by file waits for a new file, and not with yesterday's marker", async () => {
    const job = { ...nightly({ until: '2d', marker: '_SUCCESS' }), sources: ['in/drop'] };
    const { services, bench, statusesAt } = await open(job, { ...dayFile(10), 'in/drop/_SUCCESS': '' });
    expect([await statusesAt('11T02:00'), await statusesAt('12T02:00')]).toEqual(['succeeded', 'succeeded,waiting']);
    bench.write(dayFile(11));
    utimesSync(bench.path('in/drop/_SUCCESS'), 1000, 1000);
    expect(await statusesAt('13T02:00')).toBe('succeeded,waiting,skipped');
    bench.write({ 'in/drop/_SUCCESS': '' });
    expect(await statusesAt('13T03:00')).toBe('succeeded,succeeded,skipped');
    expect((await trigger(services, 'n', {})).status).toBe('queued');
  });

  const BY_DAY = { column: 'day', last: 'period' };
  const rowsOf = (...days) => `id,day\n${days.map((day) => `${day},2026-03-${day}\n`).join('')}`;

  test('a job that replaces waits for something new in each source that is not optional', async () => {
    const sources = ['in/a.csv', 'in/b.csv', { path: 'in/c.csv', optional: true }];
    const files = { 'in/a.csv': rowsOf(10), 'in/b.csv': rowsOf(10), 'in/c.csv': rowsOf(10) };
    const { bench, runs, statusesAt } = await open({ ...nightly({ until: '3h' }), sources, target: {} }, files);
    expect([await statusesAt('11T02:00'), await statusesAt('12T02:00')]).toEqual(['succeeded', 'succeeded,waiting']);
    bench.write({ 'in/a.csv': rowsOf(10, 11) });
    await statusesAt('12T03:00');
    expect((await runs())[1].reason).toMatch(/^No new file has come in b\. It waits/);
    bench.write({ 'in/b.csv': rowsOf(10, 11) });
    expect([await statusesAt('12T04:00'), (await bench.rows()).length]).toEqual(['succeeded,succeeded', 5]);
  });

  const UNDATED = [
    ['a folder', { path: 'in/drop' }],
    ['one file', { path: 'in/drop/log.csv' }],
    ['a dataset', { dataset: 'w/c/up' }, 'parquet'],
    ['a Delta table', { path: 'store/w/c/up' }, 'delta'],
  ];

  /** `deliver` gives the source these days, through a job of its own where it is a dataset. */
  async function openFeed(source, format, waitFor) {
    const office = await openOffice(backEnd, '2026-03-10T06:00Z');
    const deliver = async (...days) => {
      office.bench.write({ 'in/drop/log.csv': rowsOf(...days) });
      if (!format) return;
      await office.submit({ name: 'up', sources: ['in/drop'], target: { dataset: 'up', format } });
      await office.work();
    };
    await deliver(10);
    await office.submit({ ...nightly(waitFor), sources: [{ ...source, time: BY_DAY, stableFor: '0s' }] });
    const statusAt = async (time) => {
      await office.at(`2026-03-${time}Z`);
      await office.work();
      return (await office.runs({ job: 'n' })).at(-1).status;
    };
    return { ...office, deliver, statusAt };
  }

  test.each(UNDATED)("a window does not take yesterday's rows in %s for its own file", async (_, source, format) => {
    const { bench, deliver, statusAt } = await openFeed(source, format, { until: '3h' });
    const statuses = [await statusAt('11T02:00'), await statusAt('12T02:00')];
    await deliver(10, 11);
    statuses.push(await statusAt('12T03:00'));
    expect([statuses, (await bench.rows()).length]).toEqual([['succeeded', 'waiting', 'succeeded'], 2]);
  });

  test.each(UNDATED)('a window that %s has not reached stays missing', async (_, source, format) => {
    const { services, statusAt } = await openFeed(source, format);
    expect([await statusAt('11T02:00'), await statusAt('12T02:00')]).toEqual(['succeeded', 'skipped']);
    expect((await jobDetail(services, 'n')).missing).toEqual([ELEVENTH]);
  });

  test('where paths have no dates, the rows tell which window got no file, and an empty file a quiet one', async () => {
    const drop = (name, ...days) => ({ [`in/drop/${name}.csv`]: rowsOf(...days) });
    const { services, bench, runs, statusesAt } = await open(nightly(undefined, BY_DAY), drop('a', 10, 12));
    expect(await statusesAt('14T02:00')).toBe('succeeded,succeeded,succeeded,skipped');
    expect((await runs())[1].notices).toEqual(["No row of drop lies in the run's window."]);
    bench.write(drop('late', 13));
    expect(await statusesAt('15T02:00')).toMatch(/skipped,skipped$/);
    await backfill(services, 'n', { from: '2026-03-13T02:00', before: '2026-03-14T02:00' });
    await statusesAt('15T03:00');
    bench.write(drop('empty'));
    expect(await statusesAt('16T02:00')).toMatch(/succeeded$/);
    expect(await statusesAt('17T02:00')).toMatch(/skipped$/);
    const { missing } = await jobDetail(services, 'n');
    expect([(await bench.rows()).length, missing.map(({ from }) => from.slice(8, 10))]).toEqual([3, ['14', '16']]);
  });

  test.each([
    ['by path', { last: 'period' }],
    ['by a column', { column: 'day', last: 'period' }],
  ])('without waitFor, a window whose file never came stays missing (%s)', async (_, time) => {
    const files = { ...dayFile(10), ...dayFile(12) };
    const { services, bench, runs, statusesAt } = await open(nightly(undefined, time), files);
    expect(await statusesAt('14T02:00')).toBe('succeeded,skipped,succeeded,skipped');
    expect((await runs())[1].notices).toEqual([expect.stringMatching(/^No file came.*jobs backfill n/)]);
    expect((await jobDetail(services, 'n')).missing).toMatchObject([ELEVENTH, {}]);
    bench.write(dayFile(11));
    await backfill(services, 'n', { from: ELEVENTH.from, before: '2026-03-15', allowMissing: true });
    await statusesAt('14T03:00');
    expect([(await bench.rows()).length, (await jobDetail(services, 'n')).missing]).toEqual([3, []]);
  });
});
