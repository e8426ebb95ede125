import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { isRemote } from '../../infra/store/location.ts';
import { changedUnderfoot, isSameFile, readBytes, type Store } from '../../infra/store/store.ts';
import { DEFAULTS } from '../../jobs/definition/job.ts';
import { shifted } from '../../jobs/time/time-range.ts';
import { isArchiveName, storedFileOf } from './archives/member.ts';
import type { ResolvedSource } from './resolve.ts';
import type { ResolvedFile } from './resolved-file.ts';

// A file on a disk can be seen while it is being written, unlike one on S3. Its last value may then be cut short.

export interface StableOptions {
  /** Every file is waited for, and not only one whose last line lacks its end. */
  allFiles: boolean;
  signal: AbortSignal;
  /** Hears which file the run waits for, and then nothing. */
  waiting(reason: string | null): void;
}

/** Compressed files, archives, workbooks and Parquet cannot be read at all until they are whole. */
const SELF_CHECKING = /\.(gz|zst|zip|xlsx|xlsm|parquet|parq|pq)$/i;

async function lacksLineEnd(store: Store, file: ResolvedFile): Promise<boolean> {
  if (file.size === 0 || SELF_CHECKING.test(storedFileOf(file).location)) return false;
  const last = await readBytes(store, file, { start: Math.max(0, file.size - 2), end: file.size });
  return !/[\r\n]\0?$/.test(last.toString('latin1'));
}

async function whenStable(
  store: Store,
  found: ResolvedFile,
  millis: number,
  options: StableOptions,
): Promise<ResolvedFile> {
  for (let file = found; ; ) {
    // The clock that dated the file may be ahead of ours, so the wait is never longer than `stableFor` itself.
    const left = Math.min(millis, millis - (Date.now() - (file.modifiedAt ?? 0)));
    if (left <= 0) return file;
    options.waiting(`Waiting until ${file.label} has stopped changing.`);
    await sleep(left, undefined, { signal: options.signal }).catch(() => options.signal.throwIfAborted());
    const now = await store.stat(file.location);
    if (!now) throw changedUnderfoot(file.location);
    if (isSameFile(file, now)) return file;
    file = { ...file, ...now };
  }
}

/** What was found in an archive holds only if the archive has stayed as it was. Otherwise the run starts over. */
async function whenArchiveStable(
  store: Store,
  found: ResolvedFile,
  millis: number,
  options: StableOptions,
): Promise<ResolvedFile> {
  const archive = storedFileOf(found);
  const stable = await whenStable(store, { ...found, ...archive }, millis, options);
  if (!isSameFile(archive, stable)) throw changedUnderfoot(archive.location);
  return found;
}

/** The sources, with each file that may still be growing pinned again once it has been unchanged for `stableFor`. */
export async function withStableFiles(
  store: Store,
  sources: ResolvedSource[],
  options: StableOptions,
): Promise<ResolvedSource[]> {
  const limit = pLimit(32);
  const stable = async (file: ResolvedFile, millis: number) => {
    const isYoung = !isRemote(file.location) && Date.now() - (file.modifiedAt ?? 0) < millis;
    if (!isYoung) return file;
    // A file that changes while its end is looked at is being written.
    const inDoubt = options.allFiles || (await limit(() => lacksLineEnd(store, file)).catch(() => true));
    if (!inDoubt) return file;
    const wait = isArchiveName(storedFileOf(file).location) ? whenArchiveStable : whenStable;
    return wait(store, file, millis, options);
  };
  const pinned = await Promise.all(
    sources.map(async (source) => {
      const millis = shifted(0, source.definition.stableFor ?? DEFAULTS.stableFor, 1);
      return { ...source, files: await Promise.all(source.files.map((file) => stable(file, millis))) };
    }),
  );
  options.waiting(null);
  return pinned;
}
