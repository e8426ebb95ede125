import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { UnionyardError } from '../../jobs/errors.ts';
import { wallClock } from '../../jobs/time/time-range.ts';
import { sendAlerts } from '../../scheduler/alerts.ts';
import { backfill } from '../../scheduler/backfill.ts';
import { importJobs } from '../../scheduler/import-jobs.ts';
import { deleteJob, jobDetail, setPaused, trigger } from '../../scheduler/jobs.ts';
import { cancelRun, retryRun } from '../../scheduler/runs.ts';
import { prune, sweepLeftovers } from '../../scheduler/sweep.ts';
import { BACK_ENDS } from '../support/back-ends.ts';
import { openOffice } from '../support/office.ts';

const HOUR = 3_600_000;
const FILES = {
  'in/log.csv': `id,at\n${[10, 11, 12, 13, 14].map((day) => `${day},2026-03-${day}T12:00:00Z\n`).join('')}`,
};
const windowed = (cron, more) => ({
  name: 'w',
  sources: [{ path: 'in/log.csv', time: { column: 'at', last: 'period' } }],
  target: { mode: 'append' },
  schedule: { cron },
  ...more,
});
const plain = (cron, more) => ({ name: 'p', sources: ['in/log.csv'], schedule: { cron }, ...more });
const short = (time) => time.slice(5, 16);
const ids = async (bench) =>
  (await bench.rows())
    .map(([id]) => id)
    .sort()
    .join();

describe.each([
  ['Europe/Berlin', '2026-03-28T00:00Z', ['03-28T01:30', '03-29T01:30', '03-30T00:30']],
  ['Europe/Berlin', '2026-10-24T00:00Z', ['10-24T00:30', '10-25T00:30', '10-26T01:30']],
  ['America/New_York', '2026-03-07T05:00Z', ['03-07T07:30', '03-08T07:30', '03-09T06:30']],
  ['America/New_York', '2026-10-31T05:00Z', ['10-31T06:30', '11-01T07:30', '11-02T07:30']],
])('%s, from %s, across the clock change', (timezone, start, daily) => {
  test.each([
    ['ticking', 1],
    ['after downtime', 60],
  ])('%s, every time fires once and the windows join', async (_, hours) => {
    const office = await openOffice(BACK_ENDS[1][1], start, FILES);
    const crons = { daily: '30 2 * * *', early: '30 1 * * *', hourly: '0 * * * *' };
    for (const [name, cron] of Object.entries(crons)) await office.submit(windowed(cron, { name, timezone }));
    for (let passed = hours; passed <= 60; passed += hours) await office.at(Date.parse(start) + passed * HOUR);
    const [days, early, hourly] = await Promise.all(Object.keys(crons).map((job) => office.runs({ job })));
    expect([days.map((run) => short(run.scheduledAt)), hourly.length]).toEqual([daily, 60]);
    expect(
      new Set(early.map((run) => new Date(wallClock(Date.parse(run.scheduledAt), timezone)).getUTCDate())).size,
    ).toBe(early.length);
    for (const runs of [days, early, hourly])
      expect(runs.slice(1).map((run) => run.window.from)).toEqual(runs.slice(0, -1).map((run) => run.window.before));
  });

  test('the wall clock, which times without a zone are compared with, never steps back', () => {
    const clocks = Array.from({ length: 240 }, (_, quarter) =>
      wallClock(Date.parse(start) + (quarter * HOUR) / 4, timezone),
    );
    expect(clocks).toEqual(clocks.toSorted((a, b) => a - b));
  });
});

