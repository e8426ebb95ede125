import { diagnostic, permit, say } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { quoted } from '../../jobs/wording.ts';
import { LOG_FOLDER } from '../delta/actions.ts';
import type { Content } from '../store/store.ts';
import type { Catalog } from './catalog.ts';

export const DATA_FILE =
  /\.(csv|tsv|txt|psv|tab|jsonl|ndjson|json)(\.(gz|zst))?$|\.(parquet|parq|pq|xlsx|xlsm|zip|gz|zst)$/i;

/** Where a file would go in a plain dataset. It refuses what the dataset could not read or must not lose. */
export async function placeForImport(
  catalog: Catalog,
  dataset: string,
  path: string,
  overwrite: boolean,
): Promise<string> {
  const { store, layout } = catalog;
  if (path.length > 500 || path.split('/').some((segment) => !/^[^._\\\p{Cc}][^\\\p{Cc}]*$/u.test(segment))) {
    throw new UnionyardError(
      'refused',
      `${quoted(path)} cannot be a file's name in a dataset: no part of it may be empty, start with . or _, or hold a backslash or a control character.`,
    );
  }
  if (!DATA_FILE.test(path)) {
    throw new UnionyardError(
      'refused',
      `${quoted(path)} is not named as a file that can be read (.csv, .tsv, .txt, .jsonl, .ndjson or .json, which .gz or .zst may follow; .parquet; .xlsx or .xlsm; .zip). Save any other spreadsheet, such as an old .xls, as .xlsx first.`,
    );
  }
  if (await catalog.settled(dataset))
    throw new UnionyardError(
      'refused',
      `${dataset} is published by a job, so files cannot be added to it. Choose another dataset.`,
    );
  if ((await store.folders(layout.dataset(dataset))).includes(LOG_FOLDER))
    throw new UnionyardError(
      'refused',
      `${dataset} is a Delta table, whose readers would pass over a file that its log does not name. Choose another dataset.`,
    );
  const location = `${layout.dataset(dataset)}/${path}`;
  await catalog.checkUnlinked(location);
  if (!overwrite && (await store.stat(location)))
    throw new UnionyardError(
      'refused',
      diagnostic(
        'file_exists',
        say`${dataset} already has a file ${quoted(path)}. Rename yours, or overwrite it (${permit('overwrite')}).`,
      ),
    );
  return location;
}

export async function importFile(
  catalog: Catalog,
  dataset: string,
  path: string,
  content: Content,
  overwrite: boolean,
): Promise<void> {
  await catalog.store.write(await placeForImport(catalog, dataset, path, overwrite), content);
}
