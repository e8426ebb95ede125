import { SPACE } from '../../../jobs/cells/cell-bytes.ts';
import { WORD_BYTES, wordAt } from '../../../jobs/cells/words.ts';

/** In the place of a spelling's number, for a key that has none. */
export const UNLISTED = 0;

const MOST_SPELLINGS = 8192;
const LONGEST_SPELLING = 256;
const CHUNK_BYTES = 8;
const HASH_FACTOR = 0x9e3779b1 | 0;

/**
 * All that stands before a value in an object, as a file spells it: any comma, the key, its colon and white space. Rows
 * mostly have their keys in one order, so the next spelling is foreseen from the last, and found by a few comparisons.
 *
 * A chunk is eight bytes read as a double, or four of a short spelling. The last one overlaps the one before. A spelling
 * holds no NUL, so no chunk is a zero of either sign. One that is NaN equals nothing, and its key stays unlisted.
 */
export class Spelling {
  number = UNLISTED;
  /** The line ends in it. */
  lines = 0;
  /** What came after its value the last time. */
  next: Spelling = this;
  #beforeFirstKey: Spelling | undefined;
  #length = 0;
  #first = Number.NaN;
  #last = Number.NaN;
  #middle: number[] = [];

  /** Its `next` is the first key of an object that is this one's value, or is in that list. */
  beforeFirstKey(): Spelling {
    this.#beforeFirstKey ??= new Spelling();
    return this.#beforeFirstKey;
  }

  /** The place after it, if it stands at `start` and a value may follow, or else 0. Nothing far past the text's NUL is read. */
  after(view: DataView, start: number): number {
    const length = this.#length;
    const end = (start + length) | 0;
    if (length < CHUNK_BYTES) {
      if (view.getInt32(start, true) !== this.#first || view.getInt32(end - WORD_BYTES, true) !== this.#last) return 0;
    } else {
      if (view.getFloat64(start, true) !== this.#first) return 0;
      if (length > 2 * CHUNK_BYTES && !this.#hasMiddle(view, start)) return 0;
      if (view.getFloat64((end - CHUNK_BYTES) | 0, true) !== this.#last) return 0;
    }
    return view.getUint8(end) > SPACE ? end : 0;
  }

  #hasMiddle(view: DataView, start: number): boolean {
    const middle = this.#middle;
    for (let chunk = 0; chunk < middle.length; chunk++)
      if (view.getFloat64(start + CHUNK_BYTES * (chunk + 1), true) !== middle[chunk]) return false;
    return true;
  }

  learn(view: DataView, start: number, end: number): void {
    const isShort = end - start < CHUNK_BYTES;
    this.#length = end - start;
    this.#first = isShort ? view.getInt32(start, true) : view.getFloat64(start, true);
    this.#last = isShort ? view.getInt32(end - WORD_BYTES, true) : view.getFloat64(end - CHUNK_BYTES, true);
    for (let at = start + CHUNK_BYTES; at + CHUNK_BYTES < end; at += CHUNK_BYTES)
      this.#middle.push(view.getFloat64(at, true));
  }
}

/** Numbers the spellings of a file. */
export class Spellings {
  /** It stands for every key that has no spelling of its own, and is never found. */
  readonly unlisted = new Spelling();
  readonly #byHash = new Map<number, Spelling>();

  of(view: DataView, start: number, end: number, lines: number): Spelling {
    if (end - start < WORD_BYTES || end - start > LONGEST_SPELLING) return this.unlisted;
    let hash = 0;
    for (let at = start; at < end; at += WORD_BYTES)
      hash = Math.imul(hash ^ (hash >>> 15) ^ wordAt(view, at, end), HASH_FACTOR);
    const known = this.#byHash.get(hash);
    if (known) return known.after(view, start) === end ? known : this.unlisted;
    if (this.#byHash.size === MOST_SPELLINGS) return this.unlisted;
    const spelling = new Spelling();
    spelling.learn(view, start, end);
    spelling.number = this.#byHash.size + 1;
    spelling.lines = lines;
    spelling.next = this.unlisted;
    this.#byHash.set(hash, spelling);
    return spelling;
  }
}
