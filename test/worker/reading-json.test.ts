import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Bench, readParquet } from '../support/in-process.ts';

const BAD = 'w/c/bad';
const lines = (...rows) => `${rows.join('\n')}\n`;
const many = (amount, from = 0) =>
  Array.from({ length: amount }, (_, at) => `{"id":${from + at},"o":{"a":${at % 7}},"note":"some words ${at}"}\n`).join(
    '',
  );
const CUT_SMALL = { UNIONYARD_PARTITION_SIZE: '200000' };

async function published(files, job = {}, options = {}) {
  const bench = new Bench(files, options);
  const record = await bench.publish({ sources: Object.keys(files), ...job });
  return { bench, record, types: await bench.types(), rows: await bench.rows(), said: record.notices.join('\n') };
}

test('every digit is kept, also within objects and lists', async () => {
  const { types, rows, record } = await published({
    'a.jsonl': lines(
      '{"n":123456789012345678901234567890,"d":1234567890123456.78,"o":{"p":19.90,"l":[0.1234,9007199254740993]},"e":12E3}',
      '{"d":1.10,"o":{"l":[]},"t":"2026-01-31T10:00:00.123456789Z","f":NaN}',
    ),
  });
  expect(types).toEqual({
    n: 'decimal(38,0)',
    d: 'decimal(18,2)',
    o: 'struct<"p": decimal(18,2), "l": list<decimal(38,4)>>',
    e: 'integer',
    t: 'timestamptz_ns',
    f: 'double',
  });
  expect(rows).toEqual([
    [
      '123456789012345678901234567890',
      '1234567890123456.78',
      '{"p":19.90,"l":[0.1234,9007199254740993.0000]}',
      '12000',
      null,
      null,
    ],
    [null, '1.10', '{"p":null,"l":[]}', null, '2026-01-31T10:00:00.123456789Z', 'nan'],
  ]);
  expect(record.tasks.map(({ method }) => method)).toEqual(['convert']);
});

test('other readers get the same nested values', async () => {
  const values = [{ a: [[1, null], [], null], b: { c: 'x' } }, { a: null, b: { c: null } }, null, { a: [], b: null }];
  const { bench } = await published({ 'a.jsonl': lines(...values.map((v) => JSON.stringify({ v }))) });
  const [{ bytes }] = await bench.parts();
  const plain = (value) =>
    JSON.parse(JSON.stringify(value, (_, own) => (typeof own === 'bigint' ? Number(own) : (own ?? null))));
  expect((await readParquet(bytes)).rows.map(({ v }) => plain(v))).toEqual(values);
});

test('a string stays text unless its column is ISO throughout, or the job gives it a type', async () => {
  const file = lines(
    '{"a":"123","b":"NA","c":"","d":"2026-01-31","e":"31.01.2026","f":"2026-01-31","g":"true"}',
    '{"a":"4","b":"NA","c":"","d":null,"e":"01.02.2026","f":"","g":"false"}',
  );
  const { types, rows } = await published({ 'a.ndjson': file });
  expect(Object.values(types)).toEqual(['text', 'text', 'text', 'date', 'text', 'text', 'text']);
  expect(rows[1]).toEqual(['4', 'NA', '', null, '01.02.2026', '', 'false']);
  const cast = await published({ 'a.ndjson': file }, { types: { a: 'integer', f: 'date', g: 'boolean' } });
  expect([cast.types.a, cast.types.f, cast.types.g, cast.rows[1][5]]).toEqual(['integer', 'date', 'boolean', null]);
});

test('values of several kinds under one key are all kept, with a word', async () => {
  const { types, rows, said } = await published({
    'a.jsonl': lines(
      '{"a":1.50,"b":"x","c":{"k":1,"K":2},"d":{},"e":{"v":[1]},"f":{"k":1,"k":2}}',
      '{"a":"007","b":{ "k" : [1.10, "a b"] },"e":{"v":["x"]}}',
    ),
  });
  expect(Object.values(types)).toEqual(['text', 'json', 'json', 'json', 'struct<"v": list<text>>', 'json']);
  expect(rows).toEqual([
    ['1.50', '"x"', '{"k":1,"K":2}', '{}', '{"v":["1"]}', '{"k":1,"k":2}'],
    ['007', '{"k":[1.10,"a b"]}', null, null, '{"v":["x"]}', null],
  ]);
  for (const words of ['a is text', 'b stays JSON', 'c stays JSON', 'e.v[] is text']) expect(said).toContain(words);
});

