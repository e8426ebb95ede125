import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Bench } from '../support/in-process.ts';

const read = (content, source = {}) =>
  new Bench({ 'f.csv': content }).union({ sources: [{ path: 'f.csv', ...source }] });
const folder = (contents) => new Bench(Object.fromEntries(contents.map((content, at) => [`d/${at}.csv`, content])));
const readAll = (contents, source = {}, job = {}) =>
  folder(contents).union({ sources: [{ path: 'd', ...source }], ...job });

describe('comments above the header', () => {
  test.each([
    ['# by hand, twice\n', 'item,colour\nbolt,grey\n'],
    ['# by hand,twice\n', 'item,qty\nbolt,4\n'],
    ['# sizes,"in inches\n\n#more\n', 'item,qty\nbolt,4\n'],
    ['# a; b; c\n'.repeat(200), 'item,qty\nbolt,4\n'],
    ['#exported,today\n', 'item,qty\nbolt,4\n'],
    ['# made by numpy\n', '# x,y\n1,2\n'],
    ['##format=4,2\n', '#chrom,pos\nx,2\n'],
    ['# list, sorted\n', '#,colour\n#1,red\n'],
    ['# one, two, three\n', 'land,2019,2020\nnorth,4,7\n'],
    ['# all our towns\n', 'town\nOslo\n'],
  ])('%#: are passed over, with a notice', async (comments, clean) => {
    const { columns, rows, said } = await read(comments + clean);
    expect([columns, ...rows].map((row) => `${row}\n`).join('')).toBe(clean);
    expect(said).toContain('passed over: "#');
  });

  test('keep their line numbers', async () => {
    expect((await read('# a,"b\nx,y\n1,2\n', { csv: { header: 2 } })).text).toBe('x,y\n1,2\n');
    await expect(read('# a\n\n# b\nx,y\n1,2\n1,2,3\n4,5\n')).rejects.toThrow('line 6');
  });
});

test.each([
  '#id,name\na,bolt\nb,nut\n',
  '#time,mass\ns,kg\n1,4\n',
  '# of items,name\n4,bolt\n',
  '# x,y\n0,1\n5,7\n',
  '#hex,name\n#ff0000,red\n#00ff00,green\n',
  'land,2019\nnorth,14\n',
  'land,2019,2020\n',
  'land,2024-01-31,2024-02-29\nnorth,4,7\n',
  'name,1,2,3\nann,4,9,2\n',
  'size,10,20,30\nbolt,4,9,2\n',
  '0,1\n5,7\n',
  'id,5,17\n1,4,9\n',
  'day,weight,length\n,kg,m\n2024-01-31,4,2\n',
  'tags\nred|green\nblue|black\n',
  'می\u200cشود,b\nx,y\n',
])('%j is read as it stands', async (content) => {
  const { columns, rows } = await read(content);
  expect([columns, ...rows].map((row) => `${row.join()}\n`).join('')).toBe(content);
});

test.each([
  ['\ufeff\ufeff"id",unit\u202fprice,qu\u00adan\u200btity\u200d\n1,2,3\n', ['id', 'unit price', 'quantity']],
  ['Tag,Tag,Tag_2,Tag\n1,2,3,4\n', ['Tag', 'Tag_3', 'Tag_2', 'Tag_4']],
  [',column1\n1,2\n', ['column1_2', 'column1']],
  [',0,1\n0,5,7\n', ['column1', '0', '1']],
  ['Staff list\nname;city\nAnn;Oslo\n', ['name', 'city']],
])('the names in %j', async (content, names) => {
  const { columns, rows } = await read(content);
  expect([columns, rows.length]).toEqual([names, 1]);
});

test('repeated names give a notice, and the units below them stay', async () => {
  const { rows, said } = await read('t,temp,temp\ns,°C,°F\n1,20,68\n');
  expect(rows).toHaveLength(2);
  expect(said).toContain('numbered: "temp_2"');
});

describe('a first row that is no header', () => {
  test.each([
    'bolt,4,2024-03-05\n',
    'bolt,4,5\nnut,11,3\n',
    '1,2,3\n4,5,6\n',
    '1,2\n3,4\n5,6\n',
    '007,x\n008,y\n',
    '2024-01-31,x\n2024-02-01,y\n',
    '5\n7\n',
  ])('%j is refused until header says what it is', async (content) => {
    const lines = content.split('\n').length - 1;
    await expect(read(content)).rejects.toThrow(/no header.*header: false.*header: true/);
    expect((await read(content, { csv: { header: false } })).rows).toHaveLength(lines);
    for (const header of [true, 1]) expect((await read(content, { csv: { header } })).rows).toHaveLength(lines - 1);
  });

  const english = 'item,colour\nbolt,grey\n';
  const german = 'Teil,Farbe\nMutter,rot\n';
  test('is known by its siblings', async () => {
    await expect(readAll([english, 'clip,red\npin,blue\n', 'cog,red\n'])).rejects.toThrow(
      /1.csv seems to have no header.*2 files/,
    );
    expect((await readAll([english, german], { csv: { header: true } })).columns).toHaveLength(4);
    expect((await readAll([english, german], { rename: { Teil: 'part' } })).rows).toHaveLength(2);
    expect((await readAll([english, german], {}, { match: 'position' })).rows).toHaveLength(2);
    expect((await readAll(['item,qty\nbolt,4\n', 'Teil,Menge\nMutter,2\n'])).rows).toHaveLength(2);
  });

  test('is known by what the source remembers', async () => {
    const bench = folder([english]);
    const job = { name: 'feed', sources: ['d'], target: { mode: 'append' } };
    await bench.publish(job);
    writeFileSync(bench.path('d/1.csv'), 'clip,red\npin,blue\n');
    await expect(bench.publish(job)).rejects.toThrow(/1.csv seems to have no header.*earlier files/);
  });
});

