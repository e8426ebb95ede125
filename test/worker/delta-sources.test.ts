import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { newsIn } from '../../worker/targets/new-rejects.ts';
import { deltaPeer, PLACES } from '../support/delta-peer.ts';
import { Bench, OUT, sorted } from '../support/in-process.ts';

const peer = deltaPeer();
const COMPACT = 'table().optimize.compact()';
const VACUUM = 'table().vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False)';
const ids = (...numbers) => `write({"id": [${numbers}]})`;
const commitName = (number) => `_delta_log/${String(number).padStart(20, '0')}.json`;

function open(onS3 = false) {
  const bench = new Bench({}, { onS3 });
  const table = `${bench.store}/w/c/stock`;
  const held = async () => (await bench.rows()).map(([id]) => Number(id)).sort((a, b) => a - b);
  return { bench, table, held, does: (...steps) => peer(table, ...steps) };
}

describe.each(PLACES)('%s', (_, onS3) => {
  test('a table gives its current rows, after a checkpoint, compaction and deletion', async () => {
    const { bench, table, does } = open(onS3);
    const read = async (source = table) => sorted((await bench.union({ sources: [source] })).rows);
    await does(ids(1, 2), ids(3), ids(4), COMPACT, 'table().delete("id = 2")');
    expect(await read()).toEqual(sorted([['1'], ['3'], ['4']]));

    await does('table().create_checkpoint()', 'write({"id": [5], "note": ["new"]}, schema_mode="merge")');
    await bench.catalog.store.remove([0, 1, 2, 3].map((number) => `${table}/${commitName(number)}`));
    const rows = sorted([
      ['1', null],
      ['3', null],
      ['4', null],
      ['5', 'new'],
    ]);
    const spellings = [`${table}/*.parquet`, `${bench.store}/w/c`, `${bench.store}/w/**/*.parquet`];
    for (const source of [table, ...spellings, { dataset: 'w/c/stock' }, { table: 'stock' }])
      expect(await read(source)).toEqual(rows);

    await does('table().delete()', VACUUM);
    expect(await bench.union({ sources: [table] })).toMatchObject({ columns: ['id', 'note'], rows: [] });
  });

  test('partition values come from the log, with their types and in their places', async () => {
    const { bench, table, does } = open(onS3);
    const columns = `{"code": ["007", "a/b %20é=+", None], "id": [1, 2, 3], "day": [date(2026, 1, 31), None, date(1969, 1, 2)],
      "n": pa.array([-5, 0, None], pa.int16()), "ok": [True, False, None], "f": [1.5, 1e21, None],
      "price": pa.array([Decimal("1.50"), None, Decimal("0")], pa.decimal128(5, 2)),
      "at": [datetime(2026, 1, 31, 10, 0, 0, 123456, timezone.utc), None, None], "local": [None, datetime(2026, 1, 1, 2, 3), None]}`;
    await does(`write(${columns}, partition_by=["day", "code", "n", "ok", "f", "price", "at", "local"])`);
    for (const step of ['None', 'table().create_checkpoint()']) {
      await does(step);
      await bench.publish({ sources: [table], orderBy: ['id'] });
      expect(Object.entries(await bench.types()).join(' ')).toBe(
        'code,text id,integer day,date n,int16 ok,boolean f,double price,decimal(5,2) at,timestamptz local,timestamp',
      );
      expect(await bench.rows()).toEqual([
        ['007', '1', '2026-01-31', '-5', 'true', '1.5', '1.50', '2026-01-31T10:00:00.123456Z', null],
        ['a/b %20é=+', '2', null, '0', 'false', '1e+21', null, null, '2026-01-01T02:03:00'],
        [null, '3', '1969-01-02', null, null, null, '0.00', null, null],
      ]);
    }
    const oneDay = await bench.union({ sources: [{ path: `${table}/day=2026-01-31`, columns: ['id', 'code'] }] });
    expect(oneDay.rows).toEqual([['1', '007']]);
  });

  test('an appending job neither doubles nor loses a row when its table is compacted', async () => {
    const { bench, table, does, held } = open(onS3);
    const job = { name: 'copy', sources: [table], target: { mode: 'append' } };
    await does(ids(1), ids(1), ids(2));
    await bench.publish(job);
    await does(ids(3), COMPACT, ids(4), VACUUM);
    expect((await bench.publish(job)).notices.join()).toMatch(/was compacted/);
    expect(await held()).toEqual([1, 1, 2, 3, 4]);
    await does(COMPACT, ids(5), COMPACT, 'table().create_checkpoint()');
    await bench.publish(job);
    expect(await held()).toEqual([1, 1, 2, 3, 4, 5]);
    expect((await bench.publish(job)).version).toBe(3);
  });
});

