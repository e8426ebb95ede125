import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { GZIP, SNAPPY, UNCOMPRESSED, ZSTANDARD } from './page-headers.ts';
import { snappySize } from './snappy.ts';

/** The size that these bytes decompress to, if they do. `size` is what their page states. */
type Measure = (packed: Buffer, size: number) => Promise<number | undefined>;

/** Those that every reader knows. Only their chunks are copied. */
export const COMMON_CODECS = [UNCOMPRESSED, SNAPPY, GZIP, ZSTANDARD];

const MOST_ZSTANDARD_BYTES = 1.5 * 2 ** 30;

const LOADERS: Record<number, () => Promise<Measure>> = {
  async [SNAPPY]() {
    return async (packed) => snappySize(packed);
  },
  async [GZIP]() {
    return async (packed, size) =>
      (await promisify(gunzip)(packed, { maxOutputLength: size + 1, chunkSize: 2 ** 18 })).length;
  },
  async [ZSTANDARD]() {
    const { ZSTDDecoder } = await import('zstddec');
    const decoder = new ZSTDDecoder();
    await decoder.init();
    return async (packed, size) => {
      // The decoder does not notice when it gets no memory, and would then write over its own.
      if (size + packed.length > MOST_ZSTANDARD_BYTES) return undefined;
      // A size of 0 would have it trust the one in the frame.
      return decoder.decode(packed, size + 1).length;
    };
  },
};

const loaded = new Map<number, Promise<Measure> | undefined>();

/** A codec's library is loaded when the first page needs it. */
export function measureOf(codec: number): Promise<Measure> | undefined {
  if (!loaded.has(codec)) loaded.set(codec, LOADERS[codec]?.());
  return loaded.get(codec);
}
