import { readFileSync, utimesSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { UnionyardError } from '../../jobs/errors.ts';
import { Bench, OUT, TARGET, TINY } from '../support/in-process.ts';

const BAD = 'w/c/bad';
const APPEND = { mode: 'append' };
const job = (target = {}, more = {}) => ({
  name: 'j',
  sources: ['drop'],
  errorsInto: BAD,
  badFiles: 'setAside',
  ...(target.mode === 'merge' && { key: ['id'] }),
  target,
  ...more,
});
const nameOf = (path) => path.split('/').at(-1);
const ids = async (bench) => (await bench.rows()).map(([id]) => id).join();
const recorded = async (bench) => (await bench.rows(BAD)).map((row) => nameOf(row[3]));
const faults = ({ badFiles }) => badFiles.map(({ file, code }) => `${nameOf(file)} ${code}`);
const attempts = ({ stages }) => stages.filter(({ name }) => name === 'plan').length;

const UNCLOSED = 'id,v\n7,x\n8,"y\n9,z\n';
/** More than a file's inspection looks at. */
const MANY = Array.from({ length: 20_000 }, (_, at) => `${1000 + at},${(at * 7919).toString(36)}-and-some-more\n`).join(
  '',
);

async function damagedParquet(bench) {
  await bench.parquet('whole.parquet', 'SELECT i AS id, md5(i::TEXT) AS v FROM range(5000) t(i)');
  return readFileSync(bench.path('whole.parquet')).fill(0xff, 4, 400);
}

test.each([
  ['replace', {}, {}],
  ['append, in many parts', APPEND, { env: { UNIONYARD_PARTITION_SIZE: '200000' } }],
  ['merge', { mode: 'merge' }, {}],
  ['append on S3', APPEND, { onS3: true }],
])('files of every fault are recorded once, give no row and cost few attempts: %s', async (_, target, options) => {
  const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n', 'drop/z.csv': 'id,v\n2,x\n' }, options);
  const gzip = gzipSync(`id,v\n${MANY}${MANY}`);
  bench.write({
    'drop/b.csv': UNCLOSED,
    'drop/c.csv': `id,v\n${MANY}3,"open\n${MANY}`,
    'drop/d.csv': `id,v\nbad row\n${MANY}3,"open\n`,
    'drop/e.csv.gz': gzip.subarray(0, gzip.length - 100),
    'drop/f.csv': Buffer.from(`id,v\n${MANY}3,é\n${MANY}`, 'latin1'),
    'drop/g.parquet': await damagedParquet(bench),
    'drop/h.parquet': 'PAR1 and no more',
  });
  const expected = [
    'b.csv unclosed_quote',
    'c.csv unclosed_quote',
    'd.csv unclosed_quote',
    'e.csv.gz damaged_compression',
    'f.csv wrong_encoding',
    'g.parquet damaged_page',
    'h.parquet no_footer',
  ];
  const first = await bench.publish(job(target));
  expect([faults(first), await ids(bench), attempts(first) <= 3]).toEqual([expected, '1,2', true]);
  expect(first.notices.join('\n')).toMatch(/c.csv is set aside in w\/c\/bad.*line 20002: a quote is never closed/);

  const second = await bench.publish(job(target));
  expect([faults(second), second.tasks, second.version]).toEqual([expected, [], 1]);
  expect(await recorded(bench)).toEqual(expected.map((each) => each.split(' ')[0]));
  expect(await bench.types(BAD)).toMatchObject({ line: 'integer', raw: 'text' });
});

test('a Parquet union is still spliced', async () => {
  const bench = new Bench();
  await bench.parquet('drop/a.parquet', "SELECT 1::BIGINT AS id, 'x' AS v");
  bench.write({ 'drop/b.parquet': await damagedParquet(bench) });
  const run = await bench.publish(job());
  expect([faults(run), run.partitions.spliced, await ids(bench)]).toEqual([['b.parquet damaged_page'], 1, '1']);
});

test.each([
  ['replace', {}],
  ['append', APPEND],
  ['merge', { mode: 'merge' }],
])('a file that comes alone is recorded, and tried again when it changes: %s', async (_, target) => {
  const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\nbad row\n' });
  await bench.publish(job(target));
  bench.write({ 'drop/b.csv': UNCLOSED });
  expect([(await bench.publish(job(target))).version, await recorded(bench)]).toEqual([1, ['a.csv', 'b.csv']]);
  utimesSync(bench.path('drop/b.csv'), 1, 1);
  await bench.publish(job(target));
  bench.write({ 'drop/b.csv': 'id,v\n7,x\n' });
  expect([faults(await bench.publish(job(target))), await ids(bench)]).toEqual([[], '1,7']);
  expect(await recorded(bench)).toEqual(['a.csv', 'b.csv']);
});

test('a file is tried again when its source is edited', async () => {
  const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n', 'drop/b.csv': UNCLOSED });
  await bench.publish(job(APPEND));
  await bench.publish(job(APPEND, { sources: [{ path: 'drop', csv: { quotes: false } }] }));
  expect(await ids(bench)).toBe('1,7,8,9');
});

test.each([{ ...APPEND, changedFiles: 'replace' }, { mode: 'merge' }])(
  'rows stay when their file turns bad: %j',
  async (target) => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n' });
    const correcting = job(target);
    await bench.publish(correcting);
    bench.write({ 'drop/a.csv': UNCLOSED, 'drop/b.csv': 'id,v\n2,x\n' });
    expect([(await bench.publish(correcting)).notices.length, await ids(bench)]).toEqual([1, '1,2']);
    bench.write({ 'drop/a.csv': 'id,v\n1,y\n' });
    await bench.publish(correcting);
    expect((await bench.rows()).join(' ')).toBe('2,x 1,y');
  },
);

