import { open, stat } from 'node:fs/promises';
import { FolderStore } from '../../../infra/store/folder-store.ts';
import type { Pinned } from '../../../infra/store/store.ts';
import type { Column } from '../../../jobs/types/column-type.ts';
import { CREATED_BY, endOfChunks, type Footer, footerBytes } from './footer.ts';
import { readFooter } from './footer-reading.ts';
import { labelled } from './output-schema.ts';

export async function localFooter(path: string): Promise<{ file: Pinned; footer: Footer }> {
  const file = { location: path, size: (await stat(path)).size, stamp: '' };
  return { file, footer: await readFooter(new FolderStore(), file, path) };
}

/** Gives a file that the engine wrote its real column names. It returns the rows that the file really holds. */
export async function renameColumns(path: string, columns: Column[]): Promise<number> {
  const { footer } = await localFooter(path);
  const handle = await open(path, 'a');
  try {
    await handle.truncate(endOfChunks(footer));
    await handle.appendFile(footerBytes({ ...footer, ...labelled(footer.columns, columns), createdBy: CREATED_BY }));
  } finally {
    await handle.close();
  }
  return footer.groups.reduce((rows, group) => rows + group.rows, 0);
}
