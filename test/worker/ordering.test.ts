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
