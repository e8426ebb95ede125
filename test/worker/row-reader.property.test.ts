import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sourceOf } from '../../worker/formats/cells/text.ts';
import { CsvObstructed } from '../../worker/formats/csv/obstacles.ts';
import { RowReader } from '../../worker/formats/csv/row-reader.ts';

const LINE_END = /\r\n?|\n/g;

/** The reference: a pattern for a cell, over text that has one character for each byte. */
function referenceRecords(text, { quotes, escape: escaping }) {
  const escaped = escaping ? /""|\\["\\]/g : /""/g;
  const inner = `(?:${escaped.source}|[^"])*`;
  // The lookahead keeps the pattern from taking an escape apart to find a closing quote.
  const quoted = new RegExp(`^ ?"(?=(${inner}))\\1("?)([^,\\r\\n]*)`);
  const records = [];
  for (let at = 0, line = 0; at < text.length; ) {
    const record = { line, cells: [], isSound: true, isClosed: true, text: '' };
    const start = at;
    do {
      const match = quotes && quoted.exec(text.slice(at));
      const plain = /^[^,\r\n]*/.exec(text.slice(at))[0];
      record.cells.push(match ? match[1].replace(escaped, (pair) => pair[1]) : plain || null);
      if (match && !match[2]) record.isClosed = false;
      if (match && /[^ ]/.test(match[3])) record.isSound = false;
      at += (match ? match[0] : plain).length;
    } while (text[at++] === ',');
    record.text = text.slice(start, at - 1);
    if (text.startsWith('\r\n', at - 1)) at++;
    line += 1 + (record.text.match(LINE_END)?.length ?? 0);
    records.push(record);
  }
  return records;
}

const bytesOf = (text) => Buffer.from(text, 'latin1');
const isEmpty = (cell) => /^[ \t]*$/.test(cell ?? '');

function expected(text, rules) {
  const result = { rows: [], faults: [] };
  for (const { line, cells, isSound, isClosed, text: raw } of referenceRecords(text, rules)) {
    if (!isUtf8(bytesOf(raw)) || !isClosed) return { stopsAt: line };
    if (isSound && cells.every(isEmpty)) continue;
    const row = Array.from({ length: rules.width }, (_, at) => (cells[at] == null ? null : `${bytesOf(cells[at])}`));
    const fits = cells.slice(rules.width).every(isEmpty) && (cells.length >= rules.width || rules.shortRows);
    if (isSound && fits) result.rows.push([line, ...row]);
    else result.faults.push(line);
  }
  return result;
}

async function read(text, rules, blockBytes, ends) {
  const chunks = (text.match(/.{1,5}/gs) ?? []).map(bytesOf);
  const reader = new RowReader(sourceOf(chunks.values()), rules, { ends, own: false, blockBytes });
  const result = { rows: [], faults: [] };
  try {
    for (let blocks = 0; await reader.next(); blocks++) {
      if (blocks > text.length) throw new Error('The reader makes no progress.');
      for (let row = 0; row < reader.count; row++)
        result.rows.push([
          reader.lineOf(row),
          ...Array.from({ length: rules.width }, (_, at) => reader.cellOf(row, at)),
        ]);
      result.faults.push(...reader.faults.map((fault) => fault.line));
    }
  } catch (error) {
    if (error instanceof CsvObstructed) return { stopsAt: error.line };
    throw error;
  }
  // Half of a cell at the end of a block can look like a whole formula.
  const { formula: _, ...lines } = reader.oddities;
  const counts = Object.entries(lines).map(([kind, { count }]) => [kind, count]);
  return { ...result, oddities: Object.fromEntries(counts) };
}

const textOf = (pieces, meaningful) =>
  fc
    .array(
      fc.oneof(
        { weight: 150, arbitrary: fc.constantFrom(...pieces) },
        fc
          .integer({ min: 0, max: 255 })
          .map((byte) => String.fromCharCode(byte))
          .filter((char) => !meaningful.includes(char)),
      ),
      { maxLength: 50, size: 'max' },
    )
    .map((parts) => parts.join(''));

const PIECES = [...'a1,,,"\\ \t\n\n\r', '\r\n', '""', '"b"', '"c,\nd"', 'abcde', '\xc3\xa9', '\xf0\x9f\x99\x82'];
const BASICS = { delimiter: ',', spaced: false, emptyTail: 0 };
const someRules = {
  quotes: fc.boolean(),
  escape: fc.constantFrom(undefined, 'backslash'),
  shortRows: fc.constantFrom(undefined, 'pad'),
};
const blockBytes = fc.integer({ min: 1, max: 40 });

test('random bytes in random blocks give the cells of the reference, or stop at its line', async () => {
  const rules = fc.record({ ...someRules, width: fc.integer({ min: 2, max: 3 }) });
  await fc.assert(
    fc.asyncProperty(textOf(PIECES, '#='), rules, blockBytes, async (text, chosen, size) => {
      const all = { ...BASICS, slack: true, first: 'text', trustsQuotes: true, ...chosen };
      const { oddities: _, ...result } = await read(text, all, size, 'piece');
      expect(result).toEqual(expected(text, all));
    }),
    { seed: 1301, numRuns: 3000 },
  );
});

test('what is passed over does not depend on where the blocks end', async () => {
  const odd = [
    '\n# note\n',
    '\n\n(2 rows affected)',
    '\nid,n\n',
    '\n1,2\n',
    '="07"',
    '#',
    '\0',
    '\x1a',
    '\xef\xbb\xbf',
  ];
  const rules = fc.record({
    ...someRules,
    width: fc.integer({ min: 1, max: 2 }),
    first: fc.constantFrom('typed', 'text', 'hashed'),
    footer: fc.constantFrom(undefined, undefined, 0, 2),
    comment: fc.constantFrom(undefined, '#', '# n'),
  });
  await fc.assert(
    fc.asyncProperty(textOf([...PIECES, ...odd], ''), rules, blockBytes, async (text, chosen, size) => {
      const all = { ...BASICS, slack: false, header: ['id', 'n'].slice(0, chosen.width), ...chosen };
      expect(await read(text, all, size, 'file')).toEqual(await read(text, all, 1000, 'file'));
    }),
    { seed: 1302, numRuns: 3000 },
  );
});
