import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, inject, test } from 'vitest';
import { Bench, OUT, TARGET } from '../support/in-process.ts';
import { BUCKET, s3Client } from '../support/servers.mjs';

const ids = async (bench) => (await bench.rows()).map(([id]) => id).join();
const job = (target, more) => ({ name: 'drops', sources: ['drop'], target: { mode: 'append', ...target }, ...more });
const said = (run) => run.notices.join('\n');

function move(bench, from, to) {
  mkdirSync(dirname(bench.path(to)), { recursive: true });
  renameSync(bench.path(from), bench.path(to));
}

describe('the same bytes under another path', () => {
  const STOCK = 'id,v\n1,x\n';

  test.each([
    ['dt=2026-12-01/stock.csv', 'dt=2026-12-02/stock.csv'],
    ['2026/12/01/stock.csv', '2026/12/02/stock.csv'],
    ['2026-11/stock.csv', '2026-12/stock.csv'],
    ['01.12.2026/stock.csv', '02.12.2026/stock.csv'],
    ['stock_20261201.csv', 'stock_20261202.csv'],
    ['depot=a/stock.csv', 'depot=b/stock.csv'],
  ])('%s and then %s are two deliveries', async (first, second) => {
    const bench = new Bench({ [`drop/${first}`]: STOCK });
    await bench.publish(job());
    move(bench, `drop/${first}`, `drop/${second}`);
    expect(said(await bench.publish(job()))).toContain(
      `${second} has the same content as ${bench.path(`drop/${first}`)}`,
    );
    expect(await ids(bench)).toBe('1,1');
  });

  test.each([
    ['a.csv', 'done/a.csv'],
    ['a.csv', 'done/a.loaded.csv'],
    ['2026-12-01/a.csv', 'archive/2026-12-09/2026/12/01/a.csv'],
    ['depot=a/a.csv', 'done/depot=a/a.csv'],
  ])('%s that is moved to %s is not added again', async (from, to) => {
    const bench = new Bench({ [`drop/${from}`]: STOCK });
    await bench.publish(job());
    move(bench, `drop/${from}`, `drop/${to}`);
    await bench.publish(job());
    expect([(await bench.publish(job())).rows, await ids(bench)]).toEqual([0, '1']);
  });

  test('a file that was moved to an archive keeps the date that it was delivered for', async () => {
    const bench = new Bench({ 'drop/2026-12-01/stock.csv': STOCK });
    await bench.publish(job());
    move(bench, 'drop/2026-12-01/stock.csv', 'drop/done/stock.csv');
    await bench.publish(job());
    rmSync(bench.path('drop/done'), { recursive: true });
    await bench.write({ 'drop/2026-12-02/stock.csv': STOCK }).publish(job());
    expect(await ids(bench)).toBe('1,1');
  });

  test('any other twin is added, with both names', async () => {
    const bench = new Bench({ 'drop/a.csv': STOCK });
    await bench.publish(job());
    rmSync(bench.path('drop/a.csv'));
    const run = await bench.write({ 'drop/b.csv': STOCK }).publish(job());
    expect([said(run), await ids(bench)]).toEqual([
      expect.stringMatching(/b.csv has the same content as .*a.csv/),
      '1,1',
    ]);
  });

  test('a file that is moved away leaves its name to the next delivery', async () => {
    const bench = new Bench();
    for (const id of [1, 2, 3]) {
      await bench.write({ 'drop/today.csv': `id,v\n${id},x\n` }).publish(job());
      move(bench, 'drop/today.csv', 'drop/done/today.csv');
    }
    await bench.publish(job());
    expect(await ids(bench)).toBe('1,2,3');
  });

  test('on S3, a multipart upload that is copied to done/ is known by its bytes', async () => {
    const bench = new Bench({}, { onS3: true });
    const send = await s3Client(inject('s3'));
    const folder = `${bench.store.slice(`s3://${BUCKET}/`.length)}/w/c/drop`;
    const [Key, done] = [`${folder}/a.csv`, `${folder}/done/a.csv`];
    const { UploadId } = await send('CreateMultipartUpload', { Key });
    const { ETag } = await send('UploadPart', { Key, UploadId, PartNumber: 1, Body: STOCK });
    const upload = await send('CompleteMultipartUpload', {
      Key,
      UploadId,
      MultipartUpload: { Parts: [{ ETag, PartNumber: 1 }] },
    });
    const fromStore = job({}, { sources: [{ dataset: 'w/c/drop' }] });
    await bench.publish(fromStore);
    expect((await send('PutObject', { Key: done, Body: STOCK })).ETag).not.toBe(upload.ETag);
    await send('DeleteObject', { Key });
    expect([(await bench.publish(fromStore)).rows, await ids(bench)]).toEqual([0, '1']);
  });
});

