import { pipeline, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { crc32, createInflateRaw } from 'node:zlib';
import type { ByteRange } from '../../infra/store/store.ts';
import { FileFault } from '../../jobs/file-findings.ts';
import { expandsTooFar, mostExpanded } from './compression.ts';

/** A file that can be read by range. */
export interface RangedFile {
  label: string;
  size: number;
  read(range: ByteRange): AsyncIterable<Uint8Array>;
}

/** What an archive's directory says of a member's bytes. It is all that is needed to read them. */
export interface ZipEntry {
  /** Of the header that precedes them. */
  offset: number;
  method: number;
  packedSize: number;
  /** Once it is unpacked. A member that turns out to be of another size fails as damaged. */
  size: number;
  crc32: number | undefined;
}

export const METHODS = { stored: 0, deflate: 8, deflate64: 9 };

const HEADER = { signature: '504b0304', bytes: 30, nameLengthAt: 26, extraLengthAt: 28 };
/** A header's name and extra fields are nearly always shorter, so one request brings it and a small member. */
const USUAL_HEADER_BYTES = 1024;
const CHUNK_BYTES = 256 * 1024;

export const damagedZip = (label: string, reason: string): FileFault =>
  new FileFault(label, 'damaged_zip', `is cut off or damaged (${reason}). Copy or write it again.`);

/** A member's bytes as the archive holds them. The requests grow, since many a reader wants only the start. */
async function* packedBytes(file: RangedFile, { offset, packedSize }: ZipEntry): AsyncGenerator<Uint8Array> {
  if (offset + HEADER.bytes > file.size) throw damagedZip(file.label, 'it starts after the end of the archive');
  const firstEnd = Math.min(file.size, offset + Math.min(CHUNK_BYTES, USUAL_HEADER_BYTES + packedSize));
  const first = await buffer(file.read({ start: offset, end: firstEnd }));
  if (first.toString('hex', 0, 4) !== HEADER.signature) throw damagedZip(file.label, 'its header is missing');
  const skip = HEADER.bytes + first.readUInt16LE(HEADER.nameLengthAt) + first.readUInt16LE(HEADER.extraLengthAt);
  const last = offset + skip + packedSize;
  if (last > file.size) throw damagedZip(file.label, 'it ends after the end of the archive');
  yield first.subarray(skip, skip + packedSize);
  for (let start = Math.max(firstEnd, offset + skip); start < last; ) {
    const end = Math.min(last, start + 2 * (start - offset));
    yield* file.read({ start, end });
    start = end;
  }
}

/** A stored or deflated member. zip.js could do this too, but only after reading the directory again, and far slower. */
export async function* inflated(file: RangedFile, entry: ZipEntry): AsyncGenerator<Uint8Array> {
  const packed = packedBytes(file, entry);
  if (entry.method === METHODS.stored || entry.packedSize === 0) return yield* packed;
  const inflating = createInflateRaw({ chunkSize: Math.min(CHUNK_BYTES, USUAL_HEADER_BYTES + entry.size) });
  try {
    yield* pipeline(Readable.from(packed, { objectMode: false }), inflating, () => {});
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw String(code).startsWith('Z_') ? damagedZip(file.label, message) : error;
  }
}

/** Passes a member's bytes on, but the last of them only if its size and checksum are as stated. */
export async function* checked(
  bytes: AsyncIterable<Uint8Array>,
  file: RangedFile,
  entry: ZipEntry,
): AsyncGenerator<Buffer> {
  if (entry.size > mostExpanded(Math.min(file.size, entry.packedSize))) throw expandsTooFar(file.label);
  let size = 0;
  let checksum = 0;
  let held: Buffer | undefined;
  for await (const chunk of bytes) {
    if (chunk.length === 0) continue;
    size += chunk.length;
    if (size > entry.size) throw damagedZip(file.label, 'it is larger than its archive says');
    checksum = crc32(chunk, checksum);
    if (held) yield held;
    held = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
  }
  if (size < entry.size) throw damagedZip(file.label, 'it is smaller than its archive says');
  if (checksum !== entry.crc32) throw damagedZip(file.label, 'its checksum does not match');
  if (held) yield held;
}
