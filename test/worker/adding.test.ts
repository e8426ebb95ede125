import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Bench, OUT, readParquet, TINY } from '../support/in-process.ts';

const ORDERS = { 'a.csv': 'id,Cents,note\n1,1999,$5\n2,-5,$7\n' };
const textOf = async (source, job = {}) =>
  (await new Bench(ORDERS).union({ sources: [{ path: 'a.csv', ...source }], ...job })).text;
const methodsOf = ({ tasks }) => [...new Set(tasks.map(({ method }) => method))];

describe('add', () => {
  test('goes in order, replaces a name in its place, and comes before where', async () => {
    const add = { Cents: 'Cents + 1', twice: 'Cents * 2', vendor: "'acme'" };
    expect(await textOf({ add, where: 'twice > 0' })).toBe('id,Cents,note,twice,vendor\n1,2000,$5,4000,acme\n');
  });

  test('add, time and where can use a column that is left out', async () => {
    const bench = new Bench({
      'a.csv': 'id,Cents,at,ok\n1,150,2026-03-14,true\n2,1,2026-03-13,true\n3,1,2026-03-14,false\n',
    });
    const shape = { add: { amount: 'Cents / 100' }, time: { column: 'at', from: '2026-03-14' }, where: 'ok' };
    for (const choice of [{ columns: ['id'] }, { exclude: ['Cents', 'at', 'ok'] }])
      expect((await bench.union({ sources: [{ path: 'a.csv', ...choice, ...shape }] })).text).toBe(
        'id,amount\n1,1.50\n',
      );
  });

  test('columns places an added column, and exclude drops one', async () => {
    const add = { step: 'id * 10', n: 'step + 1' };
    expect(await textOf({ add, columns: ['n', 'id'] })).toBe('n,id,step\n11,1,10\n21,2,20\n');
    expect(await textOf({ add, exclude: ['step', 'note', 'Cents'] })).toBe('id,n\n1,11\n2,21\n');
  });

  test("the job's add comes before the operation, and can use what a source leaves out", async () => {
    const job = { add: { sign: 'Cents is null' }, operation: 'distinct', strict: true };
    const bench = new Bench({ ...ORDERS, 'b.csv': 'id\n1\n1\n' });
    const sources = [{ path: 'a.csv', exclude: ['Cents', 'note'] }, 'b.csv'];
    expect((await bench.union({ sources, ...job })).text).toBe('id,sign\n1,false\n2,false\n1,true\n');
  });

  test("the job's types apply to what a source's add gives, and not to what it replaces", async () => {
    const source = { columns: ['note'], add: { note: "replace(note, '$', '')" } };
    expect(await textOf(source, { types: { note: 'decimal(5,1)' } })).toBe('note\n5.0\n7.0\n');
  });

  test('an added column can be a key', async () => {
    const job = { add: { all: "'x'" }, operation: 'latest', key: ['all'] };
    expect(await textOf({ columns: ['id'] }, job)).toBe('id,all\n2,x\n');
  });

  test.each([
    ['9007199254740993::BIGINT', 'v / 100', 'decimal(19,2)', '90071992547409.93'],
    ['(-9223372036854775807)::BIGINT', 'v / 1e3', 'decimal(19,3)', '-9223372036854775.807'],
    [`'${'9'.repeat(38)}'::DECIMAL(38,0)`, 'v / 10', 'decimal(38,1)', `${'9'.repeat(37)}.9`],
    ['9999999999999999.99::DECIMAL(18,2)', 'v / 100.0', 'decimal(18,4)', '99999999999999.9999'],
    ['9999999999999999.99::DECIMAL(18,2)', 'v / 0.01', 'decimal(20,2)', '999999999999999999.00'],
    ['5::TINYINT', 'v / 100000', 'decimal(5,5)', '0.00005'],
    ['1', 'v / 8', 'double', '0.125'],
    ['-7', 'divide(v, 2)', 'integer', '-3'],
    ["DATE '2026-03-14'", "date_trunc('month', v)", 'date', '2026-03-01'],
    ["TIMESTAMPTZ '2026-03-14 23:30:00-02'", "date_trunc('day', v)", 'timestamptz', '2026-03-15T00:00:00Z'],
    ["TIMESTAMP_NS '2026-03-14 23:59:59.999999999'", "date_trunc('day', v)", 'timestamp_ns', '2026-03-14T00:00:00'],
    ["'a-b-c'", "replace(v, '-', '')", 'text', 'abc'],
  ])('of %s, %s is the %s %s', async (value, expression, type, text) => {
    const bench = await new Bench().parquet('a.parquet', `SELECT ${value} AS v`);
    await bench.publish({ sources: ['a.parquet'], add: { v: expression } });
    expect([await bench.types(), await bench.rows()]).toEqual([{ v: type }, [[text]]]);
  });

  test.each([
    [{ vendor: 'acme' }, /no column "acme".*write "'acme'"/],
    [{ n: 'id +' }, /add.n: .*ends too early/],
    [{ n: 'note * 2' }, /add of a: "\*" needs a number/],
    [{ n: "date_trunc('mont', date '2026-01-01')" }, /Did you mean "month"/],
    [
      Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`n${at}`, at ? `n${at - 1} + n${at - 1}` : 'id'])),
      /limit/,
    ],
    [{ n: `${'replace('.repeat(9)}note${", '$', '$$$$$$$$')".repeat(9)}` }, /limit/],
  ])('refuses %#', async (add, message) => {
    await expect(new Bench(ORDERS).publish({ sources: [{ path: 'a.csv', add }] })).rejects.toThrow(message);
  });

  test('a column that is empty in its first rows is still computed with', async () => {
    const rows = Array.from({ length: 60_000 }, (_, at) => `${at},${at === 30_000 ? 'late' : ''}\n`);
    const bench = new Bench({ 'a.csv': `id,note\n${rows.join('')}` });
    const { rows: result } = await bench.union({
      sources: [{ path: 'a.csv', columns: ['id'], add: { loud: 'upper(note)' } }],
    });
    expect(result[30_000]).toEqual(['30000', 'LATE']);
  });
});

