import type { CsvOutput } from '../../jobs/definition/job-schema.ts';
import { type Diagnostic, diagnostic } from '../../jobs/diagnostics.ts';
import type { Column } from '../../jobs/types/column-type.ts';

/** A published dataset, as another engine has to be told of it. */
export interface Table {
  name: string;
  /** Its folder. */
  location: string;
  format: 'parquet' | 'csv' | 'delta';
  /** Of its parts, with the dot. */
  extension: string;
  csv: CsvOutput & { delimiter: string };
  /** Those that the parts hold, in their order. */
  columns: Column[];
  /** Those that the folders name, from the outermost. */
  partitions: Column[];
}

/** `notices` gets whatever the table will not show as the dataset has it. */
export type Dialect = (table: Table, notices: Diagnostic[]) => string[];

/** A list in brackets, an item on each line. */
export const block = (items: string[]): string => `(\n${items.map((item) => `  ${item}`).join(',\n')}\n)`;

export const caveat = (message: string, column?: string): Diagnostic =>
  diagnostic('table_differs', message, { column });
