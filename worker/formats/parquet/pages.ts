import { crc32 } from 'node:zlib';
import { must } from '../../../jobs/errors.ts';
import type { Placed } from './assemble.ts';
import type { Compressor } from './compressors.ts';
import type { Chunk, Element, Thrift } from './footer.ts';
import {
  DATA_PAGE,
  DATA_PAGE_V2,
  DICTIONARY_PAGE,
  headerBytes,
  PLAIN,
  PLAIN_DICTIONARY,
  RLE,
  writtenBy,
} from './page-headers.ts';
import { pagesOf } from './page-reading.ts';
import { PHYSICAL } from './schema.ts';

// The pages that splicing makes itself: for constants, and for required columns. No value is decoded to make them.

const LONGEST_BOUND = 256;

const withLength = (bytes: Buffer) => Buffer.concat([writtenBy((writer) => writer.appendUint32(bytes.length)), bytes]);

/** One value of one bit, `times` over. */
const run = (times: number, value: number) =>
  writtenBy((writer) => {
    writer.appendVarInt(times * 2);
    writer.appendUint8(value);
  });

/**
 * A few bytes that give a flat, optional column the same value in every row: null, as one run of definition levels,
 * or a value, as a dictionary of one entry and one run of indexes.
 */
export function constantChunk(element: Element, value: Buffer | null, rows: number, compressor: Compressor): Placed {
  let plainBytes = 0;
  const page = (type: number, details: Thrift, body: Buffer) => {
    const packed = compressor.compress(body);
    const header = headerBytes({ field_1: type, field_2: body.length, field_3: packed.length, ...details });
    plainBytes += header.length + body.length;
    return Buffer.concat([header, packed]);
  };
  const plain = (bytes: Buffer) => (element.physical === PHYSICAL.bytes ? withLength(bytes) : bytes);
  const dictionary = value
    ? page(DICTIONARY_PAGE, { field_7: { field_1: 1, field_2: PLAIN } }, plain(value))
    : Buffer.alloc(0);
  const body = value ? Buffer.concat([withLength(run(rows, 1)), Buffer.of(1), run(rows, 0)]) : withLength(run(rows, 0));
  const data = page(
    DATA_PAGE,
    { field_5: { field_1: rows, field_2: value ? PLAIN_DICTIONARY : PLAIN, field_3: RLE, field_4: RLE } },
    body,
  );
  const size = dictionary.length + data.length;
  const bound = value && value.length <= LONGEST_BOUND ? value : undefined;
  const encodings = value ? [PLAIN, RLE, PLAIN_DICTIONARY] : [PLAIN, RLE];
  const statistics = { nulls: BigInt(value ? 0 : rows), min: bound, max: bound };
  return {
    from: [dictionary, data],
    chunk: {
      start: 0,
      end: size,
      physical: must(element.physical),
      encodings,
      codec: compressor.codec,
      values: BigInt(rows),
      plainBytes,
      dataOffset: dictionary.length,
      statistics,
    },
  };
}

/**
 * Checked pages of a flat, required column as those of an optional column. They lack only definition levels, and a
 * version 2 page keeps those outside its compressed values, which stay as they are.
 */
export function optionalPages(bytes: Buffer): Buffer[] {
  return [...pagesOf(bytes)].flatMap(({ header, body, whole }) => {
    const { field_2: plain, field_4: checksum, field_5: v1, field_8: v2 } = header;
    if (!(v1 ?? v2)) return [whole];
    // Levels say nothing in such a column, but a writer may have made room for them.
    const levelBytes: number = v2 ? v2.field_5 + v2.field_6 : 0;
    const values = body.subarray(levelBytes);
    const rows: number = (v1 ?? v2).field_1;
    const levels = run(rows, 1);
    const details = {
      field_1: rows,
      field_2: 0,
      field_3: rows,
      field_4: v1?.field_2 ?? v2.field_4,
      field_5: levels.length,
      field_6: 0,
      field_7: v2?.field_7 ?? true,
    };
    const changed = {
      field_1: DATA_PAGE_V2,
      field_2: plain - levelBytes + levels.length,
      field_3: values.length + levels.length,
      field_4: checksum === undefined ? undefined : crc32(values, crc32(levels)) | 0,
      field_8: details,
    };
    return [headerBytes(changed), levels, values];
  });
}

/** What the footer says of a chunk of such pages, but for its sizes. */
export const optionalChunk = (chunk: Chunk): Chunk => ({
  ...chunk,
  encodings: [...new Set([...chunk.encodings, RLE])],
  statistics: { ...chunk.statistics, nulls: 0n },
});

export const asOptional = (chunk: Chunk, bytes: Buffer): Placed => ({
  chunk: optionalChunk(chunk),
  from: { pages: () => optionalPages(bytes) },
});
