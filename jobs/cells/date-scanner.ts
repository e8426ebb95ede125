import { DAY_SECONDS, epochDays, FIRST_YEAR_OF_1900S, isRealDate, MONTHS } from './calendar.ts';
import {
  bytesOfText,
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
  ZERO,
} from './cell-bytes.ts';
import { type DayOrder, dayOrderOf, ISO_DATE } from './date-formats.ts';

// A format is compiled to steps. One below 256 is a byte that must stand there; the others read a piece of the date.
const YEAR = 256;
const SHORT_YEAR = 257;
const MONTH = 258;
const PADDED_MONTH = 259;
const MONTH_NAME = 260;
const DAY = 261;
const PADDED_DAY = 262;
const HOUR = 263;
const MINUTE = 264;
const SECOND = 265;
const FRACTION = 266;
const HALF = 267;
const ZONE = 268;

const STEPS: Record<string, number> = {
  Y: YEAR,
  y: SHORT_YEAR,
  m: MONTH,
  b: MONTH_NAME,
  B: MONTH_NAME,
  d: DAY,
  H: HOUR,
  I: HOUR,
  M: MINUTE,
  S: SECOND,
  f: FRACTION,
  p: HALF,
  z: ZONE,
};
const [LETTER_A, LETTER_M, LETTER_P, LETTER_T, LETTER_Z] = [0x61, 0x6d, 0x70, 0x74, 0x7a];
const FAILED = -1;

export interface DateProgram {
  format: string;
  steps: Int32Array;
  /** It states no time of day, so one may follow in any of the usual spellings. */
  anyTime: boolean;
  order: DayOrder | undefined;
}

const programs = new Map<string, DateProgram>();

export function programOf(format: string): DateProgram {
  const known = programs.get(format);
  if (known) return known;
  const tokens = format.match(/%-?.|[^%]+/gs) ?? [];
  const isNumber = (token: string | undefined) => /^%[Yymd]$/.test(token ?? '');
  const steps = tokens.flatMap((token, at) => {
    const step = token.startsWith('%') ? STEPS[token.slice(-1)] : undefined;
    // 2024-1-2 is as likely a code as a date, and 202412 has no one reading.
    const isPadded = format === ISO_DATE || isNumber(tokens[at - 1]) || isNumber(tokens[at + 1]);
    if (isPadded && step === MONTH) return PADDED_MONTH;
    if (isPadded && step === DAY) return PADDED_DAY;
    return step ?? [...bytesOfText(token)];
  });
  const program = { format, steps: Int32Array.from(steps), anyTime: !steps.includes(HOUR), order: dayOrderOf(format) };
  programs.set(format, program);
  return program;
}

/** The number that two digits make, or a negative one. */
function twoDigits(bytes: Uint8Array, at: number, end: number): number {
  const tens = (bytes[at] ?? 0) - ZERO;
  const ones = (bytes[at + 1] ?? 0) - ZERO;
  return at + 2 <= end && tens >>> 0 <= 9 && ones >>> 0 <= 9 ? tens * 10 + ones : -10_000;
}

const isSameLetter = (byte: number, other: number) => lowerCase(byte) === lowerCase(other) && isLetter(byte);

const threeLetters = (bytes: Uint8Array, at: number) =>
  (lowerCase(bytes[at]) << 16) | (lowerCase(bytes[at + 1]) << 8) | lowerCase(bytes[at + 2]);
const MONTH_STARTS = MONTHS.map((name) => threeLetters(bytesOfText(name), 0));

/**
 * The one reader of dates and times. It keeps what it found in the last cell, so that no object is made for one. Each
 * private method reads one piece, and gives the place after it or `FAILED`.
 */
export class DateScanner {
  year = 0;
  month = 0;
  day = 0;
  hour = 0;
  minute = 0;
  second = 0;
  nanos = 0;
  /** Seconds ahead of UTC. */
  offset = 0;
  timed = false;
  zoned = false;

  get days(): number {
    return epochDays(this.year, this.month, this.day);
  }

  get secondOfDay(): number {
    return this.hour * 3600 + this.minute * 60 + this.second;
  }

  /** In UTC, if it has a zone. */
  get epochSeconds(): number {
    return this.days * DAY_SECONDS + this.secondOfDay - this.offset;
  }

  /** Whether the cell, without padding, is a real date in this format. */
  scan(bytes: Uint8Array, start: number, end: number, { steps, anyTime }: DateProgram): boolean {
    this.hour = 0;
    this.minute = 0;
    this.second = 0;
    this.nanos = 0;
    this.offset = 0;
    this.timed = false;
    this.zoned = false;
    let at = start;
    for (let next = 0; next < steps.length; next++) {
      const step = steps[next] ?? 0;
      if (at >= end) return false;
      if (step < YEAR) at = bytes[at] === step || isSameLetter(bytes[at] ?? 0, step) ? at + 1 : FAILED;
      else if (step <= PADDED_DAY) at = this.#datePiece(step, bytes, at, end);
      else at = this.#timePiece(step, bytes, at, end);
      if (at === FAILED) return false;
    }
    if (at < end && anyTime) at = this.#anyTime(bytes, at, end);
    return at === end && isRealDate(this.year, this.month, this.day);
  }

  /** Whether the cell is a time of day alone. */
  scanClock(bytes: Uint8Array, start: number, end: number): boolean {
    this.second = 0;
    this.nanos = 0;
    return twoDigits(bytes, start, end) >= 0 && this.#clock(bytes, start, end) === end;
  }

