import type { BigIntStats, Dirent } from 'node:fs';
import { link, mkdir, open, readdir, readFile, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { LIMITS } from '../../jobs/limits.ts';
import { withScratch } from '../scratch.ts';
import { intoFolder, removeEmptyFolders } from './empty-folders.ts';
import { flush, writeLocal } from './local-file.ts';
import { nameOf } from './location.ts';
import {
  type ByteRange,
  type Content,
  changedUnderfoot,
  type Entry,
  isSameFile,
  type ListOptions,
  type Pinned,
  type Store,
  tooManyFiles,
  type WriteOptions,
} from './store.ts';

/** Large enough for a usual row group to come in one piece. */
const RANGE_CHUNK = 8 * 2 ** 20;
const CHUNK = 2 ** 20;
/** A request that waits holds kilobytes, which add up in a large folder. */
const STATS_AT_ONCE = 256;

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code ?? '';

async function unlessAbsent<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error))) return undefined;
    throw error;
  }
}

function entryOf(location: string, stats: BigIntStats): Entry {
  // The change time also catches a file that was overwritten and given its old modification time back.
  return {
    location,
    size: Number(stats.size),
    stamp: `${stats.mtimeNs}/${stats.ctimeNs}`,
    modifiedAt: Number(stats.mtimeMs),
  };
}

async function* withStats(folder: string, children: Dirent[]) {
  const look = async ({ name }: Dirent) => ({
    name,
    stats: await unlessAbsent(stat(join(folder, name), { bigint: true })),
  });
  for (let at = 0; at < children.length; at += STATS_AT_ONCE)
    yield* await Promise.all(children.slice(at, at + STATS_AT_ONCE).map(look));
}

export class FolderStore implements Store {
  readonly #draftsFor: (location: string) => string;

  /** A file is written in the folder that `draftsFor` names, and then moved to its place. */
  constructor(draftsFor = dirname) {
    this.#draftsFor = draftsFor;
  }

  async stat(location: string): Promise<Entry | undefined> {
    const stats = await unlessAbsent(stat(location, { bigint: true }));
    return stats?.isFile() ? entryOf(location, stats) : undefined;
  }

  async list(
    folder: string,
    { depth = Infinity, limit = LIMITS.files, skipFolder, onFolder }: ListOptions = {},
  ): Promise<Entry[]> {
    const entries: Entry[] = [];
    const refuseBeyond = (files: number) => {
      if (files > limit) throw tooManyFiles(folder, limit);
    };
    const walk = async (current: string, left: number, above: string[]) => {
      const children = (await unlessAbsent(readdir(current, { withFileTypes: true }))) ?? [];
      // Most files are known as such from their folder, so too many are refused before each is looked at.
      refuseBeyond(entries.length + children.filter((child) => child.isFile()).length);
      for await (const { name, stats } of withStats(current, children)) {
        if (stats?.isFile()) entries.push(entryOf(join(current, name), stats));
        refuseBeyond(entries.length);
        if (stats?.isDirectory()) onFolder?.(join(current, name));
        const identity = `${stats?.dev}:${stats?.ino}`;
        // A link may lead back to a folder above it.
        if (stats?.isDirectory() && left > 1 && !skipFolder?.(name) && !above.includes(identity))
          await walk(join(current, name), left - 1, [...above, identity]);
      }
    };
    const top = await unlessAbsent(stat(folder, { bigint: true }));
    if (top?.isDirectory()) await walk(folder, depth, [`${top.dev}:${top.ino}`]);
    return entries;
  }

  async folders(folder: string): Promise<string[]> {
    const names = (await unlessAbsent(readdir(folder))) ?? [];
    const found = await Promise.all(names.map((name) => unlessAbsent(stat(join(folder, name)))));
    return names.filter((_, at) => found[at]?.isDirectory());
  }

  async namesAfter(location: string): Promise<string[]> {
    const names = (await unlessAbsent(readdir(dirname(location)))) ?? [];
    const after = nameOf(location);
    return names.filter((name) => name > after);
  }

  async realLocation(location: string): Promise<string> {
    return (
      (await unlessAbsent(realpath(location))) ?? join(await this.realLocation(dirname(location)), nameOf(location))
    );
  }

  async *read(
    file: Pinned,
    range: ByteRange = { start: 0, end: file.size },
    signal?: AbortSignal,
  ): AsyncIterable<Buffer> {
    const handle = await unlessAbsent(open(file.location, 'r'));
    if (!handle) throw changedUnderfoot(file.location);
    try {
      if (!isSameFile(file, entryOf(file.location, await handle.stat({ bigint: true }))))
        throw changedUnderfoot(file.location);
      for (let at = range.start; at < range.end; ) {
        signal?.throwIfAborted();
        const { bytesRead, buffer } = await handle.read({
          buffer: Buffer.allocUnsafe(Math.min(range.start > 0 ? RANGE_CHUNK : CHUNK, range.end - at)),
          position: at,
        });
        if (bytesRead === 0) throw changedUnderfoot(file.location);
        at += bytesRead;
        yield buffer.subarray(0, bytesRead);
      }
    } finally {
      await handle.close();
    }
  }

  get(location: string): Promise<Buffer | undefined> {
    return unlessAbsent(readFile(location));
  }

  put(location: string, bytes: Buffer): Promise<void> {
    return this.write(location, bytes);
  }

  async create(location: string, bytes: Buffer): Promise<boolean> {
    try {
      // Unlike an exclusive open, a link shows the file whole or not at all.
      await this.#place(location, bytes, link);
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return (await this.get(location))?.equals(bytes) ?? false;
      throw error;
    }
  }

  write(location: string, content: Content | Buffer, options?: WriteOptions): Promise<void> {
    return this.#place(location, content, rename, options);
  }

  async #place(
    location: string,
    content: Content | Buffer,
    move: typeof rename,
    { signal, passing }: WriteOptions = {},
  ): Promise<void> {
    const folder = dirname(location);
    await mkdir(folder, { recursive: true });
    await withScratch(this.#draftsFor(location), async (drafts) => {
      await writeLocal(join(drafts, '.draft'), content, { signal, lasting: !passing });
      await move(join(drafts, '.draft'), location);
      if (!passing) await flush(folder);
    });
  }

  async copy(from: string, to: string): Promise<boolean> {
    try {
      // Parts are never rewritten, so a second name is as good as a copy.
      return await intoFolder(from, to, link);
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return true;
      throw error;
    }
  }

  async remove(locations: string[], tidyUpTo?: string): Promise<void> {
    await Promise.all(locations.map((location) => rm(location, { force: true })));
    if (tidyUpTo !== undefined) await removeEmptyFolders(locations, tidyUpTo);
  }

  removeFolder(folder: string): Promise<void> {
    return rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }

  async stage(location: string, staging: string, content: Content, signal?: AbortSignal) {
    const path = join(staging, nameOf(location));
    await mkdir(staging, { recursive: true });
    await writeLocal(path, content, { signal, lasting: true });
    await flush(staging);
    return { bytes: (await stat(path)).size, upload: undefined };
  }

  async reveal(location: string, staging: string): Promise<boolean> {
    await intoFolder(join(staging, nameOf(location)), location, rename);
    return (await this.stat(location)) !== undefined;
  }

  discard(staging: string): Promise<void> {
    return this.removeFolder(staging);
  }

  async checkExclusive(): Promise<void> {}
}
