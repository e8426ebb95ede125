import { ByteBuffer, wordAt } from '../cells/byte-buffer.ts';
import { KEY_END, KEY_START, type Tape } from './tape.ts';

/** A slot has where a spelling starts and ends, and its key's place plus one. */
const SLOT_WORDS = 3;
const FIRST_SLOTS = 32;
const MOST_SLOTS = 2 ** 15;
const HASH_FACTOR = 0x9e3779b1 | 0;

export const NO_ROOM = -1;

/** Numbers the keys of like objects. A key that was met before is found by its bytes, without making a string. */
export class Keys {
  readonly names: string[];
  readonly #most: number;
  readonly #places: Map<string, number>;
  readonly #spellings = new ByteBuffer(64);
  #slots = new Int32Array(SLOT_WORDS * FIRST_SLOTS);
  #mask = FIRST_SLOTS - 1;
  #spelt = 0;

  constructor(known: readonly string[], most: number) {
    this.names = [...known];
    this.#most = most;
    this.#places = new Map(known.map((name, place) => [name, place]));
  }

  /** The place of a value's key. A new key gets the next one, if there is room. */
  placeOf(tape: Tape, value: number): number {
    const { view } = tape.block;
    const start = tape.words[value + KEY_START] ?? 0;
    const end = tape.words[value + KEY_END] ?? 0;
    let hash = 0;
    for (let at = start; at < end; at += 4) hash = Math.imul(hash ^ (hash >>> 15) ^ wordAt(view, at, end), HASH_FACTOR);
    for (let probe = hash >>> 17; ; probe++) {
      const slot = SLOT_WORDS * (probe & this.#mask);
      const place = (this.#slots[slot + 2] ?? 0) - 1;
      if (place < 0) return this.#learn(tape, value, slot);
      if (this.#isSpeltAs(slot, view, start, end)) return place;
    }
  }

  #isSpeltAs(slot: number, view: DataView, start: number, end: number): boolean {
    const own = this.#spellings.view;
    const from = this.#slots[slot] ?? 0;
    const to = this.#slots[slot + 1] ?? 0;
    if (to - from !== end - start) return false;
    for (let at = 0; at < end - start; at += 4)
      if (wordAt(view, start + at, end) !== wordAt(own, from + at, to)) return false;
    return true;
  }

  #learn(tape: Tape, value: number, slot: number): number {
    const name = tape.keyOf(value);
    const place = this.#places.get(name) ?? this.names.length;
    if (place >= this.#most) return NO_ROOM;
    this.names[place] = name;
    this.#places.set(name, place);
    const start = this.#spellings.length;
    this.#spellings.append(tape.block.bytes.subarray(tape.words[value + KEY_START], tape.words[value + KEY_END]));
    this.#slots.set([start, this.#spellings.length, place + 1], slot);
    if (++this.#spelt > this.#mask / 4) this.#startOver();
    return place;
  }

  /** The slots only save time, so a larger table may start empty. */
  #startOver(): void {
    const slots = Math.min(MOST_SLOTS, 4 * (this.#mask + 1));
    this.#slots = new Int32Array(SLOT_WORDS * slots);
    this.#mask = slots - 1;
    this.#spelt = 0;
    this.#spellings.length = 0;
  }
}
