import { MONTHS } from './calendar.ts';
import {
  bytesOfText,
  type CellBytes,
  COLON,
  COMMA,
  isDigit,
  isLetter,
  lowerCase,
  MINUS,
  PLUS,
  POINT,
  SPACE,
  startsWithLetters,
} from './cell-bytes.ts';
import { type DateProgram, STEP } from './date-program.ts';
import { Shape } from './shape.ts';

const [LETTER_M, LETTER_T, LETTER_Z] = [0x6d, 0x74, 0x7a];
const MOST_FRACTION_DIGITS = 9;
const FAILED = -1;

/** A number of up to two digits: its offset in the cell times 32, plus the bits by which to shift the two bytes there. */
type Place = number;
const placeOf = (offset: number, digits: number): Place => 32 * offset + 16 - 8 * digits;
/** The place of a piece that the cell lacks. It reads as 0. */
export const NOWHERE = placeOf(0, 0);

export const numberAt = (view: DataView, start: number, place: Place): number => {
  const pair = view.getUint16((start + (place >> 5)) | 0, true) << place;
  return (pair & 15) * 10 + ((pair >> 8) & 15);
};

const isSameLetter = (byte: number, other: number) => lowerCase(byte) === lowerCase(other) && isLetter(byte);

const threeLetters = (bytes: Uint8Array, at: number) =>
  (lowerCase(bytes[at]) << 16) | (lowerCase(bytes[at + 1]) << 8) | lowerCase(bytes[at + 2]);
const MONTH_STARTS = MONTHS.map((name) => threeLetters(bytesOfText(name), 0));

/**
 * Where the pieces of a date stand in a cell. That never depends on the values of its digits, so it holds for every cell
 * of the same shape. Each private method finds one piece, and gives the place after it or `FAILED`.
 */
export class DateLayout {
  readonly shape = new Shape();
  century = NOWHERE;
  year = NOWHERE;
  month = NOWHERE;
  /** From 1, if the month is a word. */
  namedMonth = 0;
  day = NOWHERE;
  hour = NOWHERE;
  minute = NOWHERE;
  second = NOWHERE;
  /** The time has a fraction, AM or PM, or an offset. */
  hasSuffix = false;
  fractionOffset = 0;
  fractionDigits = 0;
  /** The offset of the letter before the M of AM or PM, or -1. */
  half = -1;
  zoned = false;
  zoneSign = 0;
  zoneHours = NOWHERE;
  zoneMinutes = NOWHERE;

  readonly #program: DateProgram;
  #bytes: Uint8Array = new Uint8Array(0);
  #start = 0;
  #end = 0;

  constructor(program: DateProgram) {
    this.#program = program;
  }

  /** Takes the layout of this cell, if it is spelt in the format. */
  learn(cells: CellBytes, start: number, end: number): boolean {
    const { steps, anyTime } = this.#program;
    this.#begin(cells.bytes, start, end);
    let at = start;
    for (let next = 0; next < steps.length && at !== FAILED; next++)
      at = at < end ? this.#piece(steps[next] ?? 0, at) : FAILED;
    if (at !== FAILED && at < end && anyTime) at = this.#anyTime(at);
    if (at !== end) return false;
    this.hasSuffix = this.fractionDigits > 0 || this.half >= 0 || this.zoneSign !== 0;
    this.shape.learn(cells.view, start, end);
    // Mornings and afternoons share a layout.
    if (this.half >= 0) this.shape.allowAnyByte(this.half);
    return true;
  }

