import { ABSENT } from '../../../../jobs/cells/cell-parser.ts';
import { wordAt } from '../../../../jobs/cells/words.ts';
import { ByteBuffer, copyBytes, withRoom } from '../../cells/byte-buffer.ts';
import type { Vector } from '../../cells/column-reader.ts';
import { putText } from './plain-values.ts';

const EMPTY = -1;
const FIRST_SLOTS = 256;
/** For each entry: its hash, its first two words, and its place among the values. */
const KEY = 4;

const mixed = (hash: number, word: number) => {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
};

/** The distinct values of a column chunk, in a hash table with open addressing. */
export class Dictionary {
  /** The entries as a dictionary page holds them. */
  readonly values = new ByteBuffer(256);
  size = 0;
  #slots: Int32Array = new Int32Array(FIRST_SLOTS).fill(EMPTY);
  #keys: Int32Array = new Int32Array(64);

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

  /** Adds the plain values that these indexes stand for. `size` is that of a value, or 0 for text. */
  expand(indexes: Int32Array, size: number, out: ByteBuffer): void {
    const { view } = this.values;
    for (const index of indexes) {
      const start = this.#keys[KEY * index + 3] ?? 0;
      const length = size || 4 + view.getInt32(start, true);
      out.reserve(length);
      copyBytes(view, start, start + length, out.view, out.length);
      out.length += length;
    }
  }

  #indexOfText(from: DataView, start: number, end: number): number {
    const first = wordAt(from, start, end);
    const second = wordAt(from, start + 4, end);
    let hash = mixed(mixed(end - start, first), second);
    for (let at = start + 8; at < end; at += 4) hash = mixed(hash, wordAt(from, at, end));
    const slots = this.#slots;
    const mask = slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const index = slots[slot] ?? EMPTY;
      if (index === EMPTY) {
        const added = this.#add(slot, hash, first, second);
        putText(from, start, end, this.values);
        return added;
      }
      if (this.#startsAs(index, hash, first, second) && this.#endsAs(index, from, start, end)) return index;
    }
  }

  #startsAs(index: number, hash: number, first: number, second: number): boolean {
    const keys = this.#keys;
    return keys[KEY * index] === hash && keys[KEY * index + 1] === first && keys[KEY * index + 2] === second;
  }

  #endsAs(index: number, from: DataView, start: number, end: number): boolean {
    const { view } = this.values;
    const offset = this.#keys[KEY * index + 3] ?? 0;
    if (view.getInt32(offset, true) !== end - start) return false;
    const shift = offset + 4 - start;
    for (let at = start + 8; at < end; at += 4)
      if (wordAt(from, at, end) !== wordAt(view, at + shift, end + shift)) return false;
    return true;
  }

  #indexOfWords(low: number, high: number, words: number): number {
    const hash = mixed(mixed(0, low), high);
    const slots = this.#slots;
    const mask = slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const index = slots[slot] ?? EMPTY;
      if (index === EMPTY) return this.#addWords(slot, hash, low, high, words);
      if (this.#startsAs(index, hash, low, high)) return index;
    }
  }

  #addWords(slot: number, hash: number, low: number, high: number, words: number): number {
    const { values } = this;
    const added = this.#add(slot, hash, low, high);
    values.reserve(8);
    values.view.setInt32(values.length, low, true);
    values.view.setInt32(values.length + 4, high, true);
    values.length += 4 * words;
    return added;
  }

  #add(slot: number, hash: number, first: number, second: number): number {
    const index = this.size++;
    this.#slots[slot] = index;
    this.#keys = withRoom(this.#keys, KEY * this.size);
    this.#keys[KEY * index] = hash;
    this.#keys[KEY * index + 1] = first;
    this.#keys[KEY * index + 2] = second;
    this.#keys[KEY * index + 3] = this.values.length;
    if (4 * this.size > this.#slots.length) this.#spread();
    return index;
  }

  #spread(): void {
    const slots = new Int32Array(2 * this.#slots.length).fill(EMPTY);
    const mask = slots.length - 1;
    for (let index = 0; index < this.size; index++) {
      let slot = (this.#keys[KEY * index] ?? 0) & mask;
      while (slots[slot] !== EMPTY) slot = (slot + 1) & mask;
      slots[slot] = index;
    }
    this.#slots = slots;
  }
}
