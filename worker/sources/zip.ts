import { buffer } from 'node:stream/consumers';
import type { FileEntry } from '@zip.js/zip.js';
import type { Pinned, Store } from '../../infra/store/store.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import { LIMITS } from '../../jobs/limits.ts';
import { withCommas } from '../../jobs/wording.ts';
import { checked, damagedZip, inflated, METHODS, type RangedFile, type ZipEntry } from './zip-unpack.ts';

export type { RangedFile };

export interface ZipMember extends ZipEntry {
  /** As the archive has it. It may hold `..`, and must never become a path on a disk. */
  name: string;
  isEncrypted: boolean;
  isLink: boolean;
  /** Its checksum is compared at the end, so only a reader that goes on to there can trust what it has read. */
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
  const { Reader, ZipReader, WARNING_PREPENDED_DATA, WARNING_TRAILING_CENTRAL_DIRECTORY_DATA } = await zipLibrary();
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
  const explained = (error: unknown) =>
    storeFailure ?? (error instanceof UnionyardError ? error : damagedZip(file.label, (error as Error).message));

  class RangeReader extends Reader<undefined> {
    override size = file.size;

    override async readUint8Array(start: number, length: number): Promise<Uint8Array> {
      if (length > LIMITS.zipDirectoryBytes && start + length <= file.size)
        throw overLimit(file.label, `a directory of more than ${LIMITS.zipDirectoryBytes / 2 ** 20} MiB`);
      // A copy, since the library takes a view's whole buffer for its content.
      return new Uint8Array(await buffer(bytesAt(start, length)));
    }

    /** One request for a whole member, where the library would make one for each chunk. */
    override createReadable({ offset = 0, size = file.size } = {}) {
      return streamOf(bytesAt(offset, size));
    }
  }

  const reader = new ZipReader(new RangeReader(undefined), { filenameValidation: 'tolerant' });
  const members: ZipMember[] = [];
  let stated = 0;
  const onprogress = (_: number, total: number) => {
    stated = total;
  };
  try {
    for await (const entry of reader.getEntriesGenerator({ onprogress })) {
      if (stated > LIMITS.zipMembers) throw overLimit(file.label, `more than ${withCommas(LIMITS.zipMembers)} members`);
      if (!entry.directory) members.push(memberOf(file, entry, explained));
    }
  } catch (error) {
    throw explained(error);
  }
  // What is left of an archive that was cut off may end with the directory of one within it.
  const doubts = [WARNING_PREPENDED_DATA, WARNING_TRAILING_CENTRAL_DIRECTORY_DATA];
  if (reader.warnings?.some(({ reason }) => doubts.includes(reason)))
    throw damagedZip(file.label, 'its directory does not account for all of it');
  return members;
}

function overLimit(label: string, what: string): UnionyardError {
  const message = `${label} has ${what}, which is the limit for an archive. Unpack it first.`;
  return new UnionyardError('limit', diagnostic('zip_too_large', message, { file: label }));
}

const isUsual = ({ method }: ZipEntry) => method === METHODS.stored || method === METHODS.deflate;

function memberOf(file: RangedFile, found: FileEntry, explained: (error: unknown) => unknown): ZipMember {
  const entry = {
    offset: found.offset,
    method: found.compressionMethod,
    packedSize: found.compressedSize,
    size: found.uncompressedSize,
    crc32: found.crc32,
  };
  const bytes = () => (isUsual(entry) ? inflated(file, entry) : unpacked(found, explained));
  const read = () => checked(bytes(), file, entry);
  return { ...entry, name: found.filename, isEncrypted: found.encrypted, isLink: found.symlink, read };
}

/** The bytes of a member that was listed earlier, perhaps by another process. */
export async function* readZipEntry(file: RangedFile, entry: ZipEntry): AsyncGenerator<Buffer> {
  if (isUsual(entry)) return yield* checked(inflated(file, entry), file, entry);
  yield* must((await openZip(file)).find(({ offset }) => offset === entry.offset)).read();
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

/** For Deflate64, which Windows chooses for large files, and which Node cannot read. */
async function* unpacked(entry: FileEntry, explained: (error: unknown) => unknown): AsyncGenerator<Uint8Array> {
  let fail: (error: unknown) => void = () => {};
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
    start(controller) {
      fail = (error) => controller.error(error);
    },
  });
  const written = entry.getData(writable);
  // A failure before the first byte leaves the stream open.
  written.catch(fail);
  try {
    yield* readable;
    await written;
  } catch (error) {
    throw explained(error);
  }
}