describe('constants and path values', () => {
  const add = { vendor: "'acme'", rank: 7, rate: '0.19', wide: '1'.repeat(25), since: "date '2020-02-29'", none: null };
  const source = (extension) => ({ path: 'd', fromPath: `{store}_{at:%Y%m%d-%H}.${extension}`, add });
  const ADDED = ['007', '2026-12-30T08:00:00', 'acme', '7', '0.19', '1'.repeat(25), '2020-02-29', null];

  test('leave Parquet spliced', async () => {
    const bench = await new Bench().parquet('d/007_20261230-08.parquet', 'SELECT range AS id FROM range(2)');
    expect(methodsOf(await bench.publish({ sources: [source('parquet')], add: { paid: true } }))).toEqual(['splice']);
    expect(await bench.rows()).toEqual([
      ['0', ...ADDED, 'true'],
      ['1', ...ADDED, 'true'],
    ]);
    const { rows } = await readParquet((await bench.parts())[0].bytes);
    expect(rows[1]).toMatchObject({ store: '007', at: new Date('2026-12-30T08:00:00Z'), rank: 7n, rate: 0.19 });
    const { rows: filtered } = await bench.union({
      sources: [{ dataset: OUT, where: "rank = 7 and rate = 0.19 and wide > 0 and since = '2020-02-29'" }],
    });
    expect(filtered).toHaveLength(2);
  });

  test.each(['parquet', 'csv'])('leave CSV converted to %s without the engine', async (format) => {
    const bench = new Bench({ 'd/007_20261230-08.csv': 'id\n1\n' });
    const run = await bench.publish({ sources: [source('csv')], add: { paid: true }, target: { format } });
    expect([methodsOf(run), await bench.rows()]).toEqual([['convert'], [['1', ...ADDED, 'true']]]);
  });

  test('a number takes the type of the column that it joins', async () => {
    const bench = await new Bench(ORDERS).parquet('b.parquet', 'SELECT 0.25::DOUBLE AS rate');
    await bench.publish({ sources: [{ path: 'a.csv', columns: ['id'], add: { rate: 1.5 } }, 'b.parquet'] });
    expect([(await bench.types()).rate, (await bench.rows()).map(([, rate]) => rate)]).toEqual([
      'double',
      ['1.5', '1.5', '0.25'],
    ]);
  });
});

