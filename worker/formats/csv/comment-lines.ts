import {
  filled,
  firstRows,
  headsValues,
  isTyped,
  mayBeUnits,
  periodNames,
  usualWidth,
} from '../cells/header/head-cells.ts';
import type { CsvRecord } from './records.ts';

/** A line at the top of a file that starts with `#`, and what it would be as a record. */
export interface HashLine {
  text: string;
  record: CsvRecord;
}

/** `#,colour` is a header and `#1,red` is a row, whatever follows them. */
export const mayBeComment = (line: string): boolean => /^#(?!\d|[,;|\t].*[^\s,;|])/.test(line);

const wordsOf = (cell: string): number => cell.match(/[^#\s]+/g)?.length ?? 0;

/** The lines that could be records of the file, because they are as wide as its rows and do not read as sentences. */
function recordLike(lines: HashLine[], rows: CsvRecord[]): HashLine[] {
  const width = usualWidth(rows.length > 0 ? rows : lines.map(({ record }) => record));
  return lines.filter(({ text, record }) => {
    const cells = filled(record);
    if (record.fault || record.cells.length !== width || cells.length < Math.min(2, width)) return false;
    const isSentence = isSpacedUnlike(record, rows) && cells.some((cell) => wordsOf(cell) > 2);
    return !isSentence && !/^##|^#[^,;|\t]*: /.test(text);
  });
}

/** Prose has a space after its commas, where the rows have none. */
function isSpacedUnlike(record: CsvRecord, rows: CsvRecord[]): boolean {
  const isSpaced = ({ cells }: CsvRecord) => cells.slice(1).some((cell) => cell?.startsWith(' '));
  return isSpaced(record) && !rows.some(isSpaced);
}

/** Whether a line that could be the header is a remark above the real one. */
function isRemark({ text, record }: HashLine, [next, ...rows]: CsvRecord[]): boolean {
  if (!next) return false;
  const spaced = isSpacedUnlike(record, [next]);
  if (next.cells.some(isTyped)) return spaced && rows.length > 0 && periodNames(next, rows).length > 1;
  if (spaced) return true;
  if (!text.includes(' ') && mayBeUnits(next)) return false;
  const isPhrase = record.cells.length === 1 && wordsOf(text) > 1 && !/^# of /i.test(text);
  return isPhrase || headsValues(next, rows);
}

/** How many of the `#` lines at the top of a file are comments. The next one, if there is one, is the header. */
export function countComments(lines: HashLine[], below: CsvRecord[]): number {
  const rows = firstRows(below.filter((record) => !record.cells[0]?.startsWith('# ')));
  const candidates = recordLike(lines, rows).filter((line) => !isRemark(line, rows));
  // Above words, a later line may be a row such as `#ff0000,red`. Above values, a line of words is no row.
  const worded = candidates.findLast(
    ({ record }) => rows[0]?.cells.some((cell, at) => at > 0 && isTyped(cell)) && !record.cells.some(isTyped),
  );
  const header = worded ?? candidates.find(({ text }) => !text.startsWith('# ')) ?? candidates.at(-1);
  if (header) return lines.indexOf(header);
  return rows.length > 0 ? lines.length : 0;
}

/** The same for a file without a header, where any line that could be a row is one. */
export function countCommentsAboveRows(lines: HashLine[], below: CsvRecord[]): number {
  const [row] = recordLike(lines, firstRows(below));
  return row ? lines.indexOf(row) : lines.length;
}
