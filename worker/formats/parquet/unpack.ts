import { createRequire } from 'node:module';
import { SNAPPY, UNCOMPRESSED } from './page-headers.ts';
import { DamagedPage } from './page-reading.ts';

export const UNPACKED_CODECS = [UNCOMPRESSED, SNAPPY];

const load = createRequire(import.meta.url);

/** The plain bytes of a page in one of those codecs. */
export function unpacked(body: Buffer, codec: number): Buffer {
  if (codec === UNCOMPRESSED) return body;
  const { uncompressSync }: typeof import('snappy') = load('snappy');
  try {
    return uncompressSync(body, { asBuffer: true, copyOutputData: true }) as Buffer;
  } catch (cause) {
    throw new DamagedPage('does not decompress', { cause });
  }
}
