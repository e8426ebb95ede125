import { expect, test } from 'vitest';
import { Bench } from '../support/in-process.ts';
import { savedWorkbook, sheetXml, stored, workbookOf } from '../support/workbooks.ts';

const SHEETS = savedWorkbook('sheets-xlsxwriter.xlsx');
const table = (...rows) => [['id', 'n'], ...rows];

test('a sheet is chosen by its name or its number, and never by a guess', async () => {
  const bench = new Bench({ 'a.xlsm': SHEETS });
  const read = async (sheet?) => (await bench.union({ sources: [{ path: 'a.xlsm', sheet }] })).rows.join();
  await expect(read()).rejects.toThrow('a.xlsm has 2 sheets with data: "North"');
  expect(await Promise.all([1, 'north', 3, 2026, 'Lookup'].map(read))).toEqual([
    '1,Oslo',
    '1,Oslo',
    '2,Rome',
    '2,Rome',
    '9,hidden',
  ]);
  await expect(read('South')).rejects.toThrow('a.xlsm has no sheet "South". Its sheets are: "North", "Empty"');
  expect((await bench.cli('union', 'a.xlsm')).stderr).toContain("--sheet '*'");
  const { stdout, stderr } = await bench.cli('union', 'a.xlsm', '--sheet', '*', '--file-column', 'from');
  expect(stdout).toBe('id,city,from\n1,Oslo,"a.xlsm#North"\n2,Rome,"a.xlsm#2026"\n');
  expect(stderr).toContain('1 hidden sheet with data, passed over: "Lookup"');
});

test.each([false, true])(
  'workbooks mix with CSV and Parquet in a dataset of imported files (on S3: %s)',
  async (onS3) => {
    const bench = new Bench(
      { 'a.csv': 'id;n\n1;1,5\n', 'b.xlsx': await workbookOf({ S: table([2, 1.234]) }) },
      { onS3 },
    );
    await bench.parquet('c.parquet', 'SELECT 3 AS id, 2.5 AS n');
    expect(await bench.cli('datasets', 'import', 'w/c/in', 'a.csv', 'b.xlsx', 'c.parquet')).toMatchObject({ code: 0 });
    await bench.publish({ sources: [{ dataset: 'w/c/in', stableFor: '0s', csv: { decimal: ',' } }] });
    expect((await bench.rows()).join(' ')).toBe('1,1.500 2,1.234 3,2.500');
  },
);

test('all sheets of a workbook are appended once, replaced together, and set aside together', async () => {
  const bench = new Bench({ 'in/a.xlsx': await workbookOf({ A: table([1, 1]), B: table([2, 2]) }) });
  const target = { mode: 'append', changedFiles: 'replace' };
  const job = { name: 'j', sources: [{ path: 'in', sheet: '*' }], target, errorsInto: 'w/c/bad', badFiles: 'setAside' };
  const ids = async () => (await bench.rows()).map(([id]) => id).sort();
  await bench.publish(job);
  await bench.run(job);
  const broken = await workbookOf({ A: table([4, 4]), B: '<worksheet><sheetData>' });
  bench.write({ 'in/b.xlsx': await workbookOf({ A: table([3, 3.5]) }), 'in/c.xlsx': broken, 'in/~$b.xlsx': 'lock' });
  expect((await bench.publish(job)).badFiles).toMatchObject([{ code: 'damaged_workbook' }]);
  expect(await ids()).toEqual(['1', '2', '3']);
  bench.write({ 'in/a.xlsx': await workbookOf({ A: table([1, 1]), C: table([5, 5]) }) });
  await bench.publish(job);
  expect(await ids()).toEqual(['1', '3', '5']);
});

test('sheets are merged by key, and compared with each other', async () => {
  const bench = new Bench({ 'a.xlsx': await workbookOf({ Old: table([1, 1], [2, 2]), New: table([2, 9], [3, 3]) }) });
  await bench.publish({ name: 'j', sources: [{ path: 'a.xlsx', sheet: '*' }], key: ['id'], target: { mode: 'merge' } });
  expect((await bench.rows()).sort().join(' ')).toBe('1,1 2,9 3,3');
  const sources = ['Old', 'New'].map((sheet) => ({ path: 'a.xlsx', sheet, columns: ['id'] }));
  expect((await bench.union({ sources, operation: 'except' })).rows).toEqual([['1']]);
});

