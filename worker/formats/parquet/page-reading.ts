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
