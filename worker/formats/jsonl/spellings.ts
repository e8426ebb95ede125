import { wordAt } from '../../../jobs/cells/words.ts';
import type { ByteBuffer } from '../cells/byte-buffer.ts';

/** In the place of a spelling's number, for a key that has none. */
export const UNLISTED = -1;

export const MOST_SPELLINGS = 8192;
const SLOTS = 2 * MOST_SPELLINGS;
const HASH_FACTOR = 0x9e3779b1 | 0;
const LONGEST_SPELLING = 256;
const FIRST_CHUNKS = 256;

/**
 * Numbers the keys of a file as they are spelt, each with its quotes and its colon. Rows mostly have their keys in one
 * order, so the next key is foreseen from the last, and then found by comparing a few chunks of it.
 *
 * A chunk is eight bytes read as a double, or four of a short key. The last one overlaps the one before. A key holds no
 * NUL, so no chunk is a zero of either sign. One that is NaN equals nothing, and its key stays unlisted.
 */
export class Spellings {
  /** By hash: a spelling's number plus one. */
  readonly #slots = new Int16Array(SLOTS);
  readonly #lengths = new Int32Array(MOST_SPELLINGS);
  readonly #firstChunks = new Int32Array(MOST_SPELLINGS + 1);
  #chunks = new Float64Array(FIRST_CHUNKS);
  #count = 0;

  /** The place after the spelling, if it stands at `start`, or else 0. The NUL after the text matches none, so nothing far past it is read. */
  after(spelling: number, view: DataView, start: number): number {
    const chunks = this.#chunks;
    const end = start + (this.#lengths[spelling] ?? 0);
    let chunk = this.#firstChunks[spelling] ?? 0;
    if (end - start < 8)
      return view.getInt32(start, true) === chunks[chunk] && view.getInt32(end - 4, true) === chunks[chunk + 1]
        ? end
        : 0;
    for (let at = start; at + 8 < end; at += 8) if (view.getFloat64(at, true) !== chunks[chunk++]) return 0;
    return view.getFloat64(end - 8, true) === chunks[chunk] ? end : 0;
  }

  numberOf({ view }: ByteBuffer, start: number, end: number): number {
    if (end - start < 4 || end - start > LONGEST_SPELLING) return UNLISTED;
    let hash = 0;
    for (let at = start; at < end; at += 4) hash = Math.imul(hash ^ (hash >>> 15) ^ wordAt(view, at, end), HASH_FACTOR);
    for (let slot = (hash >>> 16) % SLOTS; ; slot = (slot + 1) % SLOTS) {
      const spelling = (this.#slots[slot] ?? 0) - 1;
      if (spelling === UNLISTED) return this.#add(chunksOf(view, start, end), end - start, slot);
      if (this.after(spelling, view, start) !== 0) return spelling;
    }
  }

  #add(chunks: number[], length: number, slot: number): number {
    if (this.#count === MOST_SPELLINGS || chunks.some(Number.isNaN)) return UNLISTED;
    const spelling = this.#count++;
    const first = this.#firstChunks[spelling] ?? 0;
    if (first + chunks.length > this.#chunks.length) {
      const larger = new Float64Array(2 * this.#chunks.length);
      larger.set(this.#chunks);
      this.#chunks = larger;
    }
    this.#chunks.set(chunks, first);
    this.#firstChunks[spelling + 1] = first + chunks.length;
    this.#lengths[spelling] = length;
    this.#slots[slot] = spelling + 1;
    return spelling;
  }
}

function chunksOf(view: DataView, start: number, end: number): number[] {
  if (end - start < 8) return [view.getInt32(start, true), view.getInt32(end - 4, true)];
  const chunks: number[] = [];
  for (let at = start; at + 8 < end; at += 8) chunks.push(view.getFloat64(at, true));
  return [...chunks, view.getFloat64(end - 8, true)];
}
