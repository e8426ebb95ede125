import { MINUS, ZERO } from './cell-bytes.ts';
import { aboveNine, digitValues, TOP_BITS, valueOfDigits, WORD_BYTES } from './words.ts';

/** By the number of a word's digits. The array is longer than need be, since V8 reads a short one by a detour. */
const POWERS = Int32Array.from({ length: 32 }, (_, digits) => 10 ** Math.min(WORD_BYTES, digits));

/** In the place of the mark, where only whole numbers are taken. */
export const NO_MARK = -1;

/**
 * A shortcut for most numbers: digits, perhaps with a minus and a fraction. It gives what `NumberScanner` would, and
 * leaves every other cell to it. It is small enough for V8 to build it into a caller's loop.
 */
export class PlainNumber {
  mantissa = 0.5;
  low = 0;
  scale = 0;
  sign = 1;

  scan(view: DataView, start: number, end: number, mark: number): boolean {
    const minus = view.getUint8(start) === MINUS ? 1 : 0;
    const first = start + minus;
    // Most often the mark is where the last cell had it.
    let point = mark === NO_MARK ? end : end - this.scale - 1;
    if (point < end && (point < first || view.getUint8(point) !== mark)) point = placeOfMark(view, first, end, mark);
    if (point <= first || point === end - 1 || (view.getUint8(first) === ZERO && point > first + 1)) return false;

    let mantissa = 0;
    let low = 0;
    let misfits = 0;
    for (let at = first, stop = point; at < end; ) {
      // The first word of a run is the one that may be short.
      const amount = ((stop - at - 1) & 3) + 1;
      const digits = digitValues(view.getInt32(at, true)) << (32 - 8 * amount);
      const value = valueOfDigits(digits);
      const power = POWERS[amount] ?? 1;
      misfits |= aboveNine(digits);
      mantissa = mantissa * power + value;
      low = (Math.imul(low, power) + value) | 0;
      at += amount;
      if (at !== point) continue;
      at++;
      stop = end;
    }
    this.mantissa = mantissa;
    this.low = low;
    this.scale = point < end ? end - point - 1 : 0;
    this.sign = 1 - 2 * minus;
    return (misfits & TOP_BITS) === 0;
  }
}

function placeOfMark(view: DataView, start: number, end: number, mark: number): number {
  let at = start;
  while (at < end && view.getUint8(at) !== mark) at++;
  return at;
}
