import { unique } from '../collections.ts';
import { isZoned, type TimeUnit } from '../types/column-type.ts';
import { DAY_SECONDS, putClock, putDate, putEpochDay } from './calendar.ts';
import { afterPadding, beforePadding, type CellBytes } from './cell-bytes.ts';
import { ABSENT, type CellParser, type CellRequest, type ParsedCells, putLittleEndian } from './cell-parser.ts';
import { ISO_DATE } from './date-formats.ts';
import { CLOCK_PROGRAM, programOf } from './date-program.ts';
import { DateScanner } from './date-scanner.ts';
import { highWord, LARGEST_LONG } from './number-values.ts';

const PER_SECOND: Record<TimeUnit, number> = { ms: 1000, us: 1_000_000, ns: 1_000_000_000 };
const LETTER_Z = 0x5a;

/** Puts seconds and their fraction as one 64-bit count of a unit, unless that would cut or overflow them. */
function putCount(values: Int32Array, at: number, seconds: number, nanos: number, perSecond: number): boolean {
  const fraction = nanos === 0 ? 0 : nanos / (PER_SECOND.ns / perSecond);
  if ((fraction | 0) !== fraction) return false;
  const near = seconds * perSecond + fraction;
  if (Math.abs(near) >= LARGEST_LONG) return putFarCount(values, at, seconds, fraction, perSecond);
  const low = (Math.imul(seconds, perSecond) + (fraction | 0)) | 0;
  values[at] = low;
  values[at + 1] = highWord(near, low);
  return true;
}

function putFarCount(values: Int32Array, at: number, seconds: number, fraction: number, perSecond: number): boolean {
  const exact = BigInt(seconds) * BigInt(perSecond) + BigInt(fraction);
  putLittleEndian(values, at, 2, exact);
  // The engine takes the outermost values for infinity.
  return exact > 1n - 2n ** 63n && exact < 2n ** 63n - 1n;
}

/** Dates and timestamps. */
export class TimeParser implements CellParser {
  readonly words: number;
  readonly #scanners: DateScanner[];
  readonly #iso = new DateScanner(programOf(ISO_DATE));
  readonly #perSecond: number;
  readonly #zoned: boolean;
  readonly #forced: boolean;
  readonly #refusesEitherOrder: boolean;
  readonly #beforeTime: number;
  /** The scanner that took the last cell. */
  #date = this.#iso;

  constructor({ reading, type, forced = false, style }: CellRequest) {
    this.words = type.kind === 'date' ? 1 : 2;
    this.#scanners = unique([...reading.formats, ISO_DATE]).map((format) =>
      format === ISO_DATE ? this.#iso : new DateScanner(programOf(format)),
    );
    this.#perSecond = PER_SECOND['unit' in type ? type.unit : 'us'];
    this.#zoned = isZoned(type);
    this.#forced = forced;
    this.#refusesEitherOrder = reading.open?.includes('date') ?? false;
    this.#beforeTime = (style?.beforeTime ?? 'T').charCodeAt(0);
  }

  #scan(cells: CellBytes, start: number, end: number): boolean {
    const scanners = this.#scanners;
    for (let next = 0; next < scanners.length; next++) {
      const date = scanners[next] as DateScanner;
      if (!date.scan(cells, start, end)) continue;
      this.#date = date;
      return !(this.#refusesEitherOrder && date.program.order && date.day <= 12);
    }
    return false;
  }

  #scanPadded(cells: CellBytes, start: number, end: number): boolean {
    const from = afterPadding(cells.bytes, start, end);
    const to = beforePadding(cells.bytes, from, end);
    return to - from < end - start && this.#scan(cells, from, to);
  }

  parse(cells: CellBytes, start: number, end: number, values: Int32Array, at: number): boolean {
    if (!this.#scan(cells, start, end) && !this.#scanPadded(cells, start, end)) return false;
    return this.#put(this.#date, values, at);
  }

  parseUsual(cells: CellBytes, column: ParsedCells, first: number, rows: number, onlySpelt: boolean): number {
    if (onlySpelt || this.#refusesEitherOrder) return first;
    const { ranges, values } = column;
    const date = this.#scanners[0] as DateScanner;
    let present = column.present | 0;
    let row = first | 0;
    for (; row < rows; row++) {
      const start = ranges[2 * row] ?? ABSENT;
      if (start === ABSENT) continue;
      if (!date.scan(cells, start, ranges[2 * row + 1] ?? 0) || !this.#put(date, values, present * this.words)) break;
      present++;
    }
    column.present = present;
    return row;
  }

  #put(date: DateScanner, values: Int32Array, at: number): boolean {
    // Under a declared timestamptz, a time without a zone is taken as UTC.
    if (date.zoned !== this.#zoned && !(this.#zoned && this.#forced)) return false;
    if (this.words === 2) return putCount(values, at, date.epochSeconds, date.nanos, this.#perSecond);
    values[at] = date.days;
    return !date.timed || (this.#forced && date.secondOfDay === 0 && date.nanos === 0);
  }

  isSpelt(bytes: Uint8Array, start: number, end: number): boolean {
    if (this.#date !== this.#iso || this.#zoned) return false;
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
  readonly #date = new DateScanner(CLOCK_PROGRAM);
  readonly #perSecond: number;

  constructor(unit: TimeUnit) {
    this.#perSecond = PER_SECOND[unit];
  }

  parse(cells: CellBytes, start: number, end: number, values: Int32Array, at: number): boolean {
    const date = this.#date;
    return date.scanClock(cells, start, end) && putCount(values, at, date.secondOfDay, date.nanos, this.#perSecond);
  }

  isSpelt(): boolean {
    return false;
  }

  spell(_: Uint8Array, out: Uint8Array, at: number): number {
    return putClock(out, at, this.#date.secondOfDay, this.#date.nanos);
  }
}
