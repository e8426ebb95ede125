import { stat } from 'node:fs/promises';
import { chunksOf } from '../../infra/store/local-file.ts';
import type { BucketFile } from './results.ts';
import type { Workbench } from './workbench.ts';
import type { LocalBucket } from './write-buckets.ts';

/** Puts a task's buckets into the store as one file, end to end. Without rows there is none. */
export async function sendBuckets(
  { store, signal }: Pick<Workbench, 'store' | 'signal'>,
  buckets: LocalBucket[],
  location: string,
): Promise<BucketFile[]> {
  if (buckets.length === 0) return [];
  const ordered = buckets.toSorted((a, b) => a.bucket - b.bucket);
  const index: BucketFile['index'] = [];
  let size = 0;
  for (const { bucket, rows, path } of ordered) {
    const bytes = (await stat(path)).size;
    index.push([bucket, rows, bytes]);
    size += bytes;
  }
  async function* content() {
    for (const { path } of ordered) yield* chunksOf({ file: path });
  }
  await store.write(location, content(), { signal, passing: true });
  return [{ file: { location, size, stamp: '' }, index }];
}
