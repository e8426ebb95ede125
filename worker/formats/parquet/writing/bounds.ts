import type { ColumnType } from '../../../../jobs/types/column-type.ts';
import { ByteBuffer } from '../../cells/byte-buffer.ts';
import type { Statistics } from '../footer.ts';
import { extremesFor, type FindExtremes } from './extremes.ts';

const LONGEST_BOUND = 256;

/** The least and the greatest value of a column chunk, from its values in their plain encoding. */
export class Bounds {
  readonly #type: ColumnType;
  /** The bytes of a value; 0 for text. */
  readonly #size: number;
  readonly #findExtremes: FindExtremes;
  /** The extremes of each page so far, in the same encoding. */
  readonly #candidates = new ByteBuffer(64);
  #isOrdered = true;

  constructor(type: ColumnType, size: number) {
    this.#type = type;
    this.#size = size;
    this.#findExtremes = extremesFor(type, size);
  }

  clear(): void {
    this.#candidates.length = 0;
    this.#isOrdered = true;
  }

  add(values: ByteBuffer): void {
    const places = values.length > 0 ? this.#extremesOf(values) : [];
    this.#isOrdered &&= places !== undefined;
    for (const place of places ?? []) {
      // One byte more than a bound may have shows that it was cut.
      const length = this.#size || 4 + Math.min(LONGEST_BOUND + 1, values.view.getInt32(place, true));
      const at = this.#candidates.length;
      this.#candidates.append(values.bytes.subarray(place, place + length));
      if (this.#size === 0) this.#candidates.view.setInt32(at, length - 4, true);
    }
  }

  #extremesOf({ view, length }: ByteBuffer): [least: number, greatest: number] | undefined {
    const found = { least: 0, greatest: 0 };
    return this.#findExtremes(view, length, found) ? [found.least, found.greatest] : undefined;
  }

  statistics(): Statistics {
    const { view, bytes, length } = this.#candidates;
    const places = this.#isOrdered && length > 0 ? this.#extremesOf(this.#candidates) : undefined;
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
