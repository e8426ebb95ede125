import { describe, expect, test } from 'vitest';
import { takeTurn } from '../../infra/ledger/turns.ts';
import { backfill } from '../../scheduler/backfill.ts';
import { deleteJob, jobDetail, setPaused, trigger } from '../../scheduler/jobs.ts';
import { cancelRun } from '../../scheduler/runs.ts';
import { BACK_ENDS } from '../support/back-ends.ts';
import { never } from '../support/in-process.ts';
import { openOffice } from '../support/office.ts';

const YEARLY = { cron: '0 0 1 1 *' };
const head = (name) => ({
  name,
  sources: [`in/${name}.csv`],
  types: { id: 'integer' },
  target: { dataset: name },
  schedule: YEARLY,
});
const follower = (name, after) => ({
  name,
  sources: after.map((input) => ({ dataset: `w/c/${input}` })),
  target: { dataset: name },
  schedule: { after },
});
const daily = (name) => ({
  name,
  sources: [{ path: `in/${name}`, time: { last: 'period' } }],
  target: { dataset: name, mode: 'append' },
  schedule: { cron: '0 0 * * *' },
});
const windowFollower = (name, after, inputs = after) => ({
  name,
  sources: inputs.map((input) => ({ dataset: `w/c/${input}`, time: { column: 'day', last: 'period' } })),
  target: { dataset: name, mode: 'append' },
  schedule: { after },
});
const dayFile = (name, day) => ({ [`in/${name}/2026-03-${day}.csv`]: `id,day\n${day},2026-03-${day}\n` });

