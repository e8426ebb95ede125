import type { Pinned } from '../../infra/store/store.ts';
import type { Layout } from '../../jobs/csv/layout.ts';
import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import type { FileColumn } from '../../jobs/mapping/inputs.ts';
import type { Version } from '../../jobs/records/version.ts';
import type { Span } from '../../jobs/time/dated-paths.ts';
import type { Decoded } from '../parquet/decode-sql.ts';
import type { RangeIndex } from '../parquet/meaning.ts';
import type { Coding } from './csv-text.ts';

/** A file that a source leads to, pinned as it was found. */
export interface ResolvedFile extends Pinned {
  /** What messages and `fileColumn` call it. */
  label: string;
  modifiedAt?: number | undefined;
  movesTo?: string | undefined;
  /** The columns that its `key=value` folders add. */
  folders: [string, string | null][];
  /** The dataset and version that it is a part of. */
  published?: { dataset: string; version: Pick<Version, 'columns' | 'output'> } | undefined;
  /** The day or hour in its path, when files are picked by that. */
  span?: Span | undefined;
}

export interface CsvFormat extends Coding {
  kind: 'csv';
  layout: Layout;
  /** Where the rows start, in the text as UTF-8, after any byte order mark. */
  firstByte: number;
  /** Unionyard wrote it, so a row without values is a row of nulls and not an empty line. */
  own: boolean;
}

export interface ParquetFormat {
  kind: 'parquet';
  /** The unit in which its INT96 times are read; `open` until their values have been looked at. */
  int96?: 'open' | 'us' | 'ns' | undefined;
  /** By their place in the file. */
  decoded?: Record<number, Decoded> | undefined;
  /** Its last column, which only the metadata holds. */
  index?: RangeIndex | undefined;
}

export interface GroupFacts {
  rows: number;
  bytes: number;
  /** About what its rows take in memory. */
  weight: number;
  /** For columns of dates and times, by their place in the file: bounds in milliseconds. */
  times: Record<number, [number, number]>;
}

/** What a look at a file's head or footer found. It is plain data, which a later run may use again. */
export interface Inspection {
  format: CsvFormat | ParquetFormat | { kind: 'empty' };
  columns: FileColumn[];
  groups: GroupFacts[];
  /** The profiles cover every row, so that no later value can change a type. */
  whole: boolean;
  /** Sentences that follow the file's name. */
  notices: string[];
  /** The first row seen that cannot be read. */
  badRow?: { line: number; reason: string } | undefined;
}

export interface InspectedFile extends ResolvedFile, Inspection {
  csv: CsvOptions;
}
