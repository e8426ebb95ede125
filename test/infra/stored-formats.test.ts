import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Redis } from 'ioredis';
import { describe, expect, inject, test } from 'vitest';
import { DuckDbLedger } from '../../infra/ledger/duckdb-ledger.ts';
import { RedisLedger } from '../../infra/ledger/redis-ledger.ts';
import { ended } from '../../infra/ledger/turns.ts';
import { NO_OUTCOME, newRun } from '../../jobs/records/run-record.ts';
import { BACK_ENDS } from '../support/back-ends.ts';
import { Bench, sql } from '../support/in-process.ts';
import { loadRedis } from '../support/stopped-server.ts';
import { onCleanUp, ROOT } from '../support/yard.mjs';

async function restored(format, redisUrl, edit = (text) => text) {
  const fixture = join(ROOT, `test/fixtures/format-${format}`);
  const bench = new Bench({}, { redis: redisUrl, env: { UNIONYARD_KEEP_RUNS_DAYS: '36500' } });
  cpSync(join(fixture, 'store'), bench.store, { recursive: true });
  if (!redisUrl)
    return bench.write({ 'home/ledger.duckdb': gunzipSync(readFileSync(join(fixture, 'ledger.duckdb.gz'))) });
  await loadRedis(bench, join(fixture, 'ledger.redis.json'), edit);
  return bench;
}

describe.each([1, 2])('what format %i stored', (format) => {
  test('its datasets are whole, and an earlier version can be restored', async () => {
    const bench = await restored(format);
    const exported = async (name) => (await bench.cli('datasets', 'export', `shop/curated/${name}`)).stdout;
    const first = 'id,amount,day\n9007199254740993,1.50,2026-03-01\n';
    expect([await exported('all'), await exported('daily')]).toEqual([`${first}2,20.00,2026-03-02\n`, first]);
    await bench.json('datasets', 'restore', 'shop/curated/all', '1');
    expect(await exported('all')).toBe(first);
  });

  test.each([
    ['embedded', undefined],
    ['on Redis', inject('redis')],
  ])('its ledger has its jobs, runs and logs, and its job goes on without appending twice (%s)', async (_, redis) => {
    const bench = await restored(format, redis);
    await bench.start('serve');
    expect(await bench.json('jobs', 'list')).toMatchObject([
      { name: 'drops', paused: true, dataset: 'shop/curated/drops' },
    ]);
    const runs = await bench.json('runs', 'list');
    expect(runs).toMatchObject([
      { job: 'drops', status: 'succeeded', sources: [{ name: 'orders', files: expect.any(Number) }] },
    ]);
    expect((await bench.cli('runs', 'logs', runs[0].id)).stdout).toContain('Succeeded');
    bench.write({ 'store/shop/raw/orders/3.csv': 'id,amount,day\n3,3.00,2026-03-03\n' });
    await bench.json('jobs', 'trigger', 'drops', '--wait');
    expect((await bench.rows('shop/curated/drops')).map(([id]) => id)).toEqual(['9007199254740993', '2', '3']);
  });
});

test('the manifests of format 2 say which files a dataset holds, in each kept version', async () => {
  const bench = await restored(2);
  const many = 'shop/curated/many';
  const job = {
    name: 'many',
    sources: [{ dataset: 'shop/raw/pings' }],
    target: { workspace: 'shop', collection: 'curated', dataset: 'many', mode: 'append' },
  };
  await bench.json('datasets', 'restore', many, '2');
  expect(await bench.rows(many)).toHaveLength(65);
  bench.write({ 'store/shop/raw/pings/67.csv': 'id\n67\n' });
  expect(await bench.publish(job)).toMatchObject({ rows: 2, version: 5 });
  expect((await bench.rows(many)).flat()).toEqual(Array.from({ length: 67 }, (_, at) => String(at + 1)));
});

describe('format 1 becomes format 2, which release 0.1.0 refuses', () => {
  test('with the next version of a dataset', async () => {
    const bench = await restored(1);
    await bench.json('datasets', 'restore', 'shop/curated/all', '1');
    const formatOf = (number) =>
      JSON.parse(readFileSync(bench.catalog.layout.version('shop/curated/all', number))).format;
    expect([2, 3].map(formatOf)).toEqual([1, 2]);
  });

  const relabelled = (format1) => format1.replace('{"format":1,', '{"format":2,');

  test('for saved jobs, when an embedded ledger is opened', async () => {
    const path = (await restored(1)).path('home/ledger.duckdb');
    const stored = async () => {
      await sql(`ATTACH '${path}' AS ledger (READ_ONLY)`);
      const [[text]] = await sql("SELECT value FROM ledger.records WHERE kind = 'job'");
      await sql('DETACH ledger');
      return text;
    };
    const before = await stored();
    await (await DuckDbLedger.open(path)).close();
    expect([JSON.parse(before).format, await stored()]).toEqual([1, relabelled(before)]);
  });

  test('for saved jobs, when a ledger on Redis is opened', async () => {
    const url = inject('redis');
    const prefix = (await restored(1, url)).env.UNIONYARD_REDIS_PREFIX;
    const redis = new Redis(url);
    onCleanUp(() => redis.disconnect());
    const stored = () => redis.hget(`${prefix}:ledger:job`, 'drops');
    const before = await stored();
    await (await RedisLedger.open(url, prefix)).close();
    expect([JSON.parse(before).format, await stored()]).toEqual([1, relabelled(before)]);
  });
});

test.each(BACK_ENDS)('the fields that a later release adds to a run survive its changes (%s)', async (_, open) => {
  const { ledger } = await open();
  const at = '2026-03-01T00:00:00.000Z';
  const seed = { id: 'r', job: 'j', dataset: 'w/c/d', definition: {}, scheduledAt: at, createdAt: at, window: null };
  await ledger.createRun(newRun({ ...seed, later: [{ code: 'x' }] }));
  await ledger.updateRun('r', (run) => ended(run, { outcome: { ...NO_OUTCOME, merged: 3 } }, 0));
  expect(await ledger.run('r')).toMatchObject({ status: 'succeeded', later: [{ code: 'x' }], merged: 3 });
});

describe('a newer format is refused by name', () => {
  const newer = (text) => text.replace('{"format":2,', '{"format":3,');

  test('in a version file', async () => {
    const bench = await restored(2);
    const file = 'store/_unionyard/datasets/shop/curated/all/versions/0000000002.json';
    bench.write({ [file]: newer(readFileSync(bench.path(file), 'utf8')) });
    expect((await bench.cli('datasets', 'export', 'shop/curated/all')).stderr).toMatch(
      /Version 2 of shop\/curated\/all has format 3.*Upgrade/,
    );
  });

  test('and so is a feature that a version requires', async () => {
    const bench = await restored(2);
    const file = 'store/_unionyard/datasets/shop/curated/all/versions/0000000002.json';
    bench.write({ [file]: { ...JSON.parse(readFileSync(bench.path(file), 'utf8')), requires: ['holograms'] } });
    await expect(bench.rows('shop/curated/all')).rejects.toThrow(/Version 2 of .* requires holograms.*Upgrade/);
  });

  test('in the ledger', async () => {
    await expect((await restored(2, inject('redis'), newer)).start('serve')).rejects.toThrow(
      /ledger has format 3.*Upgrade/,
    );
  });
});
