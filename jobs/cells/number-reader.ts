import { isFloating } from '../types/column-type.ts';
import { COMMA, POINT, textOf } from './cell-bytes.ts';
import type { CellRequest } from './cell-parser.ts';
import {
  ACCOUNTING,
  CODED,
  CURRENCY,
  DECORATED,
  EXPONENT,
  FRACTION,
  MARKED_GROUPS,
  NumberScanner,
  SPACED_GROUPS,
} from './number-scanner.ts';
import { NO_MARK } from './plain-number.ts';

/** How a spreadsheet saves a whole number of 12 digits or more. */
export const ROUNDED_ID = /^[1-9](?:[.,][0-9]{1,14})?[eE][+](?:1[1-9]|[23][0-9])$/;

function allowedFeatures({ reading, type, forced, guessed }: CellRequest): number {
  let allowed = DECORATED;
  if (reading.mark) allowed |= FRACTION;
  if (reading.grouped) allowed |= reading.mark ? SPACED_GROUPS | MARKED_GROUPS : SPACED_GROUPS;
  // A whole number's first exponent may be that of a rounded id, which is for the plan to say.
  if (reading.exponent || (forced && !guessed) || isFloating(type)) allowed |= EXPONENT;
  if (reading.accounting) allowed |= ACCOUNTING;
  if (forced) allowed |= reading.currency ? CODED | CURRENCY : CODED;
  return allowed;
}

/** A scanner that takes only the spellings which a column's reading allows. */
export class NumberReader {
  readonly number = new NumberScanner();
  readonly #request: CellRequest;
  readonly #mark: number;
  readonly #refused: number;
  readonly #isPlain: boolean;
  readonly outMark: number;

  constructor(request: CellRequest) {
    const { reading, style } = request;
    this.#request = request;
    this.#mark = reading.mark === ',' ? COMMA : POINT;
    this.#refused = ~allowedFeatures(request);
    this.#isPlain = !reading.open?.length && !reading.eitherMark && !reading.currency;
    this.outMark = style?.decimal === ',' ? COMMA : POINT;
  }

  read(bytes: Uint8Array, start: number, end: number): boolean {
    const fits = this.number.scan(bytes, start, end, this.#mark) && (this.number.features & this.#refused) === 0;
    return this.#isPlain ? fits : this.#readWithCare(bytes, start, end, fits);
  }

  /** The mark with which it takes every `PlainNumber`, if it does. */
  plainMark(onlySpelt: boolean): number | undefined {
    if (!this.#isPlain) return undefined;
    return this.#refused & FRACTION || (onlySpelt && this.#mark !== this.outMark) ? NO_MARK : this.#mark;
  }

  #readWithCare(bytes: Uint8Array, start: number, end: number, fits: boolean): boolean {
    const { number } = this;
    const { open = [], eitherMark, currency } = this.#request.reading;
    const otherMark = this.#mark === POINT ? COMMA : POINT;
    if (!fits && !(eitherMark && number.scan(bytes, start, end, otherMark) && (number.features & this.#refused) === 0))
      return false;
    if (number.features & CURRENCY && number.currency !== currency) return false;
    if (number.features & EXPONENT && open.includes('rounded'))
      return !ROUNDED_ID.test(textOf(bytes, start, end).trim());
    if (!number.isAmbiguous) return true;
    return !open.includes('number') && !(open.includes('point') && bytes.subarray(start, end).includes(POINT));
  }

  /** The cell has nothing but a minus, digits and the mark that is written. */
  isPlainlyWritten(bytes: Uint8Array): boolean {
    const { features, end, scale } = this.number;
    return features === 0 || (features === FRACTION && bytes[end - scale - 1] === this.outMark);
  }
}
