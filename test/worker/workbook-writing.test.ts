import { existsSync, readFileSync } from 'node:fs';
import { TextWriter, Uint8ArrayReader, ZipReader } from '@zip.js/zip.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Client } from '../../jobs/client.ts';
import { toUnion } from '../../jobs/definition/job.ts';
import { exportRows } from '../../worker/destinations/file.ts';
import { Progress } from '../../worker/stages/progress.ts';
import { Bench, never, OUT } from '../support/in-process.ts';
import { TOKEN } from '../support/yard.mjs';

/** The cells below the header, each as its type and what is stored. */
async function storedCells(book: Buffer): Promise<string[]> {
  const entries = await new ZipReader(new Uint8ArrayReader(new Uint8Array(book)), {
    useWebWorkers: false,
  }).getEntries();
  const xml = await entries.find(({ filename }) => filename.endsWith('sheet1.xml')).getData(new TextWriter());
  const cells = xml.matchAll(/<c r="[A-Z]+(?!1")\d+"([^>]*)>(.*?)<\/c>/gs);
  return [...cells].map(
    ([, tags, content]) => `${/t="(\w+)"/.exec(tags)?.[1] ?? 'n'} ${content.replace(/<.*?>/g, '')}`,
  );
}

test('text stays text, dates are dates, and what a spreadsheet would round is text', async () => {
  const cases = [
    ["'=1+1'", 'inlineStr =1+1'],
    ["'007'", 'inlineStr 007'],
    ['123456789012345', 'n 123456789012345'],
    ['1234567890123456', 'inlineStr 1234567890123456'],
    ['12.50', 'n 12.50'],
    ['1234567890123456.78', 'inlineStr 1234567890123456.78'],
    ['0.1::DOUBLE + 0.2::DOUBLE', 'inlineStr 0.30000000000000004'],
    ["'inf'::DOUBLE", 'inlineStr inf'],
    ['true', 'b 1'],
    ["DATE '2026-03-14'", 'n 46095'],
    ["DATE '1899-01-01'", 'inlineStr 1899-01-01'],
    ["TIMESTAMPTZ '2026-03-14 13:00:00+01'", 'n 46095.5'],
    ["TIMESTAMP '2026-03-14 12:00:00.000001'", 'inlineStr 2026-03-14T12:00:00.000001'],
    ["TIME '18:00:00'", 'inlineStr 18:00:00'],
    ['[1, 2]', 'inlineStr [1,2]'],
  ];
  const bench = new Bench();
  await bench.parquet('a.parquet', `SELECT ${cases.map(([value], at) => `${value} AS c${at}`).join()}, NULL AS none`);
  expect(await bench.cli('union', 'a.parquet', '-o', 'out.xlsx')).toMatchObject({ code: 0 });
  expect(await storedCells(readFileSync(bench.path('out.xlsx')))).toEqual(cases.map(([, cell]) => cell));
});

test.each([
  ['SELECT 1 AS n FROM range(1048576)', 'There are 1,048,576 rows, and a sheet holds 1,048,575 below its header'],
  ["SELECT repeat('x', 32768) AS note", 'Cell A2 ("note") would have 32,768 characters'],
])('what a sheet cannot hold is refused: %s', async (select, words) => {
  const bench = await new Bench().parquet('a.parquet', select);
  expect((await bench.cli('union', 'a.parquet', '-o', 'out.xlsx')).stderr).toContain(words);
  expect(existsSync(bench.path('out.xlsx'))).toBe(false);
});

test('a dataset is downloaded as a workbook, which can be uploaded again', async () => {
  const bench = new Bench({ 'a.csv': 'code,n\n=1+1,5\n' }, { env: { UNIONYARD_TOKEN: TOKEN } });
  await bench.publish({ sources: ['a.csv'] });
  const client = new Client({ url: (await bench.start('serve')).url, token: TOKEN });
  const download = await client.download(OUT, 'xlsx');
  expect(download.headers.get('content-disposition')).toContain('out.xlsx');
  const book = Buffer.from(await download.arrayBuffer());
  expect(await storedCells(book)).toEqual(['inlineStr =1+1', 'n 5']);
  await client.upload('w/c/again', 'out.xlsx', new Blob([book]), false);
  const again = await bench.union({ sources: [{ dataset: 'w/c/again' }] });
  expect(again.rows).toEqual([['=1+1', '5']]);
});

const instant = fc.date({ min: new Date('1850-01-01Z'), max: new Date('2200-01-01Z'), noInvalidDate: true });
const pieces = fc.constantFrom(
  '=',
  '0',
  '7',
  ',',
  '"',
  '<',
  '&',
  ' ',
  '\r',
  '\n',
  '\t',
  '\x01',
  '_x000D_',
  '😀',
  'é',
  '\uffff',
);
const COLUMNS = {
  text: fc.array(pieces, { maxLength: 6 }).map((all) => `"${all.join('').replaceAll('"', '""')}"`),
  integer: fc.oneof(fc.integer(), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })),
  'decimal(38,4)': fc
    .tuple(fc.oneof(fc.nat(), fc.bigInt(0n, 10n ** 30n)), fc.nat(9999))
    .map((parts) => parts.join('.')),
  double: fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => value !== 0),
  date: instant.map((date) => date.toISOString().slice(0, 10)),
  timestamp: instant.map((date) => date.toISOString().slice(0, -1)),
  boolean: fc.boolean(),
};

test('any table comes back from a workbook as it was', async () => {
  const names = Object.keys(COLUMNS).map((_, at) => `c${at}`);
  const types = Object.fromEntries(Object.keys(COLUMNS).map((type, at) => [names[at], type]));
  const row = fc.tuple(...Object.values(COLUMNS).map((values) => fc.option(values, { nil: '' })));
  const roundTrip = fc.asyncProperty(fc.array(row, { maxLength: 40, size: 'max' }), async (rows) => {
    const lines = [['id', ...names], ...rows.map((cells, at) => [at, ...cells])].map((cells) => `${cells.join()}\n`);
    const bench = new Bench({ 'a.csv': lines.join('') });
    await bench.publish({ sources: [{ path: 'a.csv', csv: { delimiter: ',', decimal: '.', quotes: true } }], types });
    const union = toUnion({ sources: [{ dataset: OUT }] });
    const request = { union, output: { format: 'csv' }, form: 'xlsx', progress: new Progress(Date.now), signal: never };
    await exportRows(request, bench.services, (content) => bench.catalog.store.write(bench.path('a.xlsx'), content));
    await bench.publish({ sources: ['a.xlsx'], types, target: { dataset: 'back' } });
    expect(await bench.rows('w/c/back')).toEqual(await bench.rows());
  });
  await fc.assert(roundTrip, { seed: 17, numRuns: 12, endOnFailure: true });
});

test('too many rows are refused before any is read, unless a filter may leave enough out', async () => {
  const bench = await new Bench().parquet('a.parquet', "SELECT i, 'x' AS word FROM range(1048576) t(i)");
  // Reading the first row would fail in another way.
  const refused = await bench.cli('union', 'a.parquet', '--types', 'word=integer', '-o', 'out.xlsx');
  expect(refused.stderr).toContain('There are 1,048,576 rows');
  expect(await bench.cli('union', 'a.parquet', '--where', 'i < 3', '-o', 'out.xlsx')).toMatchObject({ code: 0 });
});
