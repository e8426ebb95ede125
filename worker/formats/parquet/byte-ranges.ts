import { appendFile, open } from 'node:fs/promises';
import { type ByteRange, type Pinned, readBytes, type Store } from '../../../infra/store/store.ts';
import { must } from '../../../jobs/errors.ts';
import { type Chunk, type Footer, footerBytes, MAGIC } from './footer.ts';

/** Joins the ranges that touch, after adding `slack` bytes to the end of each. */
function merged(chunks: ByteRange[], slack: number, size: number): ByteRange[] {
  const ranges: ByteRange[] = [];
  for (const chunk of chunks.toSorted((a, b) => a.start - b.start)) {
    const [last, end] = [ranges.at(-1), Math.min(size, chunk.end + slack)];
    if (last && chunk.start <= last.end) last.end = Math.max(last.end, end);
    else ranges.push({ start: chunk.start, end });
  }
  return ranges;
}

/** The bytes of some chunks of a row group, in their order. Those that lie side by side are read as one. */
export async function readChunks(store: Store, file: Pinned, chunks: Chunk[]): Promise<Buffer[]> {
  const ranges = await Promise.all(
    merged(chunks, 0, file.size).map(async (range) => ({ ...range, bytes: await readBytes(store, file, range) })),
  );
  return chunks.map(({ start, end }) => {
    const range = must(ranges.find((each) => each.start <= start && end <= each.end));
    return range.bytes.subarray(start - range.start, end - range.start);
  });
}

/** Very old writers left a dictionary page's header out of a chunk's size. */
const UNCOUNTED_HEADER_BYTES = 128;

/**
 * Copies only some chunks of a file, each at its old offset, under a footer that lists only these row groups. The
 * gaps take no room on disk, and the engine never reads them.
 */
export async function copySparsely(
  store: Store,
  file: Pinned,
  footer: Footer,
  leaves: number[],
  path: string,
  signal: AbortSignal,
): Promise<void> {
  const wanted = footer.groups.flatMap((group) => leaves.flatMap((leaf) => group.chunks[leaf] ?? []));
  const ranges = merged(wanted, UNCOUNTED_HEADER_BYTES, file.size);
  await copyRanges(store, file, ranges, path, signal);
  const handle = await open(path, 'r+');
  await handle.write(MAGIC).finally(() => handle.close());
  await appendFile(path, footerBytes({ ...footer, metadata: {} }));
}

/** Makes a file of the same size that has only these bytes. Ranges that lie side by side are read as one. */
export async function copyRanges(
  store: Store,
  file: Pinned,
  ranges: ByteRange[],
  path: string,
  signal: AbortSignal,
): Promise<void> {
  const handle = await open(path, 'w');
  try {
    for (const range of merged(ranges, 0, file.size)) {
      let at = range.start;
      for await (const bytes of store.read(file, range, signal)) {
        for (let done = 0; done < bytes.length; )
          done += (await handle.write(bytes, done, bytes.length - done, at + done)).bytesWritten;
        at += bytes.length;
      }
    }
    await handle.truncate(file.size);
  } finally {
    await handle.close();
  }
}
