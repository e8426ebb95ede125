import { ByteBuffer, withRoom } from '../../cells/byte-buffer.ts';
import { ABSENT, type Vector } from '../../cells/column-reader.ts';
import { putText } from './plain-values.ts';

const EMPTY = -1;
const FIRST_SLOTS = 64;

const mixed = (hash: number, word: number) => {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
};

/** The next four bytes, with those from `end` on as zeros. */
function wordAt(view: DataView, at: number, end: number): number {
  const word = view.getInt32(at, true);
  return end - at < 4 ? word & ((1 << (8 * (end - at))) - 1) : word;
}

/** The distinct values of a column chunk, in a hash table with open addressing. */
export class Dictionary {
  /** The entries as a dictionary page holds them. */
  readonly values = new ByteBuffer(256);
  size = 0;
  #slots: Int32Array = new Int32Array(FIRST_SLOTS).fill(EMPTY);
  #hashes: Int32Array = new Int32Array(FIRST_SLOTS);
  #offsets: Int32Array = new Int32Array(FIRST_SLOTS);

  /** Puts the index of each text that is not null into `indexes`. */
  addTexts(from: DataView, { ranges }: Vector, rows: number, indexes: Int32Array, first: number): void {
    let next = first;
    for (let entry = 0; entry < 2 * rows; entry += 2) {
      const start = ranges[entry] ?? ABSENT;
      if (start !== ABSENT) indexes[next++] = this.#indexOfText(from, start, ranges[entry + 1] ?? 0);
    }
  }

  /** The same for values of one or two words. */
  addWords({ values, present }: Vector, words: number, indexes: Int32Array, first: number): void {
    for (let at = 0; at < present; at++) {
      indexes[first + at] = this.#indexOfWords(values[at * words] ?? 0, values[at * words + words - 1] ?? 0, words);
    }
  }

  #indexOfText(from: DataView, start: number, end: number): number {
    let hash = end - start;
    for (let at = start; at < end; at += 4) hash = mixed(hash, wordAt(from, at, end));
    const mask = this.#slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const index = this.#slots[slot] ?? EMPTY;
      if (index === EMPTY) {
        const added = this.#add(slot, hash);
        putText(from, start, end, this.values);
        return added;
      }
      if (this.#hashes[index] === hash && this.#holdsText(this.#offsets[index] ?? 0, from, start, end)) return index;
    }
  }

  #holdsText(offset: number, from: DataView, start: number, end: number): boolean {
    const { view } = this.values;
    if (view.getInt32(offset, true) !== end - start) return false;
    const shift = offset + 4 - start;
    for (let at = start; at < end; at += 4)
      if (wordAt(from, at, end) !== wordAt(view, at + shift, end + shift)) return false;
    return true;
  }

  #indexOfWords(low: number, high: number, words: number): number {
    const hash = mixed(mixed(0, low), high);
    const mask = this.#slots.length - 1;
    const { values } = this;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const index = this.#slots[slot] ?? EMPTY;
      const offset = 4 * words * (index === EMPTY ? this.size : index);
      if (index === EMPTY) {
        const added = this.#add(slot, hash);
        values.reserve(8);
        values.view.setInt32(offset, low, true);
        values.view.setInt32(offset + 4 * (words - 1), high, true);
        values.length += 4 * words;
        return added;
      }
      if (values.view.getInt32(offset, true) === low && values.view.getInt32(offset + 4 * (words - 1), true) === high)
        return index;
    }
  }

  #add(slot: number, hash: number): number {
    const index = this.size++;
    this.#slots[slot] = index;
    this.#hashes = withRoom(this.#hashes, this.size);
    this.#offsets = withRoom(this.#offsets, this.size);
    this.#hashes[index] = hash;
    this.#offsets[index] = this.values.length;
    if (4 * this.size > this.#slots.length) this.#spread();
    return index;
  }

  #spread(): void {
    const slots = new Int32Array(2 * this.#slots.length).fill(EMPTY);
    const mask = slots.length - 1;
    for (let index = 0; index < this.size; index++) {
      let slot = (this.#hashes[index] ?? 0) & mask;
      while (slots[slot] !== EMPTY) slot = (slot + 1) & mask;
      slots[slot] = index;
    }
    this.#slots = slots;
  }
}
