import pLimit from 'p-limit';
import type { Pinned, Store } from '../../infra/store/store.ts';
import { must } from '../../jobs/errors.ts';
import { copySlices } from '../engine/exchange-files.ts';
import { formatOf } from '../formats/registry.ts';
import { type Bucket, bucketsIn, type FileStream, fileStreams, type Piece } from './streams.ts';
import type { Task } from './task.ts';
import type { Fetched } from './workbench.ts';

export async function fetchInputs(task: Task, store: Store, folder: string, signal: AbortSignal): Promise<Fetched> {
  const fetched: Fetched = { pieces: new Map(), buckets: new Map(), inPlace: [] };
  const readInPlace = (file: Pinned) => {
    fetched.inPlace.push(file);
    return file.location;
  };
  let made = 0;
  const newName = () => `in-${made++}`;
  const fetchPiece = async (piece: Piece, stream: FileStream) => {
    fetched.pieces.set(
      piece,
      await formatOf(piece.file).fetch({ store, signal, readInPlace }, piece, stream, `${folder}/${newName()}`),
    );
  };
  const fetchBuckets = async (buckets: Bucket[]) => {
    const paths = await copySlices({ store, folder, signal, newName }, buckets);
    fetched.buckets = new Map(buckets.map((bucket, at) => [bucket, must(paths[at])]));
  };

  const limit = pLimit(8);
  const pieces = fileStreams(task.streams).flatMap((stream) =>
    stream.pieces.map((piece) => limit(fetchPiece, piece, stream)),
  );
  const buckets = fetchBuckets(bucketsIn(task.streams));
  // All are awaited, so that none still writes when the scratch folder is removed.
  const failed = (await Promise.allSettled([...pieces, buckets])).find((result) => result.status === 'rejected');
  if (failed) throw failed.reason;
  return fetched;
}
