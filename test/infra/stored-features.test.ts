import { expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { deltaPeer } from '../support/delta-peer.ts';
import { sorted } from '../support/in-process.ts';
import { until } from '../support/servers.mjs';
import { carryOn, LEDGERS } from '../support/stopped-server.ts';

// test/fixtures/README.md says what the fixture holds.

const VIEWER_TOKENS = {
  embedded: 'uy_dashboard_1c5860ac62c4eba00b13b12f2b2093025df590b99f795dc835d2d14eb855053f',
  redis: 'uy_dashboard_a9686216895d1c9c5c266303c083e7da72acc792f1eb7317701cd7d558ccdda9',
};
const delta = deltaPeer();

/** Each day sends the key 1 again, and a new one. */
function ordersOf(day) {
  const date = `2026-03-${String(day).padStart(2, '0')}`;
  return [
    ['1', 'eu', date],
    [String(day + 1), day % 2 ? 'us' : 'eu', date],
  ];
}

const ordersUpTo = (lastDay) => Array.from({ length: lastDay }, (_, at) => ordersOf(at + 1)).flat();
const latestOf = (rows) => [...new Map(rows.map((row) => [row[0], row])).values()];

test.for(LEDGERS)('the jobs, triggers and tokens of format 2 carry on (%s)', async (ledger) => {
  const { bench, client, url, endedRuns } = await carryOn('format-2-features', ledger);
  const rowsOf = async (name) => sorted(await bench.rows(`shop/curated/${name}`));
  const successesOf = async (job) => (await client.runs({ job, status: 'succeeded' })).runs.length;
  expect(await new Client({ url, token: VIEWER_TOKENS[ledger] }).me()).toMatchObject({
    name: 'dashboard',
    role: 'viewer',
  });
  expect((await client.runs({ status: 'waiting' })).runs).toMatchObject([{ job: 'waiting' }]);
  expect((await client.runs({ job: 'checked' })).runs[0]).toMatchObject({
    checks: Array(3).fill({ status: 'passed' }),
    badFiles: [{ file: 'shop/raw/mixed/cut.csv' }],
  });

  bench.write({
    'store/shop/raw/orders/2026-03-12.csv': `id,region,day\n${ordersOf(12).join('\n')}\n`,
    'store/shop/raw/mixed/3.csv': 'id,amount\n5,5\n6,worse\n',
    'store/shop/raw/late/1.done': '',
  });
  for (const name of ['merged', 'partitioned', 'table', 'checked']) await client.trigger(name);
  await client.resume('following');
  await client.backfill('daily', { from: '2026-03-01', before: '2026-03-04' });
  await until('the follower', async () => (await successesOf('following')) === 3);
  await until('the arrival', async () => (await bench.catalog.current('shop/curated/arriving')).number === 2);
  expect((await endedRuns()).filter(({ status }) => status !== 'succeeded')).toEqual([]);

  const orders = ordersUpTo(12);
  const expected = {
    merged: latestOf(orders),
    table: latestOf(orders),
    partitioned: orders,
    arriving: orders,
    daily: ordersUpTo(3),
    following: ordersUpTo(3),
    waiting: [['1']],
    checked: ['1', '3', '4', '5'].map((id) => [id, id]),
  };
  for (const [name, rows] of Object.entries(expected)) expect(await rowsOf(name), name).toEqual(sorted(rows));
  expect(await rowsOf('rejects')).toHaveLength(3);
  const inTable = 'rows(query("SELECT CAST(id AS TEXT), region, day FROM t"))';
  expect(sorted(await delta(`${bench.store}/shop/curated/table`, inTable))).toEqual(sorted(latestOf(orders)));

  bench.write({ 'store/shop/raw/mixed/4.csv': 'id,amount\n1,7\n' });
  expect((await client.wait((await client.trigger('checked')).id)).error).toMatchObject({ code: 'check_failed' });
});
