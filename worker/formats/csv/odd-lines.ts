import { cleanName, isName } from '../../../jobs/cells/column-names.ts';
import { profileOf } from '../../../jobs/cells/profiler.ts';
import { most } from '../../../jobs/collections.ts';
import { count } from '../../../jobs/wording.ts';
import { isTyped } from '../cells/header/head-cells.ts';
import { isBlank, isFilled } from '../cells/header/records.ts';
import type { CsvRecord } from './records.ts';
import type { Dialect } from './tokenizer.ts';

// What to make of a line that is not plainly a row. One that could be data is never passed over: it stays, or is a fault.

/** What a file's first rows show about its others, and what its options say. */
export interface RowRules extends Dialect {
  width: number;
  /** The header's cells, to know it when it is repeated. */
  header?: string[] | undefined;
  /** A row may have empty cells past the last column if they are more than this. Fewer could be those of a shifted row. */
  emptyTail: number;
  /** Its lines end with a delimiter, so that is worth no notice. */
  slack: boolean;
  /** What the first column holds: numbers or dates, text that may start with #, or other text. */
  first: 'typed' | 'hashed' | 'text';
  shortRows?: 'pad' | undefined;
  footer?: number | undefined;
  /** The source says that its quotes are meant. */
  trustsQuotes?: boolean | undefined;
}

export function habitsOfRows(
  rows: CsvRecord[],
  width: number,
  header: RowRules['header'],
): Pick<RowRules, 'emptyTail' | 'first'> {
  const full = rows.filter((row) => row.cells.length === width && !isBlank(row) && !(header && hasNames(row, header)));
  const firsts = full.map((row) => row.cells[0] ?? null);
  const { typed, untyped } = profileOf(firsts);
  const emptyTail = most(full, (row) => width - 1 - row.cells.findLastIndex(isFilled));
  if (typed > 0 && untyped <= Math.max(1, typed / 10) && untyped < typed) return { emptyTail, first: 'typed' };
  return { emptyTail, first: firsts.some((cell) => cell?.startsWith('#')) ? 'hashed' : 'text' };
}

export function isComment({ cells, text, lines }: CsvRecord, { width, first, shortRows, comment }: RowRules): boolean {
  // A quote in a comment opens a cell, and the further lines of that cell may be rows.
  if (!text.startsWith('#') || width === 1 || lines > 1 || comment) return false;
  const couldBeRow = cells.length === width || (shortRows === 'pad' && cells.length < width);
  const isWorded = /^#+(\s|$)/.test(text);
  const isValue = (cell: string | null) => !cell?.startsWith(' ') && isTyped(cell?.replace(/^#+/, ''));
  if (couldBeRow) return first === 'typed' && isWorded && !cells.some(isValue);
  return first !== 'hashed' && (isWorded || cells.length === 1);
}

function namesIn({ cells }: CsvRecord, width: number): string[] | undefined {
  // Joined files keep the end mark of one and the byte order mark of the next, which hide an opening quote.
  const names = cells.map((cell) => cleanName((cell ?? '').replace(/^[\cZ\ufeff]+(?:"(.*)"$)?/s, '$1')));
  return names.length < width || names.slice(width).some(Boolean) ? undefined : names.slice(0, width);
}

const hasNames = (record: CsvRecord, header: string[]) =>
  namesIn(record, header.length)?.every((name, at) => name === header[at]) ?? false;

/** In a single column of text, the column's name could be a value. */
export function isRepeatedHeader(record: CsvRecord, { header, first }: RowRules): boolean {
  return header !== undefined && (header.length > 1 || first === 'typed') && hasNames(record, header);
}

/** The header's names in another order or letter case. Two such words could be a row of text, as in a list of opposites. */
export function isShuffledHeader(record: CsvRecord, { header = [], first }: RowRules): boolean {
  const names = header.length > (first === 'typed' ? 1 : 2) ? namesIn(record, header.length) : undefined;
  const wanted = header.map((name) => name.toLowerCase()).sort();
  return (
    (names
      ?.map((name) => name.toLowerCase())
      .sort()
      .every((name, at) => name === wanted[at]) ??
      false) &&
    header.every(isName)
  );
}

/** `Mary Ann Smith` and `steel bolt` could be the first cell of a row. `End of report` and `Printed: today` could not. */
function isSentence(text: string): boolean {
  const hasManyWords = text.trim().split(/\s+/).length > 2 && /\s[\p{Ll}\d]/u.test(text);
  return hasManyWords || /:|^[-=*(©[]|^\d+ (rows?|records?)\b/i.test(text);
}

/** Whether a line below a gap at the file's end is a remark, such as `(2 rows affected)`. */
export function isRemark({ cells, fault, lines }: CsvRecord, { width, first, shortRows }: RowRules): boolean {
  const [opening = '', ...rest] = cells.map((cell) => cell ?? '');
  const isWorded = /\S\s+\S|:|^\W{3,}$|^\p{L}{3,}$/u.test(opening) && !isTyped(opening);
  if (fault || lines > 1 || width === 1 || !isWorded) return false;
  const couldBeRow = cells.length === width || shortRows === 'pad';
  if (couldBeRow) return first === 'typed' && isSentence(opening) && !rest.some(isFilled);
  const isProse = isSentence(opening) && rest.every((cell) => cell === '' || cell.startsWith(' '));
  return first === 'typed' || isProse;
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