  #datePiece(step: number, bytes: Uint8Array, at: number, end: number): number {
    const two = twoDigits(bytes, at, end);
    switch (step) {
      case YEAR:
        this.year = two * 100 + twoDigits(bytes, at + 2, end);
        return this.year < 0 ? FAILED : at + 4;
      case SHORT_YEAR:
        this.year = two + (two < FIRST_YEAR_OF_1900S ? 2000 : 1900);
        return two < 0 ? FAILED : at + 2;
      case MONTH_NAME:
        return this.#monthName(bytes, at, end);
    }
    const isShort = two < 0;
    if (isShort && (step === PADDED_MONTH || step === PADDED_DAY || !isDigit(bytes[at]))) return FAILED;
    const value = isShort ? (bytes[at] ?? 0) - ZERO : two;
    if (step >= DAY) this.day = value;
    else this.month = value;
    return isShort ? at + 1 : at + 2;
  }

  #monthName(bytes: Uint8Array, at: number, end: number): number {
    const index = at + 3 <= end ? MONTH_STARTS.indexOf(threeLetters(bytes, at)) : -1;
    if (index < 0) return FAILED;
    const name = MONTHS[index] ?? '';
    this.month = index + 1;
    if (startsWithLetters(bytes, at, end, name)) return at + name.length;
    return at + (startsWithLetters(bytes, at, end, 'sept') ? 4 : 3);
  }

  #timePiece(step: number, bytes: Uint8Array, at: number, end: number): number {
    switch (step) {
      case HOUR:
        return this.#hour(bytes, at, end);
      case FRACTION:
        return this.#fraction(bytes, at, end);
      case HALF:
        return this.#half(bytes, at, end);
      case ZONE:
        return this.#zone(bytes, at, end);
    }
    const value = twoDigits(bytes, at, end);
    if (step === MINUTE) this.minute = value;
    else this.second = value;
    return value >>> 0 < 60 ? at + 2 : FAILED;
  }

  #anyTime(bytes: Uint8Array, start: number, end: number): number {
    const lead = bytes[start] === COMMA && bytes[start + 1] === SPACE ? 2 : 1;
    if (lead === 1 && bytes[start] !== SPACE && lowerCase(bytes[start]) !== LETTER_T) return FAILED;
    const at = this.#clock(bytes, start + lead, end);
    if (at === FAILED || at === end) return at;
    const afterHalf = this.#half(bytes, bytes[at] === SPACE ? at + 1 : at, end);
    if (afterHalf === end) return end;
    const zone = afterHalf === FAILED ? at : afterHalf;
    return this.#zone(bytes, bytes[zone] === SPACE ? zone + 1 : zone, end);
  }

  /** Hours and minutes, with or without seconds and their fraction. */
  #clock(bytes: Uint8Array, start: number, end: number): number {
    const at = start < end ? this.#hour(bytes, start, end) : FAILED;
    if (at === FAILED || bytes[at] !== COLON) return FAILED;
    this.minute = twoDigits(bytes, at + 1, end);
    if (this.minute >>> 0 >= 60) return FAILED;
    if (at + 3 === end || bytes[at + 3] !== COLON) return at + 3;
    this.second = twoDigits(bytes, at + 4, end);
    if (this.second >>> 0 >= 60) return FAILED;
    const hasFraction = at + 6 < end && (bytes[at + 6] === POINT || bytes[at + 6] === COMMA);
    return hasFraction ? this.#fraction(bytes, at + 7, end) : at + 6;
  }

  #hour(bytes: Uint8Array, at: number, end: number): number {
    const two = twoDigits(bytes, at, end);
    const isShort = two >>> 0 > 23;
    this.hour = isShort ? (bytes[at] ?? 0) - ZERO : two;
    this.timed = true;
    if (this.hour >>> 0 > 23 || !isDigit(bytes[at])) return FAILED;
    return isShort ? at + 1 : at + 2;
  }

  #fraction(bytes: Uint8Array, start: number, end: number): number {
    let at = start;
    for (let unit = 1e8; at < end && at < start + 9 && isDigit(bytes[at]); at++) {
      this.nanos += unit * ((bytes[at] ?? 0) - ZERO);
      unit = (unit / 10) | 0;
    }
    return at === start ? FAILED : at;
  }

  #half(bytes: Uint8Array, at: number, end: number): number {
    const letter = lowerCase(bytes[at]);
    const isHalf =
      at + 2 <= end && (letter === LETTER_A || letter === LETTER_P) && lowerCase(bytes[at + 1]) === LETTER_M;
    if (!isHalf || this.hour > 12) return FAILED;
    this.hour = (this.hour % 12) + (letter === LETTER_P ? 12 : 0);
    return at + 2;
  }

  #zone(bytes: Uint8Array, at: number, end: number): number {
    this.zoned = true;
    if (at < end && lowerCase(bytes[at]) === LETTER_Z) return at + 1;
    if (startsWithLetters(bytes, at, end, 'utc')) return at + 3;
    const hours = twoDigits(bytes, at + 1, end);
    if ((bytes[at] !== PLUS && bytes[at] !== MINUS) || hours >>> 0 > 15) return FAILED;
    const minutesAt = bytes[at + 3] === COLON ? at + 4 : at + 3;
    const minutes = twoDigits(bytes, minutesAt, end);
    const hasMinutes = minutes >>> 0 < 60;
    const seconds = hours * 3600 + (hasMinutes ? minutes * 60 : 0);
    this.offset = bytes[at] === MINUS ? 0 - seconds : seconds;
    return hasMinutes ? minutesAt + 2 : at + 3;
  }
}
