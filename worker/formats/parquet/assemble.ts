import { type CopiedRanges, mayBeCopied } from '../../../infra/store/copied-ranges.ts';
import { type ByteRange, type Pinned, readBytes, type Store } from '../../../infra/store/store.ts';
import { must } from '../../../jobs/errors.ts';
import { type Chunk, CREATED_BY, footerBytes, MAGIC, type RowGroup, type Schema } from './footer.ts';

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
