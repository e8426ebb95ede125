import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cellOfText } from '../../jobs/cells/cell-bytes.ts';
import { ABSENT } from '../../jobs/cells/cell-parser.ts';
import { meansNull, parserFor, respeller } from '../../jobs/cells/parsers.ts';
import { ByteBuffer } from '../../worker/formats/cells/byte-buffer.ts';
import { ColumnReader, Vector } from '../../worker/formats/cells/column-reader.ts';

// A column is read faster than its cells one by one: usual numbers take a shortcut, and a date is taken to be laid out as
// the one before. Neither may change a result.

/** The cells stand side by side, so that reading past one would meet the digits of the next. */
function readColumn(request, texts, asText) {
  const block = new ByteBuffer(0);
  const vector = new Vector();
  vector.ranges = new Int32Array(2 * texts.length);
  for (const [row, text] of texts.entries()) {
    vector.ranges[2 * row] = text === null ? ABSENT : block.length;
    block.appendText(text ?? '');
    vector.ranges[2 * row + 1] = block.length;
  }
  const misfits = new ColumnReader(request, asText).read(block, vector, texts.length);
  const { words } = parserFor(request);
  let present = 0;
  return texts.map((_, row) => {
    const [start, end] = vector.ranges.subarray(2 * row);
    if (start === ABSENT) return misfits.includes(row) ? undefined : null;
    present++;
    if (asText) return block.filled.toString('utf8', start, end);
    return [...vector.values.subarray((present - 1) * words, present * words)];
  });
}

function valueAlone(request, text) {
  if (text === null) return null;
  const cell = cellOfText(text);
  const parser = parserFor(request);
  const values = new Int32Array(parser.words);
  if (parser.parse(cell, 0, cell.length, values, 0)) return [...values];
  return meansNull(request, cell.bytes, 0, cell.length) ? null : undefined;
}

function expectAsAlone(request, texts) {
  expect(readColumn(request, texts, false)).toEqual(texts.map((text) => valueAlone(request, text)));
  expect(readColumn(request, texts, true)).toEqual(texts.map((text) => respeller(request)(text)));
}

const digits = (maxLength) => fc.string({ unit: fc.constantFrom(...'00123456789'), maxLength, size: 'max' });
const NUMBER = fc
  .tuple(
    fc.constantFrom('', '', '', '-', '-', '+', ' '),
    fc.oneof(digits(4), digits(20), fc.constantFrom('127', '128', '9223372036854775807', '9223372036854775808')),
    fc.constantFrom('', '', '.', '.', ',', ':', '/'),
    fc.oneof(digits(2), digits(18)),
    fc.constantFrom('', '', '', '', '', '', 'e2', '.5', 'é'),
  )
  .map((pieces) => pieces.join(''));
const NUMBER_REQUEST = fc.record({
  type: fc.constantFrom(
    { kind: 'integer', bits: 64, signed: true },
    { kind: 'integer', bits: 8, signed: true },
    { kind: 'integer', bits: 64, signed: false },
    { kind: 'decimal', precision: 9, scale: 2 },
    { kind: 'decimal', precision: 18, scale: 2 },
    { kind: 'decimal', precision: 38, scale: 18 },
    { kind: 'double' },
    { kind: 'float' },
  ),
  reading: fc.record({ formats: fc.constant([]), mark: fc.constantFrom(undefined, '.', ','), grouped: fc.boolean() }),
  forced: fc.boolean(),
  guessed: fc.boolean(),
  keepsDigits: fc.boolean(),
  style: fc.constantFrom(undefined, { decimal: ',' }),
});

test('a number has the same value and spelling in a column as alone', () => {
  const texts = fc.array(fc.option(NUMBER, { freq: 12 }), { maxLength: 40, size: 'max' });
  fc.assert(fc.property(NUMBER_REQUEST, texts, expectAsAlone), { seed: 1302, numRuns: 1000 });
});

const DATES = {
  '%Y-%m-%d': ['2024-02-29', '2026-12-31 23:59:59', '2026-03-14T08:05:00.25', '2026-03-14T08:05:00-05:30'],
  '%m/%d/%Y': ['01/31/2026 10:00:00 AM', '1/2/2026 12:07 PM', '11/2/2026'],
  '%d %b %Y': ['3 Mar 2026', '13 May 2026 7:15:00Z', '30 September 2026'],
  '%d.%m.%y %H%M': ['31.01.26 1030', '1.1.69 0000'],
};

/** Most changes keep the shape, and the others come close to it. */
function changed(text, changes) {
  const letters = [...text];
  for (const [place, letter] of changes) letters[place % letters.length] = letter;
  return letters.join('');
}

test.each(Object.entries(DATES))(
  'a date like %s has the same value and spelling in a column as alone',
  (format, models) => {
    const request = fc.record({
      type: fc.constantFrom(
        { kind: 'date' },
        { kind: 'timestamp', unit: 'us', zoned: false },
        { kind: 'timestamp', unit: 'ns', zoned: true },
      ),
      reading: fc.constant({ formats: [format] }),
      forced: fc.boolean(),
    });
    const change = fc.tuple(fc.nat(30), fc.constantFrom(...'00112233456789/:;?@APpx-+ ÿ'));
    const alike = fc
      .tuple(fc.constantFrom(...models), fc.array(fc.array(change, { maxLength: 2 }), { maxLength: 12, size: 'max' }))
      .map(([model, all]) => all.flatMap((changes) => [model, changed(model, changes)]));
    const texts = fc.array(alike, { maxLength: 3 }).map((runs) => runs.flat());
    fc.assert(fc.property(request, texts, expectAsAlone), { seed: 1303, numRuns: 250 });
  },
);

test('PM counts wherever the format has it', () => {
  const spell = respeller({
    type: { kind: 'timestamp', unit: 'us', zoned: false },
    reading: { formats: ['%Y-%m-%d %p %I:%M'] },
  });
  expect(['2026-03-14 PM 3:05', '2026-03-14 AM 12:05', '2026-03-14 PM 13:05'].map(spell)).toEqual([
    '2026-03-14T15:05:00',
    '2026-03-14T00:05:00',
    undefined,
  ]);
});
