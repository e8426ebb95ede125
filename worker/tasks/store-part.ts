import { stat } from 'node:fs/promises';
import { newPartName } from '../../infra/catalog/layout.ts';
import { writeLocal } from '../../infra/store/local-file.ts';
import type { Content } from '../../infra/store/store.ts';
import { must } from '../../jobs/errors.ts';
import type { WrittenPart } from './results.ts';
import type { PartSink } from './task.ts';
import type { Workbench } from './workbench.ts';

/** Gives a part its name, and puts it where its sink says. */
export async function storePart(
  { store, signal }: Pick<Workbench, 'store' | 'signal'>,
  { index, output, to, method, partition }: PartSink,
  content: Content,
): Promise<Omit<WrittenPart, 'rows'>> {
  const name = (partition?.path ?? '') + newPartName(index, output);
  if ('dataset' in to) {
    const staged = await store.stage(`${to.dataset}/${name}`, to.staging, content, signal);
    return { name, partitionValues: partition?.values, ...staged };
  }
  if ('aside' in to) {
    await store.write(`${to.aside}/${name}`, content, { signal, passing: true });
    return { name, bytes: must(await store.stat(`${to.aside}/${name}`)).size, upload: undefined };
  }
  await writeLocal(`${to.folder}/${name}`, content, { signal, lasting: method === 'splice' });
  return { name, bytes: (await stat(`${to.folder}/${name}`)).size, upload: undefined };
}