test('rows that were changed in the table stop an appending job, until it says what that means', async () => {
  const { bench, table, does, held } = open();
  const job = (changedFiles) => ({ name: 'copy', sources: [table], target: { mode: 'append', changedFiles } });
  await does(ids(1, 2), ids(3));
  await bench.publish(job());
  // The deletion strikes a file that the job has never seen.
  await does(COMPACT, 'table().delete("id = 2")');
  for (const stated of [undefined, 'add'])
    await expect(bench.publish(job(stated))).rejects.toThrow(/changed or deleted.*changedFiles: replace/);
  expect(await held()).toEqual([1, 2, 3]);
  await bench.publish(job('replace'));
  expect(await held()).toEqual([1, 3]);

  await does('write({"id": [7]}, mode="overwrite")');
  await bench.publish(job('add'));
  expect(await held()).toEqual([1, 3, 7]);

  await bench.catalog.store.removeFolder(table);
  await does(ids(7));
  await expect(bench.publish(job())).rejects.toThrow(/changed or deleted/);
  await does('table().delete()');
  await bench.publish(job('replace'));
  expect(await held()).toEqual([1, 3]);
});

test('compaction repeats no row after a first load, in a whole result, or in a merge', async () => {
  const { bench, table, does, held } = open();
  const into = (dataset, mode, more) => ({ name: dataset, sources: [table], target: { dataset, mode }, ...more });
  await does('write({"id": [1], "v": ["old"]})', 'write({"id": [2], "v": ["old"]})');
  bench.write({ 'fixes/a.csv': 'id,v\n1,new\n' });
  const whole = into('whole', 'append', { operation: 'distinct' });
  const merged = into('merged', 'merge', { key: ['id'], sources: [table, 'fixes'] });
  for (const job of [into('out', 'replace'), whole, merged]) await bench.publish(job);
  await does(COMPACT, VACUUM);
  for (const job of [into('out', 'append'), whole, merged, merged]) await bench.publish(job);
  expect(await held()).toEqual([1, 2]);
  expect(await bench.rows('w/c/whole')).toHaveLength(2);
  expect(sorted(await bench.rows('w/c/merged'))).toEqual(
    sorted([
      ['1', 'new'],
      ['2', 'old'],
    ]),
  );
  await does('table().update({"v": "\'later\'"}, predicate="id = 2")');
  await bench.publish(merged);
  expect(await bench.rows('w/c/merged')).toContainEqual(['2', 'later']);
});

test.each(PLACES)(
  'a merge takes rows in the order of their commits, however they are compacted: %s',
  async (_, onS3) => {
    const { bench, table, does } = open(onS3);
    const job = { name: 'j', sources: [table], key: ['id'], target: { mode: 'merge' } };
    const row = (id, value) => `write({"id": [${id}], "v": ["${value}"]})`;
    const mergedAfter = async (...steps) => {
      await does(...steps);
      const { rows, notices } = await bench.publish(job);
      return [
        rows,
        (await bench.rows())
          .map((cells) => cells.join(''))
          .sort()
          .join(' '),
        notices.join(),
      ];
    };
    await mergedAfter(row(1, 'a'), row(1, 'b'));
    expect(await mergedAfter(row(2, 'a'), COMPACT)).toEqual([1, '1b 2a', '']);
    expect(await mergedAfter(row(2, 'b'), row(3, 'a'), COMPACT, row(2, 'c'), COMPACT, row(3, 'b'))).toEqual([
      4,
      '1b 2c 3b',
      '',
    ]);
    expect(await mergedAfter(VACUUM)).toEqual([0, '1b 2c 3b', 'There are no new files to merge.']);
    expect(await mergedAfter(COMPACT, VACUUM)).toEqual([0, '1b 2c 3b', '']);
    expect((await mergedAfter(row(4, 'a'), COMPACT, VACUUM))[2]).toMatch(/an older row may win.*latestBy/);
  },
);

test('a job that appends windows takes compacted rows for neither new nor late', async () => {
  const { bench, table, does, held } = open();
  const sources = [{ path: table, time: { column: 'day', last: 'period' } }];
  const job = { name: 'daily', sources, schedule: { cron: '0 0 * * *' }, target: { mode: 'append' } };
  const day = (number) => `write({"id": [${number}], "day": [date(2026, 1, ${number})]})`;
  await does(day(1));
  await bench.publish(job, { at: '2026-01-02T00:00:00Z' });
  await does(day(2), COMPACT);
  expect((await bench.publish(job, { at: '2026-01-03T00:00:00Z' })).notices.join()).not.toMatch(/Late/);
  await does(day(1), day(3));
  expect((await bench.publish(job, { at: '2026-01-04T00:00:00Z' })).notices.join()).toMatch(/Late data.*1 row/);
  expect(await held()).toEqual([1, 2, 3]);
});

test('a job that picks partitions by their dates does not take compacted ones for late', async () => {
  const { bench, table, does } = open();
  const sources = [{ path: table, time: { last: 'period' } }];
  const job = { name: 'daily', sources, schedule: { cron: '0 0 * * *' }, target: { mode: 'append' } };
  const day = (number) => `write({"id": [${number}], "day": [date(2026, 1, ${number})]}, partition_by=["day"])`;
  await does(day(1), day(1));
  await bench.publish(job, { at: '2026-01-02T00:00:00Z' });
  await does(day(2), COMPACT);
  expect((await bench.publish(job, { at: '2026-01-03T00:00:00Z' })).notices.join()).not.toMatch(/Late/);
  await does(day(1), day(3), COMPACT);
  expect((await bench.publish(job, { at: '2026-01-04T00:00:00Z' })).notices.join()).toMatch(/Late data.*2026-01-01/);
});

