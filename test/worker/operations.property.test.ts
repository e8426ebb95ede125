import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Bench, SMALL, sorted, sql, TINY } from '../support/in-process.ts';

const VALUES = {
  n: ['1', '2', '-3', null],
  word: ['a', 'A', '', 'b,"c"\n', null],
  day: ['2024-02-29', '1999-12-31', null],
  flag: ['true', 'false', null],
};
const SQL_TYPES = { n: ['TINYINT', 'BIGINT'], word: ['VARCHAR'], day: ['DATE'], flag: ['BOOLEAN'] };

const source = (columns) =>
  fc.record({
    columns: fc.constant(columns),
    parquet: fc.boolean(),
    wide: fc.boolean(),
    rows: fc.array(
      fc.record({
        key: fc.constantFrom('x', 'y'),
        ...Object.fromEntries(columns.map((name) => [name, fc.constantFrom(...VALUES[name])])),
      }),
      { maxLength: 14 },
    ),
  });
const sources = fc.array(fc.shuffledSubarray(Object.keys(VALUES), { minLength: 1 }).chain(source), {
  minLength: 1,
  maxLength: 4,
});

async function write(bench, given) {
  for (const [at, { columns, rows, parquet, wide }] of given.entries()) {
    const names = ['key', ...columns];
    const cell = (value, quote) => (value === null ? null : quote + value.replaceAll(quote, quote + quote) + quote);
    if (!parquet)
      bench.write({
        [`s${at}/f.csv`]: [names, ...rows.map((row) => names.map((name) => cell(row[name], '"')))]
          .map((line) => `${line.join(',')}\n`)
          .join(''),
      });
    const select = (row) =>
      `SELECT ${names.map((name) => `${cell(row?.[name] ?? null, "'")}::${SQL_TYPES[name]?.at(wide ? -1 : 0) ?? 'VARCHAR'} AS ${name}`)}`;
    if (parquet)
      await bench.parquet(`s${at}/f.parquet`, [`${select()} WHERE false`, ...rows.map(select)].join(' UNION ALL '));
  }
  return given.map((_, at) => `s${at}`);
}

function model(given, operation, keep) {
  const all = [...new Set(given.flatMap(({ columns }) => ['key', ...columns]))];
  const columns =
    keep === 'all' ? all : all.filter((name) => name === 'key' || given.every((each) => each.columns.includes(name)));
  const tables = given.map(({ rows }, at) =>
    rows.map((row) => ({ src: `s${at}`, key: JSON.stringify(columns.map((name) => row[name] ?? null)) })),
  );
  const once = (rows) => rows.filter((row, at) => rows.findIndex((other) => other.key === row.key) === at);
  const times = (rows, { key }) => rows.filter((row) => row.key === key).length;
  const step = {
    union: (a, b) => [...a, ...b],
    distinct: (a, b) => [...a, ...b],
    intersect: (a, b) => a.filter((row) => times(b, row) > 0),
    except: (a, b) => a.filter((row) => times(b, row) === 0),
    intersectAll: (a, b) => a.filter((row, at) => times(a.slice(0, at), row) < times(b, row)),
    exceptAll: (a, b) => a.filter((row, at) => times(a.slice(0, at), row) < times(a, row) - times(b, row)),
  }[operation];
  const rows = tables.reduce(step);
  return {
    columns: ['src', ...columns],
    rows: (/^union|All$/.test(operation) ? rows : once(rows)).map(({ src, key }) => [src, ...JSON.parse(key)]),
  };
}

