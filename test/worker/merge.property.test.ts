import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Bench, OUT, sorted } from '../support/in-process.ts';

type Row = { shop: string; id: number; at: number | null; note: string };

/** Letters whose order differs between UTF-8 and UTF-16, so that bounds of text are put to the test. */
const SHOPS = ['a', 'z', '\uff21', '\u{1f600}'];

const row = fc.record({
  shop: fc.constantFrom(...SHOPS),
  id: fc.integer({ min: 8, max: 12 }),
  at: fc.option(fc.integer({ min: 7, max: 12 })),
});
const file = fc.array(row, { minLength: 1, maxLength: 8 });
const setUp = fc.record({
  format: fc.constantFrom('parquet', 'csv'),
  // One task for each piece; a small delivery that several probes read; one task for all.
  partitionSize: fc.constantFrom('1', '64', '16MB'),
  runs: fc.array(fc.array(file, { minLength: 1, maxLength: 3 }), { minLength: 2, maxLength: 4 }),
});

/** The dataset as a map, to which one run's rows are applied in order. It gives what the run must report. */
function apply(model: Map<string, Row>, rows: Row[]) {
  const before = new Map(model);
  for (const next of rows) {
    const key = `${next.shop} ${next.id}`;
    if ((next.at ?? -Infinity) >= (model.get(key)?.at ?? -Infinity)) model.set(key, next);
  }
  const inserted = model.size - before.size;
  const updated = [...before].filter(([key, was]) => model.get(key) !== was).length;
  return { inserted, updated, ignored: rows.length - inserted - updated, deleted: 0 };
}

const cellsOf = ({ shop, id, at, note }: Row) => [shop, String(id), at === null ? null : String(at), note];

async function mergeAll(format: string, partitionSize: string, runs: Row[][][]) {
  const bench = new Bench({}, { env: { UNIONYARD_PARTITION_SIZE: partitionSize } });
  const union = {
    sources: [{ path: 'drop', stableFor: '0s' }],
    types: { shop: 'text', id: 'integer', at: 'integer' },
    key: ['shop', 'id'],
    latestBy: 'at',
    parallelism: 3,
  };
  const model = new Map<string, Row>();
  for (const [number, files] of runs.entries()) {
    for (const [at, rows] of files.entries()) {
      const lines = rows.map((each) => `${cellsOf(each).join(',')}\n`);
      bench.write({ [`drop/${number}-${at}.csv`]: `shop,id,at,note\n${lines.join('')}` });
    }
    const { merged } = await bench.publish({ ...union, name: 'feed', target: { mode: 'merge', format } });
    expect(merged).toEqual(apply(model, files.flat()));
    expect((await bench.catalog.current(OUT)).rows).toBe(model.size);
  }
  const held = sorted(await bench.rows());
  expect(held).toEqual(sorted([...model.values()].map(cellsOf)));
  expect(held).toEqual(sorted((await bench.union({ ...union, operation: 'latest' })).rows));
  return held;
}

test('a merge holds what latest gives over all deliveries, ties and nulls included', { timeout: 180_000 }, async () => {
  await fc.assert(
    fc.asyncProperty(setUp, async ({ format, partitionSize, runs }) => {
      let serial = 0;
      const noted = runs.map((files) => files.map((rows) => rows.map((each) => ({ ...each, note: `n${serial++}` }))));
      await mergeAll(format, partitionSize, noted);
    }),
    { seed: 15, numRuns: 7, endOnFailure: true },
  );
});

test('with distinct latestBy values, the order and grouping of deliveries do not matter', {
  timeout: 180_000,
}, async () => {
  const numbered = fc.array(file, { minLength: 3, maxLength: 5 }).map((files) => {
    let serial = 0;
    return files.map((rows) => rows.map((each): Row => ({ ...each, at: ++serial, note: `n${serial}` })));
  });
  const shuffled = numbered.chain((files) =>
    fc.record({
      files: fc.constant(files),
      order: fc.shuffledSubarray(files, { minLength: files.length }),
      startsRun: fc.array(fc.boolean(), { minLength: files.length, maxLength: files.length }),
    }),
  );
  await fc.assert(
    fc.asyncProperty(shuffled, async ({ files, order, startsRun }) => {
      const runs: Row[][][] = [];
      for (const [at, rows] of order.entries()) {
        if (at === 0 || startsRun[at]) runs.push([]);
        runs.at(-1).push(rows);
      }
      const inOrder = new Map<string, Row>();
      apply(inOrder, files.flat());
      expect(await mergeAll('parquet', '1', runs)).toEqual(sorted([...inOrder.values()].map(cellsOf)));
    }),
    { seed: 15, numRuns: 5, endOnFailure: true },
  );
});
