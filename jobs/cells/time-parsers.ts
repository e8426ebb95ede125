import { unique } from '../collections.ts';
import { isZoned, type TimeUnit } from '../types/column-type.ts';
import { DAY_SECONDS, putClock, putDate, putEpochDay } from './calendar.ts';
import { afterPadding, beforePadding } from './cell-bytes.ts';
import { type CellParser, type CellRequest, putLittleEndian } from './cell-parser.ts';
import { ISO_DATE } from './date-formats.ts';
import { type DateProgram, DateScanner, programOf } from './date-scanner.ts';
import { highWord, LARGEST_LONG } from './number-values.ts';

const NANOS_PER_UNIT: Record<TimeUnit, number> = { ms: 1_000_000, us: 1000, ns: 1 };
const LETTER_Z = 0x5a;
const ISO = programOf(ISO_DATE);

/** Puts seconds and their fraction as one 64-bit count of a unit, unless that would cut or overflow them. */
function putCount(values: Int32Array, at: number, seconds: number, nanos: number, nanosPerUnit: number): boolean {
  const perSecond = (1e9 / nanosPerUnit) | 0;
  const fraction = nanos === 0 ? 0 : (nanos / nanosPerUnit) | 0;
  if (fraction * nanosPerUnit !== nanos) return false;
  const near = seconds * perSecond + fraction;
  if (Math.abs(near) < LARGEST_LONG) {
    const low = (Math.imul(seconds, perSecond) + fraction) | 0;
    values[at] = low;
    values[at + 1] = highWord(near, low);
    return true;
  }
  const exact = BigInt(seconds) * BigInt(perSecond) + BigInt(fraction);
  putLittleEndian(values, at, 2, exact);
  // The engine takes the outermost values for infinity.
  return exact > 1n - 2n ** 63n && exact < 2n ** 63n - 1n;
}

/** Dates and timestamps. */
export class TimeParser implements CellParser {
  readonly words: number;
  readonly #date = new DateScanner();
  readonly #programs: DateProgram[];
  readonly #nanosPerUnit: number;
  readonly #zoned: boolean;
  readonly #forced: boolean;
  readonly #refusesEitherOrder: boolean;
  readonly #beforeTime: number;
  #program = ISO;

  constructor({ reading, type, forced = false, style }: CellRequest) {
    this.words = type.kind === 'date' ? 1 : 2;
    this.#programs = unique([...reading.formats, ISO_DATE]).map(programOf);
    this.#nanosPerUnit = NANOS_PER_UNIT['unit' in type ? type.unit : 'us'];
    this.#zoned = isZoned(type);
    this.#forced = forced;
    this.#refusesEitherOrder = reading.open?.includes('date') ?? false;
    this.#beforeTime = (style?.beforeTime ?? 'T').charCodeAt(0);
  }

  #scan(bytes: Uint8Array, start: number, end: number): boolean {
    for (const program of this.#programs) {
      if (!this.#date.scan(bytes, start, end, program)) continue;
      this.#program = program;
      return !(this.#refusesEitherOrder && program.order && this.#date.day <= 12);
    }
    return false;
  }

  #scanPadded(bytes: Uint8Array, start: number, end: number): boolean {
    const from = afterPadding(bytes, start, end);
    const to = beforePadding(bytes, from, end);
    return to - from < end - start && this.#scan(bytes, from, to);
  }

  parse(bytes: Uint8Array, start: number, end: number, values: Int32Array, at: number): boolean {
    if (!this.#scan(bytes, start, end) && !this.#scanPadded(bytes, start, end)) return false;
    const date = this.#date;
    // Under a declared timestamptz, a time without a zone is taken as UTC.
    if (date.zoned !== this.#zoned && !(this.#zoned && this.#forced)) return false;
    if (this.words === 2) return putCount(values, at, date.epochSeconds, date.nanos, this.#nanosPerUnit);
    values[at] = date.days;
    return !date.timed || (this.#forced && date.secondOfDay === 0 && date.nanos === 0);
  }

  isSpelt(bytes: Uint8Array, start: number, end: number): boolean {
    if (this.#program !== ISO || this.#zoned) return false;
    if (this.words === 1) return end - start === 10;
    return end - start === 19 && bytes[start + 10] === this.#beforeTime && bytes[start + 13] === bytes[start + 16];
  }

  spell(_: Uint8Array, out: Uint8Array, at: number): number {
    const { year, month, day, offset, nanos } = this.#date;
    if (this.words === 1) return putDate(out, at, year, month, day);
    const seconds = this.#date.secondOfDay - offset;
    const daysMoved = offset === 0 ? 0 : Math.floor(seconds / DAY_SECONDS);
    let to = daysMoved === 0 ? putDate(out, at, year, month, day) : putEpochDay(out, at, this.#date.days + daysMoved);
    out[to++] = this.#beforeTime;
    to = putClock(out, to, seconds - daysMoved * DAY_SECONDS, nanos);
    if (this.#zoned) out[to++] = LETTER_Z;
    return to;
  }
}

/** Times of day, for cells that meet a Parquet column of them. */
export class ClockParser implements CellParser {
  readonly words = 2;
  readonly #date = new DateScanner();
  readonly #nanosPerUnit: number;

  constructor(unit: TimeUnit) {
    this.#nanosPerUnit = NANOS_PER_UNIT[unit];
  }

  parse(bytes: Uint8Array, start: number, end: number, values: Int32Array, at: number): boolean {
    const date = this.#date;
    return date.scanClock(bytes, start, end) && putCount(values, at, date.secondOfDay, date.nanos, this.#nanosPerUnit);
  }

  isSpelt(): boolean {
    return false;
  }

  spell(_: Uint8Array, out: Uint8Array, at: number): number {
    return putClock(out, at, this.#date.secondOfDay, this.#date.nanos);
  }
}
