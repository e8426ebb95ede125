import type { ColumnType } from '../../../../jobs/types/column-type.ts';

/** Where the least and the greatest of some plain values lie. */
export interface Extremes {
  least: number;
  greatest: number;
}

/** Fills in `found`, which starts with the first value as both. False if the values have no order. */
export type FindExtremes = (view: DataView, length: number, found: Extremes) => boolean;

const SIGN_BIT = 1 << 31;
const PREFIX_BYTES = 6;
const ABOVE_PREFIXES = 2 ** 48;

/** Compares two texts that each stand behind their length. */
function compareTexts(view: DataView, a: number, b: number): number {
  const lengthA = view.getInt32(a, true);
  const lengthB = view.getInt32(b, true);
  const shared = Math.min(lengthA, lengthB);
  for (let at = 0; at < shared; at += 4) {
    const unused = shared - at < 4 ? 8 * (4 - shared + at) : 0;
    const wordA = (view.getInt32(a + 4 + at) ^ SIGN_BIT) >> unused;
    const wordB = (view.getInt32(b + 4 + at) ^ SIGN_BIT) >> unused;
    if (wordA !== wordB) return wordA < wordB ? -1 : 1;
  }
  return lengthA - lengthB;
}

const textExtremes: FindExtremes = (view, length, found) => {
  // The first six bytes of a text, as a number, sort as they do. It is surely no extreme if they lie between these.
  let leastPrefix = ABOVE_PREFIXES;
  let greatestPrefix = -ABOVE_PREFIXES;
  for (let at = 0, size = 0; at < length; at = (at + 4 + size) | 0) {
    size = view.getInt32(at, true);
    const prefix = (view.getInt32(at + 4) ^ SIGN_BIT) * 0x10000 + view.getUint16(at + 8);
    const isShort = size < PREFIX_BYTES;
    if (isShort || prefix >= greatestPrefix) {
      if (compareTexts(view, at, found.greatest) > 0) found.greatest = at;
      if (!isShort) greatestPrefix = prefix;
    }
    if (isShort || prefix <= leastPrefix) {
      if (compareTexts(view, at, found.least) < 0) found.least = at;
      if (!isShort) leastPrefix = prefix;
    }
  }
  return true;
};

/** Integers of 4 or 8 bytes. Flipping the sign bit makes an unsigned word compare as a signed one. */
function integerExtremes(view: DataView, length: number, found: Extremes, size: number, flip: number): boolean {
  let leastHigh = 0x7fffffff;
  let leastLow = 0x7fffffff;
  let greatestHigh = SIGN_BIT;
  let greatestLow = SIGN_BIT;
  for (let at = 0; at < length; at += size) {
    const high = view.getInt32(at + size - 4, true) ^ flip;
    const low = view.getInt32(at, true) ^ SIGN_BIT;
    if (high < leastHigh || (high === leastHigh && low <= leastLow)) {
      found.least = at;
      leastHigh = high;
      leastLow = low;
    }
    if (high > greatestHigh || (high === greatestHigh && low >= greatestLow)) {
      found.greatest = at;
      greatestHigh = high;
      greatestLow = low;
    }
  }
  return true;
}

/** Values of 16 bytes, with the highest first. */
function wideExtremes(view: DataView, length: number, found: Extremes, flip: number): boolean {
  const isBelow = (a: number, b: number) => {
    let word = 0;
    while (word < 12 && view.getInt32(a + word) === view.getInt32(b + word)) word += 4;
    const mask = word === 0 ? flip : SIGN_BIT;
    return (view.getInt32(a + word) ^ mask) < (view.getInt32(b + word) ^ mask);
  };
  for (let at = 16; at < length; at += 16) {
    if (isBelow(at, found.least)) found.least = at;
    else if (isBelow(found.greatest, at)) found.greatest = at;
  }
  return true;
}

/** Readers disagree on where NaN sorts, so a chunk that holds one gets no bounds. */
function floatingExtremes(view: DataView, length: number, found: Extremes, size: number): boolean {
  let least = Number.POSITIVE_INFINITY;
  let greatest = Number.NEGATIVE_INFINITY;
  for (let at = 0; at < length; at += size) {
    const value = size === 8 ? view.getFloat64(at, true) : view.getFloat32(at, true);
    if (Number.isNaN(value)) return false;
    if (value < least) {
      found.least = at;
      least = value;
    }
    if (value > greatest) {
      found.greatest = at;
      greatest = value;
    }
  }
  return true;
}

/** `size` is that of a value, or 0 for text. */
export function extremesFor(type: ColumnType, size: number): FindExtremes {
  if (size === 0) return textExtremes;
  if (type.kind === 'float' || type.kind === 'double')
    return (view, length, found) => floatingExtremes(view, length, found, size);
  const flip = type.kind === 'uuid' || (type.kind === 'integer' && !type.signed) ? SIGN_BIT : 0;
  return size === 16
    ? (view, length, found) => wideExtremes(view, length, found, flip)
    : (view, length, found) => integerExtremes(view, length, found, size, flip);
}
