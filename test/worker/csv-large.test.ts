import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Bench } from '../support/in-process.ts';

const HEADER = 'id,qty,note\n';
const ROWS = 20_000;
const ROW_BYTES = 64;
const CUT = { UNIONYARD_PARTITION_SIZE: '300000' };
const rowsOf = (amount) =>
  Array.from({ length: amount }, (_, at) => `${`${100_000 + at},7,`.padEnd(ROW_BYTES - 1, 'x')}\n`);

/** More than 1 MiB, so that a worker thread reads it. */
function large(changes) {
  return HEADER + Object.assign(rowsOf(ROWS), changes).join('');
}

const FORMS = {
  plain: { encode: (text) => text },
  cut: { encode: (text) => text, env: CUT },
  'cut CRLF': { encode: (text) => text.replaceAll('\n', '\r\n'), env: CUT },
  gzip: { encode: (text) => gzipSync(text) },
  'cut windows-1252': { encode: (text) => Buffer.from(text, 'latin1'), env: CUT, csv: { encoding: 'windows-1252' } },
};

describe.each(Object.entries(FORMS))('lines of a large %s file', (_, { encode, env, csv }) => {
  const job = { sources: [{ path: 'f.csv', csv }] };
  // The title and the break in a cell put row N on line N + 5.
  const benchWith = (changes) =>
    new Bench({ 'f.csv': encode(`Für Jörg\n\n${large({ 3: '1,7,"é\nü"\n', ...changes })}`) }, { env });

  test('in an error', async () => {
    await expect(benchWith({ 15000: '1,7,a,b\n' }).export(job)).rejects.toThrow('line 15005: it has 4 fields');
  });

  test('among the bad rows', async () => {
    const bench = benchWith({ 9000: '1,7\n', 17000: '1,many,é\n' });
    await bench.publish({ ...job, types: { qty: 'integer' }, errorsInto: 'w/c/bad' });
    const { rows } = await bench.union({
      sources: [{ dataset: 'w/c/bad', columns: ['line', 'raw'] }],
      orderBy: ['line'],
    });
    expect(rows).toEqual([
      ['9005', '1,7'],
      ['17005', '1,many,é'],
    ]);
  });
});

describe.each([{}, CUT])('late values of another type, with %j', (env) => {
  test.each([
    [{ 9000: '1,7.5,a\n' }, 'decimal(18,1)', /^$/],
    [{ 9000: '1,many,a\n' }, 'text', /"many" in \S+ line 9002/],
    [{ 7000: '1,7.5,a\n', 9000: '1,7.25,a\n', 13000: '1,many,a\n' }, 'text', /"many" in \S+ line 13002/],
  ])('%j make the column %s', async (changes, type, notice) => {
    const bench = new Bench({ 'f.csv': large(changes) }, { env });
    const { notices } = await bench.publish({ sources: ['f.csv'] });
    expect((await bench.types()).qty).toBe(type);
    expect(notices.join()).toMatch(notice);
    const quantities = (await bench.rows()).map((row) => row[1]);
    expect(quantities).toHaveLength(ROWS);
    for (const [at, row] of Object.entries(changes)) expect(quantities[at]).toBe(row.split(',')[1]);
  });
});

test.each(["upper(note) = 'X'", 'length(note) > 0', 'abs(qty) > 1'])(
  'the filter %s finds a late value in a column that is left out, and whose first rows are empty',
  async (where) => {
    const lines = Array.from({ length: 60_000 }, (_, id) => (id === 30_000 ? `${id},5,x\n` : `${id},,\n`));
    const bench = new Bench({ 'f.csv': HEADER + lines.join('') });
    const { rows } = await bench.union({ sources: [{ path: 'f.csv', columns: ['id'], where }] });
    expect(rows).toEqual([['30000']]);
  },
);

test('odd lines across the end of a block', async () => {
  const clean = rowsOf((256 * 1024) / ROW_BYTES - 1).join('');
  const last = `${'1,7,'.padEnd(ROW_BYTES - 5, 'x')}\n`;
  const endings = [`# a comment\n${last}`, HEADER + last, '\n(many rows affected)\n', '\0'.repeat(9)];
  const files = endings.map((ending, at) => [`d/${at}.csv`, HEADER + clean + last + ending]);
  const { text, notices } = await new Bench(Object.fromEntries(files)).union({ sources: ['d'] });
  expect(text === HEADER + (clean + last + last).repeat(2) + (clean + last).repeat(2)).toBe(true);
  expect(notices).toHaveLength(4);
});

test('a Ctrl-Z in the last bytes of a full block is no part of the last value', async () => {
  const clean =
    HEADER +
    rowsOf((256 * 1024) / ROW_BYTES)
      .join('')
      .slice(0, -2);
  const { text } = await new Bench({ 'f.csv': `${clean}\x1a\n` }).union({ sources: ['f.csv'] });
  expect(text.slice(-ROW_BYTES)).toBe(`${clean}\n`.slice(-ROW_BYTES));
});

test.each([
  [`# a comment\n${HEADER}\n`, '', /has 300 comment lines.*repeats its header on 300 lines/s],
  ['1,7,"a\n2,7,b\n3,7,""c"""\n', '1,7,"a\n2,7,b\n3,7,""c"""\n', /footer/],
])('odd lines at the cuts: %j', async (odd, kept, notice) => {
  const rows = rowsOf(300);
  const content = `${HEADER}${rows.map((row) => row + odd).join('')}${rows[0]}\nPrinted: today\nPage 1 of 1\n`;
  const bench = new Bench({ 'f.csv': content }, { env: { UNIONYARD_PARTITION_SIZE: '2500' } });
  const { text, said, tasks } = await bench.union({ sources: ['f.csv'] });
  expect(text).toBe(HEADER + rows.map((row) => row + kept).join('') + rows[0]);
  expect(tasks.length).toBeGreaterThan(5);
  expect(said).toMatch(notice);
  expect(said).toContain('footer of 2 lines');
});
