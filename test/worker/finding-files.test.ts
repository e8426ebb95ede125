import { readFileSync, symlinkSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { Bench } from '../support/in-process.ts';

const TABLES = [
  ['Hudi', '.hoodie/hoodie.properties'],
  ['Iceberg', 'metadata/00001-aa.metadata.json'],
];

let parquet = Buffer.alloc(0);
beforeAll(async () => {
  parquet = readFileSync((await new Bench().parquet('a.parquet', 'SELECT 1 AS n')).path('a.parquet'));
});

describe.each([
  ['on a disk', false],
  ['on S3', true],
])('%s', (_, onS3) => {
  async function open(files) {
    const bench = new Bench({}, { onS3 });
    const top = `${bench.store}/w/c`;
    for (const [name, content] of Object.entries(files))
      await bench.catalog.store.put(`${top}/${name}`, Buffer.from(content));
    return { bench, top, read: (path) => bench.union({ sources: [`${top}/${path}`] }) };
  }

  test.for(TABLES)('a %s table is refused by name, however its files are reached', async ([format, log]) => {
    const { bench, top, read } = await open({
      [`stock/${log}`]: '{}',
      'stock/a.parquet': parquet,
      'stock/data/day=1/b.parquet': parquet,
      'stock-plain/c.parquet': parquet,
    });
    const refusal = new RegExp(`w/c/stock is an? ${format} table`);
    const paths = ['stock', '', '*', '*/*.parquet', '**/*.parquet', 'stock/*.parquet', 'stock/a.parquet'];
    const inside = ['stock/data', 'stock/data/day=1', 'stock/data/*/*.parquet', 'stock/data/day=1/*.parquet'];
    for (const path of [...paths, ...inside]) await expect(read(path), path).rejects.toThrow(refusal);
    for (const job of [
      { sources: [{ dataset: 'w/c/stock' }] },
      { sources: [{ table: 'stock' }] },
      { sources: [{ table: 'st*' }], in: top },
      { sources: [{ table: 'data' }], in: `${top}/stock` },
    ])
      await expect(bench.union(job)).rejects.toThrow(refusal);
    expect((await read('*/c.parquet')).rows).toEqual([['1']]);
  });

  test('a folder named metadata makes no table', async () => {
    const { read } = await open({
      'd/a.parquet': parquet,
      'd/metadata/b.parquet': parquet,
      'e/data/a.parquet': parquet,
      'e/metadata/orders.metadata.json': '{}',
    });
    expect([(await read('d')).rows.length, (await read('e/data')).rows.length]).toEqual([2, 1]);
  });

  test('upload litter is not read, unless a glob spells out its extension', async () => {
    const endings = ['part', 'filepart', 'TMP', 'crdownload', 'done', 'md5', 'download/b.csv'];
    const { bench, top, read } = await open({
      'drop/a.csv': 'n\n1\n',
      'drop/march.done/a.part.csv': 'n\n2\n',
      'drop/part-00000.tmp': 'n\n9\n',
      ...Object.fromEntries(endings.map((ending) => [`drop/b.csv.${ending}`, 'n\n9\n'])),
    });
    for (const path of ['drop', 'drop/*', 'drop/**', 'drop/**/*.csv*', 'drop/**/*.csv'])
      expect((await read(path)).rows, path).toEqual([['1'], ['2']]);
    expect((await bench.union({ sources: [{ table: '*' }], in: `${top}/drop` })).rows).toEqual([['1'], ['2']]);
    expect((await read('drop')).said).toMatch(/unfinished upload: b.csv.TMP/);
    expect((await read('drop/*.done')).rows).toEqual([['9']]);
  });
});

test('a table is neither imported nor read through a link into it', async () => {
  const bench = new Bench({ 'stock/.hoodie/hoodie.properties': '{}', 'stock/day=1/a.parquet': parquet });
  symlinkSync(bench.path('stock/day=1'), bench.path('today'));
  await expect(bench.union({ sources: ['today'] })).rejects.toThrow(/stock is a Hudi table/);
  const { code, stderr } = await bench.cli('datasets', 'import', 'w/c/stock', 'stock');
  expect([code, stderr, bench.files('store')]).toEqual([1, expect.stringMatching(/is a Hudi table/), []]);
});
