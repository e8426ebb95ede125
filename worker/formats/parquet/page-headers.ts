import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';
import type { Thrift } from './footer.ts';

// The numbers that Parquet gives to encodings, to kinds of page and to codecs.
/** PLAIN_DICTIONARY has the same bytes as the newer RLE_DICTIONARY, which old readers do not know. */
export const [PLAIN, RLE, PLAIN_DICTIONARY] = [0, 3, 2];
export const [DATA_PAGE, DICTIONARY_PAGE, DATA_PAGE_V2] = [0, 2, 3];
export const [UNCOMPRESSED, SNAPPY, GZIP, ZSTANDARD] = [0, 1, 2, 6];

export function writtenBy(write: (writer: ByteWriter) => void): Buffer {
  const writer = new ByteWriter(128);
  write(writer);
  return Buffer.from(writer.getBuffer());
}

export const headerBytes = (header: Thrift): Buffer => writtenBy((writer) => serializeTCompactProtocol(writer, header));
