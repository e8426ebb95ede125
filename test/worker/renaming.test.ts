import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Bench } from '../support/in-process.ts';

const REPORTS = {
  'daily/03-21-2020.csv': 'Province/State,Last Update,Latitude,Confirmed\nHubei,2020-03-21T10:13:08,30.9756,67800\n',
  'daily/03-22-2020.csv':
    'FIPS,Province_State,Last_Update,Lat,Confirmed\n36061,New York,2020-03-22 23:45:00,40.76,9654\n',
};
const RENAME = { 'Province/State': 'Province_State', 'Last Update': 'Last_Update', Latitude: 'Lat' };
const JOINED =
  'Province_State,Last_Update,Lat,Confirmed,FIPS\nHubei,2020-03-21T10:13:08,30.9756,67800,\nNew York,2020-03-22T23:45:00,40.76,9654,36061\n';

const fixesOf = ({ notices }) =>
  notices.flatMap(({ code, fix }) => (code === 'drifted_name' ? [[fix.from, fix.to]] : []));

describe('a header that drifts within one folder', () => {
  test.each([
    ['the source', { sources: [{ path: 'daily', rename: RENAME }] }],
    ['the job', { sources: ['daily'], rename: RENAME }],
    ['a union around the folder', { sources: [{ sources: [{ path: 'daily' }], rename: RENAME }] }],
    [
      'a union of its files',
      { sources: [{ sources: Object.keys(REPORTS).map((path) => ({ path })), rename: RENAME }] },
    ],
  ])('is joined by a rename on %s', async (_, job) => {
    const { text, said } = await new Bench(REPORTS).union(job);
    expect([text, said]).toEqual([JOINED, '']);
  });

  test('plan says which files have which columns, and its fixes join them', async () => {
    const bench = new Bench(REPORTS);
    const plan = await bench.plan({ sources: ['daily'] });
    expect(plan.sources[0].headers).toEqual([
      { columns: ['Province/State', 'Last Update', 'Latitude', 'Confirmed'], files: [expect.stringMatching(/03-21/)] },
      {
        columns: ['FIPS', 'Province_State', 'Last_Update', 'Lat', 'Confirmed'],
        files: [expect.stringMatching(/03-22/)],
      },
    ]);
    expect(Object.fromEntries(fixesOf(plan))).toEqual(RENAME);
  });

  test('the command shows a thousand files in a few lines, in the order of their dates', async () => {
    const files = Array.from({ length: 1000 }, (_, at) => {
      const [year, month, day] = new Date(Date.UTC(2020, 0, 22 + at)).toISOString().split(/[-T]/);
      return [`d/${month}-${day}-${year}.csv`, `id,${at < 60 ? 'Zip Code' : 'zip_code'}\n${at},1\n`];
    });
    const bench = new Bench({ ...Object.fromEntries(files), 'job.yaml': 'sources: [{path: d}]' });
    const { stdout, stderr } = await bench.cli('plan', 'job.yaml');
    expect(stdout).toMatch(/id +1,000 +all\n/);
    expect(stdout).toMatch(/Zip Code +60 +01-22-2020.csv to 03-21-2020.csv\n/);
    expect(stdout).toMatch(/zip_code +940 +03-22-2020.csv to 10-17-2022.csv\n/);
    expect(stderr).toContain('"rename: {"Zip Code": zip_code}"');
  });

  test.each([
    [['id,q1', 'id,q2'], []],
    [['id,Lat,Latitude', 'id,Lat', 'id,Latitude'], []],
    [['id,Incidence_Rate', 'id,Incident_Rate'], [['Incidence_Rate', 'Incident_Rate']]],
    [
      ['id,Order No', 'id,Order-No', 'id,order_no'],
      [
        ['Order-No', 'order_no'],
        ['Order No', 'order_no'],
      ],
    ],
  ])('of the headers %j, the suggestions are %j', async (headers, fixes) => {
    const files = headers.map((header, at) => [`d/${at}.csv`, `${header}\n${header.replace(/[^,]+/g, '7')}\n`]);
    expect(fixesOf(await new Bench(Object.fromEntries(files)).plan({ sources: ['d'] }))).toEqual(fixes);
  });

  test('only a file that has two of the names is refused', async () => {
    const bench = new Bench({ 'd/1.csv': 'a,n\n1,1\n', 'd/2.csv': 'b,n\n2,2\n', 'd/3.csv': 'a,b\n3,4\n' });
    const plan = await bench.plan({ sources: [{ path: 'd', rename: { a: 'id', b: 'id' } }] });
    expect(plan.diagnostics).toMatchObject([
      { code: 'renamed_twice', column: 'id', file: expect.stringMatching(/3.csv$/) },
    ]);
    const { text } = await bench.union({ sources: [{ path: 'd', exclude: ['b'], rename: { a: 'b' } }] });
    expect(text).toBe('b,n\n1,1\n,2\n3,\n');
  });

  test('an old name need not be there while its column is', async () => {
    const bench = new Bench({ 'a.csv': 'Order_No\n1\n' });
    const rename = { 'Order No': 'id', Order_No: 'id' };
    expect((await bench.union({ sources: [{ path: 'a.csv', columns: ['id'], rename }] })).text).toBe('id\n1\n');
    await expect(bench.union({ sources: ['a.csv'], rename: { Ordr_No: 'id' } })).rejects.toThrow(
      /Did you mean "Order_No"/,
    );
  });

  test.each(['Lat', 'Latitude'])("a source's filter on %s sees what the job's rename joins", async (name) => {
    const sources = [{ path: 'daily', where: `${name} > 0` }];
    expect((await new Bench(REPORTS).union({ sources, rename: RENAME })).text).toBe(JOINED);
  });

  test('leaving a column out under one of its names is pointed out', async () => {
    const { said } = await new Bench(REPORTS).union({ sources: [{ path: 'daily', exclude: ['Lat'], rename: RENAME }] });
    expect(said).toMatch(/"Lat" is left out of daily, while "Latitude"/);
  });

  test('joined names are no difference to strict, and Parquet is still spliced', async () => {
    const bench = new Bench();
    await bench.parquet('d/1.parquet', 'SELECT 1 AS a');
    await bench.parquet('d/2.parquet', 'SELECT 2 AS b');
    const run = await bench.publish({ sources: ['d'], rename: { a: 'b' }, strict: true });
    expect([run.partitions.spliced, await bench.rows()]).toEqual([1, [['1'], ['2']]]);
  });
});