  #begin(bytes: Uint8Array, start: number, end: number): void {
    this.#bytes = bytes;
    this.#start = start;
    this.#end = end;
    this.shape.forget();
    this.hour = NOWHERE;
    this.minute = NOWHERE;
    this.second = NOWHERE;
    this.fractionDigits = 0;
    this.half = -1;
    this.zoned = false;
    this.zoneSign = 0;
  }

  #piece(step: number, at: number): number {
    const byte = this.#bytes[at] ?? 0;
    if (step < STEP.year) return byte === step || isSameLetter(byte, step) ? at + 1 : FAILED;
    if (step === STEP.monthName) return this.#monthName(at);
    if (step === STEP.fraction) return this.#fraction(at);
    if (step === STEP.half) return this.#half(at);
    if (step === STEP.zone) return this.#zone(at);
    if (step === STEP.clock) return this.#digitsAt(at, 2) === 2 ? this.#clock(at) : FAILED;
    return this.#number(step, at);
  }

  #number(step: number, at: number): number {
    const digits = this.#digitsAt(at, 2);
    const mayBeShort = step === STEP.month || step === STEP.day || step === STEP.hour;
    if (digits < (mayBeShort ? 1 : 2)) return FAILED;
    const place = placeOf(at - this.#start, digits);
    if (step === STEP.year) {
      this.century = place;
      return this.#number(STEP.shortYear, at + digits);
    }
    if (step === STEP.shortYear) this.year = place;
    else if (step === STEP.month || step === STEP.paddedMonth) this.month = place;
    else if (step === STEP.day || step === STEP.paddedDay) this.day = place;
    else if (step === STEP.hour) this.hour = place;
    else if (step === STEP.minute) this.minute = place;
    else this.second = place;
    return at + digits;
  }

  #digitsAt(at: number, most: number): number {
    const limit = Math.min(most, this.#end - at);
    let digits = 0;
    while (digits < limit && isDigit(this.#bytes[at + digits])) digits++;
    return digits;
  }

  /** The byte at a place, or 0 past the cell's end. */
  #byteAt(at: number): number {
    return at < this.#end ? (this.#bytes[at] ?? 0) : 0;
  }

  #hasLetters(at: number, word: string): boolean {
    return startsWithLetters(this.#bytes, at, this.#end, word);
  }

  #monthName(at: number): number {
    const index = at + 3 <= this.#end ? MONTH_STARTS.indexOf(threeLetters(this.#bytes, at)) : -1;
    if (index < 0) return FAILED;
    const name = MONTHS[index] ?? '';
    this.namedMonth = index + 1;
    if (this.#hasLetters(at, name)) return at + name.length;
    return at + (this.#hasLetters(at, 'sept') ? 4 : 3);
  }

  #anyTime(start: number): number {
    const first = this.#byteAt(start);
    const lead = first === COMMA && this.#byteAt(start + 1) === SPACE ? 2 : 1;
    if (lead === 1 && first !== SPACE && lowerCase(first) !== LETTER_T) return FAILED;
    const at = this.#clock(start + lead);
    if (at === FAILED || at === this.#end) return at;
    const afterHalf = this.#half(this.#afterSpace(at));
    if (afterHalf === this.#end) return afterHalf;
    return this.#zone(this.#afterSpace(afterHalf === FAILED ? at : afterHalf));
  }

  #afterSpace(at: number): number {
    return this.#byteAt(at) === SPACE ? at + 1 : at;
  }

  /** Hours and minutes, with or without seconds and their fraction. */
  #clock(start: number): number {
    let at = this.#number(STEP.hour, start);
    if (at === FAILED || this.#byteAt(at) !== COLON) return FAILED;
    at = this.#number(STEP.minute, at + 1);
    if (at === FAILED || this.#byteAt(at) !== COLON) return at;
    at = this.#number(STEP.second, at + 1);
    const hasFraction = at !== FAILED && (this.#byteAt(at) === POINT || this.#byteAt(at) === COMMA);
    return hasFraction ? this.#fraction(at + 1) : at;
  }

  #fraction(at: number): number {
    this.fractionOffset = at - this.#start;
    this.fractionDigits = this.#digitsAt(at, MOST_FRACTION_DIGITS);
    return this.fractionDigits > 0 ? at + this.fractionDigits : FAILED;
  }

  #half(at: number): number {
    if (lowerCase(this.#byteAt(at + 1)) !== LETTER_M) return FAILED;
    this.half = at - this.#start;
    return at + 2;
  }

  #zone(at: number): number {
    const sign = this.#byteAt(at);
    this.zoned = true;
    if (lowerCase(sign) === LETTER_Z) return at + 1;
    if (this.#hasLetters(at, 'utc')) return at + 3;
    if ((sign !== PLUS && sign !== MINUS) || this.#digitsAt(at + 1, 2) < 2) return FAILED;
    const minutes = this.#byteAt(at + 3) === COLON ? at + 4 : at + 3;
    const hasMinutes = this.#digitsAt(minutes, 2) === 2;
    this.zoneSign = sign === MINUS ? -1 : 1;
    this.zoneHours = placeOf(at + 1 - this.#start, 2);
    this.zoneMinutes = hasMinutes ? placeOf(minutes - this.#start, 2) : NOWHERE;
    return hasMinutes ? minutes + 2 : at + 3;
  }
}
