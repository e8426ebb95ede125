import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { Bench, OUT, readParquet, sql, TINY } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

const numbers = (from: number) => `SELECT range AS id, 'n' || range AS name FROM range(${from}, ${from + 3})`;
const methodsOf = (run) => [...new Set(run.tasks.map((task) => task.method))];

async function codecsIn(...files: { bytes: Buffer }[]): Promise<string[]> {
  const read = await Promise.all(files.map(({ bytes }) => readParquet(bytes)));
  const chunks = read.flatMap(({ metadata }) => metadata.row_groups.flatMap((group) => group.columns));
  return [...new Set(chunks.map((chunk) => chunk.meta_data.codec))].sort();
}

test.each(['snappy', 'zstd'])('%s holds for every chunk, on every way', async (compression) => {
  const bench = new Bench({ 'a.csv': 'id,name\n0,n0\n1,n1\n2,n2\n' });
  await bench.parquet('same.parquet', numbers(0), `COMPRESSION ${compression}`);
  await bench.parquet('other.parquet', numbers(0), 'COMPRESSION gzip');
  const ways = [
    ['splice', { path: 'same.parquet', add: { tag: "'x'", id: 'id + 0' } }],
    ['convert', { path: 'a.csv' }],
    ['engine', { path: 'a.csv', where: 'id + 1 > 0', add: { name: 'lower(name)' } }],
    ['engine', { path: 'other.parquet' }],
  ];
  for (const [method, source] of ways) {
    const run = await bench.publish({ name: 'j', sources: [source], target: { compression } });
    const parts = await bench.parts();
    expect(methodsOf(run)).toEqual([method]);
    expect(await codecsIn(...parts)).toEqual([compression.toUpperCase()]);
    expect((await readParquet(parts[0].bytes)).rows.map((row) => row.name)).toEqual(['n0', 'n1', 'n2']);
    expect(await sql(`SELECT sum(id)::INT FROM '${bench.store}/${OUT}/*.parquet'`)).toEqual([[3]]);
  }
});

test.each(['replace', 'append', 'merge'])('a compression that is stated later reaches all parts: %s', async (mode) => {
  const bench = new Bench({}, { env: TINY });
  await bench.parquet('in/a.parquet', numbers(0), 'COMPRESSION gzip');
  await bench.parquet('in/b.parquet', numbers(3), 'COMPRESSION zstd');
  const job = (compression?: string) => ({
    name: 'j',
    sources: ['in/'],
    key: mode === 'merge' ? ['id'] : undefined,
    target: { mode, format: 'parquet', compression },
  });
  await bench.publish(job());
  const rows = await bench.rows();
  expect(await codecsIn(...(await bench.parts()))).toEqual(['GZIP', 'ZSTD']);

  for (const compression of ['zstd', 'snappy']) {
    await bench.publish(job(compression));
    expect(await codecsIn(...(await bench.parts()))).toEqual([compression.toUpperCase()]);
    expect(await bench.rows()).toEqual(rows);
  }
  await bench.run(job('snappy'));
  expect(await bench.catalog.current(OUT)).toMatchObject({
    number: 3,
    requires: expect.arrayContaining(['compression']),
  });
});

test.each([false, true])('a gzip dataset is appended to, changed, checked and read (S3: %s)', async (onS3) => {
  const bench = new Bench({ 'in/a.csv': 'id,v\n1,"a\nb"\n2,\n' }, { onS3 });
  const job = (target: object) => ({
    name: 'j',
    sources: ['in/'],
    checks: { unique: ['id'], notNull: ['id'] },
    target: { mode: 'append', changedFiles: 'replace', ...target },
  });
  const texts = async () => (await bench.parts()).map(({ bytes }) => gunzipSync(bytes).toString()).sort();
  await bench.publish(job({ format: 'csv' }));
  bench.write({ 'in/b.csv': 'id,v\n3,""\n' });
  await bench.publish(job({ format: 'csv', compression: 'gzip' }));
  expect((await bench.parts()).every(({ name }) => name.endsWith('.csv.gz'))).toBe(true);
  expect(await texts()).toEqual(['id,v\n1,"a\nb"\n2,\n', 'id,v\n3,""\n']);

  bench.write({ 'in/b.csv': 'id,v\n4,four\n' });
  await bench.publish(job({}));
  expect(await texts()).toEqual(['id,v\n1,"a\nb"\n2,\n', 'id,v\n4,four\n']);
  expect(await bench.rows()).toEqual([
    ['1', 'a\nb'],
    ['2', null],
    ['4', 'four'],
  ]);
  const unfit = await bench.run(job({ compression: 'zstd' }));
  expect(unfit.error.message).toContain('w/c/out is csv, which does not go with "compression: zstd"');
});

test('rows are merged into a gzip dataset', async () => {
  const bench = new Bench({ 'in/a.csv': 'id,v\n1,a\n2,b\n' });
  const job = {
    name: 'j',
    sources: ['in/'],
    key: ['id'],
    target: { mode: 'merge', format: 'csv', compression: 'gzip' },
  };
  await bench.publish(job);
  bench.write({ 'in/b.csv': 'id,v\n2,c\n' });
  await bench.publish(job);
  expect(await sql(`SELECT v FROM '${bench.store}/${OUT}/*.csv.gz' ORDER BY id`)).toEqual([['a'], ['c']]);
});

test('a compression of another format is refused', () => {
  const bench = new Bench();
  const plan = (target: object) => bench.export({ sources: ['a.csv'], target });
  return Promise.all([
    expect(plan({ format: 'csv', compression: 'zstd' })).rejects.toThrow('CSV takes only gzip'),
    expect(plan({ format: 'parquet', compression: 'gzip' })).rejects.toThrow('Use snappy or zstd'),
  ]);
});

test('the command writes compressed files, and a gzip dataset is exported and downloaded', async () => {
  const bench = new Bench({ 'a.csv': 'id\n1\n', 'b.csv': 'id\n2\n' }, { env: { ...TINY, UNIONYARD_TOKEN: TOKEN } });
  const union = (...flags: string[]) => bench.cli('union', 'a.csv', 'b.csv', ...flags);
  await union('-o', 'all.csv.gz');
  expect(gunzipSync(readFileSync(bench.path('all.csv.gz'))).toString()).toBe('id\n1\n2\n');
  await union('-o', 'all.parquet', '--compression', 'zstd');
  expect(await codecsIn({ bytes: readFileSync(bench.path('all.parquet')) })).toEqual(['ZSTD']);
  expect(await union('-o', 'x.csv', '--compression', 'gzip')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('call it "x.csv.gz"'),
  });

  await bench.publish({ sources: ['all.csv.gz'], target: { format: 'csv', compression: 'gzip' } });
  expect((await bench.cli('datasets', 'export', OUT)).stdout).toBe('id\n1\n2\n');
  const { url } = await bench.start('serve');
  expect(await (await new Client({ url, token: TOKEN }).download(OUT)).text()).toBe('id\r\n1\r\n2\r\n');
});
