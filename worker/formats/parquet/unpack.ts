import { createRequire } from 'node:module';
import { must } from '../../../jobs/errors.ts';
import { SNAPPY, UNCOMPRESSED, ZSTANDARD } from './page-headers.ts';

/** The plain bytes of a page, which states their `size`. It throws, or gives another length, for a damaged one. */
export type Unpack = (packed: Buffer, size: number) => Uint8Array;

const MOST_ZSTANDARD_BYTES = 1.5 * 2 ** 30;

const LOADERS: Record<number, () => Promise<Unpack>> = {
  async [UNCOMPRESSED]() {
    return (packed) => packed;
  },
  async [SNAPPY]() {
    const { uncompressSync }: typeof import('snappy') = createRequire(import.meta.url)('snappy');
    return (packed) => uncompressSync(packed, { asBuffer: true }) as Buffer;
  },
  async [ZSTANDARD]() {
    const { ZSTDDecoder } = await import('zstddec');
    const decoder = new ZSTDDecoder();
    await decoder.init();
    return (packed, size) => {
      // The decoder does not notice when it gets no memory, and would then write over its own.
      if (size + packed.length > MOST_ZSTANDARD_BYTES) throw new RangeError('The page is too large.');
      // A size of 0 would have it trust the one in the frame.
      return decoder.decode(packed, size + 1);
    };
  },
};

export const UNPACKED_CODECS = Object.keys(LOADERS).map(Number);

const loaded = new Map<number, Promise<Unpack>>();

/** For one of those codecs. Its library is loaded when the first page needs it. */
export function unpackerOf(codec: number): Promise<Unpack> {
  const unpacker = loaded.get(codec) ?? must(LOADERS[codec])();
  loaded.set(codec, unpacker);
  return unpacker;
}
