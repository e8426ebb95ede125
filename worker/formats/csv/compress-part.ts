import { createReadStream, createWriteStream } from 'node:fs';
import { rename } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Output } from '../../../jobs/definition/job.ts';

/** The usual level, 6, is much slower, and its files are only a little smaller. */
const GZIP_LEVEL = 3;
const CHUNK_BYTES = 2 ** 18;

/** Replaces a part that has just been written by its gzip, if that is asked for. Parquet compresses its own pages. */
export async function compressPart(path: string, { compression }: Output, signal: AbortSignal): Promise<void> {
  if (compression !== 'gzip') return;
  const packed = `${path}.gz`;
  await pipeline(
    createReadStream(path, { highWaterMark: CHUNK_BYTES }),
    createGzip({ level: GZIP_LEVEL, chunkSize: CHUNK_BYTES }),
    createWriteStream(packed),
    { signal },
  );
  await rename(packed, path);
}