test.each(['union', 'distinct', 'intersect', 'intersectAll', 'except', 'exceptAll'])(
  '%s agrees with a plain model, for any parallelism',
  async (operation) => {
    const check = async (given, keepAll, parallelism, labelled, env) => {
      const keep = keepAll && ['union', 'distinct'].includes(operation) ? 'all' : 'common';
      const bench = new Bench({}, { env });
      const job = { sources: await write(bench, given), operation, keep, sourceColumn: labelled ? 'src' : undefined };
      const expected = model(given, operation, keep);
      const shown = (row) => row.slice(labelled ? 0 : 1);
      for (const each of [1, parallelism]) {
        const { columns, rows } = await bench.union({ ...job, parallelism: each, cores: 3 });
        expect(columns).toEqual(shown(expected.columns));
        expect(rows).toEqual(expected.rows.map(shown));
      }
    };
    const [parallelism, sizes] = [fc.integer({ min: 2, max: 5 }), fc.constantFrom(TINY, SMALL)];
    await fc.assert(fc.asyncProperty(sources, fc.boolean(), parallelism, fc.boolean(), sizes, check), {
      seed: 20_260_314,
      numRuns: 6,
      endOnFailure: true,
    });
  },
);

test('ordering is stable and summaries agree with a plain model, for any parallelism', async () => {
  const check = async (given, descending, parallelism) => {
    const bench = new Bench({}, { env: TINY });
    const paths = await write(bench, [{ columns: ['n'], rows: [{ key: 'x', n: '2' }] }, ...given]);
    const { columns, rows } = await bench.union({ sources: paths, parallelism: 1 });
    const n = (row) => row[columns.indexOf('n')];
    const rank = (row) => (n(row) === null ? 99 : n(row) * (descending ? -1 : 1));
    const ordered = await bench.union({
      sources: paths,
      orderBy: [`n ${descending ? 'desc' : 'asc'}`, 'key'],
      parallelism,
      cores: 3,
    });
    expect(ordered.rows).toEqual(rows.toSorted((a, b) => rank(a) - rank(b) || a[0].localeCompare(b[0])));

    const summarize = { by: ['key'], values: { rows: 'count()', total: 'sum(n)', most: 'max(n)' } };
    const summary = await bench.union({
      sources: [{ sources: paths.map((path) => ({ path })), summarize }],
      parallelism,
      cores: 3,
    });
    const expected = [...new Set(rows.map(([key]) => key))].map((key) => {
      const own = rows.filter((row) => row[0] === key);
      const numbers = own.flatMap((row) => (n(row) === null ? [] : Number(n(row))));
      return [
        key,
        own.length,
        ...(numbers.length > 0 ? [numbers.reduce((a, b) => a + b), Math.max(...numbers)] : [null, null]),
      ].map((cell) => cell?.toString() ?? null);
    });
    expect(sorted(summary.rows)).toEqual(sorted(expected));
  };
  await fc.assert(fc.asyncProperty(sources, fc.boolean(), fc.integer({ min: 1, max: 5 }), check), {
    seed: 7,
    numRuns: 6,
    endOnFailure: true,
  });
});

test('NaN equals NaN, and both zeros are equal, across tasks', async () => {
  const bench = new Bench({}, { env: TINY });
  await bench.parquet('a.parquet', "SELECT unnest(['nan', '0', '1.5'])::DOUBLE AS x");
  await bench.parquet('b.parquet', "SELECT unnest(['nan', '-0.0'])::FLOAT AS x");
  expect((await bench.union({ sources: ['a.parquet', 'b.parquet'], operation: 'except' })).rows).toEqual([['1.5']]);
});

test('a row that repeats does not land on one task, whether rows are compared or ordered', async () => {
  const bench = new Bench({}, { env: { UNIONYARD_PARTITION_SIZE: '1kb' } });
  for (const name of ['a', 'b', 'c', 'd'])
    await bench.parquet(`same/${name}.parquet`, "SELECT 7 AS n, 'x' AS word FROM range(100000)");
  const job = {
    sources: ['same', { rows: [{ n: 7, word: 'x' }] }],
    target: { format: 'parquet' },
    parallelism: 4,
    cores: 4,
  };
  const remaining = await bench.export({ ...job, operation: 'exceptAll' });
  expect(await sql(`SELECT count(*), count(DISTINCT n) FROM read_parquet('${remaining.file}')`)).toEqual([
    ['399999', '1'],
  ]);
  const ordered = await bench.export({ ...job, orderBy: ['n'] });
  const sizes = ordered.tasks.filter((task) => task.stage === 'write').map((task) => task.rows);
  expect([ordered.rows, Math.max(...sizes) < 160_000]).toEqual([400_001, true]);
});