test('an object whose keys are data stays JSON', async () => {
  const { types, rows } = await published({
    'a.jsonl': lines(...Array.from({ length: 1200 }, (_, at) => `{"by":{"user${at}":1}}`)),
  });
  expect([types, rows[1199]]).toEqual([{ by: 'json' }, ['{"user1199":1}']]);
});

test.each([
  ['a new key', '{"late":1}', { late: 'integer' }],
  ['a new field', '{"o":{"b":[true]}}', { o: 'struct<"a": integer, "b": list<boolean>>' }],
  ['a longer number in an object', '{"o":{"a":1.50}}', { o: 'struct<"a": decimal(18,2)>' }],
  ['a string among numbers', '{"id":"5"}', { id: 'text' }],
  ['an object among strings', '{"note":{"a":1}}', { note: 'json' }],
  ['a number among objects', '{"o":5}', { o: 'json' }],
])('%s counts wherever it stands in a large file', async (_, line, expected) => {
  const middle = await published({ 'a.jsonl': `${many(6000)}${line}\n${many(6000)}` }, {}, { env: CUT_SMALL });
  const last = await published({ 'a.jsonl.gz': gzipSync(many(6000) + line) });
  expect([middle.types, last.types]).toMatchObject([expected, expected]);
  expect([middle.rows.length, last.rows.length, middle.record.tasks.length > 1]).toEqual([12_001, 6001, true]);
});

test('several late keys come in the order of the file, and a job may name one', async () => {
  const file = ['x', 'y', 'z'].map((key) => `${many(6000)}{"${key}":1}\n`).join('') + many(1000);
  const { types, bench } = await published({ 'a.jsonl': file }, {}, { env: CUT_SMALL });
  expect(Object.keys(types)).toEqual(['id', 'o', 'note', 'x', 'y', 'z']);
  expect((await bench.union({ sources: [{ path: 'a.jsonl', columns: ['y'], where: 'y = 1' }] })).rows).toEqual([['1']]);
});

test('marks, line ends, blank lines and escapes change nothing', async () => {
  const text = '\ufeff{"a":"\\u00e9\\ud83d\\ude00\\n\\"\\\\\\/\\u0000"}\r\n\r\n  \n {"\\u0061" : "é", "a":"é"}';
  const expected = [['é😀\n"\\/\0'], ['é']];
  expect((await published({ 'a.jsonl': text })).rows).toEqual(expected);
  expect((await published({ 'a.jsonl': Buffer.from(text, 'utf16le') })).rows).toEqual(expected);
});

test('a bad line is a bad row with its line, in whichever piece it stands', async () => {
  const bad = ['{"id":1,', 'oops', '[1]', '{"id":1,"id":2}', '{"note":"\\ud800"}', '{"id":01}', '{"id":1} 2'];
  const file = Buffer.concat([Buffer.from(many(9000) + lines(...bad)), Buffer.from('{"note":"é"}\n', 'latin1')]);
  const { bench, rows } = await published({ 'a.jsonl': file }, { errorsInto: BAD }, { env: CUT_SMALL });
  const rejected = await bench.rows(BAD);
  expect(rows).toHaveLength(9000);
  expect(rejected.map((row) => [Number(row[4]), row[8]])).toEqual(
    [...bad, '{"note":"\ufffd"}'].map((text, at) => [9001 + at, text]),
  );
  await expect(bench.union({ sources: ['a.jsonl'] })).rejects.toThrow(/a.jsonl line 9001: the line ends within/);
});

const FAULTS = {
  'cut.jsonl': [`${many(6000)}{"id":1,"note":"ha`, 'cut_off', /line 6001: the file is cut off/],
  'cut.json': ['[{"id":1},\n{"id":2}', 'cut_off', /line 2: the file is cut off/],
  'damaged.json': ['[{"id":1},\n{"id":2}\n{"id":3}]', 'damaged_json', /line 3: the file is damaged/],
  'deep.jsonl': [`{"id":${'['.repeat(100_000)}`, 'nested_too_deep', /more than 32 deep/],
  'keys.jsonl': [lines(...Array.from({ length: 5001 }, (_, at) => `{"k${at}":1}`)), 'too_many_columns', /5,000/],
  'long.jsonl': [`{"id":1}\n{"note":"${'x'.repeat(17 * 2 ** 20)}"}\n`, 'row_too_long', /line 2.*16 MiB/],
  'manifest.json': ['{"files":["a.jsonl"]}', 'json_not_rows', /neither an array of objects/],
  'page.jsonl': ['<html>\n</html>\n', 'not_json', /is not JSON/],
};