test.each([
  'id,In,In,Out,Out\nday,pallets,kg,pallets,kg\n2024-03-05,4,80,2,30\n',
  ',Sales,,Cost,\nland,2019,2020,2019,2020\nnorth,4,80,2,30\n',
])('a header of two rows is refused with the line that works: %j', async (content) => {
  await expect(read(content)).rejects.toThrow('header: 2');
  expect((await read(content, { csv: { header: 2 } })).rows).toHaveLength(1);
});

test.each(['full name\nSmith, John\nDoe, Jane\n', 'Page title\nHome | Acme\nShop | Acme\n', 'tags\na;b;c\nd;e;f\n'])(
  'one column whose cells hold a delimiter keeps its header: %j',
  async (content) => {
    await expect(read(content)).rejects.toThrow('delimiter: tab');
    expect((await read(content, { csv: { delimiter: 'tab' } })).columns).toEqual([content.split('\n')[0]]);
  },
);

test.each([
  ['k,day\na,01/30/2027\n', 'k,day\nb,03/02/2027\n', '2027-03-02'],
  ['k,day\na,01/30/2027\n', 'k,day\nb,03.02.2027\n', '03.02.2027'],
  ['k\tday\n1.5\t01/30/2027\n', 'k\tday\n1,5\t03/02/2027\n', '03/02/2027'],
])('day order is borrowed only within a dialect: %j, %j', async (first, second, day) => {
  expect((await readAll([first, second])).rows[1][1]).toBe(day);
});

describe('a notice names the option', () => {
  test('for years of two digits', async () => {
    const content = 'k,day\na,3/26/24\nb,4/1/24\n';
    expect((await read(content)).said).toMatch(/dateFormat.*"%m\/%d\/%y"/);
    expect((await read(content, { csv: { dateFormat: '%m/%d/%y' } })).rows[1][1]).toBe('2024-04-01');
    expect((await read('k,version\na,1.2.10\n')).said).toBe('');
  });

  test.each([
    ['$4.50', '$12.00', 'decimal(18,2)', '4.50'],
    ['"0,1250 €"', '"3,00 €"', 'decimal(18,4)', '0.1250'],
  ])('for amounts such as %s', async (first, second, type, value) => {
    const content = `k,price\na,${first}\nb,${second}\n`;
    const { said } = await read(content);
    expect(said).toContain('line 2 has a currency sign.');
    expect(said).toContain(type);
    expect((await read(content, { types: { price: type } })).rows[0][1]).toBe(value);
  });

  test('for other spellings of booleans', async () => {
    const content = 'k,ok\na,yes\nb,no\nc,true\n';
    expect((await read(content)).said).toContain('types: {ok: boolean}');
    expect((await read(content, { types: { ok: 'boolean' } })).text).toBe('k,ok\na,true\nb,false\nc,true\n');
  });

  test.each([
    ['id', '17\n4.21E+16', 'text'],
    ['parcel', '4.21E+16\n4.22E+16', 'text'],
    ['parcel', '421000001234\n4.21E+16', 'text'],
    ['flux', '1.5E+3\n4.21E+16', 'integer'],
    ['atoms', '6.02E+23\n12', 'decimal(38,0)'],
    ['flux', '4.21E+16\n0.5', 'decimal(18,1)'],
  ])('for rounded ids: %s of %j is %s', async (name, cells, type) => {
    const bench = new Bench({ 'f.csv': `${name}\n${cells}\n` });
    const { notices } = await bench.publish({ sources: ['f.csv'] });
    expect((await bench.types())[name]).toBe(type);
    expect(notices.join().includes('rounded')).toBe(type === 'text');
  });

  test('a rounded id is a bad row among declared or published integers', async () => {
    await expect(read('id\n4.21E+16\n', { types: { id: 'integer' } })).rejects.toThrow('"4.21E+16" does not fit');
    const bench = folder(['id\n42100000123456781\n']);
    const job = { name: 'feed', sources: ['d'], target: { mode: 'append' } };
    await bench.publish(job);
    writeFileSync(bench.path('d/1.csv'), 'id\n4.21E+16\n');
    await expect(bench.publish(job)).rejects.toThrow('"4.21E+16" does not fit');
  });
});

describe('many files, one message', () => {
  const thirty = (contentOf) => Array.from({ length: 30 }, (_, at) => contentOf(at));

  test.each([
    (at) => `bolt,${at}\nnut,3\n`,
    (at) => `a,b\n${'1,2\n'.repeat(at + 2)}1,2,3\n`,
    (at) => Buffer.from(`a,b\n${'1,x\n'.repeat(at)}2,K\xf6ln\n`, 'latin1'),
  ])('for a fault (%#)', async (contentOf) => {
    await expect(readAll(thirty(contentOf))).rejects.toThrow(/^[^\n]*30 files: \S*0.csv, [^\n]* and 27 more\.$/);
  });

  test('for a notice', async () => {
    const { said } = await readAll([...thirty((at) => `Sales of day ${at}\nitem,qty\nbolt,4\n`), '', '']);
    expect(said.split('\n')).toEqual([
      expect.stringMatching(/passed over.*30 files/),
      expect.stringMatching(/is empty.*2 files/),
    ]);
  });
});
