import { cleanName, isName } from '../../../../jobs/cells/column-names.ts';
import { profileOf } from '../../../../jobs/cells/profiler.ts';
import { isTyped } from './head-cells.ts';
import { type CellRecord, isFilled } from './records.ts';

// Rows that stand in a table without being data: its header once more, and remarks at its end.

/** How far above the end of a file a footer may start. */
export const LONGEST_FOOTER = 20;

export interface TableShape {
  width: number;
  /** The header's cells, to know it when it is repeated. */
  header?: string[] | undefined;
  /** What the first column holds: numbers or dates, text that may start with #, or other text. */
  first: 'typed' | 'hashed' | 'text';
}

export function firstColumnOf(rows: CellRecord[]): TableShape['first'] {
  const firsts = rows.map((row) => row.cells[0] ?? null);
  const { typed, untyped } = profileOf(firsts);
  if (typed > 0 && untyped <= Math.max(1, typed / 10) && untyped < typed) return 'typed';
  return firsts.some((cell) => cell?.startsWith('#')) ? 'hashed' : 'text';
}

function namesIn({ cells }: CellRecord, width: number): string[] | undefined {
  // Joined files keep the end mark of one and the byte order mark of the next, which hide an opening quote.
  const names = cells.map((cell) => cleanName((cell ?? '').replace(/^[\cZ\ufeff]+(?:"(.*)"$)?/s, '$1')));
  return names.length < width || names.slice(width).some(Boolean) ? undefined : names.slice(0, width);
}

export const hasNames = (record: CellRecord, header: string[]) =>
  namesIn(record, header.length)?.every((name, at) => name === header[at]) ?? false;

/** In a single column of text, the column's name could be a value. */
export function isRepeatedHeader(record: CellRecord, { header, first }: TableShape): boolean {
  return header !== undefined && (header.length > 1 || first === 'typed') && hasNames(record, header);
}

/** The header's names in another order or letter case. Two such words could be a row of text, as in a list of opposites. */
export function isShuffledHeader(record: CellRecord, { header = [], first }: TableShape): boolean {
  const names = header.length > (first === 'typed' ? 1 : 2) ? namesIn(record, header.length) : undefined;
  if (!names || !header.every(isName)) return false;
  const sorted = (all: string[]) => all.map((name) => name.toLowerCase()).sort();
  const wanted = sorted(header);
  return sorted(names).every((name, at) => name === wanted[at]);
}

/** `Mary Ann Smith` and `steel bolt` could be the first cell of a row. `End of report` and `Printed: today` could not. */
export function isSentence(text: string): boolean {
  const hasManyWords = text.trim().split(/\s+/).length > 2 && /\s[\p{Ll}\d]/u.test(text);
  return hasManyWords || /:|^[-=*(©[]|^\d+ (rows?|records?)\b/i.test(text);
}

export const isWorded = (cell: string): boolean => /\S\s+\S|:|^\W{3,}$|^\p{L}{3,}$/u.test(cell) && !isTyped(cell);

/** Whether a row below a gap at the table's end is a remark, although it has as many cells as any other. */
export function isRemarkRow({ cells }: CellRecord, { width, first }: TableShape): boolean {
  const [opening = '', ...rest] = cells.map((cell) => cell ?? '');
  return width > 1 && first === 'typed' && isWorded(opening) && isSentence(opening) && !rest.some(isFilled);
}
