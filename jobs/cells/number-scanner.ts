import {
  afterPadding,
  beforePadding,
  bytesOfText,
  COMMA,
  isDigit,
  lowerCase,
  MINUS,
  PLUS,
  POINT,
  SPACE,
  startsWith,
  textOf,
  ZERO,
} from './cell-bytes.ts';

// What a number's spelling can have beyond digits and a leading minus. Which of them count is for its reader to say.
export const FRACTION = 1;
/** Thousands set apart by a space or an apostrophe, which cannot be taken for a decimal mark. */
export const SPACED_GROUPS = 2;
/** Thousands set apart by the mark that is not the decimal one. */
export const MARKED_GROUPS = 4;
export const EXPONENT = 8;
/** `007` and `+7`, which are more likely codes. */
export const CODED = 16;
/** `(45.20)` and `700,00-`. */
export const ACCOUNTING = 32;
export const CURRENCY = 64;
/** Padding, or a typographic minus. */
export const DECORATED = 128;

const APOSTROPHE = 0x27;
const [OPENING, CLOSING] = [0x28, 0x29];
const DOLLAR = 0x24;
const LETTER_E = 0x65;
const LONG_MINUS = bytesOfText('−');
const WIDE_SEPARATORS = ['\u00a0', '\u202f', '’'].map(bytesOfText);
const BILLION = 1_000_000_000;
const MOST_EXPONENT_DIGITS = 3;

/** The length of the currency sign that starts here, or 0: $, ¢ to ¥, or one of Unicode's block of them, such as €. */
function currencyLength(bytes: Uint8Array, at: number): number {
  const [first, second = 0, third = 0] = [bytes[at], bytes[at + 1], bytes[at + 2]];
  if (first === DOLLAR) return 1;
  if (first === 0xc2 && second >= 0xa2 && second <= 0xa5) return 2;
  return first === 0xe2 && second === 0x82 && third >= 0xa0 ? 3 : 0;
}

/** The one reader of numbers. It keeps what it found in the last cell, so that no object is made for one. */
export class NumberScanner {
  /** The digits without their mark as a number, exact up to 2^53, and the lowest 32 bits of that number, always exact. */
  mantissa = 0.5;
  low = 0;
  /** How many digits there are, and how many of them follow the mark. */
  digits = 0;
  scale = 0;
  exponent = 0;
  negative = false;
  features = 0;
  /** Where the digits lie, and where the exponent after them ends. */
  start = 0;
  end = 0;
  exponentEnd = 0;
  currency = '';
  #mark = POINT;

  scan(bytes: Uint8Array, start: number, end: number, mark: number): boolean {
    const negative = bytes[start] === MINUS;
    this.negative = negative;
    this.exponent = 0;
    this.#mark = mark;
    const stop = this.#scanDigits(bytes, negative ? start + 1 : start, end);
    this.exponentEnd = stop;
    return stop === end || this.#scanDecorated(bytes, start, end);
  }

