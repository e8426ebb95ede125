import { expect, inject, test } from 'vitest';
import { Bench, TARGET } from '../support/in-process.ts';
import { kill } from '../support/servers.mjs';

test('with two schedulers, one of them killed, every source row is appended exactly once', async () => {
  const yard = new Bench({}, { redis: inject('redis') });
  const [first, second] = [await yard.start('scheduler'), await yard.start('scheduler'), await yard.start('worker')];
  const start = Date.now() + 4000;
  const times = Array.from({ length: 40 }, (_, at) => new Date(start + at * 250).toISOString());
  const job = {
    name: 'ticks',
    // The windows before the first row and after the last have none.
    sources: [{ path: 'in/log.csv', optional: true, time: { column: 'at', last: 'period' } }],
    target: { ...TARGET, mode: 'append' },
    schedule: { cron: '*/2 * * * * *' },
  };
  yard.write({ 'in/log.csv': `id,at\n${times.map((time, id) => `${id},${time}\n`).join('')}`, 'job.json': job });
  expect((await yard.cli('submit', 'job.json')).stdout).toMatch(/Saved.[\s\S]*Every 2 seconds.*UTC[\s\S]*Next runs/);
  const { since } = await yard.json('jobs', 'show', 'ticks');

  await expect.poll(async () => (await yard.catalog.current('w/c/out'))?.rows).toBeGreaterThan(0);
  await kill(second.child);
  yard.env.UNIONYARD_URL = first.url;
  const published = async () => (await yard.catalog.current('w/c/out')).batches.at(-1).window.before;
  await expect.poll(async () => (await published()) > times.at(-1)).toBe(true);
  await yard.json('jobs', 'pause', 'ticks');

  expect((await yard.rows()).map(([id]) => Number(id))).toEqual([...times.keys()].filter((id) => times[id] >= since));
  const fires = (await yard.json('runs', 'list', '--limit', '500')).map((run) => Date.parse(run.scheduledAt)).sort();
  expect(fires).toEqual(fires.map((_, at) => Date.parse(since) + (at + 1) * 2000));

  yard.write({ 'jobs.json': (await yard.cli('jobs', 'export')).stdout });
  await yard.json('jobs', 'delete', 'ticks');
  expect([await yard.json('jobs', 'import', 'jobs.json'), (await yard.cli('jobs', 'list')).stdout]).toEqual([
    ['ticks'],
    expect.stringMatching(/ticks +w\/c\/out .* paused +succeeded/),
  ]);
  expect(
    (
      await yard.cli(
        'jobs',
        'backfill',
        'ticks',
        '--from',
        since,
        '--before',
        new Date(fires[1]).toISOString(),
        '--all',
        '--dry-run',
      )
    ).stdout,
  ).toMatch(/^Would run 2 windows/);
});
