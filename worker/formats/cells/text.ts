import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import type { ByteRange } from '../../../infra/store/store.ts';
import type { Packed } from '../../sources/compression.ts';
import { decompressed } from '../../sources/compression.ts';
import type { Coding } from '../inspection.ts';
import type { ByteBuffer } from './byte-buffer.ts';
import { Obstructed } from './rows.ts';

/** Reads on into a buffer, and says how many bytes it gave: 0 at the end. */
export type ByteSource = (bytes: Uint8Array, at: number, length: number) => number | Promise<number>;

/** Text ends with its file, with a piece of it and so with a row, or wherever a sample stops. */
export type Ending = 'file' | 'piece' | 'anywhere';

/** Some bytes of a local file, and how they become the text of rows. */
export interface LocalText extends Coding, Packed, ByteRange {
  path: string;
  /** How many bytes of the text, as UTF-8, stand above the first row. */
  skip: number;
  ends: Ending;
}

const CHUNK_BYTES = 256 * 1024;

/** Decodes bytes that follow any byte order mark. */
async function* decoded(
  bytes: AsyncIterable<Buffer> | Buffer[],
  encoding: string,
  whole: boolean,
): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
  let lines = 0;
  const decode = (chunk?: Buffer) => {
    try {
      // Without `stream`, Node 20 reads windows-1252 as Latin-1 and gets € wrong.
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      const [sound = ''] = new TextDecoder(encoding)
        .decode(chunk)
        .replace(/^\ufffd+/, '')
        .split('\ufffd');
      throw new Obstructed('encoding', lines + sound.split(/\r\n?|\n/).length - 1);
    }
  };
  for await (const chunk of bytes) {
    const text = decode(chunk);
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
    yield Buffer.from(text);
  }
  if (whole) decode();
}

/** Bytes that are already in memory, as UTF-8. Unless they are `whole`, they may end within a character. */
export async function asUtf8(bytes: Buffer, encoding: string, whole: boolean): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of decoded([bytes], encoding, whole)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

async function* skipping(bytes: AsyncIterable<Buffer>, amount: number): AsyncGenerator<Buffer> {
  let left = amount;
  for await (const chunk of bytes) {
    if (left < chunk.length) yield chunk.subarray(left);
    left = Math.max(0, left - chunk.length);
  }
}

/** Stored bytes as UTF-8, from the first row on. */
export function rowBytes(
  stored: AsyncIterable<Buffer>,
  text: Omit<LocalText, 'path' | 'start' | 'end' | 'ends'>,
  signal?: AbortSignal,
): AsyncGenerator<Buffer> {
  const bytes = skipping(decompressed(stored, text, signal), text.bom);
  return skipping(text.encoding === 'utf-8' ? bytes : decoded(bytes, text.encoding, true), text.skip);
}

/** The first bytes of a stream, and whether they are all. */
export async function firstBytes(
  chunks: AsyncIterable<Buffer>,
  most: number,
): Promise<{ bytes: Buffer; whole: boolean }> {
  const taken: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    taken.push(chunk);
    length += chunk.length;
    if (length > most) return { bytes: Buffer.concat(taken, most), whole: false };
  }
  return { bytes: Buffer.concat(taken), whole: true };
}

export function sourceOf(chunks: AsyncIterator<Buffer> | Iterator<Buffer>): ByteSource {
  let left: Buffer = Buffer.alloc(0);
  return async (bytes, at, length) => {
    while (left.length === 0) {
      const next = await chunks.next();
      if (next.done) return 0;
      left = next.value;
    }
    const copied = left.copy(bytes, at, 0, Math.min(length, left.length));
    left = left.subarray(copied);
    return copied;
  };
}

/** Reads on until the block has this length. True if the source has ended before. */
export async function readInto(block: ByteBuffer, source: ByteSource, length: number): Promise<boolean> {
  block.reserve(length - block.length);
  while (block.length < length) {
    const read = await source(block.bytes, block.length, length - block.length);
    if (read === 0) return true;
    block.length += read;
  }
  return false;
}

export function openText(text: LocalText): { source: ByteSource; close(): unknown } {
  const { path, start, end } = text;
  if (text.compression || text.encoding !== 'utf-8') {
    const chunks = rowBytes(createReadStream(path, { start, end: end - 1, highWaterMark: CHUNK_BYTES }), text);
    return { source: sourceOf(chunks), close: () => chunks.return(undefined) };
  }
  const descriptor = openSync(path, 'r');
  let position = start + text.bom + text.skip;
  const source: ByteSource = (bytes, at, length) => {
    const read = readSync(descriptor, bytes, at, Math.min(length, end - position), position);
    position += read;
    return read;
  };
  return { source, close: () => closeSync(descriptor) };
}
