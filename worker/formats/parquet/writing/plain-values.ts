import { ABSENT } from '../../../../jobs/cells/cell-parser.ts';
import { type ByteBuffer, copyBytes } from '../../cells/byte-buffer.ts';
import type { Vector } from '../../cells/column-reader.ts';

// Parquet's encodings of values, levels and indexes.

/** Text is its length in four bytes, and then its bytes. */
export const putText = (from: DataView, start: number, end: number, out: ByteBuffer): void => {
  out.reserve(4 + end - start);
  const { view, length } = out;
  out.length = length + 4 + end - start;
  view.setInt32(length, end - start, true);
  copyBytes(from, start, end, view, length + 4);
};

/** Gives the number of the texts that are not null. */
export function putTexts(from: DataView, { ranges }: Vector, rows: number, out: ByteBuffer): number {
  let present = 0;
  for (let entry = 0; entry < 2 * rows; entry += 2) {
    const start = ranges[entry] ?? ABSENT;
    if (start === ABSENT) continue;
    putText(from, start, ranges[entry + 1] ?? 0, out);
    present++;
  }
  return present;
}

function putVarint(value: number, out: ByteBuffer): void {
  out.reserve(5);
  let rest = value;
  for (; rest >= 0x80; rest >>>= 7) out.bytes[out.length++] = (rest & 0x7f) | 0x80;
  out.bytes[out.length++] = rest;
}

/** Packs numbers of up to 24 bits, the lowest bit first, and fills up to a multiple of eight of them. */
export function putBits(values: ArrayLike<number>, count: number, width: number, out: ByteBuffer): void {
  const size = Math.ceil(count / 8) * width;
  out.reserve(size);
  const { view, bytes } = out;
  let at = out.length;
  out.length += size;
  bytes.fill(0, at, out.length);
  let held = 0;
  let bits = 0;
  for (let next = 0; next < count; next++) {
    held |= (values[next] ?? 0) << bits;
    bits += width;
    view.setInt32(at, held, true);
    at += bits >> 3;
    held >>= bits & ~7;
    bits &= 7;
  }
}

/** One bit-packed run of the hybrid encoding, in which levels and dictionary indexes are stored. */
export function putPackedRun(values: ArrayLike<number>, count: number, width: number, out: ByteBuffer): void {
  putVarint(2 * Math.ceil(count / 8) + 1, out);
  putBits(values, count, width, out);
}

/** The levels of a page, behind their length. `only` is the one level that all have, if that is known. */
export function putLevels(
  levels: Int32Array,
  count: number,
  highest: number,
  only: number | undefined,
  out: ByteBuffer,
): void {
  out.reserve(16);
  const start = out.length;
  out.length += 4;
  if (only === undefined) putPackedRun(levels, count, 32 - Math.clz32(highest), out);
  else {
    putVarint(2 * count, out);
    out.bytes[out.length++] = only;
  }
  out.view.setInt32(start, out.length - start - 4, true);
}
