import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Bench, sql } from '../support/in-process.ts';

const CLEAN = 'id,city,amount,day\n1,Köln,1234.50,2024-01-31\n2,"Oslo, NO",-0.25,2024-02-01\n';
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const read = (content, csv, job = {}, name = 'f.csv') =>
  new Bench({ [name]: content }).union({ sources: [{ path: name, csv }], ...job });
/** Longer than the head of a file, from which types are first guessed. */
const filler = (row) => row.repeat(Math.ceil(140_000 / row.length));

describe('the same result as the clean file', () => {
  test.each(
    Object.entries({
      semicolons: 'id;city;amount;day\n1;Köln;1.234,50;31.01.2024\n2;Oslo, NO;-0,25;01.02.2024\n',
      tabs: 'id\tcity\tamount\tday\n1\tKöln\t1,234.50\t1/31/2024\n2\tOslo, NO\t-0.25\t2/1/2024\n',
      pipes: 'id|city|amount|day\n1|Köln|1 234.50|31/01/2024\n2|Oslo, NO|−0.25|01/02/2024\n',
      'a space after each separator':
        'id, city, amount, day\n1, Köln, 1234.50, 2024/01/31\n2, "Oslo, NO", -0.25, 2024/02/01\n',
      'a sep= line':
        'sep=;\r\nid;city;amount;day\r\n1;Köln;1234.50;31 Jan 2024\r\n2;Oslo, NO;-0.25;1 February 2024\r\n',
      'every field quoted':
        '"id","city","amount","day"\n"1","Köln","1234.50","2024-01-31"\n"2","Oslo, NO","-0.25","2024-02-01"\n',
      'CR line ends': CLEAN.replaceAll('\n', '\r'),
      'mixed line ends': CLEAN.replace('\n', '\r\n').replace('31\n', '31\r'),
      'no final line end': CLEAN.trimEnd(),
      'empty rows': `\n${CLEAN.replace('31\n', '31\n\n   \n,,,\n , ,,\n')}\n\n`,
      'rows of bare separators': `${CLEAN},,,\n`,
      'a separator ending every line': CLEAN.replaceAll('\n', ',\n'),
      'a separator ending every row but the header': CLEAN.replace(/(\d)\n/g, '$1,\n'),
      'a title': `Sales by city\n${CLEAN}`,
      'a padded title': `Sales,,,\n,,,\n${CLEAN}`,
      'export details': `Report,Sales\nExported,2024-02-02\n\n${CLEAN}`,
      'padded names and numbers': CLEAN.replace('id,city', ' id ,city\t').replace('1234.50', '  1234.50 '),
      'a byte order mark': `\ufeff${CLEAN}`,
      'UTF-16': utf16(CLEAN),
      'big-endian UTF-16': utf16(CLEAN).swap16(),
      'gzip of several members': Buffer.concat([gzipSync(CLEAN.slice(0, 25)), gzipSync(CLEAN.slice(25))]),
    }),
  )('%s', async (_, content) => {
    expect((await read(content)).text).toBe(CLEAN);
    const bench = new Bench({ 'f.csv': content });
    await bench.publish({ sources: ['f.csv'] });
    expect(await bench.types()).toEqual({ id: 'integer', city: 'text', amount: 'decimal(18,2)', day: 'date' });
    expect((await bench.rows()).join('|')).toBe('1,Köln,1234.50,2024-01-31|2,Oslo, NO,-0.25,2024-02-01');
  });

  test('one source may mix them, under any names, beside markers', async () => {
    const bench = new Bench({
      'in [old]/a[1].CSV': 'Id,city\n1,a\n',
      'in [old]/a1.tsv': 'ID\tCITY\n2\tb\n',
      'in [old]/b 東京.txt': 'city;id\nc;3\n',
      'in [old]/empty.csv': '',
      'in [old]/header.csv': 'id,city\n',
      'in [old]/_SUCCESS': '',
      'in [old]/.DS_Store': 'junk',
    });
    await sql(`COPY (SELECT 4 AS id, 'd' AS city) TO '${bench.path('c.csv.zst')}'`);
    const { text, said } = await bench.union({
      sources: ['in [old]', 'c.csv.zst', 'in [old]/a[1].CSV', 'in [old]/*.txt'],
      match: 'nameIgnoreCase',
    });
    expect(text).toBe('ID,CITY\n2,b\n1,a\n3,c\n4,d\n1,a\n3,c\n');
    expect(said).toMatch(/empty.csv is empty[\s\S]*header.csv has a header but no rows/);
  });

  test('what was passed over above the header is quoted', async () => {
    expect((await read(`Sales by city\n${CLEAN}`)).said).toContain('passed over: "Sales by city"');
  });

  test('line breaks in cells and in header cells, with CRLF', async () => {
    const { columns, rows } = await read('"a\r\nb",c\r\n"x\r\ny",1\r\n');
    expect([columns, rows]).toEqual([['a\nb', 'c'], [['x\r\ny', '1']]]);
  });

  test('the first quote, empty text and another line end, far into the file', async () => {
    const { rows } = await read(`a,b\n${filler('x,y\n')}"q,\n""",""\nz,\r\n`);
    expect(rows.slice(-2)).toEqual([
      ['q,\n"', ''],
      ['z', null],
    ]);
  });

  test('another encoding is read when it is named', async () => {
    expect((await read(Buffer.from('a,b\n\x80 5,K\xf6ln\n', 'latin1'), { encoding: 'windows-1252' })).rows).toEqual([
      ['€ 5', 'Köln'],
    ]);
  });
});

