import pLimit from 'p-limit';
import { awaitAll } from '../../infra/await-all.ts';
import type { Pinned, Store } from '../../infra/store/store.ts';
import { must } from '../../jobs/errors.ts';
import { copySlices } from '../engine/exchange-files.ts';
import { formatOf } from '../formats/registry.ts';
import { type Bucket, bucketsIn, type FileStream, fileStreams, type Piece } from './streams.ts';
import type { Task } from './task.ts';
import type { Fetched } from './workbench.ts';

export async function fetchInputs(task: Task, store: Store, folder: string, signal: AbortSignal): Promise<Fetched> {
  const fetched: Fetched = { pieces: new Map(), buckets: new Map(), inPlace: [] };
  const pathInPlace = (file: Pinned) => {
    fetched.inPlace.push(file);
    return file.location;
  };
  let made = 0;
  // `reasonOf` knows the copies of inputs by these names.
  const newName = () => `in-${made++}`;
  const fetchPiece = async (piece: Piece, stream: FileStream) => {
    fetched.pieces.set(
      piece,
      await formatOf(piece.file).fetch({ store, signal, pathInPlace }, piece, stream, `${folder}/${newName()}`),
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
  await awaitAll([...pieces, buckets]);
  return fetched;
}
