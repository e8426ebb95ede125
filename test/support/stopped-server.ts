import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { inject } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { Bench } from './in-process.ts';
import { until } from './servers.mjs';
import { ROOT, TOKEN } from './yard.mjs';

export const LEDGERS = ['embedded', 'redis'];

/** Where the servers that wrote the fixtures had their store and home. */
const FIRST_FOLDER = '/srv/unionyard';

/** Gives a bench's Redis a fixture's keys, from the commands that rebuild them. */
export async function loadRedis(bench, commands, edit) {
  const redis = new Redis(bench.env.UNIONYARD_REDIS_URL);
  for (const [command, key, ...values] of JSON.parse(readFileSync(commands, 'utf8')))
    await redis.call(command, `${bench.env.UNIONYARD_REDIS_PREFIX}:${key}`, ...values.map(edit));
  redis.disconnect();
}

/** Unpacks what a stopped server left, and starts today's on it. */
export async function carryOn(fixture, ledger) {
  const env = { UNIONYARD_KEEP_RUNS_DAYS: '36500', UNIONYARD_TOKEN: TOKEN };
  const bench = new Bench({}, { redis: ledger === 'redis' && inject('redis'), env });
  execFileSync('tar', ['-xzf', join(ROOT, 'test/fixtures', fixture, `${ledger}.tar.gz`), '-C', bench.folder]);

  // A task that is under way names its files by their whole paths.
  const moved = (text) => text.replaceAll(FIRST_FOLDER, bench.folder);
  for (const name of bench.files('store/_unionyard/runs').filter((each) => each.includes('/tasks/'))) {
    const path = bench.path(`store/_unionyard/runs/${name}`);
    writeFileSync(path, moved(readFileSync(path, 'utf8')));
  }
  if (ledger === 'redis') await loadRedis(bench, bench.path('ledger.redis.json'), moved);

  const { url } = await bench.start('serve');
  const client = new Client({ url, token: TOKEN });
  const endedRuns = () =>
    until('the runs to end', async () => {
      const { runs } = await client.runs();
      return runs.every((run) => run.finishedAt) && runs;
    });
  return { bench, client, url, endedRuns };
}
