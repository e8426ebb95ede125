import { utimesSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Catalog } from '../../infra/catalog/catalog.ts';
import { restore } from '../../infra/catalog/restore.ts';
import { deltaPeer, PLACES } from '../support/delta-peer.ts';
import { Bench, OUT, sorted, TINY } from '../support/in-process.ts';

const peer = deltaPeer();
const DAY = 86_400_000;
const jobOf = (target, more) => ({ name: 'out', sources: ['in'], target: { format: 'delta', ...target }, ...more });
afterEach(() => vi.useRealTimers());

function open(files, options) {
  const bench = new Bench(files, options);
  const table = `${bench.store}/${OUT}`;
  const does = (...steps) => peer(table, ...steps);
  const read = (version = 'None') => does(`rows(query("SELECT * FROM t ORDER BY 1", ${version}))`);
  return { bench, table, does, read, restores: (number) => restore(bench.catalog, OUT, number, Date.now()) };
}

describe.each(PLACES)('%s', (_, onS3) => {
  test('each version is one commit, in every mode, with its schema and its past', async () => {
    const { bench, does, read, restores } = open({ 'in/1.csv': 'id,v\n1,a\n2,b\n' }, { onS3 });
    await bench.publish(jobOf({ mode: 'replace' }));
    bench.write({ 'in/2.csv': 'id,v\n3,c\n' });
    await bench.publish(jobOf({ mode: 'append' }));
    bench.write({ 'in/3.csv': 'id,v,at\n2,z,2026-01-02 03:04:05\n' });
    const merging = jobOf({ mode: 'merge', format: undefined }, { key: ['id'] });
    await bench.publish(merging);
    await bench.publish(merging);
    const merged = [
      [1, 'a', null],
      [2, 'z', '2026-01-02 03:04:05'],
      [3, 'c', null],
    ];
    expect(await read()).toEqual(merged);
    expect(await bench.rows()).toHaveLength(3);
    expect((await bench.catalog.current(OUT)).requires).toEqual(['key', 'delta']);

    await restores(2);
    expect(await read()).toEqual([
      [1, 'a'],
      [2, 'b'],
      [3, 'c'],
    ]);
    expect([await does('table().version()'), await read(0), await read(2)]).toEqual([
      3,
      [
        [1, 'a'],
        [2, 'b'],
      ],
      merged,
    ]);
    const earlier = await bench.union({ sources: [{ dataset: OUT, version: 'previous' }] });
    expect(earlier.columns).toEqual(['id', 'v', 'at']);
  });

  test('a reader that loops through 50 publishes gets a whole version every time', async () => {
    const { bench, table, does, read } = open({}, { onS3, env: TINY });
    const publish = (round) => {
      bench.write({ 'in/a.csv': `round,n\n${round},1\n`, 'in/b.csv': `round,n\n${round},2\n` });
      return bench.publish(jobOf());
    };
    await publish(0);
    const seen = new Set();
    const publishing = (async () => {
      for (let round = 1; round <= 50; round++) await publish(round);
    })();
    const reading = (async () => {
      while (!seen.has(50)) {
        const rows = await read();
        const [[round]] = rows;
        expect(sorted(rows)).toEqual(
          sorted([
            [round, 1],
            [round, 2],
          ]),
        );
        seen.add(round);
      }
    })();
    await Promise.all([publishing, reading]);
    expect(seen.size).toBeGreaterThan(2);

    // With its commits gone, both readers have only the checkpoint to go by.
    const log = await bench.catalog.store.list(`${table}/_delta_log`);
    await bench.catalog.store.remove(
      log.map(({ location }) => location).filter((name) => /0[0-4]\d\.json$/.test(name)),
    );
    expect([await does('table().version()'), (await read()).length]).toEqual([50, 2]);
    expect(await does('len(table().vacuum(retention_hours=0, enforce_retention_duration=False))')).toBe(100);
    await publish(51);
    const elsewhere = new Bench({}, { onS3 });
    expect((await elsewhere.union({ sources: [table] })).rows).toEqual([
      ['51', '1'],
      ['51', '2'],
    ]);
  });

  test("another writer's change stops the job, and stays until the version is restored", async () => {
    const { bench, does, read, restores } = open({ 'in/1.csv': 'id\n1\n' }, { onS3 });
    const job = jobOf({ mode: 'append' });
    await bench.publish(job);
    bench.write({ 'in/2.csv': 'id\n2\n' });
    await bench.publish(job);
    await does('write({"id": [9]})');
    bench.write({ 'in/3.csv': 'id\n3\n' });
    const stop = /Another writer has committed.*datasets restore w\/c\/out 2/;
    await expect(bench.publish(job)).rejects.toThrow(stop);
    await expect(restores(1)).rejects.toThrow(stop);
    expect(await read()).toEqual([[1], [2], [9]]);
    const own = () => bench.union({ sources: [{ dataset: OUT }] });
    expect(await own()).toMatchObject({ rows: [['1'], ['2']], said: expect.stringMatching(/without that change/) });
    await restores(2);
    expect((await own()).said).toBe('');
    await expect(restores(3)).rejects.toThrow(/already the current version/);
    // It writes commits, but changes nothing.
    await does('table().vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False)');
    await bench.publish(job);
    expect(await read()).toEqual([[1], [2], [3]]);
  });
});

