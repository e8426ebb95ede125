import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { Bench, readParquet, sql, TINY } from '../support/in-process.ts';

const PARQUET = { target: { format: 'parquet' } };
const described = async (file) =>
  (await sql(`DESCRIBE FROM read_parquet('${file}')`)).map(([name, type]) => `${name} ${type}`);
const rowsOf = (file) => sql(`SELECT COLUMNS(*)::VARCHAR FROM read_parquet('${file}')`);
const schemaOf = async (bytes) => (await readParquet(bytes)).metadata.schema;
/** A filter that keeps every row, which sends a union through the engine. */
/** No statistics prove this filter. */
const viaEngine = (source) => ({ ...source, where: "lower('A') = 'a'" });

describe('values and types', () => {
  test('every type comes through, spliced or not', async () => {
    const bench = await new Bench().parquet(
      'all.parquet',
      `SELECT 18446744073709551615::UBIGINT a, (-128)::TINYINT b, 99999999999999999999999999999.999999999::DECIMAL(38,9) c, 0.1::FLOAT d, 'nan'::DOUBLE e,
        '2024-01-01 00:00:00.123456789'::TIMESTAMP_NS f, '2024-01-01 00:00:00.123456789+02'::TIMESTAMPTZ_NS g, '2024-01-01 00:00:00.123'::TIMESTAMP_MS h,
        '10:00:00.5'::TIME i, '\\xFF\\x00'::BLOB j, uuid() k, [{'x': [1, NULL]}, NULL] l, MAP {'k': 1.5} m, INTERVAL 3 DAY n, '{"a": 1}'::JSON o, DATE '9999-12-31' p`,
    );
    const original = bench.path('all.parquet');
    for (const [source, spliced] of [
      [{ path: 'all.parquet' }, 1],
      [viaEngine({ path: 'all.parquet' }), 0],
    ]) {
      const { file, partitions } = await bench.export({ sources: [source], ...PARQUET });
      expect([await described(file), await rowsOf(file), partitions.spliced]).toEqual([
        await described(original),
        await rowsOf(original),
        spliced,
      ]);
    }
    expect((await bench.union({ sources: [{ path: 'all.parquet', columns: ['g', 'j', 'l', 'm'] }] })).rows).toEqual([
      ['2023-12-31T22:00:00.123456789Z', '\\xFF\\x00', '[{"x":[1,null]},null]', '{"k":1.5}'],
    ]);
  });

  test.each([
    ['200::UTINYINT', '(-1)::TINYINT', 'SMALLINT', ['200', '-1']],
    ['18446744073709551615::UBIGINT', '(-1)::BIGINT', 'DECIMAL(20,0)', ['18446744073709551615', '-1']],
    ['9007199254740992::BIGINT', '0.5::FLOAT', 'DOUBLE', ['9007199254740992.0', '0.5']],
    ['1.5::DECIMAL(4,1)', '100::INTEGER', 'DECIMAL(11,1)', ['1.5', '100.0']],
    [
      "DATE '2024-01-01'",
      "'2024-01-01 00:00:00.000000001'::TIMESTAMP_NS",
      'TIMESTAMP_NS',
      ['2024-01-01 00:00:00', '2024-01-01 00:00:00.000000001'],
    ],
    ['NULL::VARCHAR', '7::INTEGER', 'INTEGER', [null, '7']],
    [
      "[{'a': 1}, NULL]",
      "[{'b': 'x', 'a': 2::BIGINT}]",
      'STRUCT(a BIGINT, b VARCHAR)[]',
      ["[{'a': 1, 'b': NULL}, NULL]", "[{'a': 2, 'b': x}]"],
    ],
  ])('%s and %s merge into %s', async (a, b, type, values) => {
    const bench = await (await new Bench().parquet('a.parquet', `SELECT ${a} AS v`)).parquet(
      'b.parquet',
      `SELECT ${b} AS v`,
    );
    const { file } = await bench.export({ sources: ['a.parquet', 'b.parquet'], ...PARQUET });
    expect([await described(file), (await rowsOf(file)).flat()]).toEqual([[`v ${type}`], values]);
  });

  test.each([
    ['1.5::DECIMAL(4,1)', '0.5::DOUBLE', /v is decimal\(4,1\) in a .* and double in b/],
    [
      `${'9'.repeat(38)}::DECIMAL(38,0)`,
      '0.5::DECIMAL(38,10)',
      /a.parquet row 1, column v: "9{38}" does not fit decimal\(38,10\)/,
    ],
    ["DATE '9999-01-01'", "'2024-01-01'::TIMESTAMP_NS", /"9999-01-01" does not fit timestamp_ns/],
    ['[9007199254740993]', '[0.5::DOUBLE]', /column v: "\[9007199254740993\]" does not fit list<double>/],
  ])('%s and %s are refused, and text keeps both', async (a, b, message) => {
    const bench = await (await new Bench().parquet('a.parquet', `SELECT ${a} AS v`)).parquet(
      'b.parquet',
      `SELECT ${b} AS v`,
    );
    await expect(bench.export({ sources: ['a.parquet', 'b.parquet'], ...PARQUET })).rejects.toThrow(message);
    expect((await bench.union({ sources: ['a.parquet', 'b.parquet'], types: { v: 'text' } })).rows).toHaveLength(2);
  });

  test('CSV meets a declared type: it widens it, stays as written, or is a bad row', async () => {
    const bench = await new Bench({ 'fits.csv': 'n,t\n1.25,1.50\n', 'bad.csv': 'n,t\n007,x\n' }).parquet(
      'p.parquet',
      "SELECT 1::SMALLINT AS n, 'a' AS t",
    );
    await bench.publish({ sources: ['p.parquet', 'fits.csv'] });
    expect([await bench.types(), await bench.rows()]).toEqual([
      { n: 'decimal(7,2)', t: 'text' },
      [
        ['1.00', 'a'],
        ['1.25', '1.50'],
      ],
    ]);
    await expect(bench.union({ sources: ['p.parquet', 'bad.csv'] })).rejects.toThrow(
      'bad.csv line 2, column n: "007" does not fit int16',
    );
  });

  test('lists that lie too deep in each other are refused by name, unless they are left out', async () => {
    const levels = Array.from({ length: 21 }, (_, depth) => [
      { name: depth === 0 ? 'deep' : 'element', converted_type: 'LIST', repetition_type: 'OPTIONAL', num_children: 1 },
      { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    ]);
    const schema = [
      { name: 'root', num_children: 2 },
      { name: 'id', type: 'INT32', repetition_type: 'REQUIRED' },
      ...levels.flat(),
      { name: 'element', type: 'INT32', repetition_type: 'OPTIONAL' },
    ];
    const columnData = [
      { name: 'id', data: [1] },
      { name: 'deep', data: [[]] },
    ];
    const bench = new Bench({ 'a.parquet': new Uint8Array(parquetWriteBuffer({ schema, columnData })) });
    await expect(bench.union({ sources: ['a.parquet'] })).rejects.toThrow(/deep in a.parquet has lists more than 20/);
    expect((await bench.union({ sources: [{ path: 'a.parquet', exclude: ['deep'] }] })).rows).toEqual([['1']]);
  });

  test('a decimal of more than 38 digits is refused by name, unless it is left out', async () => {
    const schema = [
      { name: 'root', num_children: 2 },
      { name: 'id', type: 'INT32', repetition_type: 'REQUIRED' },
      {
        name: 'huge',
        type: 'FIXED_LEN_BYTE_ARRAY',
        type_length: 20,
        converted_type: 'DECIMAL',
        precision: 45,
        scale: 0,
        repetition_type: 'REQUIRED',
      },
    ];
    const bench = new Bench({
      'f.parquet': new Uint8Array(
        parquetWriteBuffer({
          schema,
          columnData: [
            { name: 'id', data: [1] },
            { name: 'huge', data: [10n ** 44n + 1n] },
          ],
        }),
      ),
    });
    await expect(bench.union({ sources: ['f.parquet'] })).rejects.toThrow(/huge in f.parquet is decimal\(45,0\)/);
    expect((await bench.union({ sources: [{ path: 'f.parquet', exclude: ['huge'] }] })).rows).toEqual([['1']]);
  });

  test("a file's own values stand over its folder's, and its columns may have the engine's own names", async () => {
    const bench = await (
      await new Bench().parquet('d/region=eu/a.parquet', "SELECT 'de' AS region, 5 AS file_index")
    ).parquet('d/region=us%2Fwest/a.parquet', 'SELECT 6 AS file_index');
    await bench.parquet('d/region=z/a.parquet', 'SELECT 7 AS file_index');
    expect((await bench.union({ sources: ['d'] })).rows).toEqual([
      ['de', '5'],
      ['us/west', '6'],
      ['z', '7'],
    ]);
  });
});

describe('splicing', () => {
  const COLUMNS = {
    id: ['i::BIGINT', 'i::INTEGER'],
    word: ["CASE WHEN i % 3 > 0 THEN 'w' || i % 7 END"],
    price: ['(i / 4)::DECIMAL(12,2)', '(i / 4)::DECIMAL(6,2)'],
    tags: ['[i, NULL]'],
    box: ["{'w': i}", "{'h': i, 'w': 1::BIGINT}"],
    seen: ["TIMESTAMP '2024-01-01' + to_seconds(i)"],
  };
  const file = fc.record({
    columns: fc.shuffledSubarray(Object.keys(COLUMNS)),
    variant: fc.nat(1),
    rows: fc.constantFrom(0, 1, 50, 5000),
    codec: fc.constantFrom('snappy', 'zstd', 'uncompressed', 'lz4'),
  });

  test('gives the same rows and the same schema as the engine', async () => {
    let spliced = 0;
    const check = async (files, labelled, tiny) => {
      const bench = new Bench({}, { env: tiny ? TINY : {} });
      for (const [at, { columns, variant, rows, codec }] of files.entries()) {
        const list = [
          "'secret' || i AS hidden",
          "repeat('k', 40) || i AS old",
          ...columns.map((name) => `${COLUMNS[name].at(-variant)} AS ${name}`),
        ];
        await bench.parquet(
          `s${at}/zone=0${at}/f.parquet`,
          `SELECT ${list} FROM range(${rows}) t(i)`,
          `COMPRESSION ${codec}, ROW_GROUP_SIZE 2048`,
        );
      }
      const sources = files.map((_, at) => ({ path: `s${at}`, exclude: ['hidden'], rename: { old: 'new' } }));
      const job = {
        ...PARQUET,
        defaults: { word: 'none', id: -1 },
        parallelism: 4,
        ...(labelled && { sourceColumn: 'src', fileColumn: 'file' }),
      };
      const [copied, computed] = [
        await bench.export({ ...job, sources }),
        await bench.export({ ...job, sources: sources.map(viaEngine) }),
      ];
      expect(await schemaOf(copied.bytes)).toEqual(await schemaOf(computed.bytes));
      expect((await readParquet(copied.bytes)).rows).toEqual((await readParquet(computed.bytes)).rows);
      expect(await rowsOf(copied.file)).toEqual(await rowsOf(computed.file));
      expect([copied.bytes.includes('secret'), computed.partitions.spliced]).toEqual([false, 0]);
      spliced += copied.partitions.spliced;
    };
    await fc.assert(
      fc.asyncProperty(fc.array(file, { minLength: 1, maxLength: 3 }), fc.boolean(), fc.boolean(), check),
      { seed: 11, numRuns: 14, endOnFailure: true },
    );
    expect(spliced).toBeGreaterThan(7);
  });

  test('keeps bounds exact, so that a reader skips no row by them', async () => {
    const bench = await new Bench().parquet('f.parquet', 'SELECT 9007199254740993 AS id');
    const { file, partitions } = await bench.export({ sources: ['f.parquet'], ...PARQUET });
    expect([partitions.spliced, await sql(`SELECT stats_min_value FROM parquet_metadata('${file}')`)]).toEqual([
      1,
      [['9007199254740993']],
    ]);
  });

  test('makes a required column optional, and encodes many tiny row groups as one', async () => {
    const columnData = [
      { name: 'id', data: [1, 2], type: 'INT32', nullable: false },
      { name: 'word', data: ['long enough to be worth copying', null], type: 'STRING' },
    ];
    const bytes = new Uint8Array(parquetWriteBuffer({ columnData }));
    const bench = new Bench(Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`d/${at}.parquet`, bytes])));
    const one = await bench.export({ sources: ['d/0.parquet'], ...PARQUET });
    expect([
      one.partitions.spliced,
      (await schemaOf(one.bytes))[1].repetition_type,
      (await readParquet(one.bytes)).rows[1],
    ]).toEqual([1, 'OPTIONAL', { id: 2, word: null }]);
    const all = await bench.export({ sources: ['d'], ...PARQUET });
    expect([all.partitions.spliced, (await readParquet(all.bytes)).metadata.row_groups.length, all.rows]).toEqual([
      0, 1, 40,
    ]);
  });
});

