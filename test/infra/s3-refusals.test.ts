import { expect, inject, test } from 'vitest';
import { restore } from '../../infra/catalog/restore.ts';
import { readSettings } from '../../infra/settings.ts';
import { Bench, OUT } from '../support/in-process.ts';
import { startProxy } from '../support/s3-proxy.mjs';
import { BUCKET } from '../support/servers.mjs';

const refuse =
  (status, code, { message = '', headers = {} } = {}) =>
  (asked, reply) =>
    asked
      .resume()
      .once('end', () =>
        reply.writeHead(status, headers).end(`<Error><Code>${code}</Code><Message>${message}</Message></Error>`),
      );
const DENIED = refuse(403, 'AccessDenied');

const isCopy = (asked) => 'x-amz-copy-source' in asked.headers;
const isWrite = (asked) => !['GET', 'HEAD'].includes(asked.method);
const regionOf = (asked) => asked.headers.authorization.split('/')[2];

async function behindProxy(env = {}) {
  const proxy = await startProxy(inject('s3'));
  const bench = new Bench({}, { s3: proxy.endpoint, env });
  const run = (value, target = { keepVersions: 5 }) =>
    bench.write({ 'a.csv': `v\n${value}\n` }).run({ sources: ['a.csv'], target });
  return { proxy, bench, run };
}

const keptOf = async (bench) => (await bench.catalog.versions(OUT, 9)).map(({ kept }) => kept);

test('history is kept by reading and writing when CopyObject is refused', async () => {
  const { proxy, bench, run } = await behindProxy();
  proxy.choose = (asked) => isCopy(asked) && DENIED;
  await run('one');
  expect(await run('second')).toMatchObject({ status: 'succeeded', notices: [] });
  await restore(bench.catalog, OUT, 1, Date.now());
  expect(await bench.rows()).toEqual([['one']]);
});

test('an archived part costs only the versions that held it, and the run says so', async () => {
  const { proxy, bench, run } = await behindProxy();
  await run('one');
  await run('second');
  const [{ name }] = (await bench.catalog.current(OUT)).parts;
  const readsPart = (asked) => isCopy(asked) || (asked.method === 'GET' && asked.url.includes(name));
  proxy.choose = (asked) => readsPart(asked) && refuse(403, 'InvalidObjectState');
  const third = await run('the third');
  proxy.choose = () => undefined;

  expect([third.status, third.diagnostics[0].code]).toEqual(['succeeded', 'history_not_kept']);
  expect(third.notices[0]).toMatch(/refused GetObject for \S+ \(403 InvalidObjectState\)\. The file is archived/);
  expect([await bench.rows(), (await bench.parts()).length]).toEqual([[['the third']], 1]);
  expect(await keptOf(bench)).toEqual([true, false, true]);
  const why = /Version 2 of w\/c\/out is no longer kept.*InvalidObjectState/;
  await expect(restore(bench.catalog, OUT, 2, Date.now())).rejects.toThrow(why);
  await expect(bench.union({ sources: [{ dataset: OUT, version: 2 }] })).rejects.toThrow(why);
  await restore(bench.catalog, OUT, 1, Date.now());
  expect(await bench.rows()).toEqual([['one']]);
});

test('history that may not be deleted stops no run, and goes once it may', async () => {
  const { proxy, bench, run } = await behindProxy();
  const target = { keepVersions: 2 };
  await run('one', target);
  await run('second', target);
  // The old version's file is read just before its parts are deleted.
  let isTrimming = false;
  proxy.choose = (asked) => {
    if (asked.url.includes('0000000001.json')) isTrimming = true;
    if (!isTrimming || !asked.url.includes('?delete')) return undefined;
    isTrimming = false;
    const fault = '<Error><Key>history/part</Key><Code>AccessDenied</Code></Error>';
    return (_, reply) => reply.end(`<DeleteResult>${fault}</DeleteResult>`);
  };
  const third = await run('the third', target);
  expect([third.status, third.diagnostics[0].code]).toEqual(['succeeded', 'history_not_removed']);
  expect(third.notices[0]).toMatch(/refused DeleteObjects for \S+history\/part \(403 AccessDenied\)/);
  proxy.choose = () => undefined;
  await run('and the fourth', target);
  expect(await bench.catalog.store.list(bench.catalog.layout.histories(OUT))).toHaveLength(1);
});

