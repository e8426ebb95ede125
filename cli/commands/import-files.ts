import pLimit from 'p-limit';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { placeForImport } from '../../infra/catalog/import-file.ts';
import { absolute, relativeTo } from '../../infra/store/location.ts';
import { groupBy } from '../../jobs/collections.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { count, listed, withCommas } from '../../jobs/wording.ts';
import { findFiles } from '../../worker/sources/find-files.ts';
import { TableFolders } from '../../worker/sources/table-folders.ts';
import { interruptSignal } from '../interrupt.ts';
import { withSavedPipes } from '../pipes.ts';
import { type JsonFlag, present, tell } from '../terminal/output.ts';
import { servicesFor } from './dataset-services.ts';

type ImportFlags = JsonFlag & { overwrite?: boolean; as?: string };

export async function importFiles(name: string, inputs: string[], flags: ImportFlags): Promise<void> {
  const { catalog, scratch } = servicesFor(name);
  // Before any pipe is read, which can be done only once.
  if (flags.as !== undefined) await placeForImport(catalog, name, flags.as, flags.overwrite ?? false);
  await withSavedPipes(inputs, scratch, async (pipes) => {
    for (const { location, label } of pipes.values()) {
      if ((await catalog.store.stat(location))?.size === 0)
        throw new UnionyardError('bad_data', `Nothing came from ${label}, so nothing is imported.`);
    }
    const paths = inputs.map((input) => pipes.get(input)?.location ?? input);
    await copyFiles(catalog, name, paths, flags);
  });
}

/** Files are copied as they are, archives too, and keep their folders below the one that was named. */
async function copyFiles(catalog: Catalog, name: string, paths: string[], flags: ImportFlags): Promise<void> {
  const tables = new TableFolders(catalog.store);
  const found = await pLimit(8).map(paths, async (path) => {
    const { base, files, notices } = await findFiles(catalog, absolute(path), async () => {}, tables);
    if (files.length === 0) throw new UnionyardError('not_found', `${path} matches no files.`);
    const table = files.find((file) => file.table)?.table;
    if (table)
      throw new UnionyardError(
        'refused',
        `${table.folder} is a Delta table, whose files make no sense without its log. Name it as the source of a job instead.`,
      );
    for (const { message } of notices) tell(message, 'notice');
    return files.map((file) => ({ file, path: flags.as ?? relativeTo(base, file.location) }));
  });
  const files = found.flat();
  if (flags.as !== undefined && files.length > 1)
    throw new UnionyardError('usage', `--as names one file, and there are ${withCommas(files.length)}.`);
  const twins = [...groupBy(files, (each) => each.path).values()].find((group) => group.length > 1);
  if (twins)
    throw new UnionyardError(
      'refused',
      `${listed(twins.map(({ file }) => file.location))} would have the same name in the dataset. Import the folder above them instead.`,
    );
  // Every file is checked before the first is copied.
  const places = await pLimit(8).map(files, ({ path }) =>
    placeForImport(catalog, name, path, flags.overwrite ?? false),
  );
  const signal = interruptSignal();
  await pLimit(4).map(files, ({ file }, at) =>
    catalog.store.write(places[at] ?? '', catalog.store.read(file, undefined, signal)),
  );
  present(
    { name, files: files.map(({ path }) => path) },
    flags,
    () => `Imported ${count(files.length, 'file')} into ${name}.`,
  );
}
