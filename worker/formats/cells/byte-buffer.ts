import type { CellBytes } from '../../../jobs/cells/cell-bytes.ts';
import { OVERHANG } from '../../../jobs/cells/words.ts';

/** Up to this length, copying in words beats a call into the runtime. */
const SHORT_BYTES = 128;

const MOST_BYTES_OF_A_UNIT = 3;
const ENCODER = new TextEncoder();

const allocate = (size: number) => new Uint8Array(Buffer.allocUnsafeSlow(size).buffer);

/** Bytes that are added to at their end. `bytes` and `view` are replaced when it grows. */
export class ByteBuffer implements CellBytes {
  /** No `Buffer`, because the parsers run slower once they have met two kinds of array. */
  bytes: Uint8Array;
  view: DataView;
  length = 0;

  constructor(capacity: number) {
    this.bytes = allocate(capacity + OVERHANG);
    this.view = new DataView(this.bytes.buffer);
  }

  get filled(): Buffer {
    return Buffer.from(this.bytes.buffer, 0, this.length);
  }

  /** Makes room for this many more bytes. */
  reserve(more: number): void {
    const needed = this.length + more + OVERHANG;
    if (needed > this.bytes.length) this.#grow(needed);
  }

  #grow(needed: number): void {
    const larger = allocate(Math.max(needed, Math.ceil(this.bytes.length * 1.5)));
    larger.set(this.bytes.subarray(0, this.length));
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }

  append(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  /** As UTF-8. Short ASCII, which most cells are, is copied without a call into the runtime. */
  appendText(text: string): void {
    this.reserve(MOST_BYTES_OF_A_UNIT * text.length);
    const { bytes, length } = this;
    let at = 0;
    if (text.length <= SHORT_BYTES)
      for (; at < text.length && text.charCodeAt(at) < 0x80; at++) bytes[length + at] = text.charCodeAt(at);
    this.length += at === text.length ? at : ENCODER.encodeInto(text, bytes.subarray(length)).written;
  }
}

/** All loads come first, since V8 checks both views again after every store. */
const copySixteen = (from: DataView, start: number, to: DataView, at: number): void => {
  const first = from.getInt32(start, true);
  const second = from.getInt32((start + 4) | 0, true);
  const third = from.getInt32((start + 8) | 0, true);
  const fourth = from.getInt32((start + 12) | 0, true);
  to.setInt32(at, first, true);
  to.setInt32((at + 4) | 0, second, true);
  to.setInt32((at + 8) | 0, third, true);
  to.setInt32((at + 12) | 0, fourth, true);
};

/** Copies a range, and may write up to sixteen bytes past its end. Most are copied without entering a loop. */
export const copyBytes = (from: DataView, start: number, end: number, to: DataView, at: number): void => {
  copySixteen(from, start, to, at);
  if (end - start > SHORT_BYTES) copyLong(from, start, end, to, at);
  else for (let done = 16; done < end - start; done += 16) copySixteen(from, start + done, to, at + done);
};

function copyLong(from: DataView, start: number, end: number, to: DataView, at: number): void {
  new Uint8Array(to.buffer).set(new Uint8Array(from.buffer, start, end - start), at);
}

/** The array itself if it has this length, or else a longer one that starts the same. */
export function withRoom(array: Int32Array, length: number): Int32Array {
  if (length <= array.length) return array;
  const larger = new Int32Array(Math.max(length, 2 * array.length));
  larger.set(array);
  return larger;
}
