import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { hasDied, PROCESS_NAME } from './process-name.ts';

/** Lends `work` a private folder for temporary files, and removes it afterwards. */
export async function withScratch<T>(parent: string, work: (folder: string) => Promise<T>): Promise<T> {
  await mkdir(parent, { recursive: true });
  const folder = await mkdtemp(join(parent, `.unionyard-${PROCESS_NAME}-`));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Removes the scratch folders of this host's processes that were killed. */
export async function sweepScratch(parent: string): Promise<void> {
  for (const name of await readdir(parent).catch(() => [])) {
    const [, owner] = /^\.unionyard-(.+)-\w{6}$/.exec(name) ?? [];
    if (!owner || !hasDied(owner)) continue;
    await rm(join(parent, name), { recursive: true, force: true }).catch(() => {});
  }
}
