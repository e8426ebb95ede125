import { cleanName, nameColumns } from '../../../jobs/cells/column-names.ts';
import { most } from '../../../jobs/collections.ts';
import type { CsvOptions } from '../../../jobs/definition/source-schema.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { assertHeader } from '../cells/header/header-doubts.ts';
import { findHeader } from '../cells/header/header-row.ts';
import type { HeadFindings } from '../cells/header/notices.ts';
import { firstColumnOf, hasNames } from '../cells/header/odd-rows.ts';
import { type CellRecord, isFilled } from '../cells/header/records.ts';
import type { XlsxFormat } from '../inspection.ts';
import { flawedHeader, flawOf, noHeaderRow, tooManyColumns } from './messages.ts';
import type { SheetRow } from './sheet-reader.ts';

export interface Head extends HeadFindings {
  format: XlsxFormat;
  names: string[];
}

const ROWS_TO_JUDGE = 120;

/** The columns from the first to the last that any of these rows fills. */
function spanOf(rows: SheetRow[]): { left: number; width: number } {
  const left = Math.min(...rows.map(({ cells }) => cells.findIndex(isFilled)));
  return { left, width: most(rows, ({ cells }) => cells.findLastIndex(isFilled) + 1) - left };
}

export const textOfRow = ({ cells }: SheetRow): string => cells.filter(isFilled).join(', ');

export function recordOf(row: SheetRow, { left, width }: { left: number; width: number }): CellRecord {
  const cells = Array.from({ length: width }, (_, at) => row.cells[left + at] ?? null);
  return { cells, text: textOfRow(row), line: row.line };
}

/** The header's row, by the rules of CSV. Those expect empty lines to be there, and titles to start at the left. */
function guessHeader(rows: SheetRow[]): number {
  const span = spanOf(rows);
  const records = rows.flatMap((row, at) => {
    const record = recordOf(row, span);
    const indent = record.cells.findIndex(isFilled);
    const isShort = record.cells.filter(isFilled).length <= 2;
    if (isShort) record.cells.push(...record.cells.splice(0, indent));
    const followsGap = at > 0 && rows[at - 1]?.line !== row.line - 1;
    return followsGap ? [{ cells: [null], text: '', line: row.line - 1 }, record] : [record];
  });
  return records[findHeader(records)]?.line ?? 1;
}

/** Finds the table among the first rows of a sheet, of which there is at least one. */
export function readHead(all: SheetRow[], label: string, sheet: string, { header, footer }: CsvOptions): Head {
  let headerLine = typeof header === 'number' ? header : 1;
  if (header === undefined || header === true) headerLine = guessHeader(all.slice(0, ROWS_TO_JUDGE));
  const table = all.filter(({ line }) => line >= headerLine);
  const [top] = table;
  if (!top) throw noHeaderRow(label, sheet, headerLine);
  const span = spanOf(table);
  if (span.width > LIMITS.columns) throw tooManyColumns(label, sheet, span.width);

  const record = recordOf(top, span);
  const below = table.slice(1, ROWS_TO_JUDGE).map((row) => recordOf(row, span));
  const hasHeader = header !== false;
  for (const column of hasHeader ? top.kinds.keys() : []) {
    const flaw = flawOf(sheet, top, column);
    if (flaw) throw flawedHeader(label, flaw, top.line);
  }
  if (header === undefined)
    assertHeader({ file: label, header: record, above: [], below, guessedDelimiter: undefined });

  const written = hasHeader ? record.cells.map((cell) => cleanName(cell ?? '')) : undefined;
  const format: XlsxFormat = {
    kind: 'xlsx',
    sheet,
    ...span,
    firstLine: hasHeader ? top.line + 1 : top.line,
    header: written,
    first: firstColumnOf(below.filter((row) => !written || !hasNames(row, written))),
    footer,
  };
  const passedOver = all.filter(({ line }) => line < top.line).map(textOfRow);
  return { format, passedOver, ...nameColumns(hasHeader ? record.cells : [], span.width) };
}
