import { ISO_DATE } from '../../../jobs/cells/date-formats.ts';
import type { Output } from '../../../jobs/definition/job.ts';
import type { Column } from '../../../jobs/types/column-type.ts';
import { USUAL_EXPANSION } from '../../sources/compression.ts';
import type { CsvFormat, Inspection } from '../inspection.ts';
import type { Layout } from './layout.ts';
import { headerLine, newlineOf, writeCell } from './writing.ts';

// CSV that Unionyard has written is not sampled: its layout and types are known from how it was written.

function ownFormat(names: string[], delimiter: string, header: string): CsvFormat {
  const layout: Layout = {
    delimiter,
    quotes: true,
    spaced: false,
    width: names.length,
    emptyTail: 0,
    slack: false,
    first: 'text',
    names,
    firstLine: header ? 2 : 1,
    firstByte: Buffer.byteLength(header),
  };
  return { kind: 'csv', encoding: 'utf-8', bom: 0, layout, own: true };
}

/** A part of a published dataset. Its version says how it was written. */
export function inspectOwnCsv(
  size: number,
  { columns, output }: { columns: Column[]; output: Output },
  header?: string,
): Inspection {
  const { delimiter = ',', decimal = '.', dateFormat = ISO_DATE } = output.csv ?? {};
  const names = columns.map((column) => column.name);
  const reading = { mark: decimal, grouped: false, exponent: true, formats: [dateFormat] };
  const format = ownFormat(names, delimiter, header ?? headerLine(names, output.csv) + newlineOf(output.csv));
  const isCompressed = output.compression === 'gzip';
  return {
    format: isCompressed ? { ...format, compression: 'gzip' } : format,
    columns: columns.map(({ name, type }) => ({ kind: 'known', name, type, reading })),
    bytes: isCompressed ? size * USUAL_EXPANSION : size,
    evidence: 'whole',
    dialect: delimiter,
    notices: [],
  };
}

/** Rows that stand in the job itself, as the text of a file without a header. */
export function inlineFormat(names: string[], cells: (string | null)[][]): CsvFormat {
  const inline = cells.map((row) => `${row.map((cell) => writeCell(cell, ',')).join(',')}\n`).join('');
  return { ...ownFormat(names, ',', ''), inline };
}
