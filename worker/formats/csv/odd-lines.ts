import { most } from '../../../jobs/collections.ts';
import { count } from '../../../jobs/wording.ts';
import { isTyped } from '../cells/header/head-cells.ts';
import {
  firstColumnOf,
  hasNames,
  isRemarkRow,
  isSentence,
  isWorded,
  type TableShape,
} from '../cells/header/odd-rows.ts';
import { isBlank, isFilled } from '../cells/header/records.ts';
import type { CsvRecord } from './records.ts';
import type { Dialect } from './tokenizer.ts';

// What to make of a line that is not plainly a row. One that could be data is never passed over: it stays, or is a fault.

/** What a file's first rows show about its others, and what its options say. */
export interface RowRules extends Dialect, TableShape {
  /** A row may have empty cells past the last column if they are more than this. Fewer could be those of a shifted row. */
  emptyTail: number;
  /** Its header or all its first rows end with a delimiter, so empty cells past the last column are worth no notice. */
  slack: boolean;
  shortRows?: 'pad' | undefined;
  footer?: number | undefined;
  /** The source says that its quotes are meant. */
  trustsQuotes?: boolean | undefined;
}

export function rulesFromRows(
  rows: CsvRecord[],
  width: number,
  header: RowRules['header'],
): Pick<RowRules, 'emptyTail' | 'first'> {
  const full = rows.filter((row) => row.cells.length === width && !isBlank(row) && !(header && hasNames(row, header)));
  const emptyTail = most(full, (row) => width - 1 - row.cells.findLastIndex(isFilled));
  return { emptyTail, first: firstColumnOf(full) };
}

export function isComment({ cells, text, lines }: CsvRecord, { width, first, shortRows, comment }: RowRules): boolean {
  // A quote in a comment opens a cell, and the further lines of that cell may be rows.
  if (!text.startsWith('#') || width === 1 || lines > 1 || comment) return false;
  const couldBeRow = cells.length === width || (shortRows === 'pad' && cells.length < width);
  const hasWords = /^#+(\s|$)/.test(text);
  const isValue = (cell: string | null) => !cell?.startsWith(' ') && isTyped(cell?.replace(/^#+/, ''));
  if (couldBeRow) return first === 'typed' && hasWords && !cells.some(isValue);
  return first !== 'hashed' && (hasWords || cells.length === 1);
}

/** Whether a line below a gap at the file's end is a remark, such as `(2 rows affected)`. */
export function isRemark(record: CsvRecord, rules: RowRules): boolean {
  const { cells, fault, lines } = record;
  const { width, first, shortRows } = rules;
  if (fault || lines > 1 || width === 1) return false;
  if (cells.length === width || shortRows === 'pad') return isRemarkRow(record, rules);
  const [opening = '', ...rest] = cells.map((cell) => cell ?? '');
  const isProse = isSentence(opening) && rest.every((cell) => cell === '' || cell.startsWith(' '));
  return isWorded(opening) && (first === 'typed' || isProse);
}

/** A quote that starts one cell and another that ends a later one make whole rows into a single cell. */
export function swallowsRows({ text }: CsvRecord, { delimiter, width, trustsQuotes }: RowRules): boolean {
  if (trustsQuotes || width === 1 || text.split('"').length !== 3) return false;
  const lines = text.split(/\r\n?|\n/).map((line) => line.split(delimiter));
  const startsAlike = new Set(lines.map(([cell = '']) => /^"?\d/.test(cell))).size === 1;
  const isProse = delimiter !== '\t' && text.includes(`${delimiter} `);
  return startsAlike && !isProse && lines.every((cells) => cells.length === width);
}

export type FaultCode = 'short' | 'long' | 'afterQuote' | 'strayQuotes' | 'backslash';

export function faultOf({ cells, text, fault }: CsvRecord, rules: RowRules): { code: FaultCode; reason: string } {
  const fields = `it has ${count(cells.length, 'field')} where the header has ${rules.width}`;
  const reason = fault ? 'text follows a closing quote' : fields;
  if (!rules.escape && text.includes('\\"')) return { code: 'backslash', reason };
  if (fault) return { code: 'afterQuote', reason };
  if (cells.length === rules.width)
    return { code: 'strayQuotes', reason: 'a quoted cell holds what look like whole rows' };
  return { code: cells.length < rules.width ? 'short' : 'long', reason };
}
