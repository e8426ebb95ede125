import { readFileSync } from 'node:fs';
import { expect, inject, test } from 'vitest';
import { Bench, sql } from '../support/in-process.ts';
import { startProxy } from '../support/s3-proxy.mjs';

const ROWS = 800_000;
const MIB = 2 ** 20;
const pretence = (_, reply) =>
  reply.writeHead(200).end(`<CopyPartResult><ETag>"${'0'.repeat(32)}"</ETag></CopyPartResult>`);
const refusal = (_, reply) => reply.writeHead(403).end('<Error><Code>AccessDenied</Code></Error>');

/** Publishes a file of 6 MB from S3 to S3, and counts the bytes of the parts that are uploaded. */
async function publishRemote(onCopy?: unknown, change = (bytes: Buffer) => bytes) {
  const proxy = await startProxy(inject('s3'));
  const bench = new Bench({}, { s3: proxy.endpoint });
  await bench.parquet('a.parquet', `SELECT (hash(i) >> 1)::BIGINT AS id FROM range(${ROWS}) t(i)`);
  const path = `${bench.store}/in/a b.parquet`;
  await bench.catalog.store.put(path, change(readFileSync(bench.path('a.parquet'))));
  let uploaded = 0;
  proxy.choose = ({ url, headers }) => {
    if (headers['x-amz-copy-source-range']) return onCopy;
    if (url.includes('partNumber=')) uploaded += Number(headers['content-length']);
  };
  const record = await bench.run({ sources: [{ path, rename: { id: 'key' } }], target: { format: 'parquet' } });
  return { bench, record, uploaded };
}

test.each([
  ['copies the pages, and only the footer is uploaded', undefined, 0],
  ['refuses to copy, and gets an upload', refusal, 6],
  ['says that it has copied, and has not, and gets an upload', pretence, 6],
])('from S3 to S3, the server %s', async (_, onCopy, mebibytes) => {
  const { bench, record, uploaded } = await publishRemote(onCopy);
  expect([record.error, Math.round(uploaded / MIB)]).toEqual([null, mebibytes]);
  const [part] = await bench.parts();
  bench.write({ 'part.parquet': part.bytes });
  const same = `FROM read_parquet('${bench.path('part.parquet')}') WHERE key = hash(file_row_number) >> 1`;
  expect(await sql(`SELECT count(*)::INTEGER ${same}`)).toEqual([[ROWS]]);
});

test('a damaged page is not published by a copy', async () => {
  const { bench, record } = await publishRemote(undefined, (bytes) => bytes.fill(0xff, 4, 40));
  expect(record.error?.message).toMatch(/is damaged/);
  expect(await bench.parts()).toEqual([]);
});
