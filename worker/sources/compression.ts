import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Decompress } from 'fzstd';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { LIMITS } from '../../jobs/limits.ts';

export type Compression = 'gzip' | 'zstd';

/** Compressed text is taken to be this many times larger when it is read. */
export const USUAL_EXPANSION = 4;

export function compressionOf(start: Buffer): Compression | undefined {
  const hex = start.toString('hex', 0, 4);
  if (hex.startsWith('1f8b')) return 'gzip';
  return /^(28b52ffd|5.2a4d18)/.test(hex) ? 'zstd' : undefined;
}

async function* unzstd(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const made: Buffer[] = [];
  const stream = new Decompress((bytes) => made.push(Buffer.from(bytes)));
  for await (const chunk of source) {
    // In small steps, so that a file which expands without bound is noticed before it fills the memory.
    for (let at = 0; at < chunk.length; at += 4096) {
      stream.push(chunk.subarray(at, at + 4096));
      yield* made.splice(0);
    }
  }
  stream.push(new Uint8Array(), true);
  yield* made;
}

export interface Packed {
  label: string;
  size: number;
  compression?: Compression | undefined;
  /** Unionyard wrote it, so it is real data however far it expands. */
  isOwn?: boolean | undefined;
}

/** How many bytes this many compressed ones may become. */
export const mostExpanded = (size: number): number => Math.max(LIMITS.expansionGrace, size * LIMITS.expansion);

export function expandsTooFar(label: string): UnionyardError {
  const message = `${label} expands to more than ${LIMITS.expansion} times its size, which is the limit. Decompress it first if it is real data.`;
  return new UnionyardError('limit', diagnostic('expands_too_far', message, { file: label }));
}

export async function* decompressed(
  source: AsyncIterable<Buffer>,
  file: Packed,
  signal?: AbortSignal,
): AsyncGenerator<Buffer> {
  const { label, compression } = file;
  if (!compression) return yield* source;
  const most = file.isOwn ? Infinity : mostExpanded(file.size);
  let size = 0;
  try {
    for await (const chunk of compression === 'zstd'
      ? unzstd(source)
      : pipeline(Readable.from(source), createGunzip({ chunkSize: 2 ** 18 }), () => {})) {
      size += chunk.length;
      if (size > most) throw expandsTooFar(label);
      yield chunk;
    }
  } catch (cause) {
    signal?.throwIfAborted();
    if (cause instanceof UnionyardError || 'syscall' in (cause as Error)) throw cause;
    throw new UnionyardError(
      'bad_data',
      diagnostic(
        'damaged_compression',
        `${label} is cut off or damaged: it is not a whole ${compression} file (${(cause as Error).message}). Copy or write it again.`,
        { file: label },
      ),
      { cause },
    );
  }
}
