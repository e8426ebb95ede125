import { expect, inject, test } from 'vitest';
import { readBytes } from '../../infra/store/store.ts';
import { Bench } from '../support/in-process.ts';
import { answerRange, startProxy } from '../support/s3-proxy.mjs';

const OBJECT = Buffer.from(`id\n${Array.from({ length: 100 }, (_, id) => `${id}\n`).join('')}`);
const SIZE = OBJECT.length;
const IGNORED = () => ({ status: 200, range: undefined, body: OBJECT });

/** A file behind a server that answers ranged reads as `reshape` says, after the faults that come `first`. */
async function serve(reshape, { first = [] } = {}) {
  const proxy = await startProxy(inject('s3'));
  const bench = new Bench({}, { s3: proxy.endpoint });
  const { store } = bench.catalog;
  const location = `${bench.store}/w/c/in/a.csv`;
  await store.put(location, OBJECT);
  const file = await store.stat(location);
  proxy.choose = ({ url, headers }) =>
    headers.range && url.includes('a.csv') ? (first.shift() ?? answerRange(OBJECT, reshape)) : undefined;
  return { bench, read: (range) => readBytes(store, file, range) };
}

test.for([
  ['the whole file', IGNORED, 'misconfigured'],
  ['the whole file, of unstated length', () => ({ ...IGNORED(), chunked: true }), 'misconfigured'],
  ['a part that it does not name', () => ({ range: undefined }), 'misconfigured'],
  ['a range that cannot be understood', () => ({ range: 'rows 10-19' }), 'misconfigured'],
  ['another start', () => ({ range: `bytes 0-9/${SIZE}`, body: OBJECT.subarray(0, 10) }), 'misconfigured'],
  ['a later end', () => ({ range: `bytes 10-29/${SIZE}`, body: OBJECT.subarray(10, 30) }), 'misconfigured'],
  ['more bytes than it names', () => ({ body: OBJECT }), 'misconfigured'],
  ['more bytes than it names, of unstated length', () => ({ body: OBJECT, chunked: true }), 'misconfigured'],
  ['a file of another size', () => ({ range: `bytes 10-19/${SIZE + 1}` }), 'input_changed'],
  ['a file with another tag', () => ({ etag: '"other"' }), 'input_changed'],
  ['no bytes, again and again', () => ({ body: Buffer.alloc(0), chunked: true }), 'unavailable'],
])('a read fails when the server answers a range with %s', async ([, reshape, code]) => {
  const { read } = await serve(reshape);
  await expect(read({ start: 10, end: 20 })).rejects.toMatchObject({ code });
});

test('a range that comes in short pieces, or is cut, is put together', async () => {
  const short = (first, last) => {
    const end = Math.min(first + 7, last + 1);
    return { range: `bytes ${first}-${end - 1}/${SIZE}`, body: OBJECT.subarray(first, end) };
  };
  const { read } = await serve(short, { first: ['cut body'] });
  expect(await read({ start: 10, end: 200 })).toEqual(OBJECT.subarray(10, 200));
});

test('the whole file is the right answer when all of it was asked for, but not once its body was cut', async () => {
  expect(await (await serve(IGNORED)).read()).toEqual(OBJECT);
  await expect((await serve(IGNORED, { first: ['cut body'] })).read()).rejects.toThrow(/Range header/);
});

test('a job that resumes a read from a server which ignores Range publishes nothing', async () => {
  const { bench } = await serve(IGNORED, { first: ['cut body'] });
  const run = await bench.run({ sources: [{ dataset: 'w/c/in' }] });
  expect([run.error?.message, await bench.parts()]).toEqual([expect.stringMatching(/Range header/), []]);
});