test('a window takes its rows from any sheet', async () => {
  const days = (serial: number) => [
    ['id', 'day'],
    [serial, stored(serial, 1)],
  ];
  const bench = new Bench({
    'a.xlsx': await workbookOf({ A: days(46095), B: days(46096), C: days(46097) }, { formats: [14] }),
  });
  const source = { path: 'a.xlsx', sheet: '*', time: { column: 'day', last: 'period' } };
  const job = { name: 'j', sources: [source], schedule: { cron: '0 0 * * *' }, target: { mode: 'append' } };
  for (const day of [15, 16, 17]) await bench.publish(job, { at: `2026-03-${day}T00:00:00Z` });
  expect((await bench.rows()).map(([, day]) => day)).toEqual(['2026-03-14', '2026-03-15', '2026-03-16']);
});

test('a surprise in one sheet says nothing about another', async () => {
  const rows = Array.from({ length: 1500 }, (_, at) => [at, 5]);
  const bench = new Bench({ 'a.xlsx': await workbookOf({ A: table(...rows, [0, 'x']), B: [['id', 'm'], ...rows] }) });
  await bench.publish({ sources: [{ path: 'a.xlsx', sheet: '*' }] });
  expect(await bench.types()).toEqual({ id: 'integer', n: 'text', m: 'integer' });
});

async function withChangedDigit(): Promise<Buffer> {
  const book = await workbookOf(
    { S: table(...Array.from({ length: 3000 }, (_, at) => [at, 5]), [0, 777_777]) },
    { level: 0 },
  );
  book.write('8', book.indexOf('777777'));
  return book;
}

/** Its directory says that a part unpacks to this size. */
async function withStatedSize(part: string, size: number): Promise<Buffer> {
  const book = await workbookOf({ S: table([1, 1]) });
  const SIZE_BEFORE_NAME = 22;
  book.writeUInt32LE(size, book.lastIndexOf(part) - SIZE_BEFORE_NAME);
  return book;
}

test.each([
  ['a.xls', () => savedWorkbook('old.xls'), 'in the old .xls format'],
  ['a.xlsx', () => savedWorkbook('old.xls'), 'in the old .xls format'],
  ['a.xlsx', () => savedWorkbook('password.xlsx'), 'is protected by a password'],
  ['a.xlsx', () => 'id,n\n1,2\n', 'is not an .xlsx workbook'],
  ['a.xlsx', () => SHEETS.subarray(0, 3000), 'is cut off or damaged'],
  ['a.xlsx', withChangedDigit, 'is cut off or damaged'],
  ['a.xlsx', () => workbookOf({ S: sheetXml(table([1, 1])).slice(0, -30) }), 'its XML is not complete'],
  ['a.xlsx', () => workbookOf({ S: '<!DOCTYPE a [<!ENTITY b "c">]><worksheet/>' }), 'has a document type'],
  ['a.xlsx', () => workbookOf({ S: table([1, { xml: '<c t="s"><v>4</v></c>' }]) }), 'cell S!B2 refers to a value'],
  ['a.xlsx', () => workbookOf({ S: '<worksheet><sheetData><row r="2000000"/>' }), 'more rows than a sheet can hold'],
  ['a.xlsx', () => withStatedSize('xl/strings.xml', 2 ** 29), 'shared strings of 512 MiB; the limit is 256 MiB'],
  ['a.xlsx', () => withStatedSize('xl/s0.xml', 2 ** 30), 'expands to more than 500 times'],
  ['a.xlsx', () => withStatedSize('xl/s0.xml', 20), 'is cut off or damaged'],
])('%s is refused by name (%#)', async (name, content, words) => {
  const reading = new Bench({ [name]: await content() }).union({ sources: [name] });
  await expect(reading).rejects.toThrow(words);
  await expect(reading).rejects.toThrow(`${name} `);
});

test('shared strings that are too many to hold are found in any order', async () => {
  const texts = Array.from({ length: 1200 }, (_, at) => `${at}é😀`.padEnd(9000, `w${at}`));
  const strings = texts.map((text) => `<si><t>${text}</t></si>`).join('');
  const wanted = [1199, 0, 1000, 931, 932, 933, 1100, 1];
  const rows = wanted.map((at) => [at, { xml: `<c t="s"><v>${at}</v></c>` }]);
  const bench = new Bench({ 'a.xlsx': await workbookOf({ S: table(...rows) }, { strings }) });
  expect((await bench.union({ sources: ['a.xlsx'] })).rows).toEqual(wanted.map((at) => [String(at), texts[at]]));
});