describe.each(BACK_ENDS)('%s', (_, backEnd) => {
  async function open(jobs, files = {}) {
    const office = await openOffice(backEnd, '2026-03-10T06:00Z', {
      'in/a.csv': 'id\n1\n',
      'in/b.csv': 'id\n2\n',
      ...files,
    });
    for (const job of jobs) await office.submit(job);
    const { services, bench } = office;
    return {
      ...office,
      async run(name, content) {
        if (content) bench.write({ [`in/${name}.csv`]: `id\n${content}\n` });
        const run = await trigger(services, name, {});
        await office.work();
        return run.id;
      },
      holds: async (name) => (await jobDetail(services, name)).heldBy.map(({ reason }) => reason),
      ids: async (name) => (await bench.rows(`w/c/${name}`)).map(([id]) => id).join(),
      days: async (job) => (await office.runs({ job })).map((run) => run.window.from.slice(8, 10)).sort(),
    };
  }

  test('a job runs once when all its inputs have succeeded with something new, and says what holds it up', async () => {
    const { services, run, runs, holds, ids } = await open([
      head('a'),
      head('b'),
      follower('c', ['a', 'b']),
      follower('d', ['c']),
    ]);
    const a = await run('a');
    expect([await runs({ job: 'c' }), await holds('c')]).toEqual([[], ['b has not succeeded yet.']]);
    const b = await run('b');
    expect(await runs({ job: 'c' })).toMatchObject([
      {
        trigger: 'after',
        causedBy: {
          runs: [
            { job: 'a', run: a },
            { job: 'b', run: b },
          ],
        },
      },
    ]);
    await run('a');
    await run('b');
    expect([(await runs({ job: 'c' })).length, await holds('c'), await ids('d')]).toEqual([1, [], '1,2']);

    const failed = await run('b', 'x');
    await run('a', '3');
    expect([await holds('c'), await ids('d')]).toEqual([[`b has failed (run ${failed}).`], '1,2']);
    expect(await holds('d')).toEqual([`b has failed (run ${failed}).`]);
    expect((await jobDetail(services, 'd')).problems).toEqual(['stale input']);
    await run('b', '4');
    expect(await holds('d')).toEqual([]);
    expect([(await runs({ job: 'd' })).length, await ids('d')]).toEqual([2, '3,4']);
  });

  test('it never starts beside an input, and one that is always busy gives way in the end', async () => {
    const { services, run, runs, holds, at, work } = await open([head('a'), follower('c', ['a'])]);
    await setPaused(services, 'c', true);
    await run('a');
    const [going, next] = [await trigger(services, 'a', {}), await trigger(services, 'a', {})].sort((x, y) =>
      x.id < y.id ? -1 : 1,
    );
    expect(await takeTurn(services, going)).toBe(true);
    await setPaused(services, 'c', false);
    await at('2026-03-10T06:02Z');
    expect([await runs({ job: 'c' }), await holds('c')]).toEqual([[], ['a is running.']]);
    await cancelRun(services, going.id);
    expect(await takeTurn(services, next)).toBe(false);
    await at('2026-03-10T06:03Z');
    expect([(await runs({ job: 'c' })).length, await takeTurn(services, next)]).toEqual([1, false]);
    await work();
    expect((await services.ledger.run(next.id)).status).toBe('succeeded');
  });

  test('a pause gathers successes into one run, and neither an edit nor a run by hand adds another', async () => {
    const { services, submit, run, runs, work, ids } = await open([head('a'), follower('c', ['a'])]);
    await setPaused(services, 'c', true);
    await run('a');
    await run('a', '5');
    await submit({ ...follower('c', ['a']), sourceColumn: 'from' });
    await setPaused(services, 'c', false);
    await work();
    await submit(follower('c', ['a']));
    await setPaused(services, 'c', true);
    await run('a', '6');
    await run('c');
    await setPaused(services, 'c', false);
    await work();
    expect([(await runs({ job: 'c' })).map((each) => each.trigger).sort(), await ids('c')]).toEqual([
      ['after', 'manual'],
      '6',
    ]);
  });

  test('a cycle, an unknown job and the deletion of an input are refused', async () => {
    const { services, submit } = await open([head('a'), follower('c', ['a'])]);
    await expect(submit({ ...head('a'), schedule: { after: ['c'] } })).rejects.toThrow(/cycle.*a -> c -> a/);
    await expect(submit({ ...head('b'), schedule: { after: ['aa'] } })).rejects.toThrow(/"aa".*Did you mean "a"/);
    await expect(submit({ ...head('b'), schedule: { ...YEARLY, after: ['a'] } })).rejects.toThrow(/Keep one/);
    await expect(submit(windowFollower('w', ['a']))).rejects.toThrow(/none of those has windows/);
    await expect(deleteJob(services, 'a')).rejects.toThrow(/"c" would never run again/);
    await deleteJob(services, 'c');
    await deleteJob(services, 'a');
  });

  test('windows are passed on once every input has them, and a backfill flows down the chain', async () => {
    const { services, bench, at, work, days, holds, ids } = await open(
      [daily('x'), daily('y'), windowFollower('z', ['x', 'y']), windowFollower('end', ['z'])],
      { ...dayFile('x', 10), ...dayFile('x', 11), ...dayFile('y', 11) },
    );
    const range = { from: '2026-03-10', before: '2026-03-11' };
    await at('2026-03-12T06:00Z');
    await work();
    expect([await days('z'), await days('end'), await holds('z')]).toEqual([
      ['11'],
      ['11'],
      [expect.stringMatching(/^y lacks the window 2026-03-10/)],
    ]);
    expect((await jobDetail(services, 'end')).missing).toMatchObject([{ before: '2026-03-11T00:00:00.000Z' }]);
    await expect(backfill(services, 'z', range)).rejects.toThrow(/y lacks the window.*jobs backfill y/);

    bench.write(dayFile('y', 10));
    await backfill(services, 'y', range);
    await work();
    expect([await days('end'), await holds('z'), (await jobDetail(services, 'end')).missing]).toEqual([
      ['10', '11'],
      [],
      [],
    ]);
    bench.write({ 'in/x/2026-03-10-late.csv': 'id,day\n99,2026-03-10\n' });
    await backfill(services, 'x', { ...range, all: true });
    await work();
    expect((await ids('end')).split(',').sort()).toEqual(['10', '10', '11', '11', '99']);
    await at('2026-03-13T06:00Z');
    await work();
    expect((await holds('z'))[0]).toMatch(/^x got no file for the window 2026-03-12/);
  });

  test("a follower is planned with a window that it has, whatever its input's schedule", async () => {
    const job = windowFollower('z', ['x']);
    const nightly = { ...daily('x'), schedule: { cron: '0 2 * * *' } };
    const { services, at, work, days } = await open([nightly, job], dayFile('x', 10));
    await at('2026-03-11T06:00Z');
    await work();
    const plan = await services.reader.plan((await jobDetail(services, 'z')).definition, never);
    expect([await days('z'), plan.conflicts]).toEqual([['10'], []]);
  });

  test('a window waits for an input without windows, and a job can move from the clock to "after" and back', async () => {
    const onClock = { ...windowFollower('z', ['x']), schedule: { cron: '0 0 * * *' } };
    const files = Object.assign({}, ...[9, 10, 11, 12].map((day) => dayFile('x', String(day).padStart(2, '0'))));
    const { submit, run, at, work, days, holds } = await open([daily('x'), head('a')], files);
    await run('x');
    await submit(onClock);
    await submit(windowFollower('z', ['x', 'a'], ['x']));
    await at('2026-03-12T06:00Z');
    await work();
    expect([await days('z'), await holds('z')]).toEqual([[], [expect.stringMatching(/^a has not succeeded since/)]]);
    await run('a');
    await submit(onClock);
    await at('2026-03-13T06:00Z');
    expect(await days('z')).toEqual(['10', '11', '12']);
  });
});
