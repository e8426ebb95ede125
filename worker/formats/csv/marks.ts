import { lowestBit } from '../../../jobs/cells/words.ts';
import { ByteBuffer } from '../cells/byte-buffer.ts';

export const QUOTE = 0x22;
export const LF = 0x0a;
export const CR = 0x0d;

/** A word of marks that starts within a byte has at least this many. */
const SURE_BITS = 24;

/** For any two bytes, a bit each if it is marked. There is one table for all, since V8 reads a constant one faster. */
const PAIRS = new Uint8Array(0x10000);
let delimiterOfPairs: number | undefined;

function fillPairs(delimiter: number): void {
  const marked = [delimiter, QUOTE, LF, CR];
  PAIRS.fill(0);
  for (const second of marked) PAIRS.fill(2, second << 8, (second + 1) << 8);
  for (let row = 0; row < PAIRS.length; row += 0x100)
    for (const first of marked) PAIRS[row + first] = (PAIRS[row + first] ?? 0) | 1;
  delimiterOfPairs = delimiter;
}

const marksOfWord = (word: number) => (PAIRS[word & 0xffff] ?? 0) | ((PAIRS[word >>> 16] ?? 0) << 2);

/** A bit for each byte of a block, set for delimiters, quotes and line ends. Finding them all first is faster than seeking each. */
export class Marks {
  readonly #bits = new ByteBuffer(0);

  find({ view, length }: ByteBuffer, delimiter: number): DataView {
    if (delimiter !== delimiterOfPairs) fillPairs(delimiter);
    this.#bits.reserve(length >> 3);
    const bits = this.#bits.view;
    for (let at = 0; at < length; at = (at + 16) | 0) {
      const first = marksOfWord(view.getInt32(at, true));
      const second = marksOfWord(view.getInt32(at | 4, true));
      const third = marksOfWord(view.getInt32(at | 8, true));
      const fourth = marksOfWord(view.getInt32(at | 12, true));
      bits.setUint16(at >> 3, first | (second << 4) | (third << 8) | (fourth << 12), true);
    }
    return bits;
  }
}

const marksAt = (marks: DataView, at: number) => marks.getInt32(at >> 3, true) >> (at & 7);

/** The first marked place from `from` on. There must be one. */
export const nextMark = (marks: DataView, from: number): number => {
  let at = from;
  let bits = marksAt(marks, at);
  while (bits === 0) {
    at = (at + SURE_BITS) | 0;
    bits = marksAt(marks, at);
  }
  return (at + lowestBit(bits)) | 0;
};
