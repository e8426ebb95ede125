import { digestOf } from '../../infra/catalog/digest.ts';
import { readBytes, type Store } from '../../infra/store/store.ts';
import { partFormatOf } from '../../jobs/definition/job.ts';
import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import { must } from '../../jobs/errors.ts';
import type { FileColumn } from '../../jobs/plan/inputs.ts';
import { PLAIN_READING } from '../engine/cell-sql.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { InspectedFile, Inspection } from './inspection.ts';
import { EMPTY_FILE, HEAD_BYTES } from './inspection.ts';
import { partColumnsOf } from './part-columns.ts';
import { INPUT_FORMATS } from './registry.ts';
import { tableColumnsOf } from './table-columns.ts';

/** Raise it whenever the same file could be read differently, so that nothing made the old way is used again. */
export const READER_REVISION = 4;

export const INSPECTED_AT_ONCE = 32;

export const inspectionKey = (file: ResolvedFile, csv: CsvOptions): string =>
  digestOf([
    READER_REVISION,
    file.location,
    file.size,
    file.stamp,
    csv,
    ...(file.sheet === undefined ? [] : [file.sheet]),
  ]);

/** A part of a published version, whose format and columns are known. */
export const inspectPart = (store: Store, file: ResolvedFile): Promise<Inspection> =>
  INPUT_FORMATS[partFormatOf(must(file.published).version.output)].inspectOwn(store, file);

/** The content decides what a file is; its name only saves a read. */
export async function inspectFile(
  store: Store,
  file: ResolvedFile,
  csv: CsvOptions,
  scratch: string,
): Promise<Inspection> {
  if (file.published) return inspectPart(store, file);
  if (file.size === 0) return EMPTY_FILE;
  const formats = Object.values(INPUT_FORMATS);
  const named = formats.find(({ names }) => names?.test(file.location));
  if (named) return named.inspect(store, file, undefined, csv, scratch);
  const start = await readBytes(store, file, { start: 0, end: Math.min(HEAD_BYTES, file.size) });
  return must(formats.find((format) => format.recognise(start, file.location))).inspect(
    store,
    file,
    start,
    csv,
    scratch,
  );
}

/** A file's columns as the mapping needs them. `asEarlier`: it is a part of the target, whose inferred types may widen. */
export function columnsOf(file: InspectedFile, asEarlier = false): FileColumn[] {
  if (!file.format && !file.table) return [];
  const own = ownColumnsOf(file, asEarlier);
  const fromPath = (file.fromPath?.values ?? []).map(
    ({ name, text, type }): FileColumn => ({ kind: 'path', name, text, type, reading: PLAIN_READING }),
  );
  return [...own, ...fromPath, ...file.folders.map(([name, text]): FileColumn => ({ kind: 'folder', name, text }))];
}

function ownColumnsOf(file: InspectedFile, asEarlier: boolean): FileColumn[] {
  if (file.published) return partColumnsOf(file.columns, file.published, asEarlier);
  return file.table ? tableColumnsOf(file, file.table.columns) : file.columns;
}
