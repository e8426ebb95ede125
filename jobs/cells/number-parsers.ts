import { type ColumnType, digitsOf } from '../types/column-type.ts';
import {
  afterPadding,
  beforePadding,
  type CellBytes,
  equalsLetters,
  MINUS,
  PLUS,
  putText,
  ZERO,
} from './cell-bytes.ts';
import {
  ABSENT,
  type CellParser,
  type CellRequest,
  type ParsedCells,
  putBigEndian,
  putLittleEndian,
} from './cell-parser.ts';
import { NumberReader } from './number-reader.ts';
import { CODED, EXPONENT } from './number-scanner.ts';
import { exactDouble, highWord, LARGEST_LONG, POWERS_OF_TEN, scaledInteger, usualDouble } from './number-values.ts';
import { PlainNumber } from './plain-number.ts';

/** The lowest 32 bits of each power of ten. */
const LOW_POWERS = Int32Array.from(POWERS_OF_TEN, (_, power) => Number(BigInt.asIntN(32, 10n ** BigInt(power))));

/** The value of `NaN`, `inf` or `-Infinity`, in any letter case. */
export function notFinite(bytes: Uint8Array, start: number, end: number): number | undefined {
  if (equalsLetters(bytes, start, end, 'nan')) return Number.NaN;
  const from = bytes[start] === MINUS || bytes[start] === PLUS ? start + 1 : start;
  if (!equalsLetters(bytes, from, end, 'inf') && !equalsLetters(bytes, from, end, 'infinity')) return undefined;
  return bytes[start] === MINUS ? -Infinity : Infinity;
}

function rangeOf(type: ColumnType): [least: bigint, most: bigint] {
  if (type.kind === 'decimal') return [1n - 10n ** BigInt(type.precision), 10n ** BigInt(type.precision) - 1n];
  const bits = BigInt(type.kind === 'integer' ? type.bits : 0);
  return type.kind === 'integer' && type.signed
    ? [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n]
    : [0n, 2n ** bits - 1n];
}

function wordsOf(type: ColumnType): number {
  if (type.kind !== 'decimal') return type.kind === 'integer' && type.bits < 64 ? 1 : 2;
  if (type.precision <= 9) return 1;
  return type.precision <= 18 ? 2 : 4;
}

const reversed = (word: number) => (word << 24) | ((word & 0xff00) << 8) | ((word >>> 8) & 0xff00) | (word >>> 24);

/** Integers and decimals. */
export class ExactParser implements CellParser {
  readonly words: number;
  readonly #reader: NumberReader;
  readonly #scale: number;
  readonly #range: [bigint, bigint];
  readonly #plain = new PlainNumber();
  /** Between these a value is in range, however a double has rounded it. */
  readonly #surelyFrom: number;
  readonly #surelyTo: number;
  readonly #refusesZeros: boolean;
  readonly #keepsDigits: boolean;

  constructor(request: CellRequest) {
    const { type, guessed, forced, keepsDigits } = request;
    this.words = wordsOf(type);
    this.#reader = new NumberReader(request);
    this.#scale = digitsOf(type).scale;
    this.#range = rangeOf(type);
    const sure = (limit: bigint) => Math.min(LARGEST_LONG, Math.abs(Number(limit)) * (1 - 1e-12));
    this.#surelyFrom = -sure(this.#range[0]);
    this.#surelyTo = sure(this.#range[1]);
    this.#refusesZeros = Boolean(guessed && !forced);
    this.#keepsDigits = Boolean(keepsDigits) && type.kind !== 'integer';
  }