describe('a.csv.gz beside a.csv', () => {
  test('with other rows is a file of its own', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n' });
    await bench.publish(job({ changedFiles: 'replace' }));
    bench.write({ 'drop/a.csv.gz': gzipSync('id,v\n2,x\n') });
    for (const _ of [1, 2, 3]) {
      expect([(await bench.publish(job({ changedFiles: 'replace' }))).version, await ids(bench)]).toEqual([2, '1,2']);
    }
  });

  test('with the same rows is the same file, also once the first is removed', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n' });
    await bench.publish(job());
    expect(said(await bench.write({ 'drop/a.csv.gz': gzipSync('id,v\n1,x\n') }).publish(job()))).toMatch(
      /is a copy of/,
    );
    expect((await bench.publish(job())).notices).toEqual(['There are no new files to append.']);
    rmSync(bench.path('drop/a.csv'));
    expect([(await bench.publish(job())).rows, await ids(bench)]).toEqual([0, '1']);
  });
});

describe('a file that is still being written', () => {
  test.each([undefined, 'add', 'replace'])(
    'replaces its own rows when it has grown, with changedFiles: %s',
    async (changedFiles) => {
      const bench = new Bench({ 'drop/a.csv': 'id,v\n1,1.00\n2,2', 'drop/b.csv': 'id,v\n7,1.00\n' });
      await bench.publish(job({ changedFiles }));
      bench.write({ 'drop/a.csv': 'id,v\n1,1.00\n2,250.75\n' });
      await bench.publish(job({ changedFiles }));
      rmSync(bench.path('drop/a.csv'));
      await bench
        .write({ 'drop/done/a.csv.gz': gzipSync('id,v\n1,1.00\n2,250.75\n3,0.50\n') })
        .publish(job({ changedFiles }));
      expect((await bench.rows()).join(' ')).toBe('7,1.00 1,1.00 2,250.75 3,0.50');
    },
  );

  test('also does in a dataset that was first loaded whole', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n', 'drop/b.csv': 'id,v\n7,x\n' });
    await bench.publish(job({ mode: 'replace' }));
    await bench.publish(job());
    await bench.write({ 'drop/a.csv': 'id,v\n1,x\n2,x\n' }).publish(job({ changedFiles: 'add' }));
    expect(await ids(bench)).toBe('1,2,7');
  });

  const finishingWhenWaitedFor = (bench, rest) => {
    let finished = false;
    return ({ reason }) => {
      if (finished || !reason?.includes('a.csv')) return;
      finished = true;
      appendFileSync(bench.path('drop/a.csv'), rest);
    };
  };
  const patient = job({}, { sources: [{ path: 'drop', stableFor: '2s' }] });

  test('is waited for when its last line has no end', async () => {
    const bench = new Bench({ 'drop/.keep': '' });
    writeFileSync(bench.path('drop/a.csv'), 'id,v\n2,2');
    await bench.publish(patient, { onProgress: finishingWhenWaitedFor(bench, '50.75\n') });
    expect(await bench.rows()).toEqual([['2', '250.75']]);
  });

  test('is waited for by a scheduled run in any case, and by no other', async () => {
    const bench = new Bench({ 'drop/.keep': '' });
    writeFileSync(bench.path('drop/a.csv'), 'id,v\n1,x\n');
    const onProgress = finishingWhenWaitedFor(bench, '2,x\n');
    await bench.publish({ ...patient, target: { dataset: 'now' } }, { onProgress });
    expect(await bench.rows('w/c/now')).toHaveLength(1);
    await bench.runWith(bench.services, patient, { cause: 'schedule', onProgress });
    expect(await ids(bench)).toBe('1,2');
  });
});

