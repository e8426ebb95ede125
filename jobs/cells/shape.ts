import { aboveNine, digitValues, lowBytes, repeated, TOP_BITS, WORD_BYTES } from './words.ts';

/** A digit is a byte from 0x30 on that has not reached 0x40 once 6 is added. */
const SIXES = repeated(6);
const LOW_HALVES = repeated(0x0f);

/** A cell apart from the values of its digits: `2026-03-14` and `1999-12-31` have one shape. */
export class Shape {
  #length = -1;
  /** For each word of the cell, the bits that count and what they must be. Of a digit, the upper four count. */
  #words = new Int32Array(0);

  fits(view: DataView, start: number, end: number): boolean {
    if (end - start !== this.#length) return false;
    const words = this.#words;
    let misfits = 0;
    for (let at = start | 0, entry = 0; at < end; at += WORD_BYTES, entry = (entry + 2) | 0) {
      const word = view.getInt32(at, true);
      const mask = words[entry] ?? 0;
      const pattern = words[entry + 1] ?? 0;
      misfits |= ((word ^ pattern) | ((word + (SIXES & ~mask)) ^ pattern)) & mask;
    }
    return misfits === 0;
  }

  learn(view: DataView, start: number, end: number): void {
    this.#length = end - start;
    if (this.#words.length < this.#length + 2) this.#words = new Int32Array(this.#length + 2);
    for (let at = start, entry = 0; at < end; at += WORD_BYTES, entry += 2) {
      const word = view.getInt32(at, true);
      // With the top bits set apart, no byte carries over into the next.
      const others = (aboveNine(digitValues(word) & ~TOP_BITS) | word) & TOP_BITS;
      this.#words[entry] = (Math.imul(others >>> 7, 0x0f) | ~LOW_HALVES) & lowBytes(end - at);
      this.#words[entry + 1] = word;
    }
  }

  allowAnyByte(offset: number): void {
    const entry = 2 * (offset >> 2);
    this.#words[entry] = (this.#words[entry] ?? 0) & ~(0xff << (8 * (offset & 3)));
  }

  /** No cell fits until the next is learnt. */
  forget(): void {
    this.#length = -1;
  }
}