describe('types', () => {
  const column = async (cells, csv, types) => {
    const bench = new Bench({ 'f.csv': `k\tv\n${cells.map((cell) => `k\t${cell}\n`).join('')}` });
    const run = await bench.publish({ sources: [{ path: 'f.csv', csv, types }] });
    return {
      type: (await bench.types()).v,
      values: (await bench.rows()).map(([, value]) => value),
      said: run.notices.join('\n'),
    };
  };

  test.each([
    [['9223372036854775807', '-1'], 'integer'],
    [['9223372036854775808', '1'], 'decimal(38,0)'],
    [['12345678901234567890.123456789', '0.100000000'], 'decimal(38,9)'],
    [[`${'1'.repeat(39)}`, '1'], 'text'],
    [['1e3', '5', 'NA', '\\N', ' '], 'integer', ['1000', '5', null, null, null]],
    [['1.5e-3', '2'], 'decimal(18,4)', ['0.0015', '2.0000']],
    [['NaN', '0.1', '-inf', '1e300'], 'double', ['nan', '0.1', '-inf', '1e+300']],
    [['NaN', '9007199254740993'], 'text'],
    [['1,5', '1,234'], 'decimal(18,3)', ['1.500', '1.234']],
    [['1,234,567', '1,234'], 'integer', ['1234567', '1234']],
    [['TRUE', 'false'], 'boolean', ['true', 'false']],
    ...['007', '+4930123', '10.11.12', '0x10', 'yes', '2024-02-30', '1,23,4'].map((odd) => [[odd, '1'], 'text']),
    ...[['1e5', '12E3'], ['192.168.100.200'], ['555 123 456'], ['NA', 'null'], [' a ', 'NA']].map((cells) => [
      cells,
      'text',
    ]),
    [['2024-01-31', '2024-02-01 09:05'], 'timestamp', ['2024-01-31T00:00:00', '2024-02-01T09:05:00']],
    [['1/31/2024 12:30 AM', '2/1/2024 1:05:09 pm'], 'timestamp', ['2024-01-31T00:30:00', '2024-02-01T13:05:09']],
    [
      ['2024-01-31T10:00:00+05:30', '2024-01-31 10:00:00 -0100', '2024-01-31T10:00Z'],
      'timestamptz',
      ['2024-01-31T04:30:00Z', '2024-01-31T11:00:00Z', '2024-01-31T10:00:00Z'],
    ],
    [['2024-01-31T10:00:00.123456789Z'], 'timestamptz_ns'],
    [['9999-12-31T10:00:00.123456789'], 'text'],
    [['2024-01-31T10:00:00Z', '2024-01-31T10:00:00'], 'text'],
  ])('%j is %s, in the head of a file or far into it', async (cells, type, values = cells) => {
    expect(await column(cells)).toMatchObject({ type, values });
    const bench = new Bench({
      'f.csv': `k\tv\n${`${'k'.repeat(700)}\t\n`.repeat(800)}${cells.map((cell) => `k\t${cell}\n`).join('')}`,
    });
    await bench.publish({ sources: ['f.csv'] });
    expect([(await bench.types()).v, (await bench.rows()).slice(800).map(([, value]) => value)]).toEqual([
      type,
      values,
    ]);
  });

  test('a totals row stays, and the notice points at it, however late it comes', async () => {
    const { rows, said } = await read(`id,amount\n${filler('1,"2\n"\n')}Total,9\n`);
    expect(rows.at(-1)).toEqual(['Total', '9']);
    expect(said).toContain(`id is text, because "Total" in f.csv line ${rows.length * 2} does not fit`);
  });

  test('a totals row that turns no column to text is pointed out too', async () => {
    expect((await read('item,qty\nbolt,4\nTotal,4\n')).said).toContain('f.csv line 3 looks like a totals row');
  });

  test('a value in a filtered row still has its say', async () => {
    const bench = new Bench({ 'f.csv': `k,v\n${filler('a,1\n')}b,007\n` });
    await bench.publish({ sources: [{ path: 'f.csv', where: "k = 'a'" }] });
    expect((await bench.types()).v).toBe('text');
  });

  test('a doubt leaves the column text and names the option, which then settles it', async () => {
    expect(await column(['01/02/2024'])).toMatchObject({
      type: 'text',
      said: expect.stringMatching(/"01\/02\/2024" in .*f.csv line 2 .*dateFormat/),
    });
    expect(await column(['01/02/2024'], { dateFormat: '%m/%d/%Y' })).toMatchObject({ values: ['2024-01-02'] });
    expect(await column(['31.12.99', '20240102'], { dateFormat: '%d.%m.%y' })).toMatchObject({ type: 'text' });
    expect(await column(['20240102'], { dateFormat: '%Y%m%d' })).toMatchObject({ values: ['2024-01-02'] });
    expect(await column(['1,234'])).toMatchObject({
      type: 'text',
      said: expect.stringMatching(/"1,234" in .*f.csv line 2 .*decimal/),
    });
    expect(await column(['1,234'], { decimal: '.' })).toMatchObject({ values: ['1234'] });
    expect(await column(['1,234', '-'], { decimal: ',', nulls: ['-'] })).toMatchObject({ values: ['1.234', null] });
    await expect(column(['01/02/2024'], undefined, { v: 'date' })).rejects.toThrow(/line 2 .*dateFormat/);
  });

  test("day order is settled from all of a source's values", async () => {
    const bench = new Bench({
      'd/a.csv': 'k,day\nx,01/02/2024\n',
      'd/b.csv': `k,day\n${filler('x,03/02/2024\n')}x,13/02/2024\n`,
    });
    expect((await bench.union({ sources: ['d'] })).rows[0]).toEqual(['x', '2024-02-01']);
  });

  test('a declared type takes what it can hold exactly, and nothing else', async () => {
    expect((await column(['007', '+5', '3.00'], undefined, { v: 'integer' })).values).toEqual(['7', '5', '3']);
    for (const [cell, type] of [
      ['1.5', 'integer'],
      ['0.125', 'decimal(5,2)'],
      ['1000', 'decimal(5,2)'],
      ['9007199254740993', 'double'],
      ['2024-01-31 10:00', 'date'],
      ['2024-01-31T10:00:00+01:00', 'timestamp'],
      ['2024-01-31 10:00:00.1234567', 'timestamp'],
    ]) {
      await expect(column([cell], undefined, { v: type })).rejects.toThrow(
        `line 2, column v: "${cell}" does not fit ${type}`,
      );
    }
  });

  test('CSV numbers keep the digits that they were written with, but are compared by value', async () => {
    const bench = new Bench({ 'a.csv': 'k,v\nx,1.50\nx,2\n', 'b.csv': 'k,v\nx,1.5\nx,3.125\n' });
    expect((await bench.union({ sources: ['a.csv', 'b.csv'], operation: 'distinct' })).text).toBe(
      'k,v\nx,1.50\nx,2\nx,3.125\n',
    );
  });

  test('in a file of one column an empty line is a null, and it survives publishing', async () => {
    const bench = new Bench({ 'f.csv': 'v\na\n\n""\nb\n\n' });
    await bench.publish({ sources: ['f.csv', { rows: [{ v: null }] }], target: { format: 'csv' } });
    expect(await bench.rows()).toEqual([['a'], [null], [''], ['b'], [null]]);
  });
});

