import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { GZIP, SNAPPY, UNCOMPRESSED, ZSTANDARD } from './page-headers.ts';
import { snappySize } from './snappy.ts';
import { unpackerOf } from './unpack.ts';

/** The size that these bytes decompress to, if they do. `size` is what their page states. */
type Measure = (packed: Buffer, size: number) => Promise<number | undefined>;

/** Those that every reader knows. Only their chunks are copied. */
export const COMMON_CODECS = [UNCOMPRESSED, SNAPPY, GZIP, ZSTANDARD];

const MEASURES: Record<number, Measure> = {
  [SNAPPY]: async (packed) => snappySize(packed),
  [GZIP]: async (packed, size) =>
    (await promisify(gunzip)(packed, { maxOutputLength: size + 1, chunkSize: 2 ** 18 })).length,
  [ZSTANDARD]: async (packed, size) => (await unpackerOf(ZSTANDARD))(packed, size).length,
};

export const measureOf = (codec: number): Measure | undefined => MEASURES[codec];
