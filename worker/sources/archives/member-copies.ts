import { type FileHandle, open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withScratch } from '../../../infra/scratch.ts';
import type { ByteRange, Pinned } from '../../../infra/store/store.ts';
import { sum } from '../../../jobs/collections.ts';

/** Of the copies that nobody is reading. */
const MOST_KEPT = { files: 64, bytes: 2 * 2 ** 30, millis: 30_000 };
const CHUNK_BYTES = 2 ** 20;

interface Copy {
  handle: Promise<FileHandle>;
  size: number;
  readers: number;
  /** Of the reader for which it is being made. */
  signal: AbortSignal | undefined;
  expiry?: NodeJS.Timeout;
}

const keyOf = ({ location, stamp }: Pinned) => `${stamp} ${location}`;

/**
 * A member can be unpacked and checked only from its first byte to its last. For readers that jump about in it, as
 * Parquet's do, that is done once, into a file without a name, which goes when it is closed or the process ends.
 */
export class MemberCopies {
  readonly #scratch: string;
  /** The one that was read longest ago comes first. */
  readonly #copies = new Map<string, Copy>();

  constructor(scratch: string) {
    this.#scratch = scratch;
  }

  has(file: Pinned): boolean {
    return this.#copies.has(keyOf(file));
  }

  async *read(
    file: Pinned,
    range: ByteRange,
    unpack: () => AsyncIterable<Buffer>,
    signal?: AbortSignal,
  ): AsyncGenerator<Buffer> {
    const key = keyOf(file);
    const copy = this.#copies.get(key) ?? { handle: this.#write(unpack()), size: file.size, readers: 0, signal };
    this.#copies.delete(key);
    this.#copies.set(key, copy);
    clearTimeout(copy.expiry);
    copy.readers++;
    try {
      const handle = await copy.handle.catch((error) => {
        this.#drop(key, copy);
        // That another reader was cancelled is no failure of this one.
        if (!copy.signal?.aborted || signal?.aborted) throw error;
      });
      yield* handle ? bytesAt(handle, range, signal) : this.read(file, range, unpack, signal);
    } finally {
      copy.readers--;
      if (copy.readers === 0) this.#keepForAWhile(key, copy);
    }
  }

  async #write(bytes: AsyncIterable<Buffer>): Promise<FileHandle> {
    const handle = await withScratch(this.#scratch, (folder) => open(join(folder, 'member'), 'w+'));
    try {
      await writeFile(handle, bytes);
      return handle;
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  #keepForAWhile(key: string, copy: Copy): void {
    copy.expiry = setTimeout(() => this.#drop(key, copy), MOST_KEPT.millis).unref();
    // The newest stays whatever its size, since its next range is about to be read.
    const idle = [...this.#copies].filter(([, each]) => each.readers === 0 && each !== copy);
    while (idle.length > MOST_KEPT.files || sum(idle, ([, each]) => each.size) > MOST_KEPT.bytes) {
      const oldest = idle.shift();
      if (oldest) this.#drop(...oldest);
    }
  }

  #drop(key: string, copy: Copy): void {
    clearTimeout(copy.expiry);
    if (this.#copies.get(key) === copy) this.#copies.delete(key);
    copy.handle.then((handle) => handle.close()).catch(() => {});
  }
}

async function* bytesAt(handle: FileHandle, { start, end }: ByteRange, signal?: AbortSignal): AsyncGenerator<Buffer> {
  for (let position = start; position < end; ) {
    signal?.throwIfAborted();
    const room = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - position));
    const { bytesRead } = await handle.read({ buffer: room, position });
    if (bytesRead === 0) return;
    position += bytesRead;
    yield room.subarray(0, bytesRead);
  }
}
