import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { restore } from '../../infra/catalog/restore.ts';
import { sendAlerts } from '../../scheduler/alerts.ts';
import { backfill } from '../../scheduler/backfill.ts';
import { reviewGaps, reviewGapsSoon, watchOverdue } from '../../scheduler/health.ts';
import { listJobs } from '../../scheduler/job-views.ts';
import { setPaused, trigger } from '../../scheduler/jobs.ts';
import { openMetrics } from '../../scheduler/metrics.ts';
import { BACK_ENDS } from '../support/back-ends.ts';
import { OUT } from '../support/in-process.ts';
import { openOffice } from '../support/office.ts';
import { onCleanUp } from '../support/yard.mjs';

const dayFile = (day, id = day) => ({ [`in/drop/2026-03-${day}.csv`]: `id,day\n${id},2026-03-${day}\n` });
const DAILY = {
  name: 'd',
  sources: [{ path: 'in/drop', stableFor: '0s' }],
  types: { id: 'integer' },
  target: { mode: 'append' },
  schedule: { cron: '0 2 * * *' },
};
const WINDOWED = { ...DAILY, sources: [{ ...DAILY.sources[0], time: { last: 'period' } }] };

describe.each(BACK_ENDS)('%s', (_, backEnd) => {
  async function open(job, files) {
    const office = await openOffice(backEnd, '2026-03-10T06:00Z', files);
    const heard = [];
    const hook = createServer(async (request, reply) => reply.end(String(heard.push(await json(request)))));
    await once(hook.listen(0, '127.0.0.1'), 'listening');
    onCleanUp(() => hook.close().closeAllConnections());
    const services = { ...office.services, notifyUrl: `http://127.0.0.1:${hook.address().port}` };
    await office.submit(job);
    return {
      ...office,
      heard,
      /** Lets two schedulers and a worker do all that is due. It gives what the webhook has heard, and the jobs' problems. */
      async until(time) {
        const told = heard.length;
        await office.at(`2026-03-${time}Z`);
        await office.work();
        for (const pass of [watchOverdue, reviewGaps, reviewGaps, sendAlerts])
          await Promise.all([pass(services), pass(services)]);
        const problems = (await listJobs(services)).map((each) => each.problems.join());
        return [heard.slice(told).map(({ event }) => event), ...problems].map(String);
      },
    };
  }

  test('a job that succeeds without new rows becomes overdue, once, until rows come', async () => {
    const { until, bench, heard, services } = await open({ ...DAILY, expect: { newRowsEvery: '26h' } }, dayFile(10));
    expect([await until('11T02:00'), await until('12T04:00')]).toEqual([
      ['', ''],
      ['', ''],
    ]);
    expect(await until('12T04:01')).toEqual(['overdue', 'overdue']);
    expect(heard[0]).toMatchObject({ job: 'd', run: null, lastNewRowsAt: '2026-03-11T02:00:00.000Z' });
    expect(await until('13T02:00')).toEqual(['', 'overdue']);
    bench.write(dayFile(13));
    expect(await until('14T02:00')).toEqual(['recovered', '']);

    await setPaused(services, 'd', true);
    expect(await until('16T02:00')).toEqual(['', 'overdue']);
    await setPaused(services, 'd', false);
    expect(await until('16T03:00')).toEqual(['overdue', 'overdue']);
  });

  test('"expect" counts from when it was added, can be loosened, and needs a schedule', async () => {
    const yearly = { ...DAILY, schedule: { cron: '0 0 1 1 *' } };
    const { until, submit } = await open(yearly, dayFile(10));
    await until('20T00:00');
    await submit({ ...yearly, expect: { newRowsEvery: '1d' } });
    expect([await until('20T23:00'), await until('21T01:00')]).toEqual([
      ['', ''],
      ['overdue', 'overdue'],
    ]);
    await submit({ ...yearly, expect: { newRowsEvery: '1w' } });
    expect(await until('21T02:00')).toEqual(['recovered', '']);
    await expect(submit({ ...DAILY, schedule: undefined, expect: { newRowsEvery: '1d' } })).rejects.toThrow(/needs a/);
  });

  test('a job has recovered only when no window is missing, and what follows it lacks them too', async () => {
    const { until, bench, services, submit } = await open(WINDOWED, { ...dayFile('09'), ...dayFile(10) });
    await until('11T02:00');
    const sources = [{ dataset: OUT, time: { column: 'day', last: 'period' } }];
    await submit({ name: 'f', sources, target: { dataset: 'f', mode: 'append' }, schedule: { after: ['d'] } });
    bench.write({ ...dayFile(11, 'x'), ...dayFile(12) });
    expect(await until('12T02:00')).toEqual(['failed', 'failed,missing windows', 'missing windows,stale input']);
    expect(await until('13T02:00')).toEqual(['', 'missing windows', 'missing windows']);
    bench.write(dayFile(11));
    await backfill(services, 'd', { from: '2026-03-11T02:00', before: '2026-03-12T02:00' });
    expect(await until('13T03:00')).toEqual(['recovered', '', '']);
  });

  test('a window that a restore took away, or for which no file came, is missing', async () => {
    const { until, bench, services } = await open(WINDOWED, { ...dayFile('09'), ...dayFile(10), ...dayFile(11) });
    expect(await until('12T02:00')).toEqual(['', '']);
    await restore(bench.catalog, OUT, 1, services.now());
    expect(await until('12T02:11')).toEqual(['', 'missing windows']);
    await backfill(services, 'd', { from: '2026-03-11T02:00', before: '2026-03-12T02:00' });
    expect([await until('12T02:12'), await until('13T02:00')]).toEqual([
      ['', ''],
      ['missing', 'missing windows'],
    ]);
  });

  test("the server's own restore shows among a job's problems at once", async () => {
    const { until, bench, services } = await open(WINDOWED, { ...dayFile('09'), ...dayFile(10), ...dayFile(11) });
    await until('12T02:00');
    await restore(bench.catalog, OUT, 1, services.now());
    await reviewGapsSoon(services, OUT);
    expect(await until('12T02:01')).toEqual(['', 'missing windows']);
  });

  test.each(['append', 'replace'])('days without a file are told once, and so is their end (%s)', async (mode) => {
    const { until, bench, services, heard } = await open(
      { ...WINDOWED, target: { mode } },
      { ...dayFile('09'), ...dayFile(10) },
    );
    expect(await until('11T02:00')).toEqual(['', '']);
    expect(await until('12T02:00')).toEqual(['missing', 'missing windows']);
    expect(heard[0].text).toContain('got no file for the window 2026-03-11T02:00');
    expect(await until('13T02:00')).toEqual(['', 'missing windows']);
    bench.write({ ...dayFile(11), ...dayFile(12) });
    await backfill(services, 'd', { from: '2026-03-11T02:00', before: '2026-03-13T02:00' });
    expect(await until('13T03:00')).toEqual(['recovered', '']);
  });

  test('bad rows, bad files and failed checks are told once, as text, and counted alike by every scheduler', async () => {
    const job = {
      ...DAILY,
      target: { mode: 'replace' },
      errorsInto: 'w/c/bad',
      badFiles: 'setAside',
      checks: { notNull: ['day'], rules: { small: 'id < 100' } },
    };
    const { until, bench, heard, services } = await open(job, dayFile(10));
    const runWith = async (files, time) => {
      bench.write(files);
      await trigger(services, 'd', {});
      return (await until(time))[0];
    };
    const badRow = { 'in/drop/a.csv': 'id,day\n1,2026-03-10\nx,2026-03-10\n' };
    expect(await runWith(badRow, '10T07:00')).toBe('rejected');
    expect(await runWith({ 'in/drop/<!here> @channel.parquet': 'PAR1 and no more' }, '10T07:01')).toBe('set_aside');
    expect(heard[1]).toMatchObject({ text: expect.stringContaining('&lt;!here&gt; @\u2060channel'), mrkdwn: false });
    expect(await runWith(dayFile(11), '10T07:02')).toBe('');
    expect(await runWith(dayFile(12, 500), '10T07:03')).toBe('failed');
    expect(await runWith({}, '10T07:04')).toBe('');
    expect(await runWith({ 'in/drop/2026-03-12.csv': 'id,day\n5,\n' }, '10T07:05')).toBe('failed');
    expect(heard.slice(2).map(({ failedChecks }) => failedChecks.map(({ name }) => name))).toEqual([
      ['small'],
      ['day'],
    ]);

    for (const metrics of [openMetrics(services), openMetrics(services)]) {
      const [text] = await Promise.all([metrics.read(), metrics.read()]).finally(metrics.close);
      const values = [...text.matchAll(/^unionyard_job_(\w+)\{name="d"\} (\S+)$/gm)].map(([, name, value]) => [
        name,
        +value,
      ]);
      expect(Object.fromEntries(values)).toMatchObject({
        rows_total: 2 + 3,
        rejected_rows_total: 1,
        files_set_aside_total: 1,
        failures_total: 3,
        last_new_rows_timestamp_seconds: Date.parse('2026-03-10T07:02Z') / 1000,
      });
    }
  });

  test('the next runs move on with the clock, across a clock change', async () => {
    const { until, services } = await open({ ...DAILY, timezone: 'Europe/Berlin' }, dayFile(10));
    await until('27T12:00');
    const [{ nextRuns }] = await listJobs(services);
    expect(nextRuns.map((time) => time.slice(5, 13)).join()).toBe('03-28T01,03-29T01,03-30T00,03-31T00,04-01T00');
  });
});
