import { buffer } from 'node:stream/consumers';
import type { FileEntry } from '@zip.js/zip.js';
import type { ByteRange, Pinned, Store } from '../../infra/store/store.ts';
import { FileFault } from '../../jobs/file-findings.ts';
import { expandsTooFar, mostExpanded } from './compression.ts';

/** A file that can be read by range. */
export interface RangedFile {
  label: string;
  size: number;
  read(range: ByteRange): AsyncIterable<Uint8Array>;
}

export interface ZipMember {
  /** As the archive has it. It may hold `..`, and must never become a path on a disk. */
  name: string;
  /** Once it is unpacked. A member that turns out to be larger fails as damaged. */
  size: number;
  packedSize: number;
  crc32: number | undefined;
  isEncrypted: boolean;
  /** Its checksum is compared after the last byte, so only a reader that goes on to the end can trust what it has read. */
  read(): AsyncGenerator<Buffer>;
}

export function rangedFile(store: Store, file: Pinned & { label: string }, signal?: AbortSignal): RangedFile {
  return { label: file.label, size: file.size, read: (range) => store.read(file, range, signal) };
}

export const startsAsZip = (start: Buffer): boolean => /^504b(0304|0506)/.test(start.toString('hex', 0, 4));

/** It is loaded only when a run meets a zip. */
export async function zipLibrary() {
  const library = await import('@zip.js/zip.js/lib/zip-core-native.js');
  // Otherwise a third member waits until one of two others has been read to its end.
  library.configure({ useWebWorkers: false, maxWorkers: Number.MAX_SAFE_INTEGER });
  return library;
}

/** The files in a zip archive, from its directory. Nothing else is read until a member is. */
export async function openZip(file: RangedFile): Promise<ZipMember[]> {
  const { Reader, ZipReader } = await zipLibrary();
  // The library may wrap what the store throws, and a failure of the store is no fault of the file.
  let storeFailure: unknown;
  async function* bytesAt(start: number, length: number): AsyncGenerator<Uint8Array> {
    const end = Math.min(file.size, start + length);
    try {
      if (start >= 0 && start < end) for await (const chunk of file.read({ start, end })) yield chunk;
    } catch (error) {
      storeFailure = error;
      throw error;
    }
  }
  const explained = (error: unknown) => storeFailure ?? damagedZip(file.label, error);

  class RangeReader extends Reader<undefined> {
    override size = file.size;

    override async readUint8Array(start: number, length: number): Promise<Uint8Array> {
      // A copy, since the library takes a view's whole buffer for its content.
      return new Uint8Array(await buffer(bytesAt(start, length)));
    }

    /** One request for a whole member, where the library would make one for each chunk. */
    override createReadable({ offset = 0, size = file.size } = {}) {
      return streamOf(bytesAt(offset, size));
    }
  }

  const options = { checkCrc32: true, filenameValidation: 'tolerant' } as const;
  const entries = await new ZipReader(new RangeReader(undefined), options).getEntries().catch((error) => {
    throw explained(error);
  });
  return entries
    .filter((entry): entry is FileEntry => !entry.directory)
    .map((entry) => ({
      name: entry.filename,
      size: entry.uncompressedSize,
      packedSize: entry.compressedSize,
      crc32: entry.crc32,
      isEncrypted: entry.encrypted,
      read: () => unpacked(file, entry, explained),
    }));
}

export function streamOf(chunks: AsyncGenerator<Uint8Array>): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: async () => void (await chunks.return(undefined)),
  });
}

async function* unpacked(
  file: RangedFile,
  entry: FileEntry,
  explained: (error: unknown) => unknown,
): AsyncGenerator<Buffer> {
  if (entry.uncompressedSize > mostExpanded(Math.min(file.size, entry.compressedSize))) throw expandsTooFar(file.label);
  let fail: (error: unknown) => void = () => {};
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
    start(controller) {
      fail = (error) => controller.error(error);
    },
  });
  const written = entry.getData(writable);
  // A failure before the first byte leaves the stream open.
  written.catch(fail);
  let size = 0;
  try {
    for await (const chunk of readable) {
      size += chunk.length;
      if (size > entry.uncompressedSize) throw new Error('a member is larger than it says');
      yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    }
    await written;
  } catch (error) {
    throw explained(error);
  }
}

function damagedZip(label: string, error: unknown): FileFault {
  const reason = error instanceof Error ? error.message : String(error);
  return new FileFault(label, 'damaged_zip', `is cut off or damaged (${reason}). Copy or write it again.`);
}