describe('a job under another name', () => {
  test.each([
    ['by file', {}],
    ['as a whole result', { operation: 'distinct' }],
  ])('carries on where it stopped, %s', async (_, more) => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n' });
    await bench.publish(job({}, more));
    await bench.publish(job({}, { ...more, name: 'renamed' }));
    expect(await ids(bench)).toBe('1');
  });

  test('also after an edit, with its folder emptied, and back again', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n' });
    const edited = { sources: [{ path: 'drop', columns: ['id', 'v'] }] };
    await bench.publish(job());
    await bench.publish(job({}, edited));
    await bench.write({ 'drop/b.csv': 'id,v\n2,x\n' }).publish(job({}, { ...edited, name: 'renamed' }));
    await bench.publish(job({}, edited));
    rmSync(bench.path('drop'), { recursive: true });
    await bench.publish(job({}, { ...edited, name: 'third' }));
    expect(await ids(bench)).toBe('1,2');
  });

  test('also when it had nothing to add before it was edited', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n' });
    await bench.publish(job());
    const { version } = await bench.publish(job({}, { name: 'renamed' }));
    expect((await bench.publish(job({}, { name: 'renamed' }))).version).toBe(version);
    bench.write({ 'drop/b.csv': 'id,v\n2,x\n' });
    await bench.publish(job({}, { name: 'renamed', sources: [{ path: 'drop', where: 'id > 0' }] }));
    expect(await ids(bench)).toBe('1,2');
  });

  describe('after release 0.1.0, which recorded no selection', () => {
    const named = (name, source) => job({}, { name, sources: [source] });
    async function publishedBefore(files, definition) {
      const bench = new Bench(files);
      await bench.publish(definition);
      const path = bench.catalog.layout.version(OUT, 1);
      const { selections, ...version } = JSON.parse(readFileSync(path, 'utf8'));
      await bench.catalog.store.put(path, Buffer.from(JSON.stringify(version)));
      return bench;
    }

    test.each(['drop', 'drop/a.csv', 'drop/**/*.csv'])('carries on with %s', async (path) => {
      const bench = await publishedBefore({ 'drop/a.csv': 'id\n1\n' }, named('old', path));
      await bench.publish(named('new', path));
      expect(await ids(bench)).toBe('1');
    });

    test.each([
      ['eu/in/a.csv', 'eu/in', 'us/in/a.csv', 'us/in'],
      ['in/eu-1.csv', 'in/eu-*.csv', 'in/us-1.csv', 'in/us-*.csv'],
    ])('is not the job that read %s', async (euFile, eu, usFile, us) => {
      const bench = await publishedBefore({ [euFile]: 'id\n1\n', [usFile]: 'id\n2\n' }, named('eu', eu));
      await bench.publish(named('us', us));
      await bench.publish(named('eu', eu));
      expect(await ids(bench)).toBe('1,2');
    });

    test.each([
      ['id = 1', '1'],
      ['id = 2', '1,2'],
    ])('waits for the old job to show its filter, with %s', async (where, expected) => {
      const [old, next] = [named('old', { path: 'drop', where: 'id = 1' }), named('new', { path: 'drop', where })];
      const bench = await publishedBefore({ 'drop/a.csv': 'id\n1\n2\n' }, old);
      expect((await bench.run(next)).error.message).toContain('Run old once more');
      await bench.publish(old);
      await bench.publish(next);
      expect(await ids(bench)).toBe(expected);
    });
  });

  test('is another job if it selects other rows', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n2,y\n' });
    for (const v of ['x', 'y', 'x'])
      await bench.publish(job({}, { name: v, sources: [{ path: 'drop', where: `v = '${v}'` }] }));
    expect(await ids(bench)).toBe('1,2');
  });
});

