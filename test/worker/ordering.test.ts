import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Bench, readParquet, TINY } from '../support/in-process.ts';

const tinyBench = () => new Bench({}, { env: TINY });
const SORTED = { sources: ['in'], orderBy: ['n'] };
const numbers = (bench, name, from, before) =>
  bench.parquet(`in/${name}.parquet`, `SELECT n, '${name}' AS name FROM range(${from}, ${before}) t(n)`);

test('files that are in order and do not overlap are spliced, and their parts are used again', async () => {
  const bench = tinyBench();
  await numbers(bench, 'a', 3, 5);
  await numbers(bench, 'b', 1, 3);
  const first = await bench.publish(SORTED);
  expect(first.partitions).toMatchObject({ total: 2, spliced: 2 });
  expect((await bench.rows()).join(' ')).toBe('1,b 2,b 3,a 4,a');

  await numbers(bench, 'c', 0, 1);
  expect((await bench.publish(SORTED)).partitions).toMatchObject({ reused: 2, spliced: 1 });
  expect((await bench.rows()).join(' ')).toBe('0,c 1,b 2,b 3,a 4,a');

  await bench.publish({ ...SORTED, sources: [{ path: 'in', where: 'n % 2 = 0' }] });
  expect((await bench.rows()).join(' ')).toBe('0,c 2,b 4,a');

  await numbers(bench, 'd', 2, 4);
  expect((await bench.publish(SORTED)).partitions).toMatchObject({ reused: 0, spliced: 0 });
  expect((await bench.rows()).join(' ')).toBe('0,c 1,b 2,b 2,d 3,a 3,d 4,a');
});

test('two rows out of order are found wherever they lie', async () => {
  const bench = tinyBench();
  for (const late of [2048, 4096, 9999]) {
    const swapped = `CASE i WHEN ${late} THEN i - 1 WHEN ${late - 1} THEN i + 1 ELSE i END`;
    await bench.parquet('in/a.parquet', `SELECT ${swapped} AS n FROM range(10000) t(i)`);
    const { rows } = await bench.union(SORTED);
    expect(rows.findIndex(([n], at) => Number(n) !== at)).toBe(-1);
  }
});

const compare = (a, b, sign) => Number(a === null) - Number(b === null) || sign * (a - b);

test('rows come out as a stable sort gives them, with or without a sort', async () => {
  const key = fc.option(fc.integer({ min: 0, max: 6 }), { freq: 8 });
  const files = fc.array(fc.array(key, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 3 });
  const ways = new Set();
  const property = fc.asyncProperty(files, fc.constantFrom(1, -1), async (given, sign) => {
    const bench = tinyBench();
    const inFiles = given.map((keys, file) => keys.map((n, row) => ({ n, place: `${file}.${row}` })));
    for (const [file, rows] of inFiles.entries()) {
      const values = rows.map(({ n, place }) => `(${n}::INTEGER, '${place}')`);
      await bench.parquet(`in/${file}.parquet`, `FROM (VALUES ${values}) t(n, place)`);
    }
    const orderBy = [sign > 0 ? 'n' : 'n desc'];
    const { bytes, partitions } = await bench.export({ sources: ['in'], orderBy, target: { format: 'parquet' } });
    const expected = inFiles.flat().sort((a, b) => compare(a.n, b.n, sign));
    expect((await readParquet(bytes)).rows.map(({ place }) => place)).toEqual(expected.map(({ place }) => place));
    ways.add(partitions.spliced > 0);
  });
  const examples = [
    [
      [
        [2, 3],
        [1, 2],
      ],
      1,
    ],
    [
      [
        [1, 2],
        [2, 3],
      ],
      1,
    ],
    [
      [
        [1, null],
        [3, 2],
      ],
      -1,
    ],
  ];
  await fc.assert(property, { seed: 19, numRuns: 25, examples });
  expect(ways.size).toBe(2);
}, 180_000);

test('files that are each in order but overlap are merged without an exchange, and every row is counted once', async () => {
  const bench = new Bench({}, { env: { UNIONYARD_PARTITION_SIZE: '1kb' } });
  const ROWS = 40_000;
  const keys = { a: (row) => row >> 1, b: (row) => 5000 + row, c: (row) => row >> 3 };
  for (const [name, key] of Object.entries({ a: 'i >> 1', b: '5000 + i', c: 'i >> 3' })) {
    const amount = "CASE WHEN i = 30000 THEN 'none' ELSE i::VARCHAR END";
    const select = `SELECT ${key} AS n, '${name}' AS name, ${amount} AS amount FROM range(${ROWS}) t(i)`;
    await bench.parquet(`in/${name}.parquet`, select, 'ROW_GROUP_SIZE 2048');
  }
  const sources = [{ path: 'in', where: 'n % 7 <> 3' }];
  const run = await bench.publish({ ...SORTED, sources, types: { amount: 'integer' }, errorsInto: 'w/errors/rows' });

  expect(run.stages.map(({ name }) => name)).toEqual(['plan', 'order', 'rank', 'write', 'publish']);
  const all = Object.entries(keys).flatMap(([name, key]) =>
    Array.from({ length: ROWS }, (_, row) => [key(row), name, row]),
  );
  const expected = all.filter(([n, , row]) => n % 7 !== 3 && row !== 30_000).sort(([a], [b]) => a - b);
  expect((await bench.rows()).join(' ')).toBe(expected.join(' '));
  expect(run.sources).toMatchObject([{ read: 3 * ROWS, rejected: 3 }]);
  const rejects = await bench.union({ sources: [{ dataset: 'w/errors/rows', columns: ['line'] }] });
  expect(rejects.rows.flat()).toEqual(['30001', '30001', '30001']);
});
