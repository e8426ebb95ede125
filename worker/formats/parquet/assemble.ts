import { appendFile, open, stat } from 'node:fs/promises';
import { type CopiedRanges, mayBeCopied } from '../../../infra/store/copied-ranges.ts';
import { FolderStore } from '../../../infra/store/folder-store.ts';
import { type ByteRange, type Pinned, readBytes, type Store } from '../../../infra/store/store.ts';
import { must } from '../../../jobs/errors.ts';
import type { Column } from '../../../jobs/types/column-type.ts';
import {
  type Chunk,
  CREATED_BY,
  type Footer,
  footerBytes,
  MAGIC,
  type RowGroup,
  readFooter,
  type Schema,
} from './footer.ts';
import { labelled } from './output-schema.ts';

/** Pages that are made as they are written. They differ from the chunk's own at most in their uncompressed parts. */
interface Rewritten {
  pages(): AsyncIterable<Buffer> | Buffer[];
}

/** A chunk, and the file that it lies in or else its bytes. */
export interface Placed {
  chunk: Chunk;
  from: Pinned | Buffer[] | Rewritten;
  /** The file that has the very bytes which are written. */
  origin?: Pinned | undefined;
  /** Is given the chunk's bytes as they come from the file. */
  onRead?: (bytes: Buffer) => Promise<void>;
}

export interface PlacedGroup {
  rows: number;
  chunks: Placed[];
}

/** Chunks that lie side by side in one place. */
interface Run extends ByteRange {
  from: Pinned | Buffer[];
  members: Placed[];
}

async function* bytesOf(store: Store, run: Run | undefined, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  if (!run) return;
  if (Array.isArray(run.from)) return yield* run.from;
  const unseen = run.members.filter((member) => member.onRead).reverse();
  let pieces: Buffer[] = [];
  let start = run.start;
  for await (const bytes of store.read(run.from, run, signal)) {
    const end = start + bytes.length;
    for (let next = unseen.at(-1); next && next.chunk.start < end; next = unseen.at(-1)) {
      pieces.push(bytes.subarray(Math.max(0, next.chunk.start - start), next.chunk.end - start));
      if (next.chunk.end > end) break;
      await next.onRead?.(pieces.length === 1 ? must(pieces[0]) : Buffer.concat(pieces));
      pieces = [];
      unseen.pop();
    }
    start = end;
    yield bytes;
  }
}

/** A file's first chunk brings along the magic bytes before it, if it is the first here too and they are sound. */
async function noteCopy(store: Store, copied: CopiedRanges, at: number, file: Pinned, { start, end }: ByteRange) {
  if (!mayBeCopied(file)) return;
  const isFirst = at === MAGIC.length && start === at;
  if (isFirst && MAGIC.equals(await readBytes(store, file, { start: 0, end: start })))
    copied.add(0, file, { start: 0, end });
  else copied.add(at, file, { start, end });
}

/** A Parquet file made of existing chunks, none of them decoded. Chunks that lie side by side are read as one. */
export async function* assemble(
  store: Store,
  { columns, metadata }: Schema,
  groups: AsyncIterable<PlacedGroup> | PlacedGroup[],
  signal?: AbortSignal,
  copied?: CopiedRanges,
): AsyncGenerator<Uint8Array> {
  yield MAGIC;
  let offset = MAGIC.length;
  const written: RowGroup[] = [];
  let run: Run | undefined;
  for await (const group of groups) {
    const chunks: Chunk[] = [];
    for (const placed of group.chunks) {
      const { chunk, from } = placed;
      if (copied && placed.origin) await noteCopy(store, copied, offset, placed.origin, chunk);
      if ('pages' in from) {
        yield* bytesOf(store, run, signal);
        run = undefined;
        const start = offset;
        for await (const bytes of from.pages()) {
          offset += bytes.length;
          yield bytes;
        }
        const growth = offset - start - (chunk.end - chunk.start);
        chunks.push({ ...chunk, start, end: offset, plainBytes: chunk.plainBytes + growth });
        continue;
      }
      if (run?.from !== from || run.end !== chunk.start) {
        yield* bytesOf(store, run, signal);
        run = { from, start: chunk.start, end: chunk.start, members: [] };
      }
      run.end = chunk.end;
      run.members.push(placed);
      chunks.push({ ...chunk, start: offset, end: offset + chunk.end - chunk.start });
      offset += chunk.end - chunk.start;
    }
    written.push({ rows: group.rows, chunks });
  }
  yield* bytesOf(store, run, signal);
  yield footerBytes({ columns, metadata, groups: written, createdBy: CREATED_BY });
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

function merged(chunks: ByteRange[], slack: number, size: number): ByteRange[] {
  const ranges: ByteRange[] = [];
  for (const chunk of chunks.toSorted((a, b) => a.start - b.start)) {
    const [last, end] = [ranges.at(-1), Math.min(size, chunk.end + slack)];
    if (last && chunk.start <= last.end) last.end = Math.max(last.end, end);
    else ranges.push({ start: chunk.start, end });
  }
  return ranges;
}

export async function localFooter(path: string): Promise<{ file: Pinned; footer: Footer }> {
  const file = { location: path, size: (await stat(path)).size, stamp: '' };
  return { file, footer: await readFooter(new FolderStore(), file, path) };
}

/** Gives a file that the engine wrote its real column names. It returns the rows that the file really holds. */
export async function nameColumns(path: string, columns: Column[]): Promise<number> {
  const { footer } = await localFooter(path);
  const end = footer.groups.at(-1)?.chunks.at(-1)?.end ?? MAGIC.length;
  const handle = await open(path, 'a');
  try {
    await handle.truncate(end);
    await handle.appendFile(footerBytes({ ...footer, ...labelled(footer.columns, columns), createdBy: CREATED_BY }));
  } finally {
    await handle.close();
  }
  return footer.groups.reduce((rows, group) => rows + group.rows, 0);
}

/** Very old writers left a dictionary page's header out of a chunk's size. */
const UNDERSTATED = 128;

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
  const ranges = merged(wanted, UNDERSTATED, file.size);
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
