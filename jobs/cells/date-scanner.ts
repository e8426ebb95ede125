import { DAY_SECONDS, epochDays, FIRST_YEAR_OF_1900S, isRealDate } from './calendar.ts';
import { type CellBytes, lowerCase, ZERO } from './cell-bytes.ts';
import { DateLayout, NOWHERE, numberAt } from './date-layout.ts';
import type { DateProgram } from './date-program.ts';

const [LETTER_A, LETTER_P] = [0x61, 0x70];
const MOST_ZONE_HOURS = 15;
/** By the number of a fraction's digits. */
const NANOS_OF_LAST_DIGIT = Int32Array.from({ length: 10 }, (_, digits) => 10 ** (9 - digits));

/**
 * The one reader of dates and times, for one format. It keeps what it found in the last cell, so that no object is made
 * for one. A column's cells mostly have one shape, so the format is followed only where the shape changes.
 */
export class DateScanner {
  readonly program: DateProgram;
  year = 0;
  month = 0;
  day = 0;
  secondOfDay = 0;
  nanos = 0;
  /** Seconds ahead of UTC. */
  offset = 0;
  readonly #layout: DateLayout;

  constructor(program: DateProgram) {
    this.program = program;
    this.#layout = new DateLayout(program);
  }

  get timed(): boolean {
    return this.#layout.hour !== NOWHERE;
  }

  get zoned(): boolean {
    return this.#layout.zoned;
  }

  get days(): number {
    return epochDays(this.year, this.month, this.day);
  }

  /** In UTC, if it has a zone. */
  get epochSeconds(): number {
    return this.days * DAY_SECONDS + this.secondOfDay - this.offset;
  }

  /** Whether the cell, without padding, is a real date in this format. */
  scan(cells: CellBytes, start: number, end: number): boolean {
    return this.scanClock(cells, start, end) && this.#readDate(cells.view, start);
  }

  /** Whether it is spelt in this format, and any time of day in it is a real one. */
  scanClock(cells: CellBytes, start: number, end: number): boolean {
    const layout = this.#layout;
    const { view } = cells;
    if (!layout.shape.fits(view, start, end) && !layout.learn(cells, start, end)) return false;
    const hour = numberAt(view, start, layout.hour);
    const minute = numberAt(view, start, layout.minute);
    const second = numberAt(view, start, layout.second);
    this.secondOfDay = (hour * 60 + minute) * 60 + second;
    this.nanos = 0;
    this.offset = 0;
    return hour < 24 && minute < 60 && second < 60 && (!layout.hasSuffix || this.#readSuffix(view, start, hour));
  }

  #readSuffix(view: DataView, start: number, hour: number): boolean {
    const layout = this.#layout;
    this.nanos = nanosOf(layout, view, start);
    if (layout.half >= 0 && !this.#readHalf(lowerCase(view.getUint8(start + layout.half)), hour)) return false;
    return layout.zoneSign === 0 || this.#readZone(view, start);
  }

  #readDate(view: DataView, start: number): boolean {
    const layout = this.#layout;
    const year = numberAt(view, start, layout.year);
    const century = layout.century === NOWHERE ? centuryOf(year) : numberAt(view, start, layout.century);
    this.year = 100 * century + year;
    this.month = layout.namedMonth + numberAt(view, start, layout.month);
    this.day = numberAt(view, start, layout.day);
    return isRealDate(this.year, this.month, this.day);
  }

  #readHalf(letter: number, hour: number): boolean {
    const halves = Number(letter === LETTER_P) - Number(hour === 12);
    this.secondOfDay += halves * (DAY_SECONDS / 2);
    return hour <= 12 && (letter === LETTER_A || letter === LETTER_P);
  }

  #readZone(view: DataView, start: number): boolean {
    const { zoneSign, zoneHours, zoneMinutes } = this.#layout;
    const hours = numberAt(view, start, zoneHours);
    const minutes = numberAt(view, start, zoneMinutes);
    this.offset = Math.imul(zoneSign, hours * 3600 + minutes * 60);
    return hours <= MOST_ZONE_HOURS && minutes < 60;
  }
}

const centuryOf = (shortYear: number) => (shortYear < FIRST_YEAR_OF_1900S ? 20 : 19);

function nanosOf({ fractionOffset, fractionDigits }: DateLayout, view: DataView, start: number): number {
  let fraction = 0;
  for (let at = 0; at < fractionDigits; at++)
    fraction = 10 * fraction + view.getUint8(start + fractionOffset + at) - ZERO;
  return fraction * (NANOS_OF_LAST_DIGIT[fractionDigits] ?? 0);
}