test('a replacing run does not drop the rows of a file that has turned bad, unless it is told to', async () => {
  const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n', 'drop/b.csv': 'id,v\n2,x\n' });
  await bench.publish(job());
  bench.write({ 'drop/a.csv': UNCLOSED });
  expect((await bench.run(job())).error.message).toMatch(/holds rows of .*a.csv.*--allow-missing.\n.*never closed/);
  await bench.publish(job(), { allowMissing: true });
  expect([(await bench.publish(job())).version, await ids(bench)]).toEqual([2, '2']);
});

test.each([
  ['every_file_bad', job({}, { sources: ['drop/b.csv'] })],
  ['every_file_bad', job(APPEND, { sources: ['drop/b.csv'] })],
  ['too_few_files', job({}, { sources: [{ path: 'drop', minFiles: 2 }] })],
  ['compared_file_bad', job({}, { operation: 'except', sources: ['drop/a.csv', 'drop/b.csv'] })],
])('the run fails with %s, and records nothing', async (code, definition) => {
  const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n', 'drop/b.csv': UNCLOSED });
  const { diagnostics } = await bench.run(definition);
  expect(diagnostics.slice(0, 2).map((each) => each.code)).toEqual([code, 'unclosed_quote']);
  expect([await bench.catalog.current(OUT), await bench.catalog.current(BAD)]).toEqual([undefined, undefined]);
});

test('neither a fault of the job nor one of the store makes a bad file', async () => {
  const bench = new Bench({ 'drop/a.csv': 'id,v\n1,1\n', 'drop/b.csv.gz': gzipSync('id,v\n2,x\n') });
  const casting = await bench.run(job({}, { sources: [{ path: 'drop', where: 'cast(v as integer) > 0' }] }));
  expect(casting.error.message).toMatch(/"x" does not fit integer/);

  const { store } = bench.services.catalog;
  const read = store.read.bind(store);
  store.read = (file, ...rest) => {
    if (file.location.endsWith('.gz')) throw new UnionyardError('unavailable', 'The store is down.');
    return read(file, ...rest);
  };
  expect((await bench.runWith(bench.services, job(APPEND))).error.code).toBe('unavailable');
  expect(await bench.catalog.current(BAD)).toBeUndefined();
});

test('plan and a union to a file leave it out too', async () => {
  const bench = new Bench(
    { 'drop/a.csv': 'id,v\n1,x\n', 'drop/b.csv': `id,other\n${MANY}3,"open\n${MANY}` },
    { env: TINY },
  );
  const { conflicts, notices, columns } = await bench.plan(job(TARGET));
  expect([conflicts, notices[0].code, columns.length]).toEqual([[], 'file_set_aside', 2]);
  for (const _ of ['first', 'second']) expect((await bench.union(job())).text).toBe('id,v\n1,x\n');
  expect(await recorded(bench)).toEqual(['b.csv']);
});

test('it needs errorsInto', async () => {
  await expect(new Bench().run(job({}, { errorsInto: undefined }))).rejects.toThrow(/needs "errorsInto"/);
});
