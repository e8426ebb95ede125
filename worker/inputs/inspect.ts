import { createHash } from 'node:crypto';
import { isSameFile, readBytes, type Store } from '../../infra/store/store.ts';
import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import { hasCode } from '../../jobs/errors.ts';
import type { FileColumn } from '../../jobs/mapping/inputs.ts';
import { digitsOf, NULL } from '../../jobs/types/column-type.ts';
import { HEAD_BYTES, inspectCsv, ownCsv } from './inspect-csv.ts';
import { inspectParquet } from './inspect-parquet.ts';
import type { InspectedFile, Inspection, ResolvedFile } from './inspection.ts';

/** Raise it whenever the same file could be read differently, so that nothing made the old way is used again. */
export const READER_REVISION = 2;

export const digestOf = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 22);

export const inspectionKey = (file: ResolvedFile, csv: CsvOptions): string =>
  digestOf([READER_REVISION, file.location, file.size, file.stamp, csv]);

/** A part that a later version has dropped is found in the history, as long as its own version is kept. */
export async function whereNow<T extends Pick<ResolvedFile, 'location' | 'size' | 'stamp' | 'movesTo'>>(
  store: Store,
  file: T,
): Promise<T> {
  return file.movesTo === undefined || isSameFile(file, await store.stat(file.location))
    ? file
    : { ...file, location: file.movesTo };
}

/** The content decides what a file is; its name only saves a read. */
export async function inspectFile(store: Store, file: ResolvedFile, csv: CsvOptions): Promise<Inspection> {
  if (file.published?.version.output.format === 'csv') return ownCsv(file.published.version);
  if (file.size === 0)
    return { format: { kind: 'empty' }, columns: [], groups: [], whole: true, notices: ['is empty.'] };
  if (/\.(parquet|parq|pq)$/i.test(file.location)) {
    return inspectParquet(store, file).catch(async (error) => {
      if (!hasCode(error, 'input_changed') || file.movesTo === undefined) throw error;
      return inspectParquet(store, await whereNow(store, file));
    });
  }
  const start = await readBytes(store, file, { start: 0, end: Math.min(HEAD_BYTES, file.size) });
  return start.toString('latin1', 0, 5) === 'PAR1\x15'
    ? inspectParquet(store, file)
    : inspectCsv(store, file, start, csv);
}

/** A file's columns as the mapping needs them. `asEarlier`: it is a part of the target, whose inferred types may widen. */
export function columnsOf(file: InspectedFile, asEarlier = false): FileColumn[] {
  if (file.format.kind === 'empty') return [];
  const own = file.columns.map((column, at): FileColumn => {
    const known = file.published?.version.columns[at];
    if (!known || (column.kind !== 'typed' && column.kind !== 'known')) return column;
    // Without statistics, assume no more digits than an integer has. Each value is still checked when it is converted.
    const whole = column.whole ?? Math.min(19, digitsOf(known.type).whole);
    return {
      ...column,
      type: known.type.kind === 'null' ? NULL : column.type,
      inferred: asEarlier && known.inferred && !('empty' in column && column.empty),
      whole,
    };
  });
  return [...own, ...file.folders.map(([name, text]): FileColumn => ({ kind: 'folder', name, text }))];
}
