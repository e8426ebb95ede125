import type { FileHandle } from 'node:fs/promises';

const WINDOW_BYTES = 16 * 1024;

/** Reads a local file from front to back, a little ahead, so that thousands of tiny chunks do not cost a call each. */
export function windowReader(handle: FileHandle): (position: number, length: number) => Promise<Buffer> {
  let window = { start: 0, bytes: Buffer.alloc(0) };
  return async (position, length) => {
    if (position < window.start || position + length > window.start + window.bytes.length) {
      const size = Math.max(length, WINDOW_BYTES);
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(size), 0, size, position);
      window = { start: position, bytes: buffer.subarray(0, bytesRead) };
    }
    return window.bytes.subarray(position - window.start, position - window.start + length);
  };
}