test('a writer that takes the commit at the last moment loses nothing, and the run says so', async () => {
  const { bench, does, read, restores } = open({ 'in/1.csv': 'id\n1\n' });
  await bench.publish(jobOf());
  await expect(restores(0)).rejects.toThrow(/only its first version/);
  bench.write({ 'in/1.csv': 'id\n2\n' });
  const { store } = bench.catalog;
  const create = async (location, bytes) => {
    if (location.includes('_delta_log')) await does('write({"id": [9]})');
    return store.create(location, bytes);
  };
  const catalog = new Catalog({ ...store, create }, bench.store);
  const { error } = await bench.runWith({ ...bench.services, catalog }, jobOf());
  expect(error.message).toMatch(/Version 2 of w\/c\/out is stored, but its Delta table does not show it/);
  await expect(bench.publish(jobOf())).rejects.toThrow(/Another writer/);
  expect(await read()).toEqual([[1], [9]]);
  await restores(2);
  expect(await read()).toEqual([[2]]);
});

test('a log that is gone or was upgraded, and parts that were vacuumed, each say how to go on', async () => {
  const { bench, table, does, read, restores } = open({ 'in/1.csv': 'id\n1\n', 'in/2.csv': 'id\n2\n' }, { env: TINY });
  await bench.publish(jobOf());
  await does('table().alter.add_constraint({"positive": "id > 0"})');
  await expect(restores(1)).rejects.toThrow(/writer version 3, which Unionyard cannot write/);
  await bench.catalog.store.removeFolder(`${table}/_delta_log`);
  await expect(bench.publish(jobOf())).rejects.toThrow(/log of w\/c\/out is gone.*restore w\/c\/out 1/);
  await restores(1);
  expect(await read()).toEqual([[1], [2]]);
  await does(
    'table().optimize.compact()',
    'table().vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False)',
  );
  await expect(restores(2)).rejects.toThrow(/another writer has deleted 2 parts/);
});

test('settling may be repeated, also late and by several at once', async () => {
  const { bench, does, read } = open({ 'in/1.csv': 'id\n1\n' });
  await bench.publish(jobOf());
  bench.write({ 'in/1.csv': 'id\n2\n' });
  await bench.publish(jobOf());
  const { store, layout } = bench.catalog;
  for (const lost of [[], [`${layout.dataset(OUT)}/_delta_log/${'1'.padStart(20, '0')}.json`]]) {
    await store.remove([layout.settled(OUT, 2), ...lost]);
    await Promise.all([1, 2, 3].map(() => bench.catalog.current(OUT)));
    expect([await does('table().version()'), await read()]).toEqual([1, [[2]]]);
  }
});

test('removed parts stay for the stated time, and the log for 30 days', async () => {
  const { bench, table, read, restores } = open({});
  const job = jobOf({ keepRemoved: '2d' });
  const publish = (id) => bench.write({ 'in/1.csv': `id\n${id}\n` }).publish(job);
  const later = (days) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + days * DAY });
  await publish(1);
  await publish(2);
  later(1);
  await publish(3);
  expect([(await bench.parts()).length, await read(0)]).toEqual([3, [[1]]]);
  later(1.5);
  await bench.publish(job);
  expect([(await bench.parts()).length, await read(1)]).toEqual([2, [[2]]]);
  later(1);
  await restores(2);
  expect([(await bench.parts()).length, await read()]).toEqual([2, [[2]]]);

  vi.useRealTimers();
  for (let id = 5; id <= 50; id++) await publish(id);
  const log = () => bench.files(`store/${OUT}/_delta_log`);
  const longAgo = new Date(Date.now() - 31 * DAY);
  for (const name of log().filter((name) => Number.parseInt(name, 10) < 25))
    utimesSync(`${table}/_delta_log/${name}`, longAgo, longAgo);
  await publish(51);
  expect([log()[0], await read(20), await read()]).toEqual(['00000000000000000020.checkpoint.parquet', [[21]], [[51]]]);
});

