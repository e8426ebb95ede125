import pLimit from 'p-limit';
import { isRemote } from '../../infra/store/location.ts';
import type { Store } from '../../infra/store/store.ts';
import { changedUnderfoot, isSameFile } from '../../infra/store/store.ts';
import type { Part, Version } from '../../jobs/records/version.ts';
import type { Span } from '../../jobs/time/dated-paths.ts';
import type { PathValue } from '../../jobs/time/path-pattern.ts';
import type { Column } from '../../jobs/types/column-type.ts';
import { type InputFile, storedFileOf } from './archives/member.ts';

/** A Delta table, as a run has found it. */
export interface DeltaTable {
  folder: string;
  commit: number;
  columns: Column[];
  /** Of all its current files, also those that the source does not take. */
  locations: Set<string>;
  /** The rows of such a file, if the log has them. */
  rowsOf(location: string): number | undefined;
}

export interface Published {
  dataset: string;
  version: Pick<Version, 'columns' | 'output'>;
  part: Pick<Part, 'rows' | 'partitionValues'>;
}

/** As much of the records as reading the part takes. */
export const publishedAs = (
  dataset: string,
  { columns, output }: Published['version'],
  { rows, partitionValues }: Part,
): Published => ({ dataset, version: { columns, output }, part: { rows, partitionValues } });

/** A file that a source leads to, pinned as it was found. */
export interface ResolvedFile extends InputFile {
  /** What messages and `fileColumn` call it. */
  label: string;
  modifiedAt?: number | undefined;
  movesTo?: string | undefined;
  /** The columns that its `key=value` folders add. */
  folders: [string, string | null][];
  /** The source's pattern, and the columns that it finds in the path. */
  fromPath?: { pattern: string; values: PathValue[] } | undefined;
  /** What to read of it, if it is a workbook: a sheet's name or number, or `*`. */
  sheet?: string | number | undefined;
  /** The dataset and version that it is a part of. */
  published?: Published | undefined;
  /** The Delta table whose log names it, and its values in that table's partition columns. */
  table?: DeltaTable | undefined;
  partition?: [string, string | null][] | undefined;
  /** The day or hour in its path, when files are picked by that. */
  span?: Span | undefined;
}

/** A file before its path has been looked at. */
export type Found = InputFile & Pick<ResolvedFile, 'modifiedAt' | 'movesTo' | 'published' | 'table' | 'partition'>;

/** A part that a later version has dropped is found in the history, as long as its own version is kept. */
export async function whereNow<T extends Pick<ResolvedFile, 'location' | 'size' | 'stamp' | 'movesTo'>>(
  store: Store,
  file: T,
): Promise<T> {
  return file.movesTo === undefined || isSameFile(file, await store.stat(file.location))
    ? file
    : { ...file, location: file.movesTo };
}

export async function checkUnchanged(store: Store, files: InputFile[]): Promise<void> {
  // On S3 every read already names the version that it wants.
  await pLimit(16).map(
    files.map(storedFileOf).filter((file) => !isRemote(file.location)),
    async (file) => {
      if (!isSameFile(file, await store.stat(file.location))) throw changedUnderfoot(file.location);
    },
  );
}
