import { createHash } from 'node:crypto';
import { readBytes, type Store } from '../../infra/store/store.ts';
import { storedSizeOf } from '../sources/archives/member.ts';
import { compressionOf, decompressed } from '../sources/compression.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';

export interface ContentDigest {
  /** Of the file's bytes once they are decompressed, and how many those are. */
  digest: string;
  length: number;
  /** The digests of its first bytes, by their number. */
  prefixes: Map<number, string>;
}

export async function digestContent(
  store: Store,
  file: ResolvedFile,
  prefixLengths: number[] = [],
): Promise<ContentDigest> {
  const hash = createHash('sha256');
  const wanted = prefixLengths.toSorted((a, b) => b - a);
  const prefixes = new Map<number, string>();
  const compression = compressionOf(await readBytes(store, file, { start: 0, end: Math.min(4, file.size) }));
  let length = 0;
  for await (const chunk of decompressed(store.read(file), { ...file, size: storedSizeOf(file), compression })) {
    let done = 0;
    for (let next = wanted.at(-1); next !== undefined && next <= length + chunk.length; next = wanted.at(-1)) {
      hash.update(chunk.subarray(done, next - length));
      prefixes.set(next, hash.copy().digest('base64url'));
      done = next - length;
      wanted.pop();
    }
    hash.update(chunk.subarray(done));
    length += chunk.length;
  }
  return { digest: hash.digest('base64url'), length, prefixes };
}
