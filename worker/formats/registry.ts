import type { Store } from '../../infra/store/store.ts';
import { only } from '../../jobs/collections.ts';
import type { Output } from '../../jobs/definition/job.ts';
import type { Format } from '../../jobs/definition/job-schema.ts';
import { must } from '../../jobs/errors.ts';
import type { SheetView } from '../../jobs/records/reports.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { Piece } from '../tasks/streams.ts';
import { csvInput, csvOutput } from './csv/format.ts';
import type { FinalForm, InputFormat, OutputFormat, PartFormat } from './format.ts';
import type { FileFormat } from './inspection.ts';
import { jsonInput, jsonlOutput } from './jsonl/format.ts';
import { parquetInput, parquetOutput } from './parquet/format.ts';
import { xlsxInput } from './xlsx/format.ts';
import { checkRowCount } from './xlsx/writing/limits.ts';

/** In the order in which they are asked. CSV has no mark of its own, so it comes last. */
export const INPUT_FORMATS = {
  parquet: parquetInput,
  xlsx: xlsxInput,
  jsonl: jsonInput,
  csv: csvInput,
} satisfies Record<FileFormat['kind'], InputFormat>;
export const PART_FORMATS: Record<Format, PartFormat> = { parquet: parquetOutput, csv: csvOutput };
export const OUTPUT_FORMATS: Record<Output['format'], OutputFormat> = { ...PART_FORMATS, jsonl: jsonlOutput };
export const FINAL_FORMS = {
  xlsx: {
    checkRowCount,
    write: async (...given) => (await import('./xlsx/writing/write-workbook.ts')).writeWorkbook(...given),
  },
} satisfies Record<string, FinalForm>;

export const formatOf = ({ format }: { format?: FileFormat | undefined }): InputFormat =>
  INPUT_FORMATS[must(format).kind];

/** The format of all these pieces, if they have but one. */
export function commonFormat(pieces: Pick<Piece, 'file'>[]): InputFormat | undefined {
  return only(pieces.map(({ file }) => formatOf(file)));
}

/** The files that hold several tables, of which a source's `sheet` chooses. */
export const WORKBOOKS = {
  includes: (file: ResolvedFile): boolean => Boolean(xlsxInput.names?.test(file.location)),
  sheetsOf: async (store: Store, file: ResolvedFile, scratch: string): Promise<SheetView[]> =>
    (await import('./xlsx/inspect.ts')).sheetsOf(store, file, scratch),
};