test.each([
  ['append', {}],
  ['replace', {}],
  ['merge', { key: ['id'] }],
])('bad rows are recorded once, however often their table is compacted: %s', async (mode, more) => {
  const { bench, table, does } = open();
  const sources = [{ path: table, types: { v: 'integer' } }];
  const job = { name: 'j', sources, errorsInto: 'w/c/bad', target: { mode }, ...more };
  const bad = (value, shop = 'north') =>
    `write({"id": [1, 2], "v": ["1", "${value}"], "shop": ["${shop}"] * 2}, partition_by=["shop"])`;
  const recordedAfter = async (...steps) => {
    await does(...steps);
    const { id } = await bench.publish(job);
    const values = (await bench.rows('w/c/bad')).map((row) => row[6]);
    return [values.sort().join(''), newsIn(await bench.catalog.current('w/c/bad'), id).rejected];
  };
  expect(await recordedAfter(bad('a'), bad('b'), bad('c', 'south'), bad('d', 'south'))).toEqual(['abcd', 4]);
  expect(await recordedAfter(COMPACT)).toEqual(['abcd', 0]);
  expect(await recordedAfter(bad('e'), COMPACT, bad('f'), COMPACT)).toEqual(['abcdef', 2]);
});

test('a checkpoint in several files is read once it has them all', async () => {
  const { bench, table, does } = open();
  const stem = `${table}/_delta_log/${'2'.padStart(20, '0')}.checkpoint`;
  const piece = (number, rows) =>
    `pq.write_table(whole.slice(${rows}), "${stem}.000000000${number}.0000000002.parquet")`;
  const read = async () => (await bench.union({ sources: [table] })).rows.flat().sort();
  await does(ids(1), ids(2), ids(3), 'table().create_checkpoint()');
  const whole = `import pyarrow.parquet as pq; whole = pq.read_table("${stem}.parquet")`;
  await does(whole, piece(1, '0, 2'));
  await bench.catalog.store.remove([`${stem}.parquet`]);
  expect(await read()).toEqual(['1', '2', '3']);
  await does(piece(2, '2'));
  await bench.catalog.store.remove([0, 1, 2].map((number) => `${table}/${commitName(number)}`));
  expect(await read()).toEqual(['1', '2', '3']);
});

test('what cannot be read rightly is refused by name', async () => {
  const { bench, table, does } = open();
  const { store } = bench.catalog;
  await does(ids(1), 'write({"id": [2]}, mode="overwrite")');
  const metaData = JSON.parse(/.*"metaData".*/.exec(await store.get(`${table}/${commitName(0)}`))[0]).metaData;
  const protocol = (name) => ({
    minReaderVersion: 3,
    minWriterVersion: 7,
    readerFeatures: [name],
    writerFeatures: [name],
  });
  const mapped = { ...metaData, configuration: { 'delta.columnMapping.mode': 'name' } };
  const outside = { path: '../a.parquet', partitionValues: {}, size: 1, modificationTime: 1, dataChange: true };
  const commits = [
    ...['deletionVectors', 'v2Checkpoint', 'typeWidening-preview'].map((name) => [name, { protocol: protocol(name) }]),
    ['columnMapping', { protocol: { minReaderVersion: 2, minWriterVersion: 5 } }, { metaData: mapped }],
    ['files outside its folder', { add: outside }],
    ['without a valid add.size', { add: { path: 'a' } }],
  ];
  for (const [words, ...actions] of commits) {
    await store.put(`${table}/${commitName(2)}`, Buffer.from(actions.map((each) => JSON.stringify(each)).join('\n')));
    await expect(bench.union({ sources: [table] })).rejects.toThrow(words);
  }
  await store.remove([`${table}/${commitName(2)}`]);
  const [old] = await does('table(0).file_uris()');
  await expect(bench.union({ sources: [old] })).rejects.toThrow(/whose current rows it does not hold/);
  await store.remove([`${table}/${commitName(0)}`]);
  await expect(bench.union({ sources: [table] })).rejects.toThrow(/00000000000000000000.json is missing/);
  expect(await bench.catalog.current(OUT)).toBeUndefined();
});

test('a link into a table leads to its current rows, and nothing is imported from or into it', async () => {
  const { bench, table, does } = open();
  await does('write({"id": [1, 2], "k": ["a", "a"]}, partition_by=["k"])', 'table().delete("id = 1")');
  symlinkSync(`${table}/k=a`, bench.path('today'));
  expect((await bench.union({ sources: ['today'] })).rows).toEqual([['2', 'a']]);
  bench.write({ 'a.csv': 'id\n1\n' });
  for (const args of [
    ['w/c/other', table],
    ['w/c/stock', 'a.csv'],
  ]) {
    const { code, stderr } = await bench.cli('datasets', 'import', ...args);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/is a Delta table/)]);
  }
});