test.each([
  [['read', 'compare'], SMALL],
  [['read', 'hash', 'match', 'exchange', 'compare'], TINY],
])('the stages %j count every row, and every bad one, once', async (stages, env) => {
  const bench = new Bench({}, { env });
  await bench.parquet('a.parquet', "SELECT (i % 50)::VARCHAR AS n FROM range(200) t(i) UNION ALL SELECT 'x'");
  await bench.parquet('b.parquet', 'SELECT i::VARCHAR AS n FROM range(40, 60) t(i)');
  const job = {
    sources: [{ path: 'a.parquet', where: "n <> '0'" }, 'b.parquet'],
    operation: 'distinct',
    sourceColumn: 's',
  };
  const clean = await bench.publish(job);
  expect([clean.stages.map(({ name }) => name), clean.partitions.total]).toEqual([
    ['plan', ...stages, 'write', 'publish'],
    2,
  ]);
  expect([clean.rows, clean.removed, clean.sources[0]]).toMatchObject([60, 157, { read: 201, filtered: 4 }]);
  const typed = await bench.publish({ ...job, types: { n: 'integer' }, errorsInto: 'w/c/bad' });
  expect([typed.rows, typed.sources[0], await bench.rows('w/c/bad')]).toMatchObject([
    59,
    { read: 201, rejected: 1 },
    { length: 1 },
  ]);
  expect(sorted(await bench.rows())).toEqual(
    sorted(Array.from({ length: 59 }, (_, at) => [at < 49 ? 'a' : 'b', `${at + 1}`])),
  );
});

test.each([
  ['on a disk', { env: SMALL }],
  ['through an exchange on S3', { env: TINY, onS3: true }],
])('row groups that lose no row are spliced, %s', async (_, options) => {
  const bench = new Bench({}, options);
  const numbers = (from, before) => `SELECT i AS n, -i AS file_row_number FROM range(${from}, ${before}) t(i)`;
  await bench.parquet('a.parquet', numbers(0, 20_480), 'ROW_GROUP_SIZE 10240');
  await bench.parquet('b.parquet', numbers(20_470, 40_950), 'ROW_GROUP_SIZE 10240');
  const ranges = { distinct: [0, 40_950], except: [0, 20_470], intersect: [20_470, 20_480] };
  for (const [operation, [from, before]] of Object.entries(ranges)) {
    const run = await bench.publish({ sources: ['a.parquet', 'b.parquet'], operation });
    expect([run.removed, run.partitions.spliced > 0]).toEqual([40_960 - (before - from), operation !== 'intersect']);
    expect((await bench.rows()).map(([n]) => n).join()).toBe(
      Array.from({ length: before - from }, (_, at) => from + at).join(),
    );
  }
});

test.each([SMALL, TINY])('the result of a comparison can be filtered and compared again, with %j', async (env) => {
  const bench = new Bench({ 'a.csv': 'n\n1\n2\n2\n3\n4\n', 'b.csv': 'n\n4\n5\n1\n6\n', 'c.csv': 'n\n5\n' }, { env });
  const inner = { sources: [{ path: 'a.csv' }, { path: 'b.csv' }], operation: 'distinct', where: 'n <> 3' };
  const { rows, removed } = await bench.union({ sources: [inner, 'c.csv'], operation: 'except' });
  expect([rows.flat(), removed]).toEqual([['1', '2', '4', '6'], 6]);
});
