import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';

/** `size` is what the page says that it holds. */
type Decompress = (packed: Buffer, size: number) => Promise<Uint8Array>;

const [UNCOMPRESSED, SNAPPY, GZIP, ZSTANDARD] = [0, 1, 2, 6];

/** Those that every reader knows. Only their chunks are copied. */
export const COMMON_CODECS = [UNCOMPRESSED, SNAPPY, GZIP, ZSTANDARD];

const MOST_ZSTANDARD_BYTES = 1.5 * 2 ** 30;

const LOADERS: Record<number, () => Promise<Decompress>> = {
  async [SNAPPY]() {
    const { uncompress } = await import('snappy');
    return (packed) => uncompress(packed) as Promise<Buffer>;
  },
  async [GZIP]() {
    return (packed, size) => promisify(gunzip)(packed, { maxOutputLength: size + 1, chunkSize: 2 ** 18 });
  },
  async [ZSTANDARD]() {
    const { ZSTDDecoder } = await import('zstddec');
    const decoder = new ZSTDDecoder();
    await decoder.init();
    return async (packed, size) => {
      // The decoder does not notice when it gets no memory, and would then write over its own.
      if (size + packed.length > MOST_ZSTANDARD_BYTES) throw new RangeError('The page is too large.');
      // A size of 0 would have it trust the one in the frame.
      return decoder.decode(packed, size + 1);
    };
  },
};

const loaded = new Map<number, Promise<Decompress> | undefined>();

/** A codec's library is loaded when the first page needs it. */
export function decompressorOf(codec: number): Promise<Decompress> | undefined {
  if (!loaded.has(codec)) loaded.set(codec, LOADERS[codec]?.());
  return loaded.get(codec);
}
