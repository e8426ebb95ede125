import { expect, test } from 'vitest';
import { Bench } from '../support/in-process.ts';
import { savedWorkbook, sheetXml, stored, workbookOf } from '../support/workbooks.ts';

const read = (book: Buffer, source = {}, job = {}) =>
  new Bench({ 'a.xlsx': book }).union({ sources: [{ path: 'a.xlsx', ...source }], ...job });

/** The one cell, in a column that is text, so that it shows as it was read. */
async function shown(cell, options = {}) {
  const book = await workbookOf(
    {
      S: [
        ['id', 'value'],
        [1, cell],
      ],
    },
    options,
  );
  return (await read(book, {}, { types: { value: 'text' } })).rows[0][1];
}

test.each(['openpyxl', 'libreoffice', '1904-openpyxl', '1904-libreoffice'])(
  'the values in a workbook of %s are those that were entered, whatever the options for CSV',
  async (maker) => {
    const bench = new Bench({ 'a.xlsx': savedWorkbook(`values-${maker}.xlsx`) });
    for (const csv of [{}, { decimal: ',', dateFormat: '%Y-%d-%m', delimiter: ';' }]) {
      const { notices } = await bench.publish({ name: 'j', sources: [{ path: 'a.xlsx', csv }] });
      expect((await bench.rows()).map((row) => row.join('|'))).toEqual([
        '1|1.100|00501|007|2026-03-14|2026-03-14T09:30:15.25|09:30:00|36:30:00|true|very bold 😀|1,5',
        '123456789012345|1.234|10115|1e3|1999-12-31|2026-03-15T00:00:00|23:59:59|00:05:00|false| a <b> & "c"\nd |2,5',
      ]);
      expect(await bench.types()).toMatchObject({
        id: 'integer',
        amount: 'decimal(18,3)',
        day: 'date',
        note_2: 'text',
      });
      if (!csv.decimal) expect(notices.join()).toMatch(/passed over: "Orders of March".*"note_2".*1 empty row/s);
    }
  },
);

test.each([
  ['1.1000000000000001', '1.1'],
  ['0.30000000000000004', '0.30000000000000004'],
  ['7.0000000000000007E-2', '0.07'],
  ['1.2345678901234499E+17', '123456789012345000'],
  ['12345678901234567891', '12345678901234567891'],
  ['1234567890123456.78', '1234567890123456.78'],
])('the stored number %s is %s', async (number, expected) => {
  expect(await shown(stored(number))).toBe(expected);
});

test.each([
  [14, 1, '1900-01-01'],
  [14, 59, '1900-02-28'],
  [14, 60, '1900-02-29'],
  [14, 61, '1900-03-01'],
  [31, 46095, '2026-03-14'],
  [14, 46095.5, '2026-03-14 12:00:00'],
  [22, 46095.99999999999, '2026-03-15 00:00:00'],
  [14, 1e9, '1000000000'],
  [20, 0.75, '18:00:00'],
  [46, 1.5, '36:00:00'],
  ['[mm]:ss', -0.25, '-06:00:00'],
  ['mmm-yy', 46095, '2026-03-14'],
  ['yyyy-mm-dd hh:mm:ss.000000', 46095, '2026-03-14 00:00:00'],
  ['0\\m', 5, '5'],
  ['0 "days"', 5, '5'],
  ['[Red]0.00', 5, '5'],
  ['00%', 0.05, '0.05'],
  ['00000\\-0000', 5011234, '00501-1234'],
  ['00000', 5.5, '5.5'],
])('under the format %s, %d is %s', async (format, number, expected) => {
  expect(await shown(stored(number, 1), { formats: [format] })).toBe(expected);
});

test('strings are joined from their runs, without their phonetic guide, and unescaped', async () => {
  const runs = '<r><t>東</t></r><r><t>京_x000D_&#128512;_x005F_x000D_<![CDATA[<&>]]></t></r><rPh><t>トウ</t></rPh>';
  const expected = '東京\r😀_x000D_<&>';
  expect(await shown({ xml: `<c t="inlineStr"><is>${runs}</is></c>` })).toBe(expected);
  expect(await shown({ xml: '<c t="s"><v>1</v></c>' }, { strings: `<si><t/></si><si>${runs}</si>` })).toBe(expected);
});

test('prefixes, comments, single quotes and ISO cells are read', async () => {
  const cell = `<x:c note='a > b' t = 'd'><!-- <v>1</v> -->\n<x:v>2026-03-14T09:30:00</x:v></x:c >`;
  expect(await shown({ xml: cell })).toBe('2026-03-14 09:30:00');
});

test('characters and tags that straddle the chunks of a large sheet are whole', async () => {
  const rows = Array.from({ length: 6000 }, (_, at) => [String(at), `é😀>${'ü'.repeat(at % 7)}`]);
  expect((await read(await workbookOf({ S: [['id', 'text'], ...rows] }))).rows).toEqual(rows);
});

