import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Bench, OUT } from '../support/in-process.ts';

const ids = async (bench) => (await bench.rows()).map(([id]) => id).join();
const job = (target, more) => ({ name: 'j', sources: ['drop'], target, ...more });

describe('files without rows', () => {
  test.each([
    ['the whole dataset', {}],
    ['their own rows', { mode: 'append', changedFiles: 'replace' }],
  ])('do not replace %s, unless minRows allows it', async (_, target) => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n' });
    await bench.publish(job(target));
    bench.write({ 'drop/a.csv': 'id,v\n' });
    expect([(await bench.run(job(target))).error, await ids(bench)]).toEqual([
      { code: 'check_failed', message: expect.stringMatching(/has no rows.*lose 1 row.*checks: \{minRows: 0\}/) },
      '1',
    ]);
    await bench.publish(job(target, { checks: { minRows: 0 } }));
    expect(await ids(bench)).toBe('');
  });

  test('a filter may still leave no row, and minRows can ask for more', async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n' });
    await bench.publish(job());
    expect((await bench.run(job({}, { checks: { minRows: 2 }, fileColumn: 'f' }))).error.message).toMatch(
      /gives 1 row, and needs 2/,
    );
    expect((await bench.publish(job({}, { sources: [{ path: 'drop', where: 'id > 1' }] }))).rows).toBe(0);
  });
});

describe('mode: replace over appended rows', () => {
  const appended = async () => {
    const bench = new Bench({ 'drop/a.csv': 'id,v\n1,x\n', 'drop/b.csv': 'id,v\n2,x\n' });
    await bench.publish(job({ mode: 'append' }));
    return bench;
  };

  test('whose files are gone needs --allow-missing', async () => {
    const bench = await appended();
    rmSync(bench.path('drop/a.csv'));
    expect((await bench.run(job({ mode: 'replace' }))).error.message).toMatch(/gone \(.*a.csv\).*--allow-missing/);
    await bench.publish(job({ mode: 'replace' }), { allowMissing: true });
    expect(await ids(bench)).toBe('2');
  });

  test('also where a later delivery has taken the name', async () => {
    const bench = await appended();
    await bench.write({ 'drop/a.csv': 'id,v\n3,x\n' }).publish(job({ mode: 'append', changedFiles: 'add' }));
    expect((await bench.run(job({ mode: 'replace' }))).error.message).toMatch(/a.csv.*--allow-missing/);
  });

  test('whose files were only moved or corrected does not', async () => {
    const bench = await appended();
    mkdirSync(bench.path('drop/done'));
    renameSync(bench.path('drop/a.csv'), bench.path('drop/done/first.csv'));
    await bench.write({ 'drop/b.csv': 'id,v\n5,x\n' }).publish(job({ mode: 'replace' }));
    expect(await ids(bench)).toBe('5,1');
  });
});

describe('a recurring replace job', () => {
  const rows = (name, mode, more) => ({ name, sources: [{ rows: [{ id: name }] }], target: { mode }, ...more });
  const nightly = (name) => rows(name, 'replace', { schedule: { cron: '0 2 * * *' } });

  test.each([
    ['has appended', rows('other', 'append')],
    ['publishes on a schedule', nightly('other')],
  ])('stops at what another job %s, until it is forced', async (_, other) => {
    const bench = new Bench();
    await bench.publish(other);
    expect([(await bench.run(nightly('j'))).error.message, await ids(bench)]).toEqual([
      expect.stringMatching(/the job other.*--force/),
      'other',
    ]);
    await bench.publish(nightly('j'), { force: true });
    expect(await ids(bench)).toBe('j');
  });

  test('takes over from a one-time load, and from itself under another name', async () => {
    const bench = new Bench();
    await bench.publish(rows('load', 'replace'));
    await bench.publish(nightly('j'));
    await bench.publish({ ...nightly('j'), name: 'renamed' });
    expect(await ids(bench)).toBe('j');
  });
});

test('an append without a format follows its dataset', async () => {
  const bench = new Bench({ 'drop/a.csv': 'id,v\n1,1.5\n' });
  await bench.publish(job({ mode: 'append', format: 'csv', csv: { delimiter: ';', decimal: ',' } }));
  await bench.write({ 'drop/b.csv': 'id,v\n2,2.5\n' }).publish(job({ mode: 'append' }));
  expect((await bench.parts()).map(({ bytes }) => bytes.toString())).toEqual(['id;v\n1;1,5\n', 'id;v\n2;2,5\n']);
  await bench.write({ 'drop/c.csv': 'id,v\n3,2.5\n' }).publish(job({ mode: 'append', format: 'parquet' }));
  expect((await bench.catalog.current(OUT)).output.format).toBe('parquet');
});
