import { ABSENT } from '../../../../jobs/cells/cell-parser.ts';
import { lowBytes, WORD_BYTES, wordAt } from '../../../../jobs/cells/words.ts';
import { ByteBuffer, copyBytes, withRoom } from '../../cells/byte-buffer.ts';
import type { Vector } from '../../cells/column-reader.ts';
import { putText } from './plain-values.ts';

/** A slot has a key of three words, and then its entry's index plus one, or 0 while it is free. */
const SLOT_WORDS = 4;
const INDEX = 3;
/** A table starts with next to no room, since a file may have thousands, and then gets enough for few collisions. */
const FIRST_SLOTS = 2;
const LEAST_LATER_SLOTS = 256;

/** A text of up to this length is its own key, with the length as the last byte. A longer one has a hash in its key. */
const LONGEST_KEY = 11;
const HASHED = 0xff << 24;
/** By a short text's length plus 8, 4 and 0: the bytes of its first, second and third word that belong to it. */
const MASKS = Int32Array.from({ length: LONGEST_KEY + 9 }, (_, at) => lowBytes(at - 8));

const mixed = (hash: number, word: number) => {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
};

const slotOf = (slots: Int32Array, first: number, second: number, third: number) =>
  Math.imul(mixed(mixed(mixed(0, first), second), third), SLOT_WORDS) & (slots.length - 1);

const hasKey = (slots: Int32Array, slot: number, first: number, second: number, third: number) =>
  slots[slot] === first && slots[slot + 1] === second && slots[slot + 2] === third;

/** The distinct values of a column chunk, in a hash table with open addressing. */
export class Dictionary {
  /** The entries as a dictionary page holds them. */
  readonly values = new ByteBuffer(0);
  size = 0;
  #slots: Int32Array = new Int32Array(FIRST_SLOTS * SLOT_WORDS);
  /** Where each entry is among the values. */
  #starts: Int32Array = new Int32Array(16);

  clear(): void {
    this.#slots.fill(0);
    this.values.length = 0;
    this.size = 0;
  }

  /** Puts the index of each text that is not null into `indexes`, and gives their number. */
  addTexts(from: DataView, { ranges }: Vector, rows: number, indexes: Int32Array, firstIndex: number): number {
    let present = 0;
    for (let entry = 0; entry < 2 * rows; entry += 2) {
      const start = ranges[entry] ?? ABSENT;
      if (start === ABSENT) continue;
      const length = (ranges[entry + 1] ?? 0) - start;
      indexes[firstIndex + present++] =
        length > LONGEST_KEY ? this.#indexOfLong(from, start, start + length) : this.#indexOfShort(from, start, length);
    }
    return present;
  }

  /** The same for values of one or two words. */
  addWords({ values, present }: Vector, words: number, indexes: Int32Array, firstIndex: number): number {
    for (let at = 0; at < present; at++) {
      const low = values[Math.imul(at, words)] ?? 0;
      const high = values[Math.imul(at + 1, words) - 1] ?? 0;
      const slot = this.#find(low, high, 0);
      indexes[firstIndex + at] = (this.#slots[slot + INDEX] || this.#addWords(slot, low, high, words)) - 1;
    }
    return present;
  }

  /** Adds the plain values that these indexes stand for. `size` is that of a value, or 0 for text. */
  expand(indexes: Int32Array, size: number, out: ByteBuffer): void {
    const { view } = this.values;
    for (let at = 0; at < indexes.length; at++) {
      const start = this.#starts[indexes[at] ?? 0] ?? 0;
      const length = size || WORD_BYTES + view.getInt32(start, true);
      out.reserve(length);
      copyBytes(view, start, start + length, out.view, out.length);
      out.length += length;
    }
  }

  /** The slot that has this key, or else the free one for it. Most are found without entering a loop. */
  #find(first: number, second: number, third: number): number {
    const slots = this.#slots;
    const slot = slotOf(slots, first, second, third);
    return hasKey(slots, slot, first, second, third) ? slot : probe(slots, slot, first, second, third);
  }

  #indexOfShort(from: DataView, start: number, length: number): number {
    const first = from.getInt32(start, true) & (MASKS[length + 8] ?? 0);
    const second = from.getInt32(start + 4, true) & (MASKS[length + 4] ?? 0);
    const third = (from.getInt32(start + 8, true) & (MASKS[length] ?? 0)) | (length << 24);
    const slot = this.#find(first, second, third);
    return (this.#slots[slot + INDEX] || this.#addText(slot, first, second, third, from, start, start + length)) - 1;
  }

  /** Texts with one hash and length are told apart by counting on in the key's last word. */
  #indexOfLong(from: DataView, start: number, end: number): number {
    let hash = 0;
    for (let at = start; at < end; at += WORD_BYTES) hash = mixed(hash, wordAt(from, at, end));
    for (let third = HASHED; ; third++) {
      const slot = this.#find(hash, end - start, third);
      const index = (this.#slots[slot + INDEX] || this.#addText(slot, hash, end - start, third, from, start, end)) - 1;
      if (this.#isText(index, from, start, end)) return index;
    }
  }

  #isText(index: number, from: DataView, start: number, end: number): boolean {
    const { view } = this.values;
    const shift = (this.#starts[index] ?? 0) + WORD_BYTES - start;
    const last = end - WORD_BYTES;
    for (let at = start; at < last; at += WORD_BYTES)
      if (from.getInt32(at, true) !== view.getInt32(at + shift, true)) return false;
    return from.getInt32(last, true) === view.getInt32(last + shift, true);
  }

  #addText(slot: number, first: number, second: number, third: number, from: DataView, start: number, end: number) {
    const size = this.#add(slot, first, second, third);
    putText(from, start, end, this.values);
    return size;
  }

  #addWords(slot: number, low: number, high: number, words: number): number {
    const { values } = this;
    const size = this.#add(slot, low, high, 0);
    values.reserve(2 * WORD_BYTES);
    values.view.setInt32(values.length, low, true);
    values.view.setInt32(values.length + WORD_BYTES, high, true);
    values.length += WORD_BYTES * words;
    return size;
  }

  /** Takes a free slot for the value that is added next, and gives the new size. */
  #add(slot: number, first: number, second: number, third: number): number {
    const slots = this.#slots;
    this.#starts = withRoom(this.#starts, this.size + 1);
    this.#starts[this.size++] = this.values.length;
    slots[slot] = first;
    slots[slot + 1] = second;
    slots[slot + 2] = third;
    slots[slot + INDEX] = this.size;
    if (2 * SLOT_WORDS * this.size > slots.length) this.#slots = spread(slots);
    return this.size;
  }
}

function probe(slots: Int32Array, from: number, first: number, second: number, third: number): number {
  let slot = from;
  while (slots[slot + INDEX] !== 0 && !hasKey(slots, slot, first, second, third))
    slot = (slot + SLOT_WORDS) & (slots.length - 1);
  return slot;
}

/** The same entries in at least twice as many slots. */
function spread(old: Int32Array): Int32Array {
  const slots = new Int32Array(Math.max(2 * old.length, LEAST_LATER_SLOTS * SLOT_WORDS));
  for (let from = 0; from < old.length; from += SLOT_WORDS) {
    if (old[from + INDEX] === 0) continue;
    let to = slotOf(slots, old[from] ?? 0, old[from + 1] ?? 0, old[from + 2] ?? 0);
    while (slots[to + INDEX] !== 0) to = (to + SLOT_WORDS) & (slots.length - 1);
    for (let word = 0; word < SLOT_WORDS; word++) slots[to + word] = old[from + word] ?? 0;
  }
  return slots;
}