test.each([
  ['its part is only staged', (asked) => asked.method === 'POST' && asked.url.includes('uploadId'), 1, 'one'],
  ['it only lacks its mark', (asked) => asked.method === 'PUT' && asked.url.includes('.settled'), 2, 'second'],
])('keys that may only read get a whole version when the newest is unsettled: %s', async (_, stops, number, value) => {
  const { proxy, bench, run } = await behindProxy();
  await run('one');
  proxy.choose = (asked) => stops(asked) && DENIED;
  await expect(run('second')).rejects.toThrow(/refused (CompleteMultipartUpload|PutObject) .*AccessDenied/);

  proxy.choose = (asked) => isWrite(asked) && DENIED;
  expect(await bench.rows()).toEqual([[value]]);
  expect((await bench.union({ sources: [`${bench.store}/w/c`] })).rows).toEqual([[value]]);
  expect((await bench.catalog.versions(OUT, 1))[0].number).toBe(number);
  await expect(bench.catalog.baseFor(OUT)).rejects.toThrow(/AccessDenied/);
  proxy.choose = () => undefined;
  expect(await bench.rows()).toEqual([['second']]);
});

test("an error has S3's name for it, the action and the missing permission, and no key", async () => {
  const { proxy, bench } = await behindProxy();
  const { store } = bench.catalog;
  const file = `${bench.store}/a.csv`;
  const message = 'User: testkey is not authorized to perform: kms:GenerateDataKey on resource: a key';
  proxy.choose = () => refuse(403, 'AccessDenied', { message });
  await expect(store.put(file, Buffer.from('a'))).rejects.toMatchObject({
    message: `S3 at ${new URL(proxy.endpoint).host} refused PutObject for ${file} (403 AccessDenied). Allow these keys kms:GenerateDataKey.`,
  });
  proxy.choose = () => refuse(400, 'ExpiredToken');
  await expect(store.stat(file)).rejects.toThrow(/refused HeadObject .* \(400 ExpiredToken\)\. The session has ended/);
});

test.each([
  ['the profile', { AWS_PROFILE: 'sales' }, 'eu-west-1'],
  ['the default profile', {}, 'eu-north-1'],
  ['the variable before the profile', { AWS_PROFILE: 'sales', AWS_DEFAULT_REGION: 'us-west-2' }, 'us-west-2'],
  ['nothing', { AWS_PROFILE: 'bare' }, 'us-east-1'],
])('the region comes from %s', async (_, env, region) => {
  const files = new Bench({ config: '[default]\nregion = eu-north-1\n[profile sales]\nregion = eu-west-1\n' });
  const paths = { AWS_CONFIG_FILE: files.path('config'), AWS_SHARED_CREDENTIALS_FILE: files.path('none') };
  const { proxy, bench } = await behindProxy({ ...paths, AWS_REGION: '', ...env });
  const regions = [];
  proxy.choose = (asked) => void regions.push(regionOf(asked));
  await bench.catalog.store.folders(bench.store);
  expect(regions).toEqual([region]);
});

test.each([
  [301, 'PermanentRedirect', 'every answer'],
  [400, 'IllegalLocationConstraintException', 'every answer'],
  [400, 'IllegalLocationConstraintException', 'HeadBucket'],
])('a bucket in another region is found once, after %i %s, when %s names it', async (status, code, naming) => {
  const { proxy, bench } = await behindProxy();
  const file = `${bench.store}/in/a.csv`;
  await bench.catalog.store.put(file, Buffer.from('v\none\n'));
  let astray = 0;
  proxy.choose = (asked) => {
    if (regionOf(asked) === 'af-south-1') return undefined;
    astray++;
    const isNamed = naming === 'every answer' || asked.url === `/${BUCKET}/`;
    return refuse(status, code, { headers: isNamed ? { 'x-amz-bucket-region': 'af-south-1' } : {} });
  };
  expect(await bench.catalog.store.stat(file)).toMatchObject({ size: 6 });
  expect(await bench.catalog.store.list(`${bench.store}/in`)).toHaveLength(1);
  expect(astray).toBe(naming === 'HeadBucket' ? 2 : 1);
  expect((await bench.union({ sources: [file] })).rows).toEqual([['one']]);
});

test('Google Cloud Storage is refused by name, and nothing is published', async () => {
  const { proxy, bench, run } = await behindProxy();
  const ignoreCondition = (asked, reply) =>
    asked.resume().once('end', () => reply.writeHead(200, { 'x-guploader-uploadid': 'any' }).end());
  proxy.choose = (asked) => asked.url.includes('/probe-') && ignoreCondition;
  expect((await run('one')).error.message).toMatch(/^Google Cloud Storage at \S+ does not honour conditional writes/);
  expect(await bench.catalog.current(OUT)).toBeUndefined();

  expect(() => readSettings({ UNIONYARD_STORE: 'gs://lake' })).toThrow(/^Google Cloud Storage \(gs:\/\/\) is not/);
  expect(() => readSettings({ UNIONYARD_STORE: 's3a://lake' })).toThrow(/s3a:\/\/ URL is not supported/);
});
