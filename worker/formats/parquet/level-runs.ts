import { DamagedPage } from './page-reading.ts';

/** A number of this many bits can be read as one word, at whichever bit of a byte it starts. */
const MOST_BITS = 24;

/** Some bytes of a block, which may be read a word past their end. */
export interface Stretch {
  view: DataView;
  start: number;
  end: number;
}

/**
 * Fills `numbers` from the encoding of levels and dictionary indexes: runs that are repeated, or packed by eight. True if
 * they are one repeated run.
 */
export function readRuns({ view, start, end }: Stretch, width: number, numbers: Int32Array): boolean {
  if (width > MOST_BITS) throw new DamagedPage('has indexes that are too wide');
  const mask = (1 << width) - 1;
  let at = start;
  for (let filled = 0; filled < numbers.length; ) {
    let header = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80 && at < end; shift += 7) {
      byte = view.getUint8(at++);
      header |= (byte & 0x7f) << shift;
    }
    const length = header >>> 1;
    const isPacked = (header & 1) === 1;
    const amount = Math.min(numbers.length - filled, isPacked ? 8 * length : length);
    const size = Math.ceil((isPacked ? amount * width : width) / 8);
    if (amount === 0 || at + size > end) throw new DamagedPage('has too few levels or indexes');
    if (isPacked) unpack(view, at, width, numbers, filled, amount);
    else numbers.fill(view.getInt32(at, true) & mask, filled, filled + amount);
    if (!isPacked && amount === numbers.length) return true;
    at += size;
    filled += amount;
  }
  return false;
}

function unpack(view: DataView, start: number, width: number, numbers: Int32Array, first: number, amount: number) {
  const mask = (1 << width) - 1;
  for (let at = first, bit = 0; at < first + amount; at++, bit += width)
    numbers[at] = (view.getInt32(start + (bit >>> 3), true) >>> (bit & 7)) & mask;
}
