import { readFileSync } from 'node:fs';
import parquetjs from 'parquetjs-lite';
import { beforeAll, describe, expect, test } from 'vitest';
import { Bench, readParquet, sql } from '../support/in-process.ts';

async function parquetOf(columns, amount) {
  const names = Object.keys(columns);
  const line = (_, row) => `${names.map((name) => columns[name].cell(row) ?? '')}\n`;
  const bench = new Bench({ 'f.csv': `${names}\n${Array.from({ length: amount }, line).join('')}` });
  const types = Object.fromEntries(names.map((name) => [name, columns[name].type]));
  const { file } = await bench.export({ sources: ['f.csv'], types, parallelism: 1, target: { format: 'parquet' } });
  return { file, csv: bench.path('f.csv') };
}

const statisticsOf = (file, name) =>
  sql(`SELECT stats_min_value, stats_max_value, stats_null_count, row_group_num_rows
       FROM parquet_metadata('${file}') WHERE path_in_schema = '${name}' ORDER BY row_group_id`);

describe('the statistics of', () => {
  const LONG = 'é'.repeat(100) + 'm'.repeat(200);
  /** A type, and its values from the least to the greatest. */
  const ORDERED = [
    ['boolean', 'false', 'true'],
    ['integer', '-9223372036854775808', '-1', '4294967295', '9223372036854775807'],
    ['integer', '2147483647', '2147483648', '4294967295'],
    ['decimal(4,2)', '-99.99', '-0.01', '1.50'],
    ['decimal(18,3)', '-4294967.297', '-0.001', '999999999999999.999'],
    ['decimal(38,1)', `-${'9'.repeat(37)}.9`, '-0.1', '12.8', '18446744073709551616.0'],
    ['double', '-1e+300', '-2.5', '1e+300'],
    ['double', '-2.5', '-1.5', '-0.5'],
    ['date', '0001-01-01', '1970-01-01', '9999-12-31'],
    ['timestamp', '1969-12-31 23:59:59.999999', '1970-01-01 00:00:00', '2024-02-29 10:00:00'],
    ['timestamptz', '1900-01-01 00:00:00+00', '2024-02-29 10:00:00+00'],
    ['timestamp_ns', '1969-12-31 23:59:59.999999999', '2024-02-29 10:00:00.000000001'],
    ['text', 'Z', 'abcd', 'abcde', 'é', '\uff5e', '🙂'],
  ];
  const OTHERS = {
    nan: ['double', '1.5', 'NaN', '-3.5'],
    long: ['text', `${LONG}a`, `${LONG}z`],
    inf: ['double', '-inf', '1.5', 'inf'],
    none: ['integer'],
  };
  let file = '';
  beforeAll(async () => {
    const all = [...ORDERED.map((each, at) => [`c${at}`, each]), ...Object.entries(OTHERS)];
    const columns = all.map(([name, [type, ...values]]) => [name, { type, cell: (row) => values[(row * 3 + 1) % 8] }]);
    ({ file } = await parquetOf({ ...Object.fromEntries(columns), row: { type: 'integer', cell: String } }, 8));
  });

  test.each(ORDERED.map(([type, ...values], at) => ({ type, values, name: `c${at}` })))(
    '$type in $name',
    async ({ values, name }) => {
      expect(await statisticsOf(file, name)).toEqual([[values[0], values.at(-1), String(8 - values.length), '8']]);
      expect(
        (
          await sql(`SELECT ${name}::VARCHAR FROM read_parquet('${file}') WHERE ${name} IS NOT NULL ORDER BY ${name}`)
        ).flat(),
      ).toEqual(values);
    },
  );

  test('a column with NaN hide no row from a filter', async () => {
    const counts = `SELECT count(*) FROM read_parquet('${file}') WHERE nan`;
    expect(await sql(`${counts} = 'NaN'::DOUBLE UNION ALL ${counts} < 0`)).toEqual([['1'], ['1']]);
  });

  test('a column with infinities hide none either', async () => {
    expect(await sql(`SELECT inf::VARCHAR FROM read_parquet('${file}') WHERE inf < 0 OR inf > 2 ORDER BY 1`)).toEqual([
      ['-inf'],
      ['inf'],
    ]);
  });

  test('long text are short, and enclose it', async () => {
    const [[min, max]] = await statisticsOf(file, 'long');
    expect([min <= `${LONG}a`, max >= `${LONG}z`, String(max).length < LONG.length]).toEqual([true, true, true]);
  });

  test('a column of nulls have no bounds', async () => {
    expect(await statisticsOf(file, 'none')).toEqual([[null, null, '8', '8']]);
  });
});

describe('several row groups, with a dictionary that overflows', () => {
  const ROWS = 80_000;
  const COLUMNS = {
    id: { type: 'integer', cell: (row) => row - 500 },
    word: { type: 'text', cell: (row) => `w${row < 30_000 ? row % 9 : row}` },
    share: { type: 'double', cell: (row) => (row % 7 === 0 ? null : (row % 300) / 4) },
    flag: { type: 'boolean', cell: (row) => (row % 5 === 0 ? null : row % 3 === 0) },
  };
  const lineOf = ({ id, word, share, flag }) => [id, word, share, flag].join();
  const firstWrongRow = (rows) =>
    rows.findIndex((row, at) => lineOf(row) !== `${Object.values(COLUMNS).map(({ cell }) => cell(at))}`);
  let made = { file: '', csv: '' };
  beforeAll(async () => {
    made = await parquetOf(COLUMNS, ROWS);
  });

  test('DuckDB finds the rows, and bounds that fit each group', async () => {
    expect(await sql(`FROM read_csv('${made.csv}') EXCEPT ALL FROM read_parquet('${made.file}')`)).toEqual([]);
    for (const name of Object.keys(COLUMNS)) {
      const actual = await sql(`SELECT min(${name})::VARCHAR, max(${name})::VARCHAR, count(*) - count(${name}), count(*)
        FROM read_parquet('${made.file}') GROUP BY id + 500 >= ${(await statisticsOf(made.file, name))[0][3]} ORDER BY min(id)`);
      expect(actual).toHaveLength(2);
      expect(JSON.stringify(await statisticsOf(made.file, name)).replaceAll('-0.0', '0.0')).toBe(
        JSON.stringify(actual),
      );
    }
  });

  test('hyparquet reads them', async () => {
    const { rows, metadata } = await readParquet(readFileSync(made.file));
    expect([rows.length, firstWrongRow(rows)]).toEqual([ROWS, -1]);
    const words = metadata.row_groups.map((group) => group.columns[1].meta_data);
    expect(words.map((chunk) => chunk.encodings.includes('PLAIN_DICTIONARY'))).toEqual([true, false]);
  });

  test('parquetjs-lite reads them', async () => {
    const cursor = (await parquetjs.ParquetReader.openBuffer(readFileSync(made.file))).getCursor();
    const rows = [];
    for (let row = await cursor.next(); row; row = await cursor.next()) rows.push(row);
    expect([rows.length, firstWrongRow(rows)]).toEqual([ROWS, -1]);
  });
});
