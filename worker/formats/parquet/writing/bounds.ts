import type { ColumnType } from '../../../../jobs/types/column-type.ts';
import type { ByteBuffer } from '../../cells/byte-buffer.ts';
import type { Statistics } from '../footer.ts';

/** Where the least and the greatest of some plain values lie; nothing if they have no order. */
type Extremes = (view: DataView, length: number) => [least: number, greatest: number] | undefined;

const LONGEST_BOUND = 256;
/** For a text shorter than a prefix, what divides away the bytes that follow it. */
const UNUSED = Float64Array.from({ length: 6 }, (_, length) => 2 ** (48 - 8 * length));
const SIGN_BIT = 1 << 31;

/** Compares two texts that each stand behind their length. */
function compareTexts(view: DataView, a: number, b: number): number {
  const lengthA = view.getInt32(a, true);
  const lengthB = view.getInt32(b, true);
  const shared = Math.min(lengthA, lengthB);
  for (let at = 0; at < shared; at += 4) {
    const unused = shared - at < 4 ? 8 * (4 - shared + at) : 0;
    const wordA = view.getInt32(a + 4 + at) >> unused;
    const wordB = view.getInt32(b + 4 + at) >> unused;
    if (wordA !== wordB) return wordA >>> 0 < wordB >>> 0 ? -1 : 1;
  }
  return lengthA - lengthB;
}

/** The first six bytes of a text as a number, which sorts as they do. */
function prefixOf(view: DataView, at: number): number {
  const length = view.getInt32(at, true);
  const first = view.getUint32(at + 4) * 0x10000 + view.getUint16(at + 8);
  return length >= 6 ? first : Math.floor(first / (UNUSED[length] ?? 1)) * (UNUSED[length] ?? 1);
}

const textExtremes: Extremes = (view, length) => {
  let least = 0;
  let greatest = 0;
  let leastPrefix = prefixOf(view, 0);
  let greatestPrefix = leastPrefix;
  for (let at = 0; at < length; at += 4 + view.getInt32(at, true)) {
    const prefix = prefixOf(view, at);
    if (prefix >= greatestPrefix && compareTexts(view, at, greatest) > 0) {
      greatest = at;
      greatestPrefix = prefix;
    } else if (prefix <= leastPrefix && compareTexts(view, at, least) < 0) {
      least = at;
      leastPrefix = prefix;
    }
  }
  return [least, greatest];
};

/** Integers of 4 or 8 bytes. Flipping the sign bit makes an unsigned word compare as a signed one. */
function integerExtremes(view: DataView, length: number, size: number, flip: number): ReturnType<Extremes> {
  let [least, leastHigh, leastLow] = [0, 0x7fffffff, 0x7fffffff];
  let [greatest, greatestHigh, greatestLow] = [0, SIGN_BIT, SIGN_BIT];
  for (let at = 0; at < length; at += size) {
    const high = view.getInt32(at + size - 4, true) ^ flip;
    const low = view.getInt32(at, true) ^ SIGN_BIT;
    if (high < leastHigh || (high === leastHigh && low <= leastLow)) {
      least = at;
      leastHigh = high;
      leastLow = low;
    }
    if (high > greatestHigh || (high === greatestHigh && low >= greatestLow)) {
      greatest = at;
      greatestHigh = high;
      greatestLow = low;
    }
  }
  return [least, greatest];
}

/** Values of 16 bytes, with the highest first. */
function wideExtremes(view: DataView, length: number, flip: number): ReturnType<Extremes> {
  const isBelow = (a: number, b: number) => {
    let word = 0;
    while (word < 12 && view.getInt32(a + word) === view.getInt32(b + word)) word += 4;
    const mask = word === 0 ? flip : SIGN_BIT;
    return (view.getInt32(a + word) ^ mask) < (view.getInt32(b + word) ^ mask);
  };
  let least = 0;
  let greatest = 0;
  for (let at = 16; at < length; at += 16) {
    if (isBelow(at, least)) least = at;
    else if (isBelow(greatest, at)) greatest = at;
  }
  return [least, greatest];
}

