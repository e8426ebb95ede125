import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Engine } from '../../worker/engine/engine.ts';
import { writeIds } from '../../worker/formats/parquet/fragment-ids.ts';
import { deltaPeer } from '../support/delta-peer.ts';
import { Bench, OUT, sql } from '../support/in-process.ts';

// Parquet inputs are sorted into folders straight from their pages, or by way of the engine if those are of another kind.

const peer = deltaPeer();
const JOB = { name: 'feed', sources: [{ path: 'in', stableFor: '0s' }], target: { partitionBy: ['k'] } };
const ROWS = `SELECT i AS id, (hash(i) % 7)::INT AS k,
  CASE WHEN i % 3 > 0 THEN ['é', '', 'word'][1 + i % 5] END AS few,
  CASE WHEN i % 11 > 0 THEN repeat('語', i % 60) || i END AS many,
  CASE WHEN i > 3000 THEN i % 4 = 0 END AS flag,
  CASE WHEN i % 2 = 0 THEN (i % 300)::INT END AS small,
  (i * -1234567890123.5)::DECIMAL(38, 2) AS wide,
  (i / 7)::FLOAT AS share
  FROM range(6000) t(i)`;
const COLUMNS = 'id, k::INT, few, many, flag, small, wide, share';

const published = (bench) => `read_parquet('${bench.catalog.layout.dataset(OUT)}/*/*.parquet')`;

test.each([
  'compression="snappy"',
  'compression="none", use_dictionary=False',
  'dictionary_pagesize_limit=500, data_page_size=700, write_batch_size=50',
  'version="1.0", write_page_checksum=True',
  'data_page_version="2.0"',
  'use_dictionary=False, column_encoding={"many": "DELTA_BYTE_ARRAY"}',
  'compression="zstd"',
])('every value of a file that pyarrow wrote with %s keeps its place', async (options) => {
  const bench = new Bench({ 'in/a.parquet': '' });
  await bench.parquet('rows.parquet', ROWS);
  await peer(
    bench.path(''),
    `import pyarrow.parquet as pq
given = pq.read_table(uri + "/rows.parquet")
given = given.cast(given.schema.set(0, given.schema.field(0).with_nullable(False)))
pq.write_table(given, uri + "/in/a.parquet", row_group_size=2500, ${options})`,
    'None',
  );
  await bench.publish(JOB);
  expect(await sql(`SELECT ${COLUMNS} FROM ${published(bench)}`)).toEqual(
    await sql(`SELECT ${COLUMNS} FROM (${ROWS}) ORDER BY k, id`),
  );
});

test('columns that a file lacks are null, and added constants are in every row', async () => {
  const bench = new Bench();
  await bench.parquet('in/a.parquet', "FROM (VALUES (1, 2, 'x'), (2, 1, 'y')) t(id, k, a)");
  await bench.parquet('in/b.parquet', 'FROM (VALUES (true, 1, 3), (false, 2, 4)) t(b, k, id)');
  await bench.publish({ ...JOB, add: { word: "'é'", seven: '7' } });
  expect(await sql(`SELECT id, a, b, word, seven::INT FROM ${published(bench)}`)).toEqual([
    [2, 'y', null, 'é', 7],
    [3, null, true, 'é', 7],
    [1, 'x', null, 'é', 7],
    [4, null, false, 'é', 7],
  ]);
});

test.each([
  ['text that is not UTF-8', 0, 0xff],
  ['a length that runs past its page', -2, 0x7f],
])('%s is refused', async (_, offset, byte) => {
  const bench = new Bench();
  const select = "FROM (VALUES (1, 'a'), (2, 'marker'), (3, 'z')) t(k, note)";
  await bench.parquet('in/a.parquet', select, 'COMPRESSION uncompressed');
  const bytes = readFileSync(bench.path('in/a.parquet'));
  bytes[bytes.indexOf('marker') + offset] = byte;
  writeFileSync(bench.path('in/a.parquet'), bytes);
  await expect(bench.publish(JOB)).rejects.toThrow(/a\.parquet cannot be read/);
});

test('more folders than fit in memory at once each get their rows', async () => {
  const bench = new Bench({}, { env: { UNIONYARD_MEMORY: '256MiB' } });
  const wide = Array.from({ length: 200 }, (_, at) => `i + ${at} AS n${at}`);
  const select = `SELECT (i % 80)::INT AS k, 'row ' || i AS note, ${wide} FROM range(240) t(i)`;
  await bench.parquet('in/a.parquet', select);
  await bench.publish(JOB);
  const list = 'k::INT, note, n0, n199';
  expect(await sql(`SELECT ${list} FROM ${published(bench)} ORDER BY n0`)).toEqual(
    await sql(`SELECT ${list} FROM (${select})`),
  );
});

test.each([
  ['keeps', 'i'],
  ['changes', '(i + 5000) % 300000'],
])('each row gets its own folder if the engine %s their order', async (_, row) => {
  const bench = new Bench();
  const folder = bench.path('');
  const engine = new Engine({
    threads: 2,
    memory: 2 ** 28,
    folder,
    readable: [],
    signal: new AbortController().signal,
  });
  const numbered = `SELECT ${row} AS _row, (_row % 7)::INT AS _id FROM range(300000) t(i)`;
  await writeIds(engine, numbered, bench.path('ids.parquet')).finally(() => engine.close());
  const written = `read_parquet('${bench.path('ids.parquet')}', file_row_number = true)`;
  expect(await sql(`SELECT count(*)::INT FROM ${written} WHERE _id = file_row_number % 7`)).toEqual([[300000]]);
});

test('a page that does not decompress is refused', async () => {
  const bench = new Bench();
  const select = 'SELECT (i % 3)::INT AS k, md5(i::VARCHAR) AS note FROM range(500) t(i)';
  await bench.parquet('in/a.parquet', select, 'COMPRESSION zstd');
  const bytes = readFileSync(bench.path('in/a.parquet'));
  const frameStart = Buffer.from('28b52ffd', 'hex');
  bytes[bytes.lastIndexOf(frameStart)] = 0;
  writeFileSync(bench.path('in/a.parquet'), bytes);
  await expect(bench.publish(JOB)).rejects.toThrow(/a\.parquet cannot be read/);
});
