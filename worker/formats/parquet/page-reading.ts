import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import type { Thrift } from './footer.ts';

/** The message finishes a sentence about the page. */
export class DamagedPage extends Error {}

export interface Page {
  header: Thrift;
  body: Buffer;
  /** Header and body. */
  whole: Buffer;
}

/** By the page's type, the field of its header that describes it: data, index, dictionary, and data of version 2. */
const DETAILS = ['field_5', 'field_6', 'field_7', 'field_8'] as const;

function headerAt(reader: { view: DataView; offset: number }): Thrift | undefined {
  try {
    const header: Thrift = deserializeTCompactProtocol(reader);
    const details = DETAILS[header.field_1];
    const sizes = [header.field_2, header.field_3];
    return details && header[details] && sizes.every((size) => Number.isInteger(size) && size >= 0)
      ? header
      : undefined;
  } catch {
    return undefined;
  }
}

/** A header that cannot be read from this many bytes is damaged, and not just incomplete. */
const MOST_HEADER_BYTES = 16 * 2 ** 20;

/** Where the whole pages at the start of these bytes end, and how many bytes the next one takes at least. */
function wholePagesIn(bytes: Buffer): { end: number; needed: number } {
  const reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
  for (;;) {
    const start = reader.offset;
    const header = headerAt(reader);
    if (!header && bytes.length - start > MOST_HEADER_BYTES) return { end: bytes.length, needed: 0 };
    if (!header) return { end: start, needed: 2 * (bytes.length - start) };
    reader.offset += header.field_3;
    if (reader.offset > bytes.length) return { end: start, needed: reader.offset - start };
  }
}

/** The bytes of a chunk, cut only between pages. Damage is passed on, for `pagesOf` to find. */
export async function* inWholePages(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let missing = 0;
  for await (const piece of stream) {
    held.push(piece);
    missing -= piece.length;
    if (missing > 0) continue;
    const bytes = held.length === 1 ? piece : Buffer.concat(held);
    const { end, needed } = wholePagesIn(bytes);
    if (end > 0) yield bytes.subarray(0, end);
    held = end < bytes.length ? [bytes.subarray(end)] : [];
    missing = needed - (bytes.length - end);
  }
  if (held.length > 0) yield Buffer.concat(held);
}

/** The pages in the bytes of a chunk. */
export function* pagesOf(bytes: Buffer): Generator<Page> {
  const reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
  while (reader.offset < bytes.length) {
    const start = reader.offset;
    const header = headerAt(reader);
    if (!header) throw new DamagedPage('has a header that cannot be read');
    const end = reader.offset + header.field_3;
    if (end > bytes.length) throw new DamagedPage('runs past the end of its column');
    yield { header, body: bytes.subarray(reader.offset, end), whole: bytes.subarray(start, end) };
    reader.offset = end;
  }
}
