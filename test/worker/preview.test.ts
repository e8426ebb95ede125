import { describe, expect, test } from 'vitest';
import { listSheets } from '../../worker/destinations/list-sheets.ts';
import { preview } from '../../worker/destinations/preview.ts';
import { Bench, never } from '../support/in-process.ts';
import { workbookOf } from '../support/workbooks.ts';
import { zipOf } from '../support/zip.ts';

const options = (surveyBytes) => ({ at: 0, surveyBytes, signal: never });
const whole = (bench, job) => preview(bench.definition(job), bench.services, options(1e8));
const sampled = (bench, job) => preview(bench.definition(job), bench.services, options(1));
const ids = (amount, idAt = (at) => at) =>
  `id,v\n${Array.from({ length: amount }, (_, at) => `${idAt(at)},x\n`).join('')}`;

describe('an operation', () => {
  const bench = new Bench({ 'a.csv': ids(2000), 'b.csv': ids(1999, (at) => 1999 - at) });
  const sources = ['a.csv', 'b.csv'];
  const counted = [{ path: 'a.csv', summarize: { values: { n: 'count()' } } }];
  test.each([
    ['except', { sources, operation: 'except' }, ['0', 'x'], 1],
    ['intersect', { sources, operation: 'intersect' }, ['1', 'x'], 1999],
    ['latest', { sources, operation: 'latest', key: ['v'] }, ['1', 'x'], 1],
    ['diff', { sources, operation: 'diff', key: ['id'] }, ['removed', '0', null, 'x', null], 1],
    ['a summary', { sources: counted }, ['2000'], 1],
    ['a sorted summary', { sources: counted, orderBy: ['n'] }, ['2000'], 1],
    ['distinct with a source column', { sources, operation: 'distinct', sourceColumn: 's' }, ['a', '0', 'x'], 2000],
  ])('%s is computed from every row, or not at all', async (_, job, first, rows) => {
    const shown = await whole(bench, job);
    expect(shown).toMatchObject({ extent: 'whole', counts: { rows, badRows: 0 }, failures: [] });
    expect(shown.rows[0]).toEqual(first);
    expect(await sampled(bench, job)).toMatchObject({ extent: 'none', rows: [], counts: null });
  });

  test('is sampled where each row of the sample is in the result', async () => {
    const job = { sources, operation: 'distinct', orderBy: ['id desc'] };
    const shown = await sampled(bench, job);
    expect([shown.extent, shown.rows.length, shown.rows[0]]).toEqual(['sample', 60, ['1999', 'x']]);
  });
});

describe('a row that would fail the run', () => {
  const late = (at) => (at === 1500 ? 'oops' : at);
  const types = { id: 'integer' };

  test.each(['a.csv', 'a.parquet'])('is named wherever it lies in %s, beside the other rows', async (file) => {
    const bench = new Bench({ 'a.csv': ids(2000, late) });
    await bench.parquet('a.parquet', "SELECT if(range = 1500, 'oops', range::TEXT) AS id, 'x' AS v FROM range(2000)");
    const shown = await whole(bench, { sources: [file], types });
    const run = await bench.run({ sources: [file], types });
    expect(shown.failures).toMatchObject([{ code: 'unfit_value', value: 'oops', message: run.error.message }]);
    expect([shown.rows[0], shown.counts]).toEqual([['0', 'x'], { rows: 1999, badRows: 1 }]);
    expect(await whole(bench, { sources: [file], types, errorsInto: 'w/c/bad' })).toMatchObject({
      failures: [],
      counts: { rows: 1999, badRows: 1 },
    });
  });

  test('is named in a sample, but a value that only changes a guessed type is not', async () => {
    const wide = (at) => `${at === 400 ? 'oops' : at},${'x'.repeat(1000)}\n`;
    const bench = new Bench({ 'a.csv': `id,v\n${Array.from({ length: 600 }, (_, at) => wide(at)).join('')}` });
    expect((await sampled(bench, { sources: ['a.csv'], types })).failures).toMatchObject([{ line: 402 }]);
    expect(await sampled(bench, { sources: ['a.csv'] })).toMatchObject({
      failures: [],
      columns: [{ type: 'text' }, {}],
    });
  });

  test('may lack its key, or be one of a source that has only bad rows', async () => {
    const bench = new Bench({ 'a.csv': 'id,v\n1,x\n,y\n' });
    const codesOf = async (job) =>
      (await whole(bench, { sources: ['a.csv'], ...job })).failures.map(({ code }) => code);
    expect(await codesOf({ operation: 'latest', key: ['id'] })).toEqual(['null_key']);
    expect(await codesOf({ types: { v: 'integer' }, errorsInto: 'w/c/bad' })).toEqual(['every_row_bad']);
  });
});

test("a dataset's name gives no column, and the folders within it do, also if only some of its files are read", async () => {
  const bench = new Bench({ 'store/x=1/y=2/a=b/day=3/1.csv': 'id\n7\n' });
  const dataset = 'x=1/y=2/a=b';
  async function expectOneRow(source) {
    const { columns, rows } = await whole(bench, { sources: [source] });
    expect([columns.map(({ name }) => name), rows]).toEqual([['id', 'day'], [['7', '3']]]);
  }
  for (const source of [{ dataset }, { table: 'a=b' }, { table: 'a*' }]) await expectOneRow(source);

  bench.write({ [`store/${dataset}/day=3/2.zip`]: zipOf({ 'a.csv': 'id\n7\n', 'b.jsonl': '{"id": 8}\n' }) });
  for (const files of ['**/1.csv', 'day=3/1.csv', 'day=3/*.zip/*.csv']) await expectOneRow({ dataset, files });
  expect(() => bench.definition({ sources: [{ dataset, files: '../*' }] })).toThrow('within the dataset');
});

test('the sheets of all workbooks are listed, also in an archive and beside a damaged one', async () => {
  const table = [['id'], [1]];
  const bench = new Bench({
    'in/a.xlsx': await workbookOf({ North: table, Empty: [], South: table }),
    'in/b.zip': await zipOf({ 'b.xlsx': await workbookOf({ South: table, West: table }) }),
    'in/c.xlsx': 'cut off',
    'in/d.csv': 'id\n1\n',
  });
  const sheets = await listSheets(bench.definition({ sources: ['in'] }), bench.services, options(0));
  expect(sheets.map(({ name }) => name)).toEqual(['North', 'South', 'West']);
});
