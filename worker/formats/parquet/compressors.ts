import { createRequire } from 'node:module';
import type { OutputCompression } from '../../../jobs/definition/job-schema.ts';
import { COMMON_CODECS } from './codecs.ts';
import { SNAPPY, UNCOMPRESSED, ZSTANDARD } from './page-headers.ts';

export interface Compressor {
  codec: number;
  /** The result never shares its memory with `bytes`. */
  compress(bytes: Buffer): Buffer;
}

/** As the engine uses it. */
const ZSTANDARD_LEVEL = 3;

/** A native library is loaded only by a process that writes with it. */
const load = createRequire(import.meta.url);
let zstandard: Compressor | undefined;

function snappyCompressor(): Compressor {
  const { compressSync }: typeof import('snappy') = load('snappy');
  // A copy is collected sooner than the library's own buffer.
  return { codec: SNAPPY, compress: (bytes) => compressSync(bytes, { copyOutputData: true }) };
}

function zstandardCompressor(): Compressor {
  const { Encoder }: typeof import('@toondepauw/node-zstd') = load('@toondepauw/node-zstd');
  const encoder = new Encoder(ZSTANDARD_LEVEL);
  return { codec: ZSTANDARD, compress: (bytes) => encoder.encodeSync(bytes) };
}

export function compressorOf(compression: OutputCompression | undefined): Compressor {
  if (compression === undefined) return { codec: UNCOMPRESSED, compress: (bytes) => Buffer.from(bytes) };
  if (compression === 'snappy') return snappyCompressor();
  zstandard ??= zstandardCompressor();
  return zstandard;
}

/** The codecs of the chunks that may be copied into a part as they are. */
export function copiedCodecs(compression: OutputCompression | undefined): number[] {
  if (compression === undefined) return COMMON_CODECS;
  return [compression === 'snappy' ? SNAPPY : ZSTANDARD];
}
