import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { footerBytes } from '../../worker/formats/parquet/footer.ts';
import { localFooter } from '../../worker/formats/parquet/local-files.ts';
import { Bench, readParquet, sql } from '../support/in-process.ts';

const GROUP_ROWS = 2048;
const GROUPS = 6;
const LONG = 'x'.repeat(20);

// Every column rises with `id`, so that each row group has a range of its own.
const ROWS = `SELECT id, id // ${GROUP_ROWS} AS block,
    CASE WHEN id NOT IN (100, 9000) AND block <> 2 THEN id - 5000 END AS gappy,
    (id * 500000)::UINT64 + 9223372033854775808::UINT64 AS unsigned,
    ((id - 5000) * 0.01)::DECIMAL(30,2) AS amount,
    CASE WHEN id % 5000 = 1 THEN 'NaN'::DOUBLE ELSE id - 5000 END AS ratio,
    CASE WHEN id % ${GROUP_ROWS} = 7 AND block = 1 THEN 'é' ELSE ['a', 'b', 'c', 'z', 'ü', '😀'][block + 1] END AS word,
    '${LONG}' || lpad(id::VARCHAR, 5, '0') AS long,
    TIMESTAMP '2024-01-01' + to_minutes(id) AS seen
  FROM range(${GROUPS * GROUP_ROWS}) t(id)`;

const CONSTANTS = {
  id: ['0', '2047', '2048', '5000', '10240', '12287'],
  block: ['0', '3', '5'],
  gappy: ['-5000', '0', '1144', '9000'],
  unsigned: ['0', '9223372036854775807'],
  amount: ['-50', '-9.04', '0', '11.44'],
  ratio: ['-5000', '0', '8000'],
  word: ["'a'", "'b'", "'z'", "'é'", "'😀'"],
  long: [`'${LONG}'`, `'${LONG}04096'`, "'y'"],
  seen: ["'2024-01-01'", "'2024-01-02 10:08:00'", "'2024-01-07'"],
};

const comparison = fc.constantFrom(...Object.entries(CONSTANTS)).chain(([name, constants]) => {
  const value = fc.constantFrom(...constants);
  const operator = fc.constantFrom('<', '<=', '>', '>=', '=', '<>');
  return fc.oneof(
    { weight: 4, arbitrary: fc.tuple(operator, value).map(([sign, other]) => `${name} ${sign} ${other}`) },
    fc.tuple(value, value).map(([low, high]) => `${name} between ${low} and ${high}`),
    fc.tuple(value, value).map((items) => `${name} not in (${items.join(', ')})`),
    fc.constantFrom(`${name} is null`, `${name} is not null`),
  );
});
const condition = fc.oneof(
  comparison,
  comparison.map((inner) => `not (${inner})`),
  fc.tuple(comparison, fc.constantFrom('and', 'or'), comparison).map((parts) => parts.join(' ')),
);

const bounded = (min, max) => ({ min: Buffer.from(min), max: Buffer.from(max) });
const NAN = Buffer.from(Float64Array.of(Number.NaN).buffer);

/** Each writer's name, and what it gets wrong in the statistics of a column. */
const WRITERS = {
  sound: { createdBy: 'DuckDB version v1.4.0', faults: {} },
  signed: { createdBy: 'parquet-mr version 1.8.1', faults: { word: () => bounded('é', 'b') } },
  decimals: {
    createdBy: 'parquet-cpp version 1.5.1-SNAPSHOT',
    faults: { amount: ({ min }) => ({ max: min }), ratio: () => ({ min: NAN, max: NAN }) },
  },
  shortened: {
    createdBy: 'some-writer version 1.0.0',
    faults: { long: () => ({ ...bounded(LONG, LONG), maxExact: undefined }) },
  },
};

async function write(bench, name, { createdBy, faults }) {
  await bench.parquet(name, ROWS, `ROW_GROUP_SIZE ${GROUP_ROWS}`);
  const path = bench.path(name);
  const { footer } = await localFooter(path);
  for (const { chunks } of footer.groups) {
    for (const [at, column] of footer.columns.entries())
      Object.assign(chunks[at].statistics, faults[column.name]?.(chunks[at].statistics));
  }
  const body = readFileSync(path).subarray(0, footer.groups.at(-1).chunks.at(-1).end);
  writeFileSync(path, Buffer.concat([body, footerBytes({ ...footer, createdBy })]));
}

test('a filter keeps the rows that the engine keeps, whatever a writer has got wrong in its statistics', async () => {
  const bench = new Bench();
  for (const [name, writer] of Object.entries(WRITERS)) await write(bench, `${name}.parquet`, writer);
  const ways = new Set();
  const agrees = async (writer, where) => {
    const source = { path: `${writer}.parquet`, where, columns: ['id'] };
    const result = await bench.export({ sources: [source], target: { format: 'parquet' } });
    const [[expected]] = await sql(
      `SELECT coalesce(string_agg(id, ',' ORDER BY id), '') FROM (${ROWS}) WHERE ${where}`,
    );
    const ids = (await readParquet(result.bytes)).rows.map(({ id }) => id);
    ways.add(result.partitions.spliced > 0);
    expect(ids.join()).toBe(expected);
    expect(result.sources[0]).toMatchObject({ read: GROUPS * GROUP_ROWS, filtered: GROUPS * GROUP_ROWS - ids.length });
  };
  const examples = [
    ['sound', 'gappy > -6000'],
    ['sound', 'ratio < 8000'],
    ['sound', 'ratio > 8000'],
    ['sound', 'unsigned > 9223372036854775807'],
    ['signed', "word = 'c'"],
    ['decimals', 'amount > 0'],
    ['decimals', 'ratio > 0'],
    ['shortened', `long > '${LONG}04096'`],
  ];
  const property = fc.asyncProperty(fc.constantFrom(...Object.keys(WRITERS)), condition, agrees);
  await fc.assert(property, { seed: 19, numRuns: 50, examples, endOnFailure: true });
  expect(ways.size).toBe(2);
}, 180_000);

test.each([
  { where: 'id between 3000 and 9000' },
  { time: { column: 'seen', from: '2024-01-03T02:00:00Z', before: '2024-01-07T06:01:00Z' } },
])('%j splices the row groups inside it, and neither reads nor checks rows outside it', async (filter) => {
  const bench = new Bench();
  await write(bench, 'in.parquet', WRITERS.sound);
  const { footer } = await localFooter(bench.path('in.parquet'));
  const { chunks } = footer.groups[0];
  writeFileSync(
    bench.path('in.parquet'),
    readFileSync(bench.path('in.parquet')).fill(0xff, chunks[0].start, chunks.at(-1).end),
  );

  const checks = { rules: { inside: 'id >= 3000' }, unique: ['id'] };
  const record = await bench.publish({ sources: [{ path: 'in.parquet', ...filter }], checks });
  expect(record.partitions).toMatchObject({ total: 1, spliced: 1 });
  expect((await bench.rows()).map(([id]) => Number(id))).toEqual(Array.from({ length: 6001 }, (_, at) => 3000 + at));
});
