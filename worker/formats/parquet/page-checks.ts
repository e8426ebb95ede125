import { open } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { diagnostic } from '../../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../../jobs/errors.ts';
import { quoted } from '../../../jobs/wording.ts';
import { measureOf } from './codecs.ts';
import { type Chunk, type Footer, leafPaths } from './footer.ts';
import { DamagedPage, inWholePages, type Page, pagesOf } from './page-reading.ts';
import { windowReader } from './window-reader.ts';

/** Where a chunk comes from. */
export interface ChunkOrigin {
  label: string;
  footer: Footer;
  leaf: number;
}

/** Bounds the memory of chunks that have been copied and still wait for their check. */
const MOST_WAITING_BYTES = 16 * 2 ** 20;
/** A page header starts with three numbers, and its checksum is a fourth. In Thrift, 0x15 announces each. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are bytes
const HEADER_WITH_CHECKSUM = /^(\x15[\x80-\xff]*[\x00-\x7f]){3}\x15/;
const HEADER_START_BYTES = 19;
const READ_BYTES = 8 * 2 ** 20;

function explained(error: unknown, { label, footer, leaf }: ChunkOrigin): unknown {
  if (!(error instanceof DamagedPage)) return error;
  const column = quoted(leafPaths(footer.columns)[leaf]?.[0] ?? '');
  const message = `${label} is damaged: a page of the column ${column} ${error.message}. Copy or write it again.`;
  return new UnionyardError('bad_data', diagnostic('damaged_page', message, { file: label, column }), { cause: error });
}

function checkSum({ header, body }: Page): void {
  if (header.field_4 !== undefined && header.field_4 >>> 0 !== crc32(body))
    throw new DamagedPage('does not match its checksum');
}

async function checkSize({ header, body }: Page, codec: number): Promise<void> {
  const v2 = header.field_8;
  // A version 2 page keeps its levels before its values, and never compresses them.
  const levels = v2 ? v2.field_5 + v2.field_6 : 0;
  const [packed, size] = [body.subarray(levels), header.field_2 - levels];
  const measure = v2?.field_7 === false || packed.length === 0 ? undefined : await measureOf(codec);
  const found = measure ? await measure(packed, size).catch(() => undefined) : packed.length;
  if (found !== size) throw new DamagedPage('does not decompress to its stated size');
}

/** Gives the number of their values. */
async function checkPages(bytes: Buffer, codec: number): Promise<number> {
  let values = 0;
  for (const page of pagesOf(bytes)) {
    checkSum(page);
    await checkSize(page, codec);
    values += (page.header.field_5 ?? page.header.field_8)?.field_1 ?? 0;
  }
  return values;
}

function checkCount(chunk: Chunk, values: number): void {
  if (values !== Number(chunk.values)) throw new DamagedPage('has another number of values than the footer says');
}

const checkChunk = async (chunk: Chunk, bytes: Buffer) => checkCount(chunk, await checkPages(bytes, chunk.codec));

/** The bytes of a chunk, as whole pages that have been checked. */
export async function* checkedPages(
  chunk: Chunk,
  stream: AsyncIterable<Buffer>,
  origin: ChunkOrigin,
): AsyncGenerator<Buffer> {
  let values = 0;
  try {
    for await (const bytes of inWholePages(stream)) {
      values += await checkPages(bytes, chunk.codec);
      yield bytes;
    }
    checkCount(chunk, values);
  } catch (error) {
    throw explained(error, origin);
  }
}

/** Checks the pages of chunks that nothing will decode, while the copying goes on. */
export class PageChecks {
  readonly #waiting: { bytes: number; check: Promise<void> }[] = [];
  #bytes = 0;

  /** It waits only when the checks have fallen behind, and may throw for an earlier chunk. */
  async add(chunk: Chunk, bytes: Buffer, origin: ChunkOrigin): Promise<void> {
    const check = checkChunk(chunk, bytes).catch((error) => Promise.reject(explained(error, origin)));
    check.catch(() => {});
    this.#waiting.push({ bytes: bytes.length, check });
    this.#bytes += bytes.length;
    while (this.#bytes > MOST_WAITING_BYTES && this.#waiting.length > 1) await this.#awaitOldest();
  }

  async finish(): Promise<void> {
    while (this.#waiting.length > 0) await this.#awaitOldest();
  }

  async #awaitOldest(): Promise<void> {
    const oldest = this.#waiting.shift();
    this.#bytes -= oldest?.bytes ?? 0;
    await oldest?.check;
  }
}

/**
 * Checks the checksums in some columns of a local file that the engine is about to read. It notices a page that does
 * not decompress, but ignores checksums. Of a chunk without them only a few bytes are read.
 */
export async function checkSums(
  path: string,
  label: string,
  footer: Footer,
  leaves: number[],
  signal: AbortSignal,
): Promise<void> {
  const handle = await open(path, 'r');
  const read = windowReader(handle);
  async function* bytesOf({ start, end }: Chunk): AsyncGenerator<Buffer> {
    for (let at = start; at < end; at += READ_BYTES) yield await read(at, Math.min(READ_BYTES, end - at));
  }
  const hasSums = async ({ start, dataOffset }: Chunk) => {
    for (const at of new Set([start, start + dataOffset]))
      if (HEADER_WITH_CHECKSUM.test((await read(at, HEADER_START_BYTES)).toString('latin1'))) return true;
    return false;
  };
  try {
    for (const { chunks } of footer.groups) {
      signal.throwIfAborted();
      for (const leaf of leaves) {
        const chunk = must(chunks[leaf]);
        if (!(await hasSums(chunk))) continue;
        try {
          for await (const bytes of inWholePages(bytesOf(chunk))) for (const page of pagesOf(bytes)) checkSum(page);
        } catch (error) {
          throw explained(error, { label, footer, leaf });
        }
      }
    }
  } finally {
    await handle.close();
  }
}
