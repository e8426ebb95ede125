import { percentDecoded } from '../../../infra/catalog/partition-folders.ts';
import { uniqueBy } from '../../../jobs/collections.ts';
import type { Output } from '../../../jobs/definition/job.ts';
import { type Diagnostic, diagnostic, say, setting, typed } from '../../../jobs/diagnostics.ts';
import { UnionyardError } from '../../../jobs/errors.ts';
import { NULL_IN_FOLDER } from '../../../jobs/records/partition-values.ts';
import type { PartitionValues } from '../../../jobs/records/version.ts';
import { type Column, isTemporal } from '../../../jobs/types/column-type.ts';
import { quoted } from '../../../jobs/wording.ts';
import type { Made } from '../made.ts';

const USUAL_TIME = /^\d{4}-\d\d-\d\d([ T][\d:.]+Z?)?$/;

/** Refuses a value that could not be read back from its text. */
export function refuseUnfitValues(values: PartitionValues, columns: Column[], { layout }: Output): void {
  for (const { name, type } of columns) {
    const value = values[name] ?? null;
    if (value === '' && layout === 'delta') throw emptyInDelta(name);
    if (value === null || !isTemporal(type) || USUAL_TIME.test(value)) continue;
    const words = say`${name} holds ${quoted(value)}, which cannot name a partition folder: only the years 1 to 9999 can. Leave such rows out with ${setting('where')}, or write it as text with ${typed(name, 'text')}.`;
    throw new UnionyardError('bad_data', diagnostic('unfit_partition_value', words, { column: name, value }));
  }
}

function emptyInDelta(column: string): UnionyardError {
  const words = say`${column} holds empty text, which a partition of a Delta table would give back as null. Say what it should be with ${setting('add')}, such as {${column}: "nullif(${column}, '')"}, or partition by another column.`;
  return new UnionyardError(
    'bad_data',
    diagnostic('empty_partition_value', words, { column, fix: setting('target.partitionBy') }),
  );
}

function doubtAbout(column: string, value: string | null, folder: string): Diagnostic | undefined {
  const exact = 'Unionyard reads it as it is, from the version file.';
  if (value === null) return undefined;
  if (value === '') {
    const words = `${column} holds empty text, which lies in the folder ${folder}, apart from null. Unionyard, DuckDB, Polars and pyarrow read it so; other tools may refuse that folder, or take it for null.`;
    return diagnostic('empty_partition_value', words, { column });
  }
  if (value === NULL_IN_FOLDER) {
    const words = `${column} holds the text ${NULL_IN_FOLDER}, which Polars and pyarrow take for null in a folder's name. ${exact}`;
    return diagnostic('null_like_partition_value', words, { column, value });
  }
  if (percentDecoded(folder) === `${column}=${value}`) return undefined;
  const words = `${column} holds text that is too long for a folder's name, such as ${quoted(value)}. Tools that go by the folder see only its start and a digest. ${exact}`;
  return diagnostic('long_partition_value', words, { column });
}

/** A word about each kind of value that other tools may not read from its folder's name as it is. */
export function folderNotices(made: Made[], { partitionBy = [] }: Output): Diagnostic[] {
  const added = made.filter(({ action }) => action !== 'keep');
  const doubts = added.flatMap(({ part: { name, partitionValues } }) => {
    const folders = name.split('/');
    return partitionBy.flatMap(
      (column, depth) => doubtAbout(column, partitionValues?.[column] ?? null, folders[depth] ?? '') ?? [],
    );
  });
  return uniqueBy(doubts, ({ code, column }) => `${code} ${column}`);
}