test.each([
  ['42', 'integer'],
  ['NA', 'integer'],
  ['1.10', 'text'],
  ['1e3', 'text'],
  [' 7', 'text'],
  ['1,000', 'text'],
])('the text %j among numbers makes its column %s, also past the sample', async (text, type) => {
  for (const length of [3, 1500]) {
    const rows = [['id', 'n'], ...Array.from({ length }, (_, at) => [at, 5]), [0, text]];
    const bench = new Bench({ 'a.xlsx': await workbookOf({ S: rows }) });
    const { notices } = await bench.publish({ sources: ['a.xlsx'] });
    expect((await bench.types()).n).toBe(type);
    expect((await bench.rows()).at(-1)[1]).toBe(text === 'NA' ? null : text);
    if (type === 'text') expect(notices.join()).toContain(`cell S!B${length + 2}`);
  }
});

test('a date that is text is read by a stated format once its column is declared', async () => {
  const book = await workbookOf(
    {
      S: [
        ['id', 'day'],
        [1, '03/04/2026'],
        [2, stored(46095, 1)],
      ],
    },
    { formats: [14] },
  );
  const source = { csv: { dateFormat: '%d/%m/%Y' } };
  expect((await read(book, source)).text).toBe('id,day\n1,03/04/2026\n2,2026-03-14\n');
  expect((await read(book, source, { types: { day: 'date' } })).text).toBe('id,day\n1,2026-04-03\n2,2026-03-14\n');
  await expect(read(book, {}, { types: { day: 'date' } })).rejects.toThrow('a.xlsx cell S!B2, column day');
});

test('an error cell is a bad row, unless its row or column is left out or it is named as a null', async () => {
  const book = savedWorkbook('formulas-libreoffice.xlsx');
  await expect(read(book)).rejects.toThrow(`a.xlsx cell 'Unit prices'!D4 holds the error "#DIV/0!"`);
  const sound = 'item,total,units,price,label\nbolt,10,4,2.5,BOLT\nnut,0,2,0,NUT\n';
  expect((await read(book, { where: 'units > 0' })).text).toBe(sound);
  expect((await read(book, { csv: { nulls: ['#DIV/0!'] } })).text).toBe(`${sound}screw,3,0,,SCREW\n`);
  expect((await read(book, { exclude: ['price'] })).rows).toHaveLength(3);
  await expect(read(book, { where: 'price > 0' })).rejects.toThrow('#DIV/0!');

  const bench = new Bench({ 'a.xlsx': book });
  expect((await bench.publish({ sources: ['a.xlsx'], errorsInto: 'w/c/bad' })).rows).toBe(2);
  expect((await bench.rows('w/c/bad'))[0].slice(4, 7)).toEqual(['4', 'price', '#DIV/0!']);
});

test('a formula without a value is a bad row, and one with a stand-in for it gets a notice', async () => {
  await expect(read(savedWorkbook('formulas-openpyxl.xlsx'))).rejects.toThrow(
    `cell 'Unit prices'!D2 holds the formula "=B2/C2", but no value for it`,
  );
  const rows = [
    ['id', 'sum'],
    [1, { xml: '<c><f>A2+1</f><v>0</v></c>' }],
  ];
  const book = await workbookOf({ S: rows }, { settings: '<calcPr fullCalcOnLoad="1"/>' });
  expect((await read(book)).said).toContain('may not be the result, starting with cell S!B2');
});

test('titles, repeated headers, footers, totals and merged cells are told of', async () => {
  const header = [null, 'id', 'city', 'n'];
  const rows = [
    [null, null, 'Sales by city'],
    [],
    header,
    [null, 1, 'Oslo', 2],
    header,
    [null, 2, null, 3],
    [],
    [null, 'Printed: today'],
  ];
  const book = await workbookOf({
    S: sheetXml(rows, '<mergeCells><mergeCell ref="C1:D1"/><mergeCell ref="C5:C6"/></mergeCells>'),
  });
  const { text, said } = await read(book);
  expect(text).toBe('id,city,n\n1,Oslo,2\n2,,3\n');
  for (const words of [
    '"Sales by city"',
    'repeats its header in 1 row',
    'footer of 1 row',
    '1 range of merged cells, starting with C5:C6',
  ])
    expect(said).toContain(words);
  expect((await read(book, { csv: { header: 3, footer: 2 } })).text).toBe('id,city,n\n1,Oslo,2\n');
  const totalled = await workbookOf({
    S: [
      ['city', 'n'],
      ['Oslo', 2],
      ['Total', 2],
    ],
  });
  expect((await read(totalled)).said).toContain('totals row ("Total" in cell S!A3)');
});

test('a sheet without a header is refused until that is stated', async () => {
  const book = await workbookOf({
    S: [
      [7, 1.5],
      [9, 2.5],
    ],
  });
  await expect(read(book)).rejects.toThrow('seems to have no header');
  expect((await read(book, { csv: { header: false } })).text).toBe('column1,column2\n7,1.5\n9,2.5\n');
});

test('a value beside the table is never dropped', async () => {
  const rows = (length: number) => [['id', 'n'], ...Array.from({ length }, (_, at) => [at, 5]), [0, 5, 'check']];
  expect((await read(await workbookOf({ S: rows(2) }))).columns).toEqual(['id', 'n', 'column3']);
  await expect(read(await workbookOf({ S: rows(1500) }))).rejects.toThrow('cell S!C1502 holds "check", outside');
});
