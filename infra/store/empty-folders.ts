import { existsSync } from 'node:fs';
import { mkdir, rmdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { unique } from '../../jobs/collections.ts';

// On S3 a folder goes with its last file. A disk is made to do the same, so that no partition outlives its rows.

/** Removes those folders between the files and `top` that are empty. */
export async function removeEmptyFolders(files: string[], top: string): Promise<void> {
  const above = (paths: string[]) => unique(paths.map(dirname)).filter((folder) => folder.startsWith(`${top}/`));
  for (let folders = above(files); folders.length > 0; folders = above(folders)) {
    // One that holds something, or has gone, is as it should be.
    await Promise.allSettled(folders.map((folder) => rmdir(folder)));
  }
}

const MOST_TRIES = 5;

/** Moves or links a file into a folder, which another process may remove while it is empty. False if there is no such file. */
export async function intoFolder(
  from: string,
  to: string,
  move: (from: string, to: string) => Promise<void>,
): Promise<boolean> {
  for (let tries = 1; existsSync(from); tries++) {
    try {
      await mkdir(dirname(to), { recursive: true });
      await move(from, to);
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || tries === MOST_TRIES) throw error;
    }
  }
  return false;
}
