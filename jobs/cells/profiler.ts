import {
  afterPadding,
  beforePadding,
  bytesOfText,
  type CellBytes,
  COMMA,
  cellOfText,
  equalsLetters,
  isDigit,
  isLetter,
  isNullWord,
  POINT,
  textOf,
} from './cell-bytes.ts';
import { KNOWN_FORMATS, statedFormats, statedOrder } from './date-formats.ts';
import { programOf } from './date-program.ts';
import { DateScanner } from './date-scanner.ts';
import { notFinite } from './number-parsers.ts';
import {
  ACCOUNTING,
  CODED,
  CURRENCY,
  EXPONENT,
  FRACTION,
  MARKED_GROUPS,
  NumberScanner,
  SPACED_GROUPS,
} from './number-scanner.ts';
import { wholeDigits, widenBy } from './number-values.ts';
import { type CellOptions, type DecimalMark, emptyProfile, type Profile, SIGNS, type Sign } from './profile.ts';

/** No date, and no number that any type can hold, is longer. */
const LONGEST_TYPED = 200;
/** In this range, JavaScript and the engine both print a double without an exponent. */
const LONG_FRACTION = /^-?(?:[1-9]\d{0,13}\.|0\.0{0,3}[1-9])\d+$/;
const BARE_EXPONENT = /^\d+e\d+$/i;
const LIKE_A_CODE = /^\d+e\d+$|^\d{3}( \d{3})+$|^\d{1,3}(\.\d{3}){3}$|^\(|^\d+-$/i;

/** Each sign as a bit, so that a cell's signs are one number. */
const BIT = Object.fromEntries(SIGNS.map((sign, at) => [sign, 1 << at])) as Record<Sign, number>;
const scannerOf = (format: string) => new DateScanner(programOf(format));
const NUMBER_FIRST = KNOWN_FORMATS.filter((format) => !format.startsWith('%b')).map(scannerOf);
const NAME_FIRST = KNOWN_FORMATS.filter((format) => format.startsWith('%b')).map(scannerOf);
const SHORTEST_DATE = 8;

const number = new NumberScanner();

/** Gathers what the cells of one column show. This is the one place that says what a cell can be. */
export class Profiler {
  readonly profile: Profile = emptyProfile();
  readonly #decimal: DecimalMark | undefined;
  readonly #stated: DateScanner[];
  readonly #statesOrder: boolean;
  #seen = 0;

  constructor({ decimal, dateFormat }: CellOptions) {
    this.#decimal = decimal;
    this.#stated = statedFormats(dateFormat).map(scannerOf);
    this.#statesOrder = statedOrder(statedFormats(dateFormat)) !== undefined;
  }

  /** `isText`: its file marks it as text. */
  observe(cells: CellBytes, start: number, end: number, line?: number, isText = false): void {
    const { bytes } = cells;
    const from = afterPadding(bytes, start, end);
    const signs = isText ? BIT.text : this.#signsOf(cells, from, beforePadding(bytes, from, end));
    if (signs & BIT.text) this.profile.untyped++;
    else if (signs !== BIT.nullWord) this.profile.typed++;
    if ((signs & ~this.#seen) === 0) return;
    const value = textOf(bytes, start, Math.min(end, start + 4 * LONGEST_TYPED)).slice(0, LONGEST_TYPED);
    for (const sign of SIGNS) if (signs & BIT[sign]) this.profile.signs[sign] ??= { value, line };
    this.#seen |= signs;
  }

  #signsOf(cells: CellBytes, start: number, end: number): number {
    const { bytes } = cells;
    if (end - start > LONGEST_TYPED) return BIT.text;
    const isNumberFirst = start < end && isDigit(bytes[start]);
    if (!isNumberFirst) {
      if (isNullWord(bytes, start, end)) return BIT.nullWord;
      if (equalsLetters(bytes, start, end, 'true') || equalsLetters(bytes, start, end, 'false')) return BIT.boolean;
      if (notFinite(bytes, start, end) !== undefined) return BIT.number | BIT.notFinite;
    }
    const stated = this.#dateSigns(cells, start, end, this.#stated);
    if (stated) return this.#statesOrder ? stated : stated & ~(BIT.dmy | BIT.mdy | BIT.eitherOrder);
    const numeric = isLetter(bytes[start]) ? 0 : this.#numberSigns(bytes, start, end);
    if (numeric || end - start < SHORTEST_DATE) return numeric || BIT.text;
    return this.#dateSigns(cells, start, end, isNumberFirst ? NUMBER_FIRST : NAME_FIRST) || BIT.text;
  }

  #numberSigns(bytes: Uint8Array, start: number, end: number): number {
    const asPoint = number.scan(bytes, start, end, POINT) ? this.#signsWithMark(bytes, start, end, '.') : 0;
    const hasMark = asPoint === 0 || (number.features & (FRACTION | MARKED_GROUPS)) !== 0;
    const asComma = !hasMark || number.scan(bytes, start, end, COMMA) ? this.#signsWithMark(bytes, start, end, ',') : 0;
    const isNumber = ((asPoint | asComma) & BIT.number) !== 0;
    // With one mark stated, a number that only the other reads is text.
    const [point, comma] = [
      isNumber && !(asPoint & BIT.number) ? 0 : asPoint,
      isNumber && !(asComma & BIT.number) ? 0 : asComma,
    ];
    if (!hasMark || (point | comma) === 0) return point | comma;
    if (point && comma)
      return point | comma | (bytes.subarray(start, end).includes(POINT) ? BIT.pointOrGroup : BIT.commaOrGroup);
    return point ? point | BIT.point : comma | BIT.comma;
  }

  /** The signs of the number that was just scanned. Those that take a look at its text are sought only until they are found. */
  #signsWithMark(bytes: Uint8Array, start: number, end: number, mark: DecimalMark): number {
    const { features, digits } = number;
    const hasGroups = features & SPACED_GROUPS || (features & MARKED_GROUPS && !number.isAmbiguous);
    let signs = hasGroups ? BIT.grouped : 0;
    if (features & ACCOUNTING) signs |= BIT.accounting;
    if (features & CURRENCY) signs |= BIT.currency;
    // `007.50` is text, but under a declared type it is a number, and then its mark matters.
    if (features & (CODED | CURRENCY) || (this.#decimal ?? mark) !== mark) return signs | BIT.text;

    const { numbers } = this.profile;
    numbers[mark] ??= { whole: 0, scale: 0, wide: false, inexact: false };
    widenBy(numbers[mark], number, bytes);
    signs |= BIT.number;
    const isUsual = (features & ~FRACTION) === 0 || this.#seen & BIT.plainNumber;
    if (isUsual || !LIKE_A_CODE.test(textOf(bytes, start, end))) signs |= BIT.plainNumber;
    if (features & EXPONENT) signs |= BIT.exponent;
    if (features & EXPONENT && !(this.#seen & BIT.bareExponent) && BARE_EXPONENT.test(textOf(bytes, start, end)))
      signs |= BIT.bareExponent;
    const mayBeLong = digits > 19 || features & EXPONENT;
    if (mayBeLong && wholeDigits(number, bytes) + Math.max(0, number.scale - number.exponent) > 19) signs |= BIT.long;
    if (end - start >= 18 && features === FRACTION && !(this.#seen & BIT.printedDouble)) {
      const text = textOf(bytes, start, end);
      if (LONG_FRACTION.test(text) && String(Number(text)) === text) signs |= BIT.printedDouble;
    }
    return signs;
  }

  #dateSigns(cells: CellBytes, start: number, end: number, scanners: DateScanner[]): number {
    let signs = 0;
    for (const date of scanners) {
      if (!date.scan(cells, start, end)) continue;
      const { format, order } = date.program;
      if (!this.profile.formats.includes(format)) this.profile.formats.push(format);
      signs |= BIT.date | (date.zoned ? BIT.zoned : BIT.unzoned);
      if (date.timed) signs |= date.zoned ? BIT.timed : BIT.timed | BIT.localTime;
      if (date.nanos % 1000 !== 0) signs |= BIT.nanos;
      if (date.year < 1678 || date.year > 2261) signs |= BIT.far;
      if (!order) break;
      signs |= BIT[order];
    }
    const both = BIT.dmy | BIT.mdy;
    return (signs & both) === both ? (signs & ~both) | BIT.eitherOrder : signs;
  }
}

export function profileOf(values: Iterable<string | null>, options: CellOptions = {}): Profile {
  const profiler = new Profiler(options);
  for (const value of values) {
    if (value === null || options.nulls?.includes(value)) continue;
    const cell = cellOfText(value);
    profiler.observe(cell, 0, cell.length);
  }
  return profiler.profile;
}

/** The currency sign of a cell that has one. */
export function currencyOf(value: string): string | undefined {
  const bytes = bytesOfText(value);
  const isAmount = [POINT, COMMA].some((mark) => number.scan(bytes, 0, bytes.length, mark));
  return isAmount && number.features & CURRENCY ? number.currency : undefined;
}
