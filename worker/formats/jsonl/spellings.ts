import { ByteBuffer, lowBytes, wordAt } from '../cells/byte-buffer.ts';

/** In the place of a spelling's number, for a key that has none. */
export const UNLISTED = -1;

export const MOST_SPELLINGS = 8192;
const SLOTS = 2 * MOST_SPELLINGS;
const HASH_FACTOR = 0x9e3779b1 | 0;
const LONGEST_SPELLING = 256;

/**
 * Numbers the keys of a file as they are spelt, each with its quotes and its colon. Rows mostly have their keys in one
 * order, so the next key is foreseen from the last, and then found by comparing a few words.
 */
export class Spellings {
  /** By hash: a spelling's number plus one. */
  readonly #slots = new Int16Array(SLOTS);
  readonly #bytes = new ByteBuffer(256);
  /** Each spelling starts at a word, and zeros fill its last one. */
  #words: Int32Array = new Int32Array(0);
  readonly #firstWords: number[] = [];
  readonly #lengths: number[] = [];

  lengthOf(spelling: number): number {
    return this.#lengths[spelling] ?? 0;
  }

  /** The NUL that follows the text matches no spelling, so nothing past it is read. */
  standsAt(spelling: number, view: DataView, start: number): boolean {
    const words = this.#words;
    const end = start + this.lengthOf(spelling);
    let word = this.#firstWords[spelling] ?? 0;
    let at = start;
    for (; at + 4 < end; at += 4) if (view.getInt32(at, true) !== words[word++]) return false;
    return (view.getInt32(at, true) & lowBytes(end - at)) === words[word];
  }

  numberOf({ bytes, view }: ByteBuffer, start: number, end: number): number {
    if (end - start > LONGEST_SPELLING) return UNLISTED;
    let hash = 0;
    for (let at = start; at < end; at += 4) hash = Math.imul(hash ^ (hash >>> 15) ^ wordAt(view, at, end), HASH_FACTOR);
    for (let slot = (hash >>> 16) % SLOTS; ; slot = (slot + 1) % SLOTS) {
      const spelling = (this.#slots[slot] ?? 0) - 1;
      if (spelling === UNLISTED) return this.#add(bytes.subarray(start, end), slot);
      if (this.standsAt(spelling, view, start)) return spelling;
    }
  }

  #add(spelling: Uint8Array, slot: number): number {
    if (this.#lengths.length === MOST_SPELLINGS) return UNLISTED;
    this.#firstWords.push(this.#bytes.length / 4);
    this.#lengths.push(spelling.length);
    this.#bytes.append(spelling);
    this.#bytes.append(new Uint8Array(-spelling.length & 3));
    this.#words = new Int32Array(this.#bytes.bytes.buffer, 0, this.#bytes.length / 4);
    this.#slots[slot] = this.#lengths.length;
    return this.#lengths.length - 1;
  }
}