  parse({ bytes }: CellBytes, start: number, end: number, values: Int32Array, at: number): boolean {
    if (!this.#reader.read(bytes, start, end)) return false;
    const { mantissa, low, scale, exponent, negative } = this.#reader.number;
    const sign = negative ? -1 : 1;
    return this.#put(mantissa, low, scale - exponent, sign, values, at) || this.#parseExactly(bytes, values, at);
  }

  parseUsual({ view }: CellBytes, column: ParsedCells, first: number, rows: number, onlySpelt: boolean): number {
    const mark = this.#reader.plainMark(onlySpelt);
    if (mark === undefined) return first;
    const { ranges, values } = column;
    const number = this.#plain;
    const words = this.words | 0;
    const wantsOwnDigits = onlySpelt && !this.#keepsDigits;
    let present = column.present | 0;
    let row = first | 0;
    for (; row < rows; row++) {
      const start = ranges[2 * row] ?? ABSENT;
      if (start === ABSENT) continue;
      if (!number.scan(view, start, ranges[2 * row + 1] ?? 0, mark | 0)) break;
      const { mantissa, low, scale, sign } = number;
      if (wantsOwnDigits === true && (scale !== this.#scale || (sign < 0 && mantissa === 0))) break;
      if (!this.#put(mantissa, low, scale, sign, values, Math.imul(present, words))) break;
      present++;
    }
    column.present = present;
    return row;
  }

  /** False unless a double is near enough to show that the number fits. */
  #put(mantissa: number, lowBits: number, scale: number, sign: number, values: Int32Array, at: number): boolean {
    const shift = this.#scale - scale;
    if (shift >>> 0 >= POWERS_OF_TEN.length) return false;
    const near = sign * mantissa * (POWERS_OF_TEN[shift] ?? 1);
    if (near < this.#surelyFrom || near > this.#surelyTo) return false;
    const low = Math.imul(sign, Math.imul(lowBits, LOW_POWERS[shift] ?? 1));
    if (this.words === 1) {
      values[at] = low;
      return true;
    }
    const high = highWord(near, low);
    if (this.words === 2) {
      values[at] = low;
      values[at + 1] = high;
    } else this.#putWide(values, at, low, high);
    return true;
  }

  #putWide(values: Int32Array, at: number, low: number, high: number): void {
    values[at] = high >> 31;
    values[at + 1] = high >> 31;
    values[at + 2] = reversed(high);
    values[at + 3] = reversed(low);
  }

  #parseExactly(bytes: Uint8Array, values: Int32Array, at: number): boolean {
    const { number } = this.#reader;
    if (this.#refusesZeros && number.scale - number.exponent > this.#scale) return false;
    const value = scaledInteger(number, bytes, this.#scale);
    if (value === undefined || value < this.#range[0] || value > this.#range[1]) return false;
    if (this.words === 4) putBigEndian(values, at, value);
    else putLittleEndian(values, at, this.words, value);
    return true;
  }

  /** Its digits are those of the type's own spelling, but for zeros that its fraction may lack. */
  #hasOwnDigits(): boolean {
    const { features, scale, digits, negative, mantissa } = this.#reader.number;
    return (
      (features & (CODED | EXPONENT)) === 0 && scale <= this.#scale && digits > scale && !(negative && mantissa === 0)
    );
  }

  isSpelt(bytes: Uint8Array): boolean {
    if (!this.#reader.isPlainlyWritten(bytes)) return false;
    return this.#keepsDigits || (this.#reader.number.scale === this.#scale && this.#hasOwnDigits());
  }

  spell(bytes: Uint8Array, out: Uint8Array, at: number): number {
    const { number, outMark } = this.#reader;
    const scale = this.#scale;
    if (this.#keepsDigits) return number.spell(bytes, out, at, outMark);
    if (this.#hasOwnDigits()) {
      let to = number.spell(bytes, out, at, outMark);
      if (number.scale === 0 && scale > 0) out[to++] = outMark;
      out.fill(ZERO, to, to + scale - number.scale);
      return to + scale - number.scale;
    }
    const value = scaledInteger(number, bytes, scale) ?? 0n;
    const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
    const wholes = digits.length - scale;
    const fraction = scale > 0 ? String.fromCharCode(outMark) + digits.slice(wholes) : '';
    return putText(out, at, `${value < 0n ? '-' : ''}${digits.slice(0, wholes)}${fraction}`);
  }
}

/** Doubles and floats. As text they always keep the digits that they came with. */
export class FloatingParser implements CellParser {
  readonly words: number;
  readonly #reader: NumberReader;
  readonly #plain = new PlainNumber();
  readonly #double = new Float64Array(1);
  readonly #float = new Float32Array(this.#double.buffer);
  readonly #bits = new Int32Array(this.#double.buffer);
  /** Where the last cell lies, if it was a word such as NaN. */
  #word: [number, number] | undefined;

  constructor(request: CellRequest) {
    this.words = request.type.kind === 'float' ? 1 : 2;
    this.#reader = new NumberReader(request);
  }

  parse({ bytes }: CellBytes, start: number, end: number, values: Int32Array, at: number): boolean {
    let value: number | undefined;
    if (this.#reader.read(bytes, start, end)) {
      this.#word = undefined;
      value = exactDouble(this.#reader.number, bytes);
      if (Number.isNaN(value)) return false;
    } else {
      const from = afterPadding(bytes, start, end);
      this.#word = [from, beforePadding(bytes, from, end)];
      value = notFinite(bytes, ...this.#word);
      if (value === undefined) return false;
    }
    this.#put(value, values, at);
    return true;
  }

  parseUsual({ view }: CellBytes, column: ParsedCells, first: number, rows: number, onlySpelt: boolean): number {
    const mark = this.#reader.plainMark(onlySpelt);
    if (mark === undefined) return first;
    const { ranges, values } = column;
    const number = this.#plain;
    let row = first | 0;
    for (; row < rows; row++) {
      const start = ranges[2 * row] ?? ABSENT;
      if (start === ABSENT) continue;
      if (!number.scan(view, start, ranges[2 * row + 1] ?? 0, mark | 0)) break;
      const size = usualDouble(number.mantissa, number.low, number.scale);
      if (Number.isNaN(size)) break;
      this.#put(number.sign * size, values, column.present * this.words);
      column.present++;
    }
    return row;
  }

  #put(value: number, values: Int32Array, at: number): void {
    if (this.words === 1) this.#float[0] = value;
    else this.#double[0] = value;
    values[at] = this.#bits[0] ?? 0;
    if (this.words === 2) values[at + 1] = this.#bits[1] ?? 0;
  }

  isSpelt(bytes: Uint8Array): boolean {
    return !this.#word && this.#reader.isPlainlyWritten(bytes);
  }

  spell(bytes: Uint8Array, out: Uint8Array, at: number): number {
    if (!this.#word) return this.#reader.number.spell(bytes, out, at, this.#reader.outMark);
    out.set(bytes.subarray(...this.#word), at);
    return at + this.#word[1] - this.#word[0];
  }
}
