import { readdirSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { preview } from '../../worker/destinations/preview.ts';
import { Bench, never, OUT, sorted, sql, TINY } from '../support/in-process.ts';

const DROP = { path: 'in', stableFor: '0s' };
const by = (partitionBy, target = {}, more = {}) => ({
  name: 'feed',
  sources: [DROP],
  target: { partitionBy, ...target },
  ...more,
});
const folderOf = (bench) => bench.catalog.layout.dataset(OUT);
const namesOf = async (bench) => (await bench.catalog.current(OUT)).parts.map(({ name }) => name);
const foldersOf = async (bench) => (await namesOf(bench)).map((name) => name.replace(/\/?part-[^/]*$/, ''));
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const csvOf = (values) =>
  `id,k\n${values.map((value, id) => `${id},${value === null ? '' : `"${value.replaceAll('"', '""')}"`}\n`).join('')}`;

describe.each([
  ['on a disk', false],
  ['on S3', true],
])('%s', (_, onS3) => {
  const PLAIN = [
    'a',
    'A',
    'é',
    'É',
    'e\u0301',
    '',
    null,
    'a/b',
    '..',
    '../..',
    '.',
    '100%',
    '%41',
    'x=y',
    '日本',
    ' a ',
    'a+b',
  ];
  const ODD = ['NULL', 'q?*[', 'line\nbreak', "it's", '\ufeffmark', 'back\\slash', '__HIVE_DEFAULT_PARTITION__'];
  const LONG = ['語'.repeat(400), `${'語'.repeat(400)}!`];

  test.each(['parquet', 'csv'])('any text is a value of its own in %s', async (format) => {
    const values = [...PLAIN, ...ODD, ...LONG];
    const bench = new Bench({ 'in/a.csv': csvOf(values) }, { onS3 });
    const record = await bench.publish(by(['k'], { format }));
    const expected = values.map((value, id) => [String(id), value]);
    expect(sorted(await bench.rows())).toEqual(sorted(expected));
    expect(codesOf(record)).toEqual(
      expect.arrayContaining(['empty_partition_value', 'null_like_partition_value', 'long_partition_value']),
    );
    const folders = await foldersOf(bench);
    expect(new Set(folders.map((folder) => folder.normalize().toLowerCase())).size).toBe(values.length);
    expect(folders).toEqual(expect.arrayContaining(['k=A', 'k=%61', 'k=', 'k=..%2F..', 'k=日本']));
    expect((await bench.catalog.current(OUT)).requires).toEqual(['partitionBy']);
    if (!onS3) {
      const found = await sql(`SELECT id::VARCHAR, hex(k) FROM '${folderOf(bench)}/*/*.${format}' ORDER BY id::INT`);
      const inHex = expected.map(([id, value]) => [id, value && Buffer.from(value).toString('hex').toUpperCase()]);
      expect(found.slice(0, -LONG.length)).toEqual(inHex.slice(0, -LONG.length));
    }

    bench.write({ 'in/a.csv': csvOf(['a']) });
    await bench.publish(by(['k'], { format }));
    expect((await bench.catalog.looseFiles(OUT)).length).toBe(1);
    const earlier = await bench.union({ sources: [{ dataset: OUT, version: 'previous' }], orderBy: 'none' });
    expect(sorted(earlier.rows)).toEqual(sorted(expected));
    if (!onS3) expect(readdirSync(folderOf(bench)).sort()).toEqual(['_SUCCESS', 'k=%61']);
  });
});

const TYPED = `SELECT i AS id, DATE '2026-03-01' + (i % 3)::INT AS day, (i % 2 = 0) AS even, ((i % 2) * -1.5)::DECIMAL(9,2) AS rate,
  TIMESTAMP '2026-03-01 10:00:00.5' + to_hours(i % 2) AS hour, TIMESTAMPTZ '2026-03-01 10:00:00Z' AS loaded, '00' || i % 2 AS code,
  CASE WHEN i % 4 > 0 THEN i % 3 = 0 END AS flag, CASE WHEN i % 5 > 0 THEN i / 7 END AS ratio, (i * 1e20)::DECIMAL(38,2) AS wide`;

test.each([
  ['flat Parquet', {}, ''],
  ['nested Parquet', { compression: 'zstd' }, ', [i, NULL] AS list, {a: i} AS pair'],
  ['gzipped CSV', { format: 'csv', compression: 'gzip' }, ''],
])('%s comes back with its types and its column order', async (_, target, more) => {
  const bench = new Bench({}, { env: TINY });
  await bench.parquet('in/a.parquet', `${TYPED}${more} FROM range(6000) t(i)`);
  await bench.parquet('in/b.parquet', `${TYPED}${more} FROM range(6000, 6100) t(i)`);
  await bench.publish(by(['day', 'even', 'rate', 'hour', 'loaded', 'code'], target));
  expect(await foldersOf(bench)).toHaveLength(6);
  expect((await foldersOf(bench))[0]).toBe(
    'day=2026-03-01/even=false/rate=-1.50/hour=2026-03-01 11%3A00%3A00.5/loaded=2026-03-01T10%3A00%3A00Z/code=001',
  );
  const read = (source) => bench.union({ sources: [source], orderBy: ['id'] });
  expect((await read({ dataset: OUT })).text).toBe((await read(DROP)).text);
  const look = (source) => preview(bench.definition({ sources: [source] }), bench.services, { at: 0, signal: never });
  expect((await look({ dataset: OUT })).columns).toEqual((await look(DROP)).columns);
});

test('many tasks give each folder one part, with its rows in order', async () => {
  const bench = new Bench({}, { env: TINY });
  for (let file = 0; file < 6; file++)
    await bench.parquet(
      `in/${file}.parquet`,
      `SELECT i AS id, i % 12 AS k FROM range(${file * 60}, ${file * 60 + 60}) t(i)`,
    );
  const { partitions } = await bench.publish(by(['k']));
  expect(partitions.total).toBeGreaterThan(3);
  expect(await foldersOf(bench)).toEqual(Array.from({ length: 12 }, (_, k) => `k=${k}`));
  const expected = await sql('SELECT i::VARCHAR, (i % 12)::VARCHAR FROM range(360) t(i) ORDER BY i % 12, i');
  expect(await bench.rows()).toEqual(expected);

  await bench.publish(by(['k'], {}, { orderBy: ['id desc'] }));
  expect((await bench.rows()).slice(0, 2)).toEqual([
    ['348', '0'],
    ['336', '0'],
  ]);
});

test('a Parquet input that lies in one partition is spliced, and used again', async () => {
  const bench = new Bench();
  const day = (number) => `SELECT i AS id, TIMESTAMP '2026-03-0${number}' + to_minutes(i) AS seen FROM range(100) t(i)`;
  await bench.parquet('in/1.parquet', day(1), 'COMPRESSION zstd');
  await bench.parquet('in/2.parquet', day(2), 'COMPRESSION zstd');
  const job = by(['day'], {}, { add: { day: 'date(seen)' }, checks: { unique: ['id', 'day'] } });
  expect((await bench.publish(job)).partitions).toMatchObject({ total: 2, spliced: 2 });
  const codecs = await sql(`SELECT DISTINCT compression FROM parquet_metadata('${folderOf(bench)}/*/*.parquet')`);
  expect(codecs).toEqual([['ZSTD']]);
  await bench.parquet('in/3.parquet', `${day(3)} UNION ALL ${day(4)}`);
  expect((await bench.publish(job)).partitions).toMatchObject({ total: 3, reused: 2 });
  await bench.parquet('in/4.parquet', day(4));
  expect((await bench.run(job)).error.code).toBe('check_failed');
});

test('small parts are merged within a partition, and only by a run that has rows for it', async () => {
  const bench = new Bench();
  const job = by(['k'], { mode: 'append' });
  for (let run = 10; run < 26; run++) {
    bench.write({ [`in/${run}.csv`]: `id,k\n${run},a\n${run},b\n` });
    await bench.publish(job);
  }
  const before = await namesOf(bench);
  bench.write({ 'in/26.csv': 'id,k\n26,b\n' });
  await bench.publish(job);
  expect((await namesOf(bench)).slice(0, 16)).toEqual(before.slice(0, 16));
  expect((await foldersOf(bench)).slice(16)).toEqual(['k=b', 'k=b']);

  // The merged part still knows which rows came from which file.
  bench.write({ 'in/12.csv': 'id,k\n99,b\n' });
  await bench.publish(by(['k'], { mode: 'append', changedFiles: 'replace' }));
  const ids = (await bench.rows()).filter(([, k]) => k === 'b').map(([id]) => id);
  expect(ids.join()).toBe('10,11,13,14,15,16,17,18,19,20,21,22,23,24,25,26,99');
}, 60_000);

test('a window that is run again replaces its rows, and leaves other partitions alone', async () => {
  const bench = new Bench({ 'in/a.csv': 'id,day\n1,2026-03-10\n2,2026-03-11\n' });
  const sources = [{ ...DROP, time: { column: 'day', last: 'period' } }];
  const job = by(['day'], { mode: 'append' }, { sources, schedule: { cron: '0 2 * * *' } });
  await bench.publish(job, { at: '2026-03-11T02:30:00Z' });
  await bench.publish(job, { at: '2026-03-12T02:30:00Z' });
  const [, second] = await namesOf(bench);
  bench.write({ 'in/b.csv': 'id,day\n3,2026-03-10\n' });
  await bench.publish(job, { at: '2026-03-11T02:30:00Z' });
  expect((await bench.rows()).map(([id]) => id)).toEqual(['1', '3', '2']);
  expect(await namesOf(bench)).toEqual([expect.stringMatching(/^day=2026-03-10/), second]);

  const next = { ...job, name: 'next', sources: [{ dataset: OUT, time: sources[0].time }] };
  const copy = await bench.publish(
    { ...next, target: { dataset: 'copy', mode: 'append' } },
    { at: '2026-03-11T02:30:00Z' },
  );
  expect(copy.sources).toMatchObject([{ read: 3, filtered: 1 }]);
});

test('partitionBy is added, changed and removed without new files, and a later value widens its column', async () => {
  const bench = new Bench({ 'in/a.csv': 'id,k,j\n1,1,x\n2,2,x\n' });
  const steps = [
    [undefined, ['']],
    [['K'], ['k=1', 'k=2']],
    [
      ['j', 'k'],
      ['j=x/k=1', 'j=x/k=2'],
    ],
    [undefined, ['']],
    [['k'], ['k=1', 'k=2']],
  ];
  for (const [partitionBy, folders] of steps) {
    await bench.publish(by(partitionBy, { mode: 'append' }));
    expect(await foldersOf(bench)).toEqual(folders);
    expect((await bench.catalog.current(OUT)).requires).toEqual(partitionBy && ['partitionBy']);
    expect((await bench.rows()).join(' ')).toBe('1,1,x 2,2,x');
  }
  expect(codesOf(await bench.publish(by(['k'], { mode: 'append' })))).toContain('nothing_new');
  bench.write({ 'in/b.csv': 'id,k,j\n3,2.5,y\n' });
  await bench.publish(by(['k'], { mode: 'append' }));
  expect(await foldersOf(bench)).toEqual(['k=1.0', 'k=2.0', 'k=2.5']);
});

test('a second job that does not name partitionBy follows the dataset', async () => {
  const bench = new Bench({ 'in/a.csv': 'id,k\n1,a\n', 'other/b.csv': 'id,k\n2,b\n' });
  await bench.publish(by(['k'], { mode: 'append' }));
  const other = { name: 'other', sources: [{ ...DROP, path: 'other' }] };
  await bench.publish(by(undefined, { mode: 'append' }, other));
  expect(await foldersOf(bench)).toEqual(['k=a', 'k=b']);
  await bench.publish(by([], { mode: 'append' }, other));
  expect(await foldersOf(bench)).toEqual(['']);
});

test.each(['parquet', 'csv'])('a filter leaves the %s parts of other partitions unopened', async (format) => {
  const bench = new Bench({ 'in/a.csv': 'id,day,k\n1,2026-03-10,a\n2,2026-03-11,b\n3,2026-03-11,\n4,2026-03-12,b\n' });
  await bench.publish(by(['day', 'k'], { format }));
  const [first] = (await bench.catalog.current(OUT)).parts;
  writeFileSync(`${folderOf(bench)}/${first.name}`, 'x'.repeat(first.bytes));
  const ids = async (source) => (await bench.union({ sources: [source] })).rows.map(([id]) => id).join();
  expect(await ids({ dataset: OUT, where: "k = 'b' and id > 2" })).toBe('4');
  expect(await ids({ dataset: OUT, where: 'k is null' })).toBe('3');
  expect(await ids({ dataset: OUT, where: "day > '2026-03-10'" })).toBe('2,3,4');
  expect(await ids({ dataset: OUT, where: "k = 'none'" })).toBe('');
  expect(await ids({ dataset: OUT, time: { column: 'day', from: '2026-03-12' } })).toBe('4');
  expect(await ids({ path: `${folderOf(bench)}/day=2026-03-11` })).toBe('2,3');
  const { sources } = await bench.union({ sources: [{ dataset: OUT, where: "k in ('b')" }] });
  expect(sources).toMatchObject([{ read: 4, filtered: 2 }]);
  await expect(ids({ dataset: OUT, where: "k = 'a' or id = 4" })).rejects.toThrow();
});

test('in the folders of another store, empty text stays apart from null too', async () => {
  const bench = new Bench({
    'in/a.csv': csvOf(['a/b', '', null]),
    'hive/n=/a.csv': 'id\n1\n',
    'hive/n=7/a.csv': 'id\n2\n',
  });
  await bench.publish(by(['k']));
  const read = async (path) =>
    (await new Bench().union({ sources: [{ path, stableFor: '0s' }], orderBy: ['id'] })).rows;
  expect((await read(folderOf(bench))).map(([, k]) => k)).toEqual(['a/b', '', null]);
  expect((await read(bench.path('hive'))).map(([, n]) => n)).toEqual([null, '7']);
});

test('an empty result keeps its columns, and gives way to the first rows', async () => {
  const bench = new Bench({ 'in/a.csv': 'k,id\n' });
  await bench.publish(by(['k'], { mode: 'append' }));
  expect((await bench.union({ sources: [{ dataset: OUT }] })).columns).toEqual(['k', 'id']);
  bench.write({ 'in/b.csv': 'k,id\na,1\n' });
  await bench.publish(by(['k'], { mode: 'append' }));
  expect(await foldersOf(bench)).toEqual(['k=a']);
});

test('bad rows are set aside, also from a file whose other rows lie in one partition', async () => {
  const bench = new Bench();
  await bench.parquet('in/a.parquet', "FROM (VALUES (1, '7'), (2, 'x'), (3, '7')) t(id, k)");
  const record = await bench.publish(by(['k'], {}, { types: { k: 'integer' }, errorsInto: 'w/c/bad' }));
  expect(record).toMatchObject({ rows: 2, sources: [{ rejected: 1 }] });
  expect(await foldersOf(bench)).toEqual(['k=7']);
});

test('a reader that lists only partition folders meets a guard while they change', async () => {
  const bench = new Bench({ 'in/a.csv': 'id,k\n1,a\n2,b\n' });
  await bench.publish(by(['k']));
  bench.write({ 'in/a.csv': 'id,k\n3,b\n4,c\n' });
  const { store } = bench.services.catalog;
  const { reveal } = store;
  const seen = [];
  store.reveal = async (...rest) => {
    for (const glob of ['*', 'k=a', 'k=c'])
      seen.push(
        await sql(`FROM '${folderOf(bench)}/${glob}/*.parquet'`).catch(({ message }) => /being-replaced/.test(message)),
      );
    return reveal(...rest);
  };
  await bench.runWith(bench.services, by(['k']));
  expect(new Set(seen)).toEqual(new Set([true]));
  expect(readdirSync(folderOf(bench)).sort()).toEqual(['_SUCCESS', 'k=b', 'k=c']);
});

test.each([
  [['nope'], /nope/],
  [['ratio'], /type double cannot name a folder/],
  [['_hidden'], /Give it another name/],
  [['id', 'ID'], /twice/],
  [['far'], /only the years 1 to 9999/],
  [['id'], /more than 10,000 values of id/],
])('partitionBy %j is refused, and nothing is published', async (partitionBy, message) => {
  const bench = new Bench();
  await bench.parquet(
    'in/a.parquet',
    "SELECT i AS id, i / 3 AS ratio, 1 AS _hidden, DATE 'infinity' AS far FROM range(10001) t(i)",
  );
  expect((await bench.run(by(partitionBy))).error.message).toMatch(message);
  expect(await bench.catalog.looseFiles(OUT)).toEqual([]);
});
