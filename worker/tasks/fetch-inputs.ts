import { symlink } from 'node:fs/promises';
import pLimit from 'p-limit';
import { writeLocal } from '../../infra/store/local-file.ts';
import { isRemote } from '../../infra/store/location.ts';
import type { Pinned, Store } from '../../infra/store/store.ts';
import { formatOf } from '../formats/registry.ts';
import type { Bucket, FileStream, Piece, Task } from './task.ts';
import { bucketsIn, fileStreams } from './task.ts';
import type { Fetched } from './workbench.ts';

export async function fetchInputs(task: Task, store: Store, folder: string, signal: AbortSignal): Promise<Fetched> {
  const fetched: Fetched = { pieces: new Map(), buckets: new Map(), inPlace: [] };
  const readInPlace = (file: Pinned) => {
    fetched.inPlace.push(file);
    return file.location;
  };
  let made = 0;
  const newPath = () => `${folder}/in-${made++}`;
  const fetchPiece = async (piece: Piece, stream: FileStream) => {
    fetched.pieces.set(
      piece,
      await formatOf(piece.file).fetch({ store, signal, readInPlace }, piece, stream, newPath()),
    );
  };
  const fetchBucket = async (bucket: Bucket) => {
    const path = newPath();
    if (isRemote(bucket.location)) await writeLocal(path, store.read(bucket, undefined, signal), { signal });
    else await symlink(readInPlace(bucket), path);
    fetched.buckets.set(bucket, path);
  };

  const limit = pLimit(8);
  const pieces = fileStreams(task.streams).flatMap((stream) =>
    stream.pieces.map((piece) => limit(fetchPiece, piece, stream)),
  );
  const buckets = bucketsIn(task.streams).map((bucket) => limit(fetchBucket, bucket));
  // All are awaited, so that none still writes when the scratch folder is removed.
  const failed = (await Promise.allSettled([...pieces, ...buckets])).find((result) => result.status === 'rejected');
  if (failed) throw failed.reason;
  return fetched;
}
