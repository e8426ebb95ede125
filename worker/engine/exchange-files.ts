import pLimit from 'p-limit';
import { awaitAll } from '../../infra/await-all.ts';
import { writeLocal } from '../../infra/store/local-file.ts';
import { type ByteRange, type Pinned, readBytes } from '../../infra/store/store.ts';
import { must } from '../../jobs/errors.ts';
import { listOf } from './sql.ts';
import { newPath, type TaskContext } from './task-context.ts';

/** A Parquet file that lies within the one file that a task has sent into an exchange. */
export interface Slice extends ByteRange {
  file: Pinned;
}

/** Neighbouring slices are read with one request, and so into memory, up to this size. */
const MOST_JOINED_BYTES = 2 ** 20;

/** One request, and the slices that it brings. */
type Request = Slice & { members: Slice[] };

function requestsFor(slices: Slice[]): Request[] {
  const reads: Request[] = [];
  const lastOfFile = new Map<string, Request>();
  for (const slice of slices.toSorted((a, b) => a.start - b.start)) {
    const last = lastOfFile.get(slice.file.location);
    if (last && slice.end - last.start <= MOST_JOINED_BYTES) {
      last.end = slice.end;
      last.members.push(slice);
      continue;
    }
    const read = { ...slice, members: [slice] };
    reads.push(read);
    lastOfFile.set(slice.file.location, read);
  }
  return reads;
}

/** Makes a local file of each slice, and gives their paths in the same order. */
export async function copySlices(context: TaskContext, slices: Slice[]): Promise<string[]> {
  const { store, signal } = context;
  const paths = new Map(slices.map((slice) => [slice, newPath(context)]));
  const limit = pLimit(8);
  const copies = requestsFor(slices).map((read) =>
    limit(async () => {
      signal.throwIfAborted();
      const bytes = read.members.length > 1 ? await readBytes(store, read.file, read) : undefined;
      for (const slice of read.members) {
        const own = bytes?.subarray(slice.start - read.start, slice.end - read.start);
        await writeLocal(must(paths.get(slice)), own ?? store.read(slice.file, slice, signal), { signal });
      }
    }),
  );
  await awaitAll(copies);
  return [...paths.values()];
}

export const tableOfFiles = (paths: string[]): string =>
  `read_parquet(${listOf(paths)}, hive_partitioning = false, can_have_nan = true)`;

/** What earlier tasks of the run have sent, as one table. */
export const tableOfSlices = async (context: TaskContext, slices: Slice[]): Promise<string> =>
  tableOfFiles(await copySlices(context, slices));
