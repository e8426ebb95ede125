import { expect, test } from 'vitest';
import { readParquet } from '../support/in-process.ts';
import { until } from '../support/servers.mjs';
import { carryOn, LEDGERS } from '../support/stopped-server.ts';

// test/fixtures/README.md says where each run stood when release 0.1.0 was killed.

const idsUpTo = (lastDay, rows = [1, 2]) =>
  Array.from({ length: lastDay }, (_, at) => rows.map((row) => `${at + 1}${row}`)).flat();

function modelOf(lastDay) {
  const ids = idsUpTo(lastDay);
  return {
    all: ids,
    drops: ids,
    sifted: ids,
    rejects: Array.from({ length: lastDay }, (_, at) => `bad${at + 1}`),
    daily: ids,
    timed: ids,
    once: idsUpTo(4),
    queried: idsUpTo(4, [2]),
  };
}

/** What another tool finds in each dataset's folder. */
async function found(bench) {
  const read = async (name) => {
    const parts = await Promise.all((await bench.parts(`shop/curated/${name}`)).map(({ bytes }) => readParquet(bytes)));
    return [name, parts.flatMap(({ rows }) => rows.map((row) => String(row.id ?? row.value))).sort()];
  };
  return Object.fromEntries(await Promise.all(Object.keys(modelOf(1)).map(read)));
}

const unsuccessful = (runs) => runs.filter(({ status }) => status !== 'succeeded');

test.for(LEDGERS)('the runs and jobs of a killed 0.1.0 carry on, with no row lost or doubled (%s)', async (ledger) => {
  const { bench, client, endedRuns } = await carryOn('format-1-mid-life', ledger);
  const runs = await endedRuns();
  expect(runs).toHaveLength(18);
  expect(unsuccessful(runs)).toEqual([]);
  expect(await found(bench)).toEqual(modelOf(4));

  bench.write({
    'store/shop/raw/orders/2026-03-05.csv':
      'id,amount,at\n51,1.50,2026-03-05T00:30:00Z\n52,20.00,2026-03-05T12:00:00Z\n',
    'store/shop/raw/mixed/2026-03-05.csv': 'id,amount\n51,1\n52,2\n53,bad5\n',
  });
  for (const name of ['all', 'drops', 'sifted']) await client.trigger(name);
  const daily = await client.backfill('daily', { from: '2026-03-01', before: '2026-03-06' });
  expect(daily.runs).toHaveLength(1);
  // The new file has a row for the last window that 0.1.0 had queued, so that one is run again.
  await client.backfill('timed', { from: '2026-03-04T01:00Z', before: '2026-03-06T01:00Z', all: true });
  expect(unsuccessful(await endedRuns())).toEqual([]);
  expect(await found(bench)).toEqual(modelOf(5));
  await until('the sweep', () => bench.files('store/_unionyard/runs').length === 0);
});
