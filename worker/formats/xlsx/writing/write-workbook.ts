import { createWriteStream } from 'node:fs';
import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { must, UnionyardError } from '../../../../jobs/errors.ts';
import type { Column, ColumnType } from '../../../../jobs/types/column-type.ts';
import { count, quoted, withCommas } from '../../../../jobs/wording.ts';
import { streamOf, zipLibrary } from '../../../sources/zip.ts';
import { Obstructed, type Rows } from '../../cells/rows.ts';
import { openPlainTable } from '../../csv/plain-table.ts';
import type { PlainTable } from '../../format.ts';
import { lettersOf, SHEET } from '../references.ts';
import { cellXmlFor, textXml } from './cell-xml.ts';
import { checkRowCount, tooLargeForSheet } from './limits.ts';
import { HEADER_STYLE, NAMESPACE, PROLOG, partsAround, SHEET_PART, Styles } from './package.ts';

/** In characters. A number or a date that is wider than its column is shown as ####. */
const WIDTHS: Partial<Record<ColumnType['kind'], number>> = { timestamp: 27, integer: 17, decimal: 19, text: 20 };
const [USUAL_WIDTH, MOST_WIDTH] = [14, 50];
/** More would take the 64-bit form of zip, which spreadsheets do not all open. */
const MOST_SHEET_BYTES = 4000 * 2 ** 20;
const FROZEN_HEADER =
  '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>';

/** Writes a workbook of one sheet. */
export async function writeWorkbook(table: PlainTable, path: string, signal: AbortSignal): Promise<void> {
  const { columns, rows } = table;
  checkRowCount(rows);
  if (columns.length > SHEET.columns)
    throw tooLargeForSheet(
      `There are ${count(columns.length, 'column')}, and a sheet holds ${withCommas(SHEET.columns)}.`,
    );

  const { ZipWriter, TextReader } = await zipLibrary();
  const styles = new Styles();
  const rowXml = rowWriterFor(columns, styles);
  const own = await openPlainTable(table);
  const file = createWriteStream(path);
  try {
    const zip = new ZipWriter(Writable.toWeb(file), { zip64: false, extendedTimestamp: false, signal });
    for (const [name, xml] of Object.entries(partsAround(styles))) await zip.add(name, new TextReader(PROLOG + xml));
    await zip.add(SHEET_PART, streamOf(sheetBytes(table, own.rows, rowXml)));
    await zip.close();
    await finished(file);
  } catch (error) {
    throw error instanceof Obstructed ? tooLargeForSheet(`Row ${error.line + 1} would be longer than 16 MiB.`) : error;
  } finally {
    file.destroy();
    await own.close();
  }
}

type RowXml = (rows: Rows, row: number, line: number) => string;

function rowWriterFor(columns: Column[], styles: Styles): RowXml {
  const writers = columns.map(({ name, type }, at) => ({
    name,
    type,
    letters: lettersOf(at),
    xml: cellXmlFor(type, styles),
  }));
  return (rows, row, line) => {
    let cells = '';
    for (let at = 0; at < writers.length; at++) {
      const { name, type, letters, xml } = must(writers[at]);
      const value = rows.cellOf(row, at);
      if (value === null || (value === '' && type.kind !== 'text')) continue;
      checkLength(value, `${letters}${line}`, name);
      cells += `<c r="${letters}${line}"${xml(value)}`;
    }
    return `<row r="${line}">${cells}</row>`;
  };
}

function checkLength({ length }: string, cell: string, column: string): void {
  if (length <= SHEET.cellCharacters) return;
  const most = withCommas(SHEET.cellCharacters);
  throw tooLargeForSheet(
    `Cell ${cell} (${quoted(column)}) would have ${count(length, 'character')}, and a cell holds ${most}.`,
  );
}

function headXml({ columns, rows }: PlainTable): string {
  const widths = columns.map(({ name, type }, at) => {
    const width = Math.min(MOST_WIDTH, Math.max(name.length + 2, WIDTHS[type.kind] ?? USUAL_WIDTH));
    return `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`;
  });
  const names = columns.map(({ name }, at) => {
    checkLength(name, `${lettersOf(at)}1`, name);
    return `<c r="${lettersOf(at)}1"${textXml(name, HEADER_STYLE)}`;
  });
  const extent = `<dimension ref="A1:${lettersOf(columns.length - 1)}${rows + 1}"/>`;
  return `${PROLOG}<worksheet ${NAMESPACE}>${extent}${FROZEN_HEADER}<cols>${widths.join('')}</cols><sheetData><row r="1">${names.join('')}</row>`;
}

async function* sheetBytes(table: PlainTable, rows: Rows, rowXml: RowXml): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  yield encoder.encode(headXml(table));
  let written = 0;
  let size = 0;
  while (await rows.next()) {
    const lines = Array.from({ length: rows.count }, (_, row) => rowXml(rows, row, written + row + 2));
    const bytes = encoder.encode(lines.join(''));
    written += rows.count;
    size += bytes.length;
    if (size > MOST_SHEET_BYTES) throw tooLargeForSheet('The sheet would take more than 4 GB once it is opened.');
    yield bytes;
  }
  if (written !== table.rows)
    throw new UnionyardError('unbalanced', `The sheet got ${count(written, 'row')} of ${withCommas(table.rows)}.`);
  yield encoder.encode('</sheetData></worksheet>');
}
