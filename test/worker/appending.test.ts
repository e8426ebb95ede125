import { renameSync, rmSync, utimesSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Bench, OUT, TINY } from '../support/in-process.ts';

const ids = async (bench) => (await bench.rows()).map(([id]) => id).join();

describe.each(['parquet', 'csv'])('by file, into %s', (format) => {
  const job = (target, more) => ({
    name: 'drops',
    sources: ['drop'],
    target: { format, mode: 'append', ...target },
    ...more,
  });

  test('each file is added once, however late it comes and however the folder is tidied', async () => {
    const bench = new Bench({ 'drop/b.csv': 'id,v\n2,x\n', 'drop/c.csv': 'id,v\n3,x\n', 'drop/uploading.csv': '' });
    await bench.publish(job());
    expect(await bench.publish(job())).toMatchObject({ rows: 0, version: 1 });
    bench.write({ 'drop/a.csv': 'ID,v\n1,x\n', 'drop/uploading.csv': 'id,v\n4,x\n', 'drop/done/.keep': '' });
    utimesSync(bench.path('drop/a.csv'), 1, 1);
    utimesSync(bench.path('drop/b.csv'), 2, 2);
    renameSync(bench.path('drop/c.csv'), bench.path('drop/done/c.csv'));
    expect([(await bench.publish(job())).rows, await ids(bench)]).toEqual([2, '2,3,1,4']);
    rmSync(bench.path('drop'), { recursive: true });
    expect((await bench.publish(job())).notices.join()).toMatch(/4 files appended earlier are gone/);
    bench.write({ 'drop/b.csv': 'id,v\n2,x\n', 'drop/e.csv': 'id,v\n5,x\n' });
    await bench.publish(job());
    expect([await ids(bench), await bench.types()]).toEqual(['2,3,1,4,5', { id: 'integer', v: 'text' }]);
  });

  test('a file is still known after it was compressed or moved, also when it then changes', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n', 'drop/b.csv': 'id,v\n2,x\n', 'drop/done/.keep': '' });
    await bench.publish(job());
    rmSync(bench.path('drop/a.csv'));
    bench.write({ 'drop/a.csv.gz': gzipSync('id,v\n1,x\n') });
    renameSync(bench.path('drop/b.csv'), bench.path('drop/done/b.csv'));
    expect([(await bench.publish(job())).rows, await ids(bench)]).toEqual([0, '1,2']);
    bench.write({ 'drop/done/b.csv': 'id,v\n2,y\n3,x\n' });
    expect((await bench.run(job())).error.message).toMatch(/b.csv changed after being appended/);
  });

  test('dates that meet earlier text say why they stay text', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,day\n1,01/02/2024\n' });
    await bench.publish(job());
    bench.write({ 'drop/b.csv': 'id,day\n2,31/01/2024\n' });
    expect((await bench.publish(job())).notices.join()).toMatch(/day is text, because the dataset's earlier rows/);
  });

  test('a changed file stops the run until the job says what that means', async () => {
    const bench = new Bench({
      'drop/a.csv': 'id,v\n1,x\n',
      'drop/b.csv': 'id,v\n2,x\n3,x\n',
      'drop/c.csv': 'id,v\n4,x\n',
    });
    await bench.publish(job());
    bench.write({ 'drop/b.csv': 'id,v\n5,x\n' });
    expect((await bench.run(job())).error.message).toMatch(/b.csv changed.*changedFiles: replace.*changedFiles: add/);
    await bench.publish(job({ changedFiles: 'replace' }));
    expect(await ids(bench)).toBe('1,4,5');
    bench.write({ 'drop/b.csv': 'id,v\n6,x\n' });
    await bench.publish(job({ changedFiles: 'add' }));
    expect(await ids(bench)).toBe('1,4,5,6');
  });

  test('inferred types widen as one union of all the files would, and the day order is remembered', async () => {
    const bench = new Bench({ 'drop/1.csv': 'n,code,day,later\n1,7,31/01/2024,\n' });
    await bench.publish(job());
    rmSync(bench.path('drop/1.csv'));
    bench.write({ 'drop/2.csv': 'n,code,day,later,more\n2.5,007,01/02/2024,5,x\n' });
    const { notices } = await bench.publish(job({}, { types: { code: 'text' } }));
    expect(await bench.types()).toEqual({
      n: format === 'csv' ? 'decimal(38,1)' : 'decimal(18,1)',
      code: 'text',
      day: 'date',
      later: 'integer',
      more: 'text',
    });
    expect(await bench.rows()).toEqual([
      [format === 'csv' ? '1' : '1.0', '7', '2024-01-31', null, null],
      ['2.5', '007', '2024-02-01', '5', 'x'],
    ]);
    expect(notices.join('\n')).toMatch(
      /adds the column more[\s\S]*n changes from integer to decimal[\s\S]*code changes from integer to text/,
    );
  });

  test('small parts are merged as they pile up, and each batch stays replaceable', async () => {
    const bench = new Bench();
    for (let n = 10; n < 28; n++) await bench.write({ [`drop/${n}.csv`]: `id,v\n${n},x\n` }).publish(job());
    expect((await bench.parts()).length).toBe(3);
    await bench.write({ 'drop/12.csv': 'id,v\n99,x\n' }).publish(job({ changedFiles: 'replace' }));
    expect(await ids(bench)).toBe('10,11,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,99');
  });
});