test('a file that cannot be read is named, and can be set aside', async () => {
  const bench = new Bench({ 'drop/a.jsonl': '{"id":7}\n' });
  for (const [name, [text, , message]] of Object.entries(FAULTS)) {
    bench.write({ [`drop/${name}`]: text });
    const { error } = await bench.run({ sources: [`drop/${name}`], errorsInto: BAD });
    expect(error.message).toMatch(message);
    expect(error.message).toContain(name);
  }
  const { badFiles } = await bench.publish({ sources: ['drop'], errorsInto: BAD, badFiles: 'setAside' });
  expect(badFiles.map(({ code }) => code).sort()).toEqual(
    Object.values(FAULTS)
      .map(([, code]) => code)
      .sort(),
  );
  expect(await bench.rows()).toEqual([['7']]);
});

test('JSON mixes with CSV and Parquet in one source, on S3', async () => {
  const bench = new Bench({}, { onS3: true, env: CUT_SMALL });
  await bench.parquet('d.parquet', "SELECT 4 AS id, {'a': 1.5, 'bytes': 'x'::BLOB} AS o");
  const folder = `${bench.store}/drop`;
  const files = {
    'a.csv': 'id;v\n1;2,5\n',
    'b.json': '[\n  {\n    "id": 2,\n    "v": 1.250\n  }\n]\n',
    'c.jsonl': many(9000, 10),
    'd.parquet': await bench.catalog.store.get(bench.path('d.parquet')),
  };
  for (const [name, content] of Object.entries(files))
    await bench.catalog.store.put(`${folder}/${name}`, Buffer.from(content));
  await bench.publish({ sources: [folder] });
  const rows = await bench.rows();
  expect([rows.length, ...[0, 1, 3, 9002].map((at) => rows[at].slice(0, 3))]).toEqual([
    9003,
    ['1', '2.500', null],
    ['2', '1.250', null],
    ['11', null, '{"a":1.0,"bytes":null}'],
    ['4', null, '{"a":1.5,"bytes":"x"}'],
  ]);
});

test.each(['append', 'merge'])('a published object widens, and what cannot join it is a bad row: %s', async (mode) => {
  const bench = new Bench({ 'drop/1.jsonl': '{"id":1,"o":{"a":1,"tags":[],"z":null}}\n' });
  const job = {
    name: 'j',
    sources: ['drop'],
    errorsInto: BAD,
    target: { mode },
    ...(mode === 'merge' && { key: ['id'] }),
  };
  await bench.publish(job);
  bench.write({
    'drop/2.jsonl': lines(
      '{"id":2,"o":{"a":2.5,"tags":[7],"b":"x"}}',
      '{"id":3,"o":5}',
      '{"id":4,"o":{"a":"1"}}',
      '{"id":"5"}',
    ),
    'drop/3.csv': 'id,o\n6,\n',
  });
  const { notices } = await bench.publish(job);
  expect(await bench.rows()).toEqual([
    ['1', '{"a":1.0,"tags":[],"z":null,"b":null}'],
    ['2', '{"a":2.5,"tags":[7],"z":null,"b":"x"}'],
    ['6', null],
  ]);
  expect((await bench.rows(BAD)).map((row) => row[4])).toEqual(['2', '3', '4']);
  expect(notices.join('\n')).toContain('o.a is published');
  expect((await bench.publish(job)).version).toBe(2);
});

test('nested values pass through filters and operations, and into CSV', async () => {
  const bench = new Bench({
    'a.jsonl': lines('{"n":1,"o":{"a":[1.5]}}', '{"n":1,"o":{"a":[1.50]}}', '{"n":"x","o":null}', '{"n":2}'),
  });
  const source = { path: 'a.jsonl', where: 'o is not null', types: { n: 'integer' } };
  const { rows } = await bench.union({ sources: [source], operation: 'distinct', errorsInto: BAD });
  expect(rows).toEqual([['1', '{"a":[1.5]}']]);
});

test('values nested as deep as the limit can be published and read again', async () => {
  const lists = `${'['.repeat(32)}1.5${']'.repeat(32)}`;
  const objects = `${'{"k":'.repeat(32)}1.5${'}'.repeat(32)}`;
  const { rows } = await published({ 'a.jsonl': `{"a":${lists},"b":${objects}}\n` });
  expect(rows).toEqual([[lists, objects]]);
});