describe('reading appended files again', () => {
  const DAYS = { 'drop/a.csv': 'id,day\n1,2026-01-15\n2,2026-02-15\n' };
  const month = (from, before, name = 'drops') =>
    job({}, { name, sources: [{ path: 'drop', time: { column: 'day', from, before } }] });

  test('another date range is refused, and each way on works', async () => {
    const bench = new Bench(DAYS);
    await bench.publish(month('2026-01-01', '2026-02-01'));
    expect((await bench.run(month('2026-02-01', '2026-03-01'))).error).toMatchObject({
      code: 'refused',
      message: expect.stringMatching(/another time range.*another "name".*--reload.*mode: replace/),
    });
    await bench.publish(month('2026-02-01', '2026-03-01'), { reload: '*' });
    expect(await ids(bench)).toBe('2');
    await bench.publish(month('2026-01-01', '2026-02-01', 'january'));
    expect(await ids(bench)).toBe('2,1');
  });

  test('another filter that would add nothing is refused too', async () => {
    const bench = new Bench(DAYS);
    await bench.publish(job({}, { sources: [{ path: 'drop', where: 'id = 1' }] }));
    expect((await bench.run(job({}, { sources: [{ path: 'drop', where: 'id = 2' }] }))).error.message).toMatch(
      /another "where"/,
    );
  });

  test('--reload takes in rows that a mistaken type had rejected', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,n\n1,5\n2,2.5\n', 'drop/b.csv': 'id,n\n3,6\n' });
    const typed = (n) => ({
      ...job(TARGET, { sources: [{ path: 'drop' }] }),
      types: { n },
      errorsInto: 'w/c/bad',
    });
    await bench.publish(typed('integer'));
    bench.write({ 'job.json': typed('decimal(9,1)') });
    expect((await bench.cli('run', 'job.json', '--reload', 'c.csv')).stderr).toMatch(/matches no file/);
    await bench.json('run', 'job.json', '--reload', 'drop/a*.csv');
    expect([(await bench.rows()).join(' '), await bench.rows('w/c/bad')]).toEqual(['3,6.0 1,5.0 2,2.5', []]);
    expect((await bench.run({ ...typed('text'), target: {} }, { reload: '*' })).error.message).toMatch(/file by file/);
  });
});

describe('bad rows are recorded once', () => {
  const lines = async (bench) => (await bench.rows('w/c/bad')).map((row) => row.at(-1));
  const careful = (mode, more) => job({ mode }, { types: { n: 'integer' }, errorsInto: 'w/c/bad', ...more });

  test.each(['replace', 'append'])('when their file is touched, grows or moves, in %s mode', async (mode) => {
    const bench = new Bench({ 'drop/a.csv': 'id,n\n1,5\n2,x\n' });
    await bench.publish(careful(mode));
    utimesSync(bench.path('drop/a.csv'), 5, 5);
    await bench.publish(careful(mode));
    await bench.write({ 'drop/a.csv': 'id,n\n1,5\n2,x\n3,y\n' }).publish(careful(mode));
    move(bench, 'drop/a.csv', 'drop/done/a.csv');
    await bench.publish(careful(mode));
    expect(await lines(bench)).toEqual(['2,x', '3,y']);
  });

  test('when the job is renamed, but apart for each target', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,n\n1,5\n2,x\n' });
    await bench.publish(careful('append'));
    await bench.write({ 'drop/a.csv': 'id,n\n1,5\n2,x\n3,y\n' }).publish(careful('append', { name: 'renamed' }));
    expect(await lines(bench)).toEqual(['2,x', '3,y']);
    await bench.publish(careful('append', { name: 'other', target: { mode: 'append', dataset: 'else' } }));
    expect(await lines(bench)).toEqual(['2,x', '3,y', '2,x', '3,y']);
  });

  test('when a correction replaces their file', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,n\n1,5\n2,x\n3,y\n' });
    const correcting = careful('append', { target: { mode: 'append', changedFiles: 'replace' } });
    await bench.publish(correcting);
    await bench.write({ 'drop/a.csv': 'id,n\n1,5\n2,6\n3,y\n' }).publish(correcting);
    expect(await lines(bench)).toEqual(['3,y']);
  });

  test("and those of yesterday's export stay when today's takes its name", async () => {
    const bench = new Bench();
    for (const bad of ['x', 'y'])
      await bench.write({ 'drop/a.csv': `id,n\n1,5\n2,${bad}\n` }).publish(careful('replace'));
    expect(await lines(bench)).toEqual(['2,x', '2,y']);
  });

  test('when every window reads their file', async () => {
    const bench = new Bench();
    const sources = [{ path: 'drop', time: { column: 'at', last: 'period' } }];
    const daily = job({}, { sources, schedule: { cron: '0 0 * * *' }, errorsInto: 'w/c/bad' });
    let text = 'n,at\n1,2026-03-10 08:00:00\nshort\n';
    for (const day of [11, 12, 13]) {
      await bench.write({ 'drop/log.csv': text }).publish(daily, { at: `2026-03-${day}T00:00:00Z` });
      text += `${day},2026-03-${day} 08:00:00\n`;
    }
    expect([await lines(bench), (await bench.catalog.current(OUT)).rows]).toEqual([['short'], 3]);
  });
});
