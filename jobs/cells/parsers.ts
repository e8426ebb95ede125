import { isExact, isFloating, isTemporal, isTextual } from '../types/column-type.ts';
import {
  afterPadding,
  beforePadding,
  bytesOfText,
  type CellBytes,
  cellOfText,
  equals,
  equalsLetters,
  isNullWord,
  lowerCase,
  putText,
  textOf,
} from './cell-bytes.ts';
import { type CellParser, type CellRequest, MOST_ADDED_BYTES, putBigEndian } from './cell-parser.ts';
import { ExactParser, FloatingParser } from './number-parsers.ts';
import { ClockParser, TimeParser } from './time-parsers.ts';

const SPELLINGS = ['false', 'true'];
const SPELT = SPELLINGS.map(bytesOfText);
/** What a declared boolean takes besides, for false and for true. */
const SHORT_SPELLINGS = [/^(f|no|n|0)$/i, /^(t|yes|y|1)$/i];
const LETTER_T = 0x74;

class BooleanParser implements CellParser {
  readonly words = 1;
  readonly #forced: boolean;
  #value = 0;

  constructor(forced: boolean) {
    this.#forced = forced;
  }

  parse({ bytes }: CellBytes, start: number, end: number, values: Int32Array, at: number): boolean {
    const from = afterPadding(bytes, start, end);
    const to = beforePadding(bytes, from, end);
    this.#value = Number(lowerCase(bytes[from]) === LETTER_T);
    if (!equalsLetters(bytes, from, to, SPELLINGS[this.#value] ?? '')) {
      const text = this.#forced && to - from <= 3 ? String.fromCharCode(...bytes.subarray(from, to)) : '';
      this.#value = SHORT_SPELLINGS.findIndex((spelling) => spelling.test(text));
    }
    values[at] = this.#value;
    return this.#value >= 0;
  }

  isSpelt(bytes: Uint8Array, start: number, end: number): boolean {
    return equals(bytes, start, end, SPELT[this.#value] ?? bytes);
  }

  spell(_: Uint8Array, out: Uint8Array, at: number): number {
    return putText(out, at, SPELLINGS[this.#value] ?? '');
  }
}

class UuidParser implements CellParser {
  readonly words = 4;
  #text = '';

  parse({ bytes }: CellBytes, start: number, end: number, values: Int32Array, at: number): boolean {
    this.#text = textOf(bytes, start, end).toLowerCase();
    if (!/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(this.#text)) return false;
    putBigEndian(values, at, BigInt(`0x${this.#text.replaceAll('-', '')}`));
    return true;
  }

  isSpelt(): boolean {
    return false;
  }

  spell(_: Uint8Array, out: Uint8Array, at: number): number {
    return putText(out, at, this.#text);
  }
}

/** For a type that no cell can hold, and for a column that has shown no value so far. */
const NOTHING: CellParser = { words: 1, parse: () => false, isSpelt: () => false, spell: (_, __, at) => at };

/** The parser for a type, unless it is text, which needs none. */
export function parserFor(request: CellRequest): CellParser | undefined {
  const { type, forced = false } = request;
  if (isTextual(type)) return undefined;
  if (isExact(type)) return new ExactParser(request);
  if (isFloating(type)) return new FloatingParser(request);
  if (isTemporal(type)) return new TimeParser(request);
  if (type.kind === 'boolean') return new BooleanParser(forced);
  if (type.kind === 'time' && !type.zoned) return new ClockParser(type.unit);
  return type.kind === 'uuid' ? new UuidParser() : NOTHING;
}

/** Whether a cell that its parser refuses is a null rather than a bad value. Among no other values, `NA` is text. */
export const meansNull = ({ type }: CellRequest, bytes: Uint8Array, start: number, end: number): boolean =>
  type.kind !== 'null' && isNullWord(bytes, start, end);

/** For values that come one by one. It gives a cell's value in the standard spelling; null; or nothing if it does not fit. */
export function respeller(request: CellRequest): (text: string | null) => string | null | undefined {
  const parser = parserFor(request);
  const values = new Int32Array(4);
  return (text) => {
    if (text === null || request.reading.nulls?.includes(text)) return null;
    if (!parser) return text;
    const cell = cellOfText(text);
    const { bytes, length } = cell;
    if (!parser.parse(cell, 0, length, values, 0)) return meansNull(request, bytes, 0, length) ? null : undefined;
    if (parser.isSpelt(bytes, 0, length)) return text;
    const out = new Uint8Array(length + MOST_ADDED_BYTES);
    return textOf(out, 0, parser.spell(bytes, out, 0));
  };
}