/** Readers disagree on where NaN sorts, so a chunk that holds one gets no bounds. */
function floatingExtremes(view: DataView, length: number, size: number): ReturnType<Extremes> {
  const values =
    size === 8 ? new Float64Array(view.buffer, 0, length / 8) : new Float32Array(view.buffer, 0, length / 4);
  let least = 0;
  let greatest = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at] ?? 0;
    if (Number.isNaN(value)) return undefined;
    if (value < (values[least] ?? 0)) least = at;
    else if (value > (values[greatest] ?? 0)) greatest = at;
  }
  return [least * size, greatest * size];
}

function extremesFor(type: ColumnType, size: number): Extremes {
  if (size === 0) return textExtremes;
  if (type.kind === 'float' || type.kind === 'double') return (view, length) => floatingExtremes(view, length, size);
  const flip = type.kind === 'uuid' || (type.kind === 'integer' && !type.signed) ? SIGN_BIT : 0;
  return size === 16
    ? (view, length) => wideExtremes(view, length, flip)
    : (view, length) => integerExtremes(view, length, size, flip);
}

/** The least and the greatest value of a column chunk, from its values in their plain encoding. */
export class Bounds {
  readonly #type: ColumnType;
  /** The bytes of a value; 0 for text. */
  readonly #size: number;
  readonly #extremes: Extremes;
  /** The extremes of each page so far, in the same encoding. */
  readonly #candidates: ByteBuffer;
  #isOrdered = true;

  constructor(type: ColumnType, size: number, candidates: ByteBuffer) {
    this.#type = type;
    this.#size = size;
    this.#extremes = extremesFor(type, size);
    this.#candidates = candidates;
    candidates.length = 0;
  }

  add(values: ByteBuffer): void {
    const places = values.length > 0 ? this.#extremes(values.view, values.length) : [];
    this.#isOrdered &&= places !== undefined;
    for (const place of places ?? []) {
      // One byte more than a bound may have shows that it was cut.
      const length = this.#size || 4 + Math.min(LONGEST_BOUND + 1, values.view.getInt32(place, true));
      const at = this.#candidates.length;
      this.#candidates.append(values.bytes.subarray(place, place + length));
      if (this.#size === 0) this.#candidates.view.setInt32(at, length - 4, true);
    }
  }

  statistics(): Statistics {
    const { view, bytes, length } = this.#candidates;
    const places = this.#isOrdered && length > 0 ? this.#extremes(view, length) : undefined;
    if (!places) return {};
    const valueAt = (at: number) =>
      Buffer.from(
        this.#size ? bytes.subarray(at, at + this.#size) : bytes.subarray(at + 4, at + 4 + view.getInt32(at, true)),
      );
    const [min, max] = [valueAt(places[0]), valueAt(places[1])];
    if (this.#type.kind === 'boolean') return { min: min.subarray(0, 1), max: max.subarray(0, 1) };
    if (this.#type.kind === 'float' || this.#type.kind === 'double')
      return { min: withZeroSign(min, 0x80), max: withZeroSign(max, 0) };
    return { ...lowerBound(min), ...upperBound(max) };
  }
}

/** The format wants a lower bound of zero written as -0, and an upper one as +0. */
function withZeroSign(value: Buffer, sign: number): Buffer {
  const isZero = value.every((byte, at) => (at === value.length - 1 ? byte & 0x7f : byte) === 0);
  return isZero ? value.fill(sign, value.length - 1) : value;
}

/** A long text is cut before or at an ASCII character, so that what is left is still UTF-8. */
const lastAscii = (value: Buffer) => value.subarray(0, LONGEST_BOUND).findLastIndex((byte) => byte < 0x7f);

function lowerBound(min: Buffer): Statistics {
  const minExact = min.length <= LONGEST_BOUND;
  return { min: minExact ? min : min.subarray(0, lastAscii(min) + 1), minExact };
}

function upperBound(max: Buffer): Statistics {
  if (max.length <= LONGEST_BOUND) return { max, maxExact: true };
  const last = lastAscii(max);
  return last < 0 ? {} : { max: max.subarray(0, last + 1).fill((max[last] ?? 0) + 1, last), maxExact: false };
}
