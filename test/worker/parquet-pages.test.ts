import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetMetadata } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { Bench, OUT, readParquet, sql } from '../support/in-process.ts';
import { ROOT } from '../support/yard.mjs';

const PARQUET = { target: { format: 'parquet' } };
const CHECKSUM = /bad\.parquet is damaged: a page of the column .qty. does not match its checksum/;
const fixture = (name) => readFileSync(join(ROOT, `test/fixtures/checksums/${name}.parquet`));

/** The file with one bit of the value 7050 changed, which only a checksum can show. */
function flipped(file) {
  const bytes = Buffer.from(file);
  bytes[bytes.indexOf(Buffer.from(BigInt64Array.of(7050n).buffer))] ^= 1;
  return bytes;
}

describe.each(['optional', 'required'])('checksums of %s columns', (kind) => {
  test.each([
    ['copied', {}],
    ['decoded', { where: "lower('A') = 'a'" }],
    ['encoded again beside a copied column', { types: { qty: 'double' } }],
  ])('a damaged page that is %s stops the run, on a disk and on S3', async (_, source) => {
    const bench = new Bench({ 'bad.parquet': flipped(fixture(kind)) }, { onS3: true });
    const remote = `${bench.store}/in/bad.parquet`;
    await bench.catalog.store.put(remote, flipped(fixture(kind)));
    for (const path of ['bad.parquet', remote]) {
      const record = await bench.run({ sources: [{ path, ...source }], ...PARQUET });
      expect(record.error?.message).toMatch(CHECKSUM);
      expect(await bench.parts()).toEqual([]);
    }
    expect((await bench.union({ sources: [{ path: 'bad.parquet', exclude: ['qty'] }] })).rows).toHaveLength(100);
  });

  test('a copied page keeps a checksum that holds', async () => {
    const bench = new Bench({ 'a.parquet': fixture(kind) });
    const { bytes, partitions } = await bench.export({ sources: ['a.parquet'], ...PARQUET });
    expect(partitions.spliced).toBe(1);
    bench.write({ 'good.parquet': bytes, 'bad.parquet': flipped(bytes) });
    expect((await bench.union({ sources: ['good.parquet'] })).rows[50]).toEqual(['50', '7050']);
    await expect(bench.union({ sources: ['bad.parquet'] })).rejects.toThrow(CHECKSUM);
  });
});

test.each(['snappy', 'gzip', 'zstd'])('a %s page that does not decompress is not published', async (codec) => {
  const select = 'SELECT i::BIGINT AS qty FROM range(20000) t(i)';
  const bench = await new Bench().parquet('a.parquet', select, `COMPRESSION ${codec}`);
  const bytes = readFileSync(bench.path('a.parquet'));
  bench.write({ 'bad.parquet': bytes.fill(0xff, 30, 2000) });
  await bench.publish({ sources: ['a.parquet'], ...PARQUET });
  const record = await bench.run({
    sources: ['a.parquet', 'bad.parquet'],
    target: { format: 'parquet', mode: 'replace' },
  });
  expect(record.error?.message).toMatch(/bad\.parquet is damaged: a page of the column .qty. does not decompress/);
  const parts = await Promise.all((await bench.parts(OUT)).map((part) => readParquet(part.bytes)));
  expect(parts.flatMap((part) => part.rows)).toHaveLength(20000);
});

test('a row group too large to hold is copied page by page, and its damage is still found', async () => {
  const rows = 1_200_000;
  const data = BigInt64Array.from({ length: rows }, (_, at) => BigInt(at));
  const columnData = [
    { name: 'required', data, type: 'INT64', nullable: false, encoding: 'PLAIN' },
    { name: 'optional', data, type: 'INT64', nullable: true, encoding: 'PLAIN' },
  ];
  const bytes = Buffer.from(parquetWriteBuffer({ columnData, codec: 'UNCOMPRESSED', rowGroupSize: rows }));
  expect(bytes.length).toBeGreaterThan(16 * 2 ** 20);
  const bench = new Bench({ 'a.parquet': bytes, 'bad.parquet': Buffer.from(bytes).fill(0xff, 4, 40) });
  const { file, partitions } = await bench.export({ sources: ['a.parquet'], ...PARQUET });
  expect(partitions.spliced).toBe(1);
  const same = 'required = file_row_number AND optional = file_row_number';
  expect(await sql(`SELECT count(*)::INTEGER FROM read_parquet('${file}') WHERE ${same}`)).toEqual([[rows]]);
  await expect(bench.export({ sources: ['bad.parquet'], ...PARQUET })).rejects.toThrow(/damaged: a page of the column/);
});

test('tiny row groups are joined, also beside a file of large ones', async () => {
  const columnData = [{ name: 'id', data: Array.from({ length: 300 }, (_, at) => at), type: 'INT32' }];
  const bench = new Bench({ 'tiny.parquet': Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 1 })) });
  await bench.parquet('large.parquet', 'SELECT 1 AS id FROM range(2000000)');
  const { bytes, rows } = await bench.export({ sources: ['tiny.parquet', 'large.parquet'], ...PARQUET });
  const { row_groups } = parquetMetadata(new Uint8Array(bytes).buffer);
  expect([rows, row_groups.length < 20]).toEqual([2_000_300, true]);
});
