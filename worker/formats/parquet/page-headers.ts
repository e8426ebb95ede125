import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';
import type { Thrift } from './footer.ts';

// The numbers that Parquet gives to encodings, to kinds of page and to codecs.
/** PLAIN_DICTIONARY has the same bytes as the newer RLE_DICTIONARY, which old readers do not know. */
export const [PLAIN, RLE, PLAIN_DICTIONARY] = [0, 3, 2];
export const [BIT_PACKED, RLE_DICTIONARY] = [4, 8];
export const BY_DICTIONARY = [PLAIN_DICTIONARY, RLE_DICTIONARY];
export const [DATA_PAGE, DICTIONARY_PAGE, DATA_PAGE_V2] = [0, 2, 3];
export const [UNCOMPRESSED, SNAPPY, GZIP, ZSTANDARD] = [0, 1, 2, 6];

export function writtenBy(write: (writer: ByteWriter) => void): Buffer {
  const writer = new ByteWriter(128);
  write(writer);
  return Buffer.from(writer.getBuffer());
}

export const headerBytes = (header: Thrift): Buffer => writtenBy((writer) => serializeTCompactProtocol(writer, header));

const [NEXT_INTEGER, STRUCT, STOP] = [0x15, 0x0c, 0];
/** The header's field that describes a page of each kind, counted on from its third. */
const FIELDS_TO_DETAILS: Record<number, number> = { [DATA_PAGE]: 2, [DICTIONARY_PAGE]: 4 };

/** The header of a page whose `details` are all integers from 0. It is written by hand: the general writer is slow. */
export function pageHeader(type: number, plainBytes: number, packedBytes: number, details: number[]): Buffer {
  const bytes: number[] = [];
  putIntegers([type, plainBytes, packedBytes], bytes);
  bytes.push(((FIELDS_TO_DETAILS[type] ?? 0) << 4) | STRUCT);
  putIntegers(details, bytes);
  bytes.push(STOP, STOP);
  return Buffer.from(bytes);
}

function putIntegers(values: number[], bytes: number[]): void {
  for (let at = 0; at < values.length; at++) {
    bytes.push(NEXT_INTEGER);
    let rest = 2 * (values[at] ?? 0);
    for (; rest >= 0x80; rest >>>= 7) bytes.push((rest & 0x7f) | 0x80);
    bytes.push(rest);
  }
}
