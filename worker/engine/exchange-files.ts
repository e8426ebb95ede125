import pLimit from 'p-limit';
import { writeLocal } from '../../infra/store/local-file.ts';
import { type ByteRange, type Pinned, readBytes, type Store } from '../../infra/store/store.ts';
import { must } from '../../jobs/errors.ts';
import { listOf } from './sql.ts';

/** A Parquet file that lies within the one file that a task has sent into an exchange. */
export interface Slice extends ByteRange {
  file: Pinned;
}

export interface Copying {
  store: Store;
  folder: string;
  signal: AbortSignal;
  newName(): string;
}

/** Neighbouring slices are read with one request, and so into memory, up to this size. */
const GATHERED_BYTES = 2 ** 20;

function gathered(slices: Slice[]): (Slice & { members: Slice[] })[] {
  const reads: (Slice & { members: Slice[] })[] = [];
  const lastOfFile = new Map<string, (typeof reads)[number]>();
  for (const slice of slices.toSorted((a, b) => a.start - b.start)) {
    const last = lastOfFile.get(slice.file.location);
    if (last && slice.end - last.start <= GATHERED_BYTES) {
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
export async function copySlices({ store, folder, signal, newName }: Copying, slices: Slice[]): Promise<string[]> {
  const paths = new Map(slices.map((slice) => [slice, `${folder}/${newName()}`]));
  const limit = pLimit(8);
  const copies = gathered(slices).map((read) =>
    limit(async () => {
      signal.throwIfAborted();
      const bytes = read.members.length > 1 ? await readBytes(store, read.file, read) : undefined;
      for (const slice of read.members) {
        const own = bytes?.subarray(slice.start - read.start, slice.end - read.start);
        await writeLocal(must(paths.get(slice)), own ?? store.read(slice.file, slice, signal), { signal });
      }
    }),
  );
  // All are awaited, so that none still writes when the scratch folder is removed.
  await Promise.allSettled(copies);
  await Promise.all(copies);
  return [...paths.values()];
}

export const tableOfCopies = (paths: string[]): string =>
  `read_parquet(${listOf(paths)}, hive_partitioning = false, can_have_nan = true)`;

/** What earlier tasks of the run have sent, as one table. */
export const tableOfFiles = async (copying: Copying, slices: Slice[]): Promise<string> =>
  tableOfCopies(await copySlices(copying, slices));
