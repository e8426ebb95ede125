import { SPACE, textOf } from '../../../jobs/cells/cell-bytes.ts';
import type { ByteBuffer } from '../cells/byte-buffer.ts';
import { BACKSLASH, ESCAPES, isHighSurrogate, LETTER_U, NULL, QUOTE, STRING, UNIT_BYTES, unitAt } from './syntax.ts';

/** The words of one value on the tape. Its range includes any quotes. Hot loops add these with `|`, which cannot overflow. */
export const TAG = 0;
export const START = 1;
export const END = 2;
/** Where the value after it starts on the tape. All between is within it. */
export const NEXT = 3;
export const ENTRY_WORDS = 4;
/** A tag has the value's kind in these lowest bits, and above them the number of its key's spelling. */
export const KIND_BITS = 8;
export const KIND_MASK = 0xff;
/** Beside the kind of a string that has a backslash. */
export const ESCAPED = 32;

/** In the place of a value that is not there. */
export const MISSING = -1;

const FIRST_BYTES = [0, 0xc0, 0xe0, 0xf0];

/** The values of a block, in the order in which they start. A value is known by its place on the tape. */
export class Tape {
  readonly block: ByteBuffer;
  words: Int32Array = new Int32Array(1024);
  length = 0;

  constructor(block: ByteBuffer) {
    this.block = block;
  }

  kindOf(value: number): number {
    return value === MISSING ? NULL : (this.words[value + TAG] ?? 0) & KIND_MASK & ~ESCAPED;
  }

  startOf(value: number): number {
    return this.words[value + START] ?? 0;
  }

  endOf(value: number): number {
    return this.words[value + END] ?? 0;
  }

  firstIn(value: number): number {
    return value + ENTRY_WORDS;
  }

  after(value: number): number {
    return this.words[value + NEXT] ?? 0;
  }

  /** As it stands in the file. */
  textOf(value: number): string {
    return textOf(this.block.bytes, this.startOf(value), this.endOf(value));
  }

  cellOf(value: number): string {
    return this.kindOf(value) === STRING ? JSON.parse(this.textOf(value)) : this.textOf(value);
  }

  spellingOf(value: number): number {
    return (this.words[value + TAG] ?? 0) >> KIND_BITS;
  }

  /** Only a colon and white space stand between a key and its value, and a quote within the key follows a backslash. */
  keyOf(value: number): string {
    const { bytes } = this.block;
    const last = bytes.lastIndexOf(QUOTE, this.startOf(value) - 1);
    let first = bytes.lastIndexOf(QUOTE, last - 1);
    while (bytes[first - 1] === BACKSLASH) first = bytes.lastIndexOf(QUOTE, first - 1);
    return JSON.parse(textOf(bytes, first, last + 1));
  }

  areSame(value: number, other: number): boolean {
    return this.textOf(value) === this.textOf(other);
  }

  /** Puts the range of a string's text at `ranges[at]`. One with escapes is first written out at the end of the block. */
  placeString(value: number, ranges: Int32Array, at: number): void {
    const start = this.startOf(value) + 1;
    const end = this.endOf(value) - 1;
    const isEscaped = (this.words[value + TAG] ?? 0) & ESCAPED;
    ranges[at] = isEscaped ? this.block.length : start;
    ranges[at + 1] = isEscaped ? this.#appendUnescaped(start, end) : end;
  }

  /** The same for a value as JSON, without the spaces between its parts, so that equal values are equal text. */
  placeJson(value: number, ranges: Int32Array, at: number): void {
    const { block } = this;
    const end = this.endOf(value);
    block.reserve(end - this.startOf(value));
    const { bytes } = block;
    let to = block.length;
    let isInString = false;
    for (let from = this.startOf(value); from < end; from++) {
      const byte = bytes[from] ?? 0;
      if (byte === QUOTE) isInString = !isInString;
      if (isInString || byte > SPACE) bytes[to++] = byte;
      if (byte === BACKSLASH) bytes[to++] = bytes[++from] ?? 0;
    }
    ranges[at] = block.length;
    ranges[at + 1] = to;
    block.length = to;
  }

  #appendUnescaped(start: number, end: number): number {
    const { block } = this;
    block.reserve(end - start);
    const { bytes } = block;
    let to = block.length;
    for (let at = start; at < end; ) {
      if (bytes[at] !== BACKSLASH) bytes[to++] = bytes[at++] ?? 0;
      else if (bytes[at + 1] !== LETTER_U) {
        bytes[to++] = ESCAPES[bytes[at + 1] ?? 0] ?? 0;
        at += 2;
      } else {
        const unit = unitAt(bytes, at);
        const isPair = isHighSurrogate(unit);
        const point = isPair ? 0x10000 + ((unit & 0x3ff) << 10) + (unitAt(bytes, at + UNIT_BYTES) & 0x3ff) : unit;
        to = putUtf8(bytes, to, point);
        at += isPair ? 2 * UNIT_BYTES : UNIT_BYTES;
      }
    }
    block.length = to;
    return to;
  }
}

function putUtf8(bytes: Uint8Array, at: number, point: number): number {
  const following = Number(point >= 0x80) + Number(point >= 0x800) + Number(point >= 0x10000);
  bytes[at] = (FIRST_BYTES[following] ?? 0) | (point >> (6 * following));
  for (let next = 1; next <= following; next++) bytes[at + next] = 0x80 | ((point >> (6 * (following - next))) & 0x3f);
  return at + following + 1;
}
