import type { Pinned, Store } from '../../../infra/store/store.ts';
import { sum } from '../../../jobs/collections.ts';
import type { Placed } from './assemble.ts';
import type { Chunk, RowGroup } from './footer.ts';
import { type ChunkOrigin, checkedPages } from './page-checks.ts';
import { optionalChunk, optionalPages } from './pages.ts';

/** A row group beyond this is copied a few pages at a time, at the cost of a read for each chunk. */
const MOST_HELD_BYTES = 16 * 2 ** 20;

export const isTooLargeToHold = ({ chunks }: RowGroup): boolean =>
  sum(chunks, ({ start, end }) => end - start) > MOST_HELD_BYTES;

/** A chunk that is checked, and made optional if it is required, while it is copied. */
export function streamedChunk(
  { store, signal }: { store: Store; signal: AbortSignal },
  file: Pinned,
  chunk: Chunk,
  origin: ChunkOrigin,
  required: boolean,
): Placed {
  async function* pages(): AsyncGenerator<Buffer> {
    for await (const bytes of checkedPages(chunk, store.read(file, chunk, signal), origin))
      yield* required ? optionalPages(bytes) : [bytes];
  }
  return { chunk: required ? optionalChunk(chunk) : chunk, from: { pages } };
}