test('a whole result is appended once', async () => {
  const bench = new Bench({ 'a.csv': 'id,v\n1,x\n1,x\n' });
  const job = { name: 'j', sources: ['a.csv'], operation: 'distinct', target: { mode: 'append' } };
  await bench.publish(job);
  expect((await bench.publish(job)).notices[0]).toMatch(/already in/);
  await bench.write({ 'a.csv': 'id,v\n2,x\n' }).publish(job);
  expect(await ids(bench)).toBe('1,2');
  await expect(bench.run({ ...job, schedule: { cron: '0 2 * * *' } })).rejects.toThrow(/period/);
});

describe('by window', () => {
  const daily = (source, more) => ({
    name: 'daily',
    sources: [source],
    schedule: { cron: '0 0 * * *' },
    target: { mode: 'append' },
    ...more,
  });
  const on = (day) => ({ at: `2026-03-${day}T00:30:00Z` });

  test('by folder: a window replaces its own rows, late files are named, and vanished ones stop it', async () => {
    const bench = new Bench({ 'd/2026/03/10/a.csv': 'id,v\n1,x\n', 'd/2026/03/11/a.csv': 'id,v\n2,x\n' });
    const job = daily({ path: 'd', time: { last: 'period' } });
    for (const day of [11, 12]) await bench.publish(job, on(day));
    bench.write({ 'd/2026/03/10/late.csv': 'id,v\n3,x\n' });
    expect((await bench.run(job, on(14))).notices[0]).toMatch(
      /late.csv.*unionyard jobs backfill daily --from 2026-03-10T00:00:00.000Z --before 2026-03-11T00:00:00.000Z --all/,
    );
    await bench.publish(job, on(11));
    expect([await ids(bench), (await bench.run(job, on(15))).notices]).toEqual([
      '2,1,3',
      [expect.stringMatching(/^No file came/)],
    ]);

    rmSync(bench.path('d/2026/03/10/a.csv'));
    expect((await bench.run(job, on(11))).error.message).toMatch(/gone.*a.csv.*--allow-missing/);
    await bench.publish(job, { ...on(11), allowMissing: true });
    expect(await ids(bench)).toBe('2,3');
    expect((await bench.run({ ...job, schedule: { cron: '0 12 * * *' } }, on(12))).error.message).toMatch(
      /partly overlaps/,
    );
  });

  test('by column: older rows in a new or grown file are named until they are taken in', async () => {
    const bench = new Bench({ 'd/a.csv': 'id,at\n1,2026-03-10 08:00:00\n' }, { env: TINY });
    const job = daily({ path: 'd', time: { column: 'at', last: 'period' }, optional: true });
    await bench.publish(job, on(11));
    bench.write({ 'd/a.csv': 'id,at\n1,2026-03-10 08:00:00\n2,2026-03-11 08:00:00\n' });
    expect((await bench.publish(job, on(12))).notices).toEqual([]);
    bench.write({ 'd/b.csv': 'id,at\n3,2026-03-10 09:00:00\n4,2026-03-12 00:00:00\n' });
    for (const day of [13, 14])
      expect((await bench.publish(job, on(day))).notices).toEqual([
        expect.stringMatching(/1 row in .*b.csv.*--from 2026-03-10T00/),
      ]);
    await bench.publish(job, on(11));
    expect([await ids(bench), (await bench.publish(job, on(15))).notices]).toEqual(['2,4,1,3', []]);
  });
});

describe('bad rows', () => {
  const FILES = { 'a.csv': 'id,n\n1,5\n2,"fi\nve"\n3\n4,6\n' };
  const job = {
    name: 'j',
    sources: [{ path: 'a.csv', types: { n: 'integer' }, where: 'id <> 2' }],
    errorsInto: 'w/c/bad',
  };

  test('are set aside with their facts, once, however often the job runs', async () => {
    const bench = new Bench(FILES);
    await bench.publish(job);
    const run = await bench.publish({ ...job, target: { format: 'csv' } });
    expect([run.sources[0], await ids(bench)]).toEqual([
      { name: 'a', files: 1, read: 4, filtered: 0, rejected: 2 },
      '1,4',
    ]);
    expect(await bench.rows('w/c/bad')).toEqual([
      [run.id, 'j', 'a', bench.path('a.csv'), '3', 'n', 'fi\nve', 'the value does not fit integer', '2,"fi\nve"'],
      [run.id, 'j', 'a', bench.path('a.csv'), '5', null, null, 'it has 1 field where the header has 2', '3'],
    ]);
  });

  test('of Parquet and of inline rows too', async () => {
    const bench = await new Bench().parquet('p.parquet', "SELECT unnest(['1', 'x']) AS n");
    await bench.publish({ ...job, sources: ['p.parquet', { rows: [{ n: 2.5 }, { n: 3 }] }], types: { n: 'integer' } });
    expect([await ids(bench), (await bench.rows('w/c/bad')).map((row) => row.slice(4, 7))]).toEqual([
      '1,3',
      [
        ['2', 'n', 'x'],
        ['1', 'n', '2.5'],
      ],
    ]);
  });

  test('fail the run when a source has no others', async () => {
    const bench = new Bench({ 'a.csv': 'id,n\n1,x\n2,y\n' });
    expect([(await bench.run(job)).error.message, await bench.catalog.current(OUT)]).toEqual([
      expect.stringMatching(/Every row of a is bad/),
      undefined,
    ]);
  });
});