describe('a message that names the cause', () => {
  test.each([
    ['too many fields', 'a,b\n1,2\n1,2,3\n', /f.csv line 3: it has 3 fields where the header has 2.*errorsInto/],
    [
      'too few fields, late and after a line break',
      `a,b\n"x\ny",2\n${filler('1,2\n')}1\n`,
      /f.csv line 35004: it has 1 field/,
    ],
    ['a shifted row whose last cell is empty', `a,b\n${filler('x,\n')}Smith, Sons,\n`, /line 46669: it has 3 fields/],
    ['the same beside empty text', `a,b\n${filler('x,""\n')}Smith, Sons,\n`, /line 28002: it has 3 fields/],
    ['two quoted texts in one cell', `a,b\n${filler('1,x\n')}1,"p" "q"\n`, /line 35002: text follows a closing quote/],
    [
      'an unclosed quote',
      `a,b\n${filler('1,x\n')}1,"y\n2,z\n`,
      /f.csv line 35002: a quote is never closed.*quotes: false/,
    ],
    ['Latin-1', Buffer.from('a,b\n1,x\n2,K\xf6ln\n', 'latin1'), /f.csv line 3 is not UTF-8.*encoding/],
    ['Latin-1, late', Buffer.from(`a,b\n${filler('1,x\n')}2,K\xf6ln\n`, 'latin1'), /f.csv line 35002 is not UTF-8/],
    ['UTF-16 without its mark', Buffer.from('a,b\n1,2\n', 'utf16le'), /f.csv line 1 is not UTF-8.*encoding/],
    ['an archive', Buffer.from('PK\x03\x04rest'), /f.csv is not CSV but a ZIP archive, .* ends in .zip/],
    ['a cut-off gzip file', gzipSync(`a,b\n${filler('1,x\n')}`).subarray(0, -6), /f.csv is cut off/],
    ['a cut-off Parquet file', Buffer.from('PAR1\x15\x00 and no more'), /f.csv is cut off/],
  ])('%s', async (_, content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });

  test('a file of another kind in a folder', async () => {
    const bench = new Bench({ 'd/a.csv': CLEAN, 'd/notes.pdf': 'x' });
    await expect(bench.union({ sources: ['d'] })).rejects.toThrow(/holds notes.pdf.*glob/);
    expect((await bench.union({ sources: ['d/*.csv'] })).text).toBe(CLEAN);
  });

  test('header and quotes settle what is not found', async () => {
    expect((await read('1,2\n3,4\n', { header: false })).text).toBe('column1,column2\n1,2\n3,4\n');
    expect((await read('x,y\na,b\n3,4\n', { header: 2 })).text).toBe('a,b\n3,4\n');
    expect((await read('a,b\n"big" one,4\n', { quotes: false })).rows).toEqual([['"big" one', '4']]);
  });
});

test('twelve exports of a German spreadsheet become one file that it opens', async () => {
  const months = Array.from({ length: 12 }, (_, at) => String(at + 1).padStart(2, '0'));
  const bench = new Bench(
    Object.fromEntries(
      months.map((month) => [
        `m/${month}.csv`,
        Buffer.from(`Tag;Größe;Betrag\r\n28.${month}.2024;"a;b";1.234,50\r\n`, 'latin1'),
      ]),
    ),
  );
  const csv = { delimiter: ';', decimal: ',', bom: true, dateFormat: '%d.%m.%Y' };
  const expected = `\ufeffTag;Größe;Betrag\r\n${months.map((month) => `28.${month}.2024;"a;b";1234,50\r\n`).join('')}`;
  const job = { sources: [{ path: 'm', csv: { encoding: 'windows-1252' } }], target: { format: 'csv', csv } };
  expect((await bench.export(job)).bytes.toString()).toBe(expected);
  await bench.publish(job);
  expect((await bench.rows())[0]).toEqual(['2024-01-28', 'a;b', '1234.50']);
});