  /** Reads digits with their separators and mark. It gives the place after them, or -1 if they are no number. */
  #scanDigits(bytes: Uint8Array, start: number, end: number): number {
    const mark = this.#mark;
    // Up to nine digits are gathered in 32-bit arithmetic, which is the fastest, and then added to the others.
    let mantissa = 0;
    let low = 0;
    let nine = 0;
    let power = 1;
    let digits = 0;
    let wholes = -1;
    let at = start;
    this.features = 0;
    for (; at < end; at++) {
      const digit = (bytes[at] ?? 0) - ZERO;
      if (digit >>> 0 <= 9) {
        nine = (Math.imul(nine, 10) + digit) | 0;
        power = Math.imul(power, 10);
        digits++;
        if (power !== BILLION) continue;
        mantissa = mantissa * BILLION + nine;
        low = (Math.imul(low, BILLION) + nine) | 0;
        nine = 0;
        power = 1;
      } else if (wholes >= 0) break;
      else if (digit + ZERO === mark) wholes = digits;
      else {
        const length = this.#separatorLength(bytes, at, end, digits, bytes[start] === ZERO);
        if (length === 0) break;
        at += length - 1;
      }
    }
    if (digits === 0 || wholes === digits || (wholes === 0 && mark !== POINT)) return -1;
    if (wholes >= 0) this.features |= FRACTION;
    else wholes = digits;
    if (wholes > 1 && bytes[start] === ZERO) this.features |= CODED;
    this.mantissa = mantissa * power + nine;
    this.low = (Math.imul(low, power) + nine) | 0;
    this.digits = digits;
    this.scale = digits - wholes;
    this.start = start;
    this.end = at;
    return at;
  }

  /** The length of the thousands separator that stands here, or 0. It has up to three digits before it, and three after. */
  #separatorLength(bytes: Uint8Array, at: number, end: number, digits: number, startsWithZero: boolean): number {
    const byte = bytes[at];
    const kind = byte === POINT || byte === COMMA ? MARKED_GROUPS : SPACED_GROUPS;
    const isFirst = this.features === 0;
    if (isFirst ? digits === 0 || digits > 3 || startsWithZero : this.features !== kind) return 0;
    const isNarrow = kind === MARKED_GROUPS || byte === SPACE || byte === APOSTROPHE;
    const length = isNarrow ? 1 : (WIDE_SEPARATORS.find((each) => startsWith(bytes, at, end, each))?.length ?? 0);
    const after = at + length + 3;
    if (length === 0 || after > end || (after < end && isDigit(bytes[after]))) return 0;
    if (!isDigit(bytes[after - 3]) || !isDigit(bytes[after - 2]) || !isDigit(bytes[after - 1])) return 0;
    this.features = kind;
    return length;
  }

  /** Digits with anything around them: padding, brackets, a currency, another sign, an exponent. */
  #scanDecorated(bytes: Uint8Array, cellStart: number, cellEnd: number): boolean {
    let at = afterPadding(bytes, cellStart, cellEnd);
    let end = beforePadding(bytes, at, cellEnd);
    let around = DECORATED;
    let signs = 0;
    this.currency = '';
    this.negative = false;
    at = this.#afterCurrency(bytes, at, end);
    if (at < end && bytes[at] === OPENING && bytes[end - 1] === CLOSING) {
      around |= ACCOUNTING;
      this.negative = true;
      signs++;
      at++;
      end--;
    } else if (at < end && bytes[at] === PLUS) {
      around |= CODED;
      signs++;
      at++;
    } else if (at < end && (bytes[at] === MINUS || startsWith(bytes, at, end, LONG_MINUS))) {
      this.negative = true;
      signs++;
      at += bytes[at] === MINUS ? 1 : LONG_MINUS.length;
    }
    at = this.#scanDigits(bytes, this.#afterCurrency(bytes, at, end), end);
    if (at < 0) return false;
    at = this.#afterExponent(bytes, at, end);
    this.exponentEnd = at;
    if (at < end && bytes[at] === MINUS && signs === 0 && at === this.end) {
      around |= ACCOUNTING;
      this.negative = true;
      at++;
    }
    at = this.#afterCurrency(bytes, afterPadding(bytes, at, end), end);
    this.features |= around | (this.currency ? CURRENCY : 0);
    return at === end;
  }

  #afterCurrency(bytes: Uint8Array, at: number, end: number): number {
    const length = at < end && !this.currency ? currencyLength(bytes, at) : 0;
    if (length === 0) return at;
    this.currency = length === 1 ? '$' : textOf(bytes, at, at + length);
    return afterPadding(bytes, at + length, end);
  }

  #afterExponent(bytes: Uint8Array, start: number, end: number): number {
    if (start + 1 >= end || lowerCase(bytes[start]) !== LETTER_E) return start;
    const sign = bytes[start + 1];
    const first = sign === MINUS || sign === PLUS ? start + 2 : start + 1;
    let exponent = 0;
    let at = first;
    for (; at < end && isDigit(bytes[at]); at++) exponent = exponent * 10 + (bytes[at] ?? 0) - ZERO;
    if (at === first || at - first > MOST_EXPONENT_DIGITS) return start;
    this.exponent = sign === MINUS ? -exponent : exponent;
    this.features |= EXPONENT;
    return at;
  }

  /** `2.500` or `2,500`: its one mark could start a fraction or thousands. */
  get isAmbiguous(): boolean {
    const marks = this.features & (FRACTION | MARKED_GROUPS | SPACED_GROUPS);
    if (this.digits > 6 || this.mantissa < 1000) return false;
    return marks === MARKED_GROUPS || (marks === FRACTION && this.scale === 3);
  }

  /** Writes the number with its digits as they were, but with no separators and a leading minus. It gives the place after it. */
  spell(bytes: Uint8Array, out: Uint8Array, from: number, mark: number): number {
    let to = from;
    if (this.negative) out[to++] = MINUS;
    for (let at = this.start; at < this.exponentEnd; at++) {
      const byte = bytes[at] ?? 0;
      if (isDigit(byte) || at >= this.end) out[to++] = byte;
      else if (byte === this.#mark) out[to++] = mark;
    }
    return to;
  }

  /** All of its digits, without sign, mark or exponent. */
  digitText(bytes: Uint8Array): string {
    let text = '';
    for (let at = this.start; at < this.end; at++) if (isDigit(bytes[at])) text += String.fromCharCode(bytes[at] ?? 0);
    return text;
  }
}