describe.each(BACK_ENDS)('%s', (_, backEnd) => {
  const open = (time = '2026-03-10T06:00Z', files = FILES) => openOffice(backEnd, time, files);

  test('after downtime a windowed job catches up, oldest first, and any other runs once', async () => {
    const office = await open();
    await office.submit(windowed('0 0 * * *'));
    await office.submit(plain('0 0 * * *', { target: { dataset: 'latest' } }));
    await office.at('2026-03-12T06:00Z');
    await office.at('2026-03-14T06:00Z');
    await office.work();
    expect((await office.runs({ job: 'w' })).map((run) => [short(run.window.from), run.rows, run.version])).toEqual(
      [10, 11, 12, 13].map((day, at) => [`03-${day}T00:00`, 1, at + 1]),
    );
    expect((await office.runs({ job: 'p' })).map((run) => [run.status, run.reason?.slice(0, 20)])).toEqual([
      ['skipped', 'This time passed whi'],
      ['skipped', 'The run had not star'],
      ['skipped', 'This time passed whi'],
      ['succeeded', undefined],
    ]);
  });

  test('a pause loses no window, and an edit keeps the place, shows what changed and spares queued runs', async () => {
    const office = await open();
    expect((await office.submit(windowed('0 0 * * *'))).job).toMatchObject({
      schedule: expect.stringMatching(/00:00.*UTC/),
      nextRuns: expect.arrayContaining(['2026-03-11T00:00:00.000Z']),
    });
    await setPaused(office.services, 'w', true);
    await office.at('2026-03-12T06:00Z');
    expect(await office.runs()).toEqual([]);
    await setPaused(office.services, 'w', false);
    expect((await office.submit(windowed('0 18 * * *', { sourceColumn: 'src' }))).changes.sort()).toEqual([
      'schedule.cron: "0 0 * * *" -> "0 18 * * *"',
      'sourceColumn: (not set) -> "src"',
    ]);
    await office.at('2026-03-13T18:00Z');
    await office.work();
    expect((await office.runs()).map(({ window }) => `${short(window.from)} ${short(window.before)}`)).toEqual([
      '03-10T00:00 03-11T00:00',
      '03-11T00:00 03-12T00:00',
      '03-12T00:00 03-12T18:00',
      '03-12T18:00 03-13T18:00',
    ]);
    expect((await office.bench.rows()).map((row) => row.at(-1))).toEqual([null, null, 'log', 'log']);
  });

  test('a job that has only been triggered can be moved to another hour, and goes on where it ended', async () => {
    const office = await open('2026-03-12T18:00Z', { 'in/log.csv': `${FILES['in/log.csv']}15,\n` });
    await office.submit(windowed('0 0 * * *'));
    await trigger(office.services, 'w', {});
    await office.work();
    expect((await office.runs())[0].notices.join()).toMatch(/No window takes a row without a time: 1 row in .*log.csv/);
    await office.submit(windowed('0 13 * * *'));
    await office.at('2026-03-13T14:00Z');
    await office.work();
    expect((await office.runs()).map(({ window }) => `${short(window.from)} ${short(window.before)}`)).toEqual([
      '03-11T00:00 03-12T00:00',
      '03-12T00:00 03-12T13:00',
      '03-12T13:00 03-13T13:00',
    ]);
    expect(await ids(office.bench)).toBe('11,12,13');
  });

  test('a backfill runs the windows that the target lacks, or all; a trigger runs the last complete one', async () => {
    const office = await open('2026-03-13T06:00Z');
    const fill = async (more) =>
      (await backfill(office.services, 'w', { from: '2026-03-10', before: '2026-04-01', ...more })).windows.map(
        (window) => short(window.from),
      );
    await office.submit(windowed('0 0 * * *'));
    await backfill(office.services, 'w', { from: '2026-03-10T03:00', before: '2026-03-10T04:00' });
    await trigger(office.services, 'w', {});
    await office.work();
    expect((await jobDetail(office.services, 'w')).missing).toEqual([
      { from: '2026-03-11T00:00:00.000Z', before: '2026-03-12T00:00:00.000Z' },
    ]);
    expect([await fill({ dryRun: true }), await fill(), await fill()]).toEqual([['03-11T00:00'], ['03-11T00:00'], []]);
    await office.work();
    expect(await fill({ all: true })).toHaveLength(3);
    await office.work();
    expect([await ids(office.bench), (await jobDetail(office.services, 'w')).missing]).toEqual(['10,11,12', []]);
  });

  test('a retry has the original window, and in replace mode does not overwrite a later time unasked', async () => {
    const office = await open();
    await office.submit(windowed('0 0 * * *', { target: { mode: 'replace' } }));
    await office.at('2026-03-12T06:00Z');
    const [first] = await office.runs();
    await cancelRun(office.services, first.id);
    await office.work();
    for (const [force, status, rows] of [
      [false, 'skipped', '11'],
      [true, 'succeeded', '10'],
    ]) {
      const { id } = await retryRun(office.services, first.id, { force });
      await office.work();
      expect([await office.services.ledger.run(id), await ids(office.bench)]).toMatchObject([
        { status, window: first.window, retryOf: first.id },
        rows,
      ]);
    }
  });

  test('a job that cannot work is refused when it is submitted', async () => {
    const office = await open();
    await office.bench.parquet('in/p.parquet', 'SELECT 1 AS id');
    await expect(office.submit(plain('0 0 * * *', { sources: [{ dataset: 'a/b/c' }] }))).rejects.toThrow(
      /no dataset a\/b\/c/,
    );
    await expect(
      office.submit(plain('0 0 * * *', { sources: ['in/p.parquet', { rows: [{ id: 'x' }] }] })),
    ).rejects.toThrow(/id is int32/);
    expect(await office.services.ledger.list('job')).toEqual([]);
  });

  test('a passing fault is retried, and a run that takes too long is ended', async () => {
    const office = await open();
    const { store } = office.bench.catalog;
    let faults = 1;
    await office.submit({ name: 'flaky', sources: ['in/log.csv'] });
    await office.work({
      ...store,
      stage: (...args) =>
        faults-- > 0 ? Promise.reject(new UnionyardError('unavailable', 'S3 is away')) : store.stage(...args),
    });
    await office.submit({ name: 'slow', sources: ['in/log.csv'], timeout: '1s', target: { dataset: 'slow' } });
    await office.work({
      ...store,
      stage: (...args) => once(args[3], 'abort').then(() => Promise.reject(args[3].reason)),
    });
    const [[flaky], [slow]] = [await office.runs({ job: 'flaky' }), await office.runs({ job: 'slow' })];
    expect([flaky.status, slow.error.code, await office.bench.catalog.current('w/c/slow')]).toEqual([
      'succeeded',
      'timed_out',
      undefined,
    ]);
    expect((await office.services.ledger.log(flaky.id)).map((entry) => entry.message)).toContain(
      'Trying again: S3 is away',
    );
  });

  test('the webhook hears of a failure and of the recovery, once each, also after an outage', async () => {
    const office = await open();
    const heard = [];
    let status = 200;
    const hook = createServer(async (request, reply) => {
      if (status === 200) heard.push(await json(request));
      reply.writeHead(status).end();
    });
    await once(hook.listen(0, '127.0.0.1'), 'listening');
    const tell = () =>
      Promise.all([1, 2].map(() => sendAlerts({ ...office.services, notifyUrl: `http://127.0.0.1:${port}` })));
    const { port } = hook.address();
    const runWith = async (content) => {
      office.bench.write({ 'in/log.csv': content });
      await trigger(office.services, 'p', {});
      await office.work();
      await tell();
    };
    await office.submit(plain('0 0 1 1 *', { types: { id: 'integer' } }));
    for (const id of ['<!channel>', 'x', '1', '2']) await runWith(`id,at\n${id},\n`);
    expect(heard.map(({ event, text }) => [event, text])).toEqual([
      ['failed', expect.stringContaining('"&lt;!channel&gt;" does not fit')],
      ['recovered', expect.stringContaining('job p has recovered')],
    ]);
    const { ledger, now } = office.services;
    const tellLater = (millis) => office.at(now() + millis).then(tell);

    status = 503;
    await runWith('id,at\nx,\n');
    await office.at(now() + 1);
    await runWith('id,at\n3,\n');
    status = 200;
    await tellLater(HOUR);
    expect(heard.slice(2).map(({ event }) => event)).toEqual(['failed', 'recovered']);

    hook.close().closeAllConnections();
    await runWith('id,at\nx,\n');
    const [{ run }] = await ledger.list('alert');
    await tellLater(24 * HOUR);
    expect([await ledger.list('alert'), (await ledger.log(run)).at(-1).message]).toEqual([
      [],
      expect.stringMatching(/"failed".*given up/),
    ]);
  });

  test('a deleted job keeps its data, an import goes on from its cursor, and old runs are pruned', async () => {
    const office = await open();
    await office.submit(windowed('0 0 * * *'));
    const exported = { format: 1, jobs: await office.services.ledger.list('job') };
    await office.at('2026-03-11T06:00Z');
    await office.work();
    await office.at('2026-03-12T06:00Z');
    await deleteJob(office.services, 'w');
    expect([(await office.runs()).map((run) => run.status), await ids(office.bench)]).toEqual([
      ['succeeded', 'cancelled'],
      '10',
    ]);

    await office.at('2026-04-11T00:00Z');
    await prune(office.services);
    expect((await office.runs()).map((run) => run.status)).toEqual(['cancelled']);
    await expect(importJobs(office.services, { ...exported, format: 3 })).rejects.toThrow(/format 3/);
    await importJobs(office.services, exported);
    expect((await jobDetail(office.services, 'w')).cursor).toBe('2026-03-10T00:00:00.000Z');
  });

  test("the sweep ends a run that no worker carries on, and spares a live one and others' files", async () => {
    const office = await open();
    const { ledger, now } = office.services;
    for (const [name, timeout] of [
      ['dead', '1m'],
      ['live', '6h'],
    ]) {
      const { run } = await office.submit({ name, timeout, sources: ['in/log.csv'] });
      await ledger.updateRun(run.id, (record) => ({
        ...record,
        status: 'running',
        startedAt: new Date(now()).toISOString(),
      }));
      office.bench.write({ [`store/_unionyard/runs/${run.id}/plan-0/staged/${name}`]: '' });
    }
    office.bench.write({
      'store/_unionyard/runs/local-a/lease.json': { until: now() },
      'store/_unionyard/runs/local-b/lease.json': { until: now() + 2 * HOUR },
      'store/w/c/out/theirs.csv': '',
    });
    await office.at(now() + HOUR);
    await sweepLeftovers(office.services);
    rmSync(office.bench.path('store/_unionyard/marks'), { recursive: true });
    expect(
      office.bench
        .files('store')
        .map((path) => path.replace(/.*staged\//, ''))
        .sort(),
    ).toEqual(['_unionyard/runs/local-b/lease.json', 'live', 'w/c/out/theirs.csv']);
    expect((await office.runs({ job: 'dead' }))[0].error.code).toBe('timed_out');
  });
});