describe('fromPath', () => {
  const valuesOf = async (path, source) =>
    (await new Bench({ [`d/${path}`]: 'id\n1\n' }).union({ sources: [{ path: 'd', ...source }] })).rows[0]?.slice(1);

  test.each([
    ['03-22-2020.csv', '{day:%m-%d-%Y}.csv', ['2020-03-22']],
    ['eu/sales_2026_Mar.csv', '{region}/sales_{month:%Y_%b}.csv', ['eu', '2026-03-01']],
    ['eu_2026_01.csv', '{region}_*.csv', ['eu']],
    ['a_b_eu.csv', '*_{region}.csv', ['eu']],
    ['x (1) 5.3.26.csv', '(1) {day:%-d.%-m.%y}.csv', ['2026-03-05']],
    ['day=2026-01-02/a.csv', 'day={day:%Y-%m-%d}/*', ['2026-01-02']],
  ])('%s under %s gives %j', async (path, fromPath, values) => {
    expect(await valuesOf(path, { fromPath })).toEqual(values);
  });

  test.each([
    ['20261301.csv', '{day:%Y%m%d}.csv', /does not fit the end of d\/20261301.csv/],
    ['120261230.csv', '{day:%Y%m%d}.csv', /does not fit/],
    [`${'a'.repeat(200)}.csv`, `${'*a'.repeat(20)}{x}b`, /does not fit/],
    ['a.csv', '{id}.csv', /already has a column "id"/],
    ['a.csv', '{day:%Y%d}.csv', /fromPath has the format/],
    ['a.csv', '{day.csv', /without its other half/],
  ])('refuses %#', async (path, fromPath, message) => {
    await expect(valuesOf(path, { fromPath })).rejects.toThrow(message);
  });

  test('time picks files by its date, or by eight digits in a name', async () => {
    const time = { from: '2026-12-30', before: '2026-12-31' };
    const bench = new Bench({
      'a/12-29-2026.csv': 'n\n1\n',
      'a/12-30-2026.csv': 'n\n2\n',
      'b/o_20261230.csv': 'n\n3\n',
      'b/o_20261231.csv': 'n\n4\n',
    });
    const sources = [
      { path: 'a', fromPath: '{day:%m-%d-%Y}.csv', exclude: ['day'], time },
      { path: 'b', time },
    ];
    expect((await bench.union({ sources })).text).toBe('n\n2\n3\n');
  });

  test('the command has flags for it all', async () => {
    const bench = new Bench({ 'd/eu.csv': 'Cents\n150\n', 'd/us.csv': 'ct\n5\n' });
    const flags = [
      '--from-path',
      '{region}.csv',
      '--rename',
      'ct=Cents',
      '--add',
      'Cents=Cents / 100',
      '--add',
      'big=Cents >= 1',
    ];
    expect((await bench.cli('union', 'd', ...flags)).stdout).toBe('Cents,region,big\n1.50,eu,true\n0.05,us,false\n');
  });
});

describe('from run to run', () => {
  test('an edit of add or fromPath is not answered with the old parts', async () => {
    const bench = new Bench({ 'd/a_b.csv': 'id\n1\n' }, { env: TINY });
    const rowAfter = async (fromPath, vendor) => {
      await bench.publish({ sources: [{ path: 'd', fromPath, add: { vendor } }] });
      return (await bench.rows())[0].join();
    };
    expect(await rowAfter('{x}_*.csv', "'one'")).toBe('1,a,one');
    expect(await rowAfter('{x}_*.csv', "'two'")).toBe('1,a,two');
    expect(await rowAfter('*_{x}.csv', "'two'")).toBe('1,b,two');
  });

  test('two jobs that differ only in add each append their own rows', async () => {
    const bench = new Bench({ 'd/a.csv': 'id\n1\n' });
    for (const name of ['one', 'two'])
      await bench.publish({ name, sources: ['d'], add: { job: `'${name}'` }, target: { mode: 'append' } });
    expect(await bench.rows()).toEqual([
      ['1', 'one'],
      ['1', 'two'],
    ]);
  });

  test('a computed column keeps its type through days without files or values, and widens', async () => {
    const add = { amount: 'Cents / 100', third: 'Cents / 3', low: 'coalesce(Cents, 0) / 10' };
    const job = { name: 'feed', sources: [{ path: 'd', exclude: ['Cents'], add }], target: { mode: 'append' } };
    const bench = new Bench({ 'd/1.csv': 'id,Cents\n1,150\n' });
    const { version } = await bench.publish(job);
    const types = await bench.types();
    expect((await bench.publish(job)).version).toBe(version);
    await bench.write({ 'd/2.csv': 'id,Cents\n2,\n' }).publish(job);
    expect(await bench.types()).toEqual(types);
    await bench.write({ 'd/3.csv': 'id,Cents\n3,1.5\n' }).publish(job);
    expect((await bench.rows()).map(([, amount]) => amount)).toEqual(['1.500', null, '0.015']);
  });

  test('equal bytes under a path with other values are another delivery', async () => {
    const job = { name: 'feed', sources: [{ path: 'd', fromPath: '{store}/stock.csv' }], target: { mode: 'append' } };
    const bench = new Bench({ 'd/north/stock.csv': 'n\n0\n' });
    await bench.publish(job);
    rmSync(bench.path('d/north'), { recursive: true });
    await bench.write({ 'd/south/stock.csv': 'n\n0\n' }).publish(job);
    expect(await bench.rows()).toEqual([
      ['0', 'north'],
      ['0', 'south'],
    ]);
  });
});
