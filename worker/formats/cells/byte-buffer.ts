/** Bytes are read and copied in words, so this many may be touched past the last one that counts. */
export const OVERHANG = 16;
/** Up to this length, copying in words beats a call into the runtime. */
const SHORT_BYTES = 128;

const MOST_BYTES_OF_A_UNIT = 3;
const ENCODER = new TextEncoder();

const LOW_BYTES = Int32Array.of(0, 0xff, 0xffff, 0xffffff, -1);

const allocate = (size: number) => new Uint8Array(Buffer.allocUnsafeSlow(size).buffer);

/** Bytes that are added to at their end. `bytes` and `view` are replaced when it grows. */
export class ByteBuffer {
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
    if (needed <= this.bytes.length) return;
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

/** Copies a range, and may write up to sixteen bytes past its end. A loop that runs once is cheaper than an exact one. */
export function copyBytes(from: DataView, start: number, end: number, to: DataView, at: number): void {
  if (end - start > SHORT_BYTES) {
    new Uint8Array(to.buffer).set(new Uint8Array(from.buffer, start, end - start), at);
    return;
  }
  for (let done = 0; done < end - start; done += 16) {
    // All loads come first, since V8 checks both views again after every store.
    const first = from.getInt32(start + done, true);
    const second = from.getInt32(start + done + 4, true);
    const third = from.getInt32(start + done + 8, true);
    const fourth = from.getInt32(start + done + 12, true);
    to.setInt32(at + done, first, true);
    to.setInt32(at + done + 4, second, true);
    to.setInt32(at + done + 8, third, true);
    to.setInt32(at + done + 12, fourth, true);
  }
}

/** A mask for the first bytes of a word. It has no branch, since lengths cannot be foreseen. */
export const lowBytes = (amount: number): number => LOW_BYTES[Math.min(4, Math.max(0, amount))] ?? 0;

/** The next four bytes, with those from `end` on as zeros. */
export function wordAt(view: DataView, at: number, end: number): number {
  return view.getInt32(at, true) & lowBytes(end - at);
}

/** The array itself if it has this length, or else a longer one that starts the same. */
export function withRoom(array: Int32Array, length: number): Int32Array {
  if (length <= array.length) return array;
  const larger = new Int32Array(Math.max(length, 2 * array.length));
  larger.set(array);
  return larger;
}

export const repeated = (byte: number): number => Math.imul(byte, 0x01010101);

/** Has the top bit set in the first byte of the word that equals those of `pattern`, if one does. Later bytes may be set too. */
export function equalBytes(word: number, pattern: number): number {
  const difference = word ^ pattern;
  return (difference - 0x01010101) & ~difference & 0x80808080;
}

/** The same for a byte that is below those of `pattern`, which are ASCII. */
export const lowerBytes = (word: number, pattern: number): number => (word - pattern) & ~word & 0x80808080;

/** Which byte of a word is the first with its top bit set. */
export const firstMarked = (marks: number): number => (31 - Math.clz32(marks & -marks)) >> 3;
