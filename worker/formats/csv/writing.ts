import type { Style } from '../../../jobs/cells/cell-parser.ts';
import type { CsvOutput } from '../../../jobs/definition/job-schema.ts';
import { isTextual } from '../../../jobs/types/column-type.ts';
import type { PartSink } from '../../tasks/task.ts';
import type { CsvOutputFile } from './row-writer.ts';

/** A file with a byte order mark is meant for a spreadsheet, and gets the line ends that those write. */
export const newlineOf = (csv: CsvOutput | undefined): string => (csv?.bom ? '\r\n' : '\n');

/** How a cell starts that a spreadsheet would compute. */
export const FORMULA_START = '^[ ]*[-=+@\\t\\r\\n]';

/** The header, without its line end. */
export function headerLine(names: readonly string[], csv: CsvOutput | undefined): string {
  const delimiter = csv?.delimiter ?? ',';
  return (csv?.bom ? '\ufeff' : '') + names.map((name) => writeCell(name, delimiter)).join(delimiter);
}

export function writeCell(cell: string | null, delimiter: string): string {
  if (cell === null) return '';
  return cell === '' || cell.includes(delimiter) || /["\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/** How a part is framed. Of the parts that are joined into one file, only the first has a header. */
export function csvFileOf({ columns, output, index, to }: PartSink): CsvOutputFile {
  const { csv, escapesFormulas } = output;
  const delimiter = csv?.delimiter ?? ',';
  const newline = newlineOf(csv);
  const names = columns.map(({ name }) => (escapesFormulas ? name.replace(new RegExp(FORMULA_START), "'$&") : name));
  const isInValues = /[-+.: ]/.test(delimiter) || delimiter === csv?.decimal;
  return {
    kind: 'csv',
    header: !('folder' in to) || index === 0 ? headerLine(names, csv) + newline : '',
    delimiter,
    newline,
    mayNeedQuotes: columns.map(({ type }) => isTextual(type) || isInValues),
    quotesNull: columns.length === 1 && !['text', 'null'].includes(columns[0]?.type.kind ?? ''),
  };
}

/** How to write a part straight from cells, unless its settings need the engine. */
export function csvTarget(sink: PartSink): { file: CsvOutputFile; style: Style } | undefined {
  const { csv = {}, escapesFormulas } = sink.output;
  if (escapesFormulas || csv.dateFormat) return undefined;
  // Spreadsheets take a time with a T in it for text.
  return { file: csvFileOf(sink), style: { decimal: csv.decimal, beforeTime: csv.bom ? ' ' : 'T' } };
}