describe.each(['parquet', 'csv'])('a rename that is added to a job which appends to %s', (format) => {
  const job = (source = {}, more = {}) => ({
    name: 'feed',
    sources: [{ path: 'daily', ...source }],
    target: { format, mode: 'append' },
    ...more,
  });
  // CSV keeps the digits that a number came with.
  const joined = format === 'csv' ? JOINED : JOINED.replace('40.76', '40.7600');
  const held = async (bench) => (await bench.union({ sources: [{ dataset: 'w/c/out' }] })).text;

  test.each([
    ['the source', job({ rename: RENAME })],
    ['the job', job({}, { rename: RENAME })],
  ])('on %s joins the columns that it holds, once, with the files gone', async (_, renaming) => {
    const bench = new Bench(REPORTS);
    await bench.publish(job());
    rmSync(bench.path('daily'), { recursive: true });
    expect(
      Object.fromEntries(
        fixesOf(
          await bench.plan({ ...job(), target: { workspace: 'w', collection: 'c', dataset: 'out', mode: 'append' } }),
        ),
      ),
    ).toEqual(RENAME);
    const { version, notices } = await bench.publish(renaming);
    expect(notices.join()).toContain('Latitude is renamed to Lat, in the earlier rows too');
    expect(await held(bench)).toBe(joined);
    expect((await bench.publish(renaming)).version).toBe(version);
  });

  test('on the day on which the header changes', async () => {
    const [first, second] = Object.entries(REPORTS);
    const bench = new Bench(Object.fromEntries([first]));
    await bench.publish(job());
    await bench.write(Object.fromEntries([second])).publish(job({ rename: RENAME }));
    expect(await held(bench)).toBe(joined);
  });

  test('a swap applies once, an edit follows, and taking it away leaves the rows', async () => {
    const bench = new Bench({ 'daily/1.csv': 'a,b\n1,2\n' });
    await bench.publish(job());
    const swap = job({ rename: { a: 'b', b: 'a' } });
    await bench.publish(swap);
    await bench.write({ 'daily/2.csv': 'a,b\n3,4\n' }).publish(swap);
    expect(await held(bench)).toBe('b,a\n1,2\n3,4\n');
    await bench.publish(job({ rename: { a: 'x', b: 'a' } }));
    expect(await held(bench)).toBe('x,a\n1,2\n3,4\n');
    await bench.write({ 'daily/3.csv': 'c,b\n5,6\n' }).publish(job({ exclude: ['a'], rename: { c: 'x', b: 'a' } }));
    expect(await held(bench)).toBe('x,a\n1,2\n3,4\n5,6\n');
  });

  test('a row that has two different values is not made to lose one', async () => {
    const bench = new Bench({ 'daily/1.csv': 'a,b\n1,2\n' });
    await bench.publish(job());
    const { error } = await bench.run(job({ rename: { a: 'b' } }));
    expect(error.message).toMatch(/a row has different values in two of them/);
    expect(await held(bench)).toBe('a,b\n1,2\n');
  });

  test("another source's values stay under their name", async () => {
    const bench = new Bench({ 'daily/1.csv': 'a\n1\n', 'other/1.csv': 'a\n2\n' });
    await bench.publish(job({}, { sources: ['daily', 'other'] }));
    const { notices } = await bench.publish(job({}, { sources: [{ path: 'daily', rename: { a: 'b' } }, 'other'] }));
    expect(notices.join()).toMatch(/keep "a", because not all of its values belong in "b"/);
    expect(await held(bench)).toMatch(/^a(,b)?\n1,?\n2,?\n$/);
  });
});

test('a merge finds its earlier rows by a key that is renamed', async () => {
  const bench = new Bench({ 'd/1.csv': 'Order No,n\n1,1\n2,1\n' });
  const job = { name: 'feed', sources: ['d'], target: { mode: 'merge' } };
  await bench.publish({ ...job, key: ['Order No'] });
  bench.write({ 'd/2.csv': 'id,n\n2,2\n3,2\n' });
  await bench.publish({ ...job, key: ['id'], rename: { 'Order No': 'id' } });
  expect((await bench.rows()).map(String).sort()).toEqual(['1,1', '2,2', '3,2']);
});

test('a merge compares by a latestBy that its earlier rows hold in two columns', async () => {
  const bench = new Bench({ 'd/1.csv': 'id,old\n1,5\n', 'd/2.csv': 'id,n\n2,5\n' });
  const job = { name: 'feed', sources: ['d'], key: ['id'], latestBy: 'n', target: { mode: 'merge' } };
  await bench.publish(job);
  await bench.write({ 'd/3.csv': 'id,n\n1,4\n2,6\n' }).publish({ ...job, rename: { old: 'n' } });
  expect((await bench.rows()).map(String).sort()).toEqual(['1,5', '2,6']);
});