test('statistics never hide a row from a filter', async () => {
  const { bench, does } = open({}, { env: TINY });
  const values = {
    n: ['9007199254740993', '-5'],
    d: ['123456789012345678.91::DECIMAL(20,2)', '-0.07::DECIMAL(20,2)'],
    tiny: ['0.00000001::DECIMAL(9,8)', '1.10000001::DECIMAL(9,8)'],
    day: ["DATE '0001-01-01'", "DATE '2026-02-28'"],
    local: ["TIMESTAMP '1969-12-31 23:59:59.999501'", "TIMESTAMP '2026-01-01 00:00:00.000999'"],
    instant: ["TIMESTAMPTZ '1969-12-31 23:59:59.999501Z'", "TIMESTAMPTZ '2026-01-01 00:00:00.000999Z'"],
    f: ['1.5::DOUBLE', "'-inf'::DOUBLE"],
    k: ["repeat('é', 100)", "'😀'"],
  };
  const names = Object.keys(values);
  for (const at of [0, 1]) {
    const row = names.map((name) => `${values[name][at]} AS ${name}`);
    await bench.parquet(`in/${at}.parquet`, `SELECT ${row} UNION ALL BY NAME SELECT ${values.k[at]} || 'z' AS k`);
    await bench.publish(jobOf({ mode: 'merge' }, { key: ['k'] }));
  }
  // This part has no bounds for most columns.
  await bench.parquet('in/2.parquet', "SELECT 7 AS n, 'last' AS k");
  await bench.publish(jobOf({ mode: 'merge' }, { key: ['k'] }));
  const found = await does(
    'whole = table().to_pyarrow_table()',
    'fits = lambda name, value: ds.field(name) == value if value.is_valid else ds.field(name).is_null()',
    '{name: [table().to_pyarrow_dataset().count_rows(filter=fits(name, value)) - whole.filter(fits(name, value)).num_rows for value in whole[name]] for name in whole.column_names}',
  );
  expect(found).toEqual(Object.fromEntries(names.map((name) => [name, [0, 0, 0, 0, 0]])));
  const conditions = [
    'n = 9007199254740993',
    'n IS NULL',
    "local > '2026-01-01 00:00:00.0005'",
    "local < '1969-12-31 23:59:59.9996'",
    'd < 0',
  ];
  const counts = await does(
    `[query("SELECT k FROM t WHERE " + each).num_rows for each in ${JSON.stringify(conditions)}]`,
  );
  expect(counts).toEqual([1, 2, 1, 1, 1]);
  const bounded = await does('pa.table(table().get_add_actions(flatten=True))["max.day"].drop_null().to_pylist()');
  expect(bounded).toContain('2026-02-28');
});

const ODD_TYPES = `SELECT 255::UTINYINT AS a, 18446744073709551615::UBIGINT AS b, '00000000-0000-0000-0000-00000000000a'::UUID AS c,
  TIME '01:02:03.5' AS d, '2026-01-01 00:00:00.000001'::TIMESTAMP_NS AS e, '2026-01-01 00:00:00.001'::TIMESTAMP_MS AS f,
  '{"a": 1}'::JSON AS g, [{'x': 4294967295::UINTEGER}] AS h, MAP {'k': 1.5::FLOAT} AS i`;
const ODD_VALUES = [
  255,
  '18446744073709551615',
  '00000000-0000-0000-0000-00000000000a',
  '01:02:03.5',
  '2026-01-01 00:00:00.000001',
  '2026-01-01 00:00:00.001000',
  '{"a": 1}',
  [{ x: 4294967295 }],
  [['k', 1.5]],
];

test('a dataset becomes a Delta table, with the types that Delta lacks converted, and stays one', async () => {
  const { bench, does, restores } = open({});
  await bench.parquet('in/1.parquet', ODD_TYPES);
  await bench.publish(jobOf({ mode: 'append', format: 'parquet' }));
  const { notices } = await bench.publish(jobOf({ mode: 'append' }));
  expect(notices.join('\n')).toMatch(/becomes a Delta table/);
  expect(notices.join('\n')).toMatch(/no type uuid, so c is written as text/);
  await expect(restores(1)).rejects.toThrow(/before it became a Delta table/);
  await bench.parquet('in/2.parquet', ODD_TYPES);
  await bench.publish(jobOf({ mode: 'append' }));
  expect(await does('rows(table().to_pyarrow_table())')).toEqual([ODD_VALUES, ODD_VALUES]);
  expect(await bench.parts()).toHaveLength(2);
  for (const target of [
    { mode: 'replace', format: undefined },
    { mode: 'append', format: 'csv' },
  ])
    await expect(bench.publish(jobOf(target))).rejects.toThrow(/cannot become a plain folder again/);
});

test('a value, type or name that Delta cannot hold is refused by name', async () => {
  const { bench, read } = open({
    'nanos.csv': 'at\n2026-01-01 00:00:00.000000001\n',
    'names.csv': 'Order No,id\n1,2\n',
    'empty.csv': 'id,note\n',
  });
  await bench.parquet('nanos.parquet', "SELECT '2026-01-01 00:00:00.000000001'::TIMESTAMP_NS AS at");
  await bench.parquet('span.parquet', "SELECT INTERVAL 1 DAY AS span, {'a b': 1} AS s");
  const refusals = [
    ['nanos.csv', /at is timestamp_ns, which Delta has no type for.*at: text/],
    ['nanos.parquet', /00\.000000001/],
    ['names.csv', /"Order No" cannot be written.*rename/],
    ['span.parquet', /span is interval[\s\S]*s has the field "a b"/],
  ];
  for (const [source, words] of refusals)
    await expect(bench.publish(jobOf({}, { sources: [source] }))).rejects.toThrow(words);
  await bench.publish(jobOf({}, { sources: ['empty.csv'] }));
  expect(await read()).toEqual([]);
  await bench.publish(jobOf({}, { sources: ['nanos.parquet'], types: { at: 'text' } }));
  expect(await read()).toEqual([['2026-01-01T00:00:00.000000001']]);
});
