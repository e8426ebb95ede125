import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { GZIP, SNAPPY, UNCOMPRESSED, ZSTANDARD } from './page-headers.ts';
import { snappySize } from './snappy.ts';
import { unpackerOf } from './unpack.ts';

/** The size that these bytes decompress to, if they do. `size` is what their page states. */
type Measure = (packed: Buffer, size: number) => Promise<number | undefined>;

/** Those that every reader knows. Only their chunks are copied. */
export const COMMON_CODECS = [UNCOMPRESSED, SNAPPY, GZIP, ZSTANDARD];

const measureSnappy: Measure = async (packed) => snappySize(packed);
const measureGzip: Measure = async (packed, size) =>
  (await promisify(gunzip)(packed, { maxOutputLength: size + 1, chunkSize: 2 ** 18 })).length;

/** A library that does not load fails here, so that it is not taken for a damaged page. */
export async function measureOf(codec: number): Promise<Measure | undefined> {
  if (codec === SNAPPY) return measureSnappy;
  if (codec === GZIP) return measureGzip;
  if (codec !== ZSTANDARD) return undefined;
  const unpack = await unpackerOf(codec);
  return async (packed, size) => unpack(packed, size).length;
}
