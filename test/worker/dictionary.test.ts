import { expect, test } from 'vitest';
import { ByteBuffer } from '../../worker/formats/cells/byte-buffer.ts';
import { Vector } from '../../worker/formats/cells/column-reader.ts';
import { Dictionary } from '../../worker/formats/parquet/writing/dictionary.ts';

function indexesOf(dictionary, texts) {
  const block = new ByteBuffer(0);
  const vector = new Vector();
  vector.ranges = new Int32Array(2 * texts.length);
  for (const [row, text] of texts.entries()) {
    vector.ranges[2 * row] = block.length;
    block.appendText(text);
    vector.ranges[2 * row + 1] = block.length;
  }
  const indexes = new Int32Array(texts.length);
  dictionary.addTexts(block.view, vector, texts.length, indexes, 0);
  return indexes;
}

const countsUp = (indexes) => indexes.every((index, at) => index === at);

test('texts that differ only in their length, their last byte or a NUL each get an entry', () => {
  const texts = Array.from({ length: 20 }, (_, length) => ['\0', 'a', 'b'].map((last) => 'a'.repeat(length) + last));
  const all = ['', ...texts.flat()];
  const dictionary = new Dictionary();
  expect(countsUp(indexesOf(dictionary, all))).toBe(true);
  expect([...indexesOf(dictionary, all.toReversed())]).toEqual([...all.keys()].reverse());
  dictionary.clear();
  expect([...indexesOf(dictionary, ['b', '', 'b'])]).toEqual([0, 1, 0]);
});

test('long texts with the same hash stay apart', () => {
  // Among so many, about ten pairs share a hash of 32 bits.
  const texts = Array.from({ length: 300_000 }, (_, at) =>
    Math.sin(at + 1)
      .toFixed(20)
      .slice(-16),
  );
  const distinct = [...new Set(texts)];
  const dictionary = new Dictionary();
  expect(countsUp(indexesOf(dictionary, distinct))).toBe(true);
  expect(countsUp(indexesOf(dictionary, distinct))).toBe(true);
});