describe('one large file', () => {
  const env = { UNIONYARD_PARTITION_SIZE: '20kb' };

  test('of Parquet is split by row groups, and only those of the time and the columns asked for are fetched', async () => {
    const bench = await new Bench({}, { env, onS3: true }).parquet(
      'f.parquet',
      "SELECT i, DATE '2024-01-01' + (i // 4096)::INT AS day, md5(i::VARCHAR) AS bulk FROM range(40960) t(i)",
      'ROW_GROUP_SIZE 2048',
    );
    const bytes = readFileSync(bench.path('f.parquet'));
    await bench.catalog.store.put(`${bench.store}/w/c/in/f.parquet`, bytes);
    const whole = await bench.union({ sources: [{ dataset: 'w/c/in' }], parallelism: 4 });
    expect([whole.partitions.total > 2, whole.rows.every(([i], at) => Number(i) === at), whole.rows.length]).toEqual([
      true,
      true,
      40_960,
    ]);

    let fetched = 0;
    const { store } = bench.services.catalog;
    const { read } = store;
    store.read = (file, range, signal) => {
      fetched += range.end === file.size ? 0 : range.end - range.start;
      return read(file, range, signal);
    };
    const day = await bench.union({
      sources: [
        { dataset: 'w/c/in', columns: ['i', 'day'], time: { column: 'day', from: '2024-01-03', before: '2024-01-04' } },
      ],
    });
    expect([day.rows[0], day.sources[0]]).toEqual([
      ['8192', '2024-01-03'],
      { name: 'in', files: 1, read: 40_960, filtered: 36_864, rejected: 0 },
    ]);
    expect(fetched).toBeGreaterThan(0);
    expect(fetched).toBeLessThan(bytes.length / 30);
  });

  test('of CSV is cut at records, also where the lines inside a cell look like rows', async () => {
    const inner = '7,looks like a row\n'.repeat(2000);
    const rows = Array.from({ length: 8 }, (_, at) => [String(at), inner]);
    const bench = new Bench({ 'f.csv': `id,text\n${rows.map(([id, text]) => `${id},"${text}"\n`).join('')}` }, { env });
    const result = await bench.union({ sources: ['f.csv'], parallelism: 5 });
    expect([result.rows, result.partitions.total > 2]).toEqual([rows, true]);
  });

  test('of CSV keeps its order under a sparse filter, and names the true line of a bad row', async () => {
    const lines = Array.from(
      { length: 60_000 },
      (_, at) => `${at},${at % 9000 < 3000 || at % 500 === 0 ? 'keep' : 'drop'}\n`,
    );
    const bench = new Bench(
      { 'f.csv': `id,fate\n${lines.join('')}`, 'bad.csv': `id,fate\n${lines.with(50_000, '1,2,3\n').join('')}` },
      { env },
    );
    for (const limits of [{ cores: 1, parallelism: 1 }, { parallelism: 1 }, { parallelism: 4 }]) {
      expect((await bench.union({ sources: [{ path: 'f.csv', where: "fate = 'keep'" }], ...limits })).text).toBe(
        `id,fate\n${lines.filter((line) => line.includes('keep')).join('')}`,
      );
    }
    await expect(bench.union({ sources: ['bad.csv'] })).rejects.toThrow('bad.csv line 50002: it has 3 fields');
  });
});

test.each([
  ['duration-units', 'took', 'duration'],
  ['geoparquet-same-crs', 'geom', 'geometry(EPSG:25832)'],
  ['pandas-range-index', 'year', 'integer'],
])('a dataset that is appended from %s keeps the meaning', async (name, column, type) => {
  const input = (file) => readFileSync(new URL(`../cases/${name}/${file}`, import.meta.url));
  const bench = new Bench();
  for (const file of ['a.parquet', 'b.parquet']) {
    bench.write({ [`in/${file}`]: input(file) });
    await bench.publish({ name: 'feed', sources: ['in'], target: { format: 'parquet', mode: 'append' } });
  }
  expect((await bench.types())[column]).toBe(type);
  expect(await bench.rows()).toEqual((await bench.union({ sources: ['in'] })).rows);
});
