import { isName } from '../../../../jobs/cells/column-names.ts';
import { profileOf } from '../../../../jobs/cells/profiler.ts';
import { ofSource, say, setting } from '../../../../jobs/diagnostics.ts';
import { FileFault } from '../../../../jobs/file-findings.ts';
import { quoted } from '../../../../jobs/wording.ts';
import {
  filled,
  firstRows,
  headsValues,
  holdsValues,
  isPeriod,
  isTyped,
  isYear,
  mayBeUnits,
  periodNames,
} from './head-cells.ts';
import { type CellRecord, isFilled } from './records.ts';

/** The record that was taken for a file's header, with what is around it. */
export interface FoundHeader {
  file: string;
  header: CellRecord;
  above: CellRecord[];
  below: CellRecord[];
  /** The delimiter, unless the job or the file states it. */
  guessedDelimiter: string | undefined;
}

/** Refuses a header that is likely none, because going on would turn a row into names or names into a row. */
export function assertHeader({ file, header, above, below, guessedDelimiter }: FoundHeader): void {
  const rows = firstRows(below);
  const [title] = above;
  if (guessedDelimiter && title && above.length === 1 && isOneColumn(title, header, rows, guessedDelimiter)) {
    throw new FileFault(
      file,
      'one_column',
      say`may be one column named ${quoted(filled(title).join(''))} whose cells hold ${quoted(guessedDelimiter)}, or several columns under a title. Set ${ofSource('csv.delimiter', 'tab')} to read one column, or ${setting('csv.header', header.line)} to pass over the title.`,
    );
  }
  const second = below[0];
  if (second && isSecondHeaderRow(header, second, rows.slice(1))) {
    throw new FileFault(
      file,
      'two_header_rows',
      say`seems to have a header of two rows, on lines ${header.line} and ${second.line}. Set ${ofSource('csv.header', second.line)} to take the names from the second, or ${setting('csv.header', header.line)} if that line is data.`,
      { line: header.line },
    );
  }
  if (isData(header, rows)) {
    throw new FileFault(
      file,
      'no_header',
      say`seems to have no header: line ${header.line} is ${quoted(header.text)}, which looks like data. Set ${ofSource('csv.header', false)} to number the columns, or ${setting('csv.header', true)} if these are their names.`,
      { line: header.line, value: header.text },
    );
  }
}

/** Whether what passed for a title is rather the name of a single column, whose cells hold the delimiter. */
function isOneColumn(title: CellRecord, header: CellRecord, rows: CellRecord[], delimiter: string): boolean {
  if (delimiter === '\t' || title.cells.length > 1 || headsValues(header, rows)) return false;
  if (header.cells.slice(1).every((cell) => cell?.startsWith(' '))) return true;
  if (delimiter === ',') return false;
  const names = filled(header);
  const others = rows.map(filled).filter((cells) => cells.join() !== names.join());
  const recurs = others.some((cells) => cells.some((cell) => names.includes(cell)));
  const ragged = rows.some((row) => row.cells.length !== header.cells.length);
  return recurs || ragged || /^\p{Ll}|^\S+_\S+$/u.test(title.cells[0] ?? '');
}

/** A row of group names leaves gaps, or repeats itself, above a row that names each column. */
function isSecondHeaderRow(first: CellRecord, second: CellRecord, rows: CellRecord[]): boolean {
  const groups = filled(first);
  const repeats = new Set(groups).size < groups.length;
  const gaps = [...first.cells.keys()].filter((at) => !isFilled(first.cells[at]) && isFilled(second.cells[at]));
  if ((gaps.length === 0 && !repeats) || rows.length === 0) return false;

  const names = filled(second);
  const periods = periodNames(second, rows);
  if (!names.every((name) => isName(name) || (periods.length > 1 && periods.includes(name)))) return false;
  if (gaps.length === 0 && mayBeUnits(second)) return false;
  const spans = gaps.filter((at) => at > 0);
  if (periods.length > 1 || headsValues(second, rows)) {
    // The first column alone has no name in what pandas and R write.
    return repeats || spans.length > 0 || holdsValues(rows, 0);
  }
  const isComplete = new Set(names).size === first.cells.length;
  return isComplete && spans.length > 1 && spans.some((at) => isFilled(first.cells[at + 1]));
}

/** The kind of value that a cell is. Digits count as a number even after a leading zero. */
function kindOf(cell: string | null | undefined): string | undefined {
  if (!cell || !/\d|true|false/i.test(cell)) return undefined;
  if (/^\s*\+?\d+\s*$/.test(cell)) return 'number';
  const { signs } = profileOf([cell]);
  return (['boolean', 'number', 'date'] as const).find((kind) => signs[kind]);
}

/** Whether a record holds values like those below it, and nothing that marks it as names. */
function isData(record: CellRecord, rows: CellRecord[]): boolean {
  const places = [...record.cells.keys()].filter((at) => kindOf(record.cells[at]));
  if (places.length === 0) return false;
  if (record.cells.some((cell, at) => !places.includes(at) && isName(cell) && holdsValues(rows, at))) return false;
  const cellsBelow = (at: number) => rows.map((row) => row.cells[at]).filter((cell) => isTyped(cell) || isName(cell));
  const isUnlikeColumn = (at: number) => {
    const cells = cellsBelow(at);
    return cells.length > 0 && !cells.some((cell) => kindOf(cell) === kindOf(record.cells[at]));
  };
  if (places.every(isUnlikeColumn)) return false;

  const valuesOf = ({ cells }: CellRecord) => places.map((at) => cells[at]);
  const values = valuesOf(record);
  if (values.every(isPeriod)) {
    if (rows.length === 0) return values.length < (values.every(isYear) ? 2 : 3);
    return (
      record.cells.length === 1 || places.every((at) => cellsBelow(at).every(isPeriod) && cellsBelow(at).length > 0)
    );
  }
  const numbers = values.map(Number);
  // pandas numbers the columns from 0, after an unnamed one for its index.
  const isFromZero = numbers.every((number, at) => number === at);
  if (isFromZero && (numbers.length > 1 || !isFilled(record.cells[0]))) return false;
  const isAdjacent = places.every((place, at) => at === 0 || place - 1 === places[at - 1]);
  // With no word beside them, `1,2` above whole numbers is as likely a row.
  const isLikeRows =
    rows.length > 0 && rows.every((row) => valuesOf(row).every((cell) => Number.isInteger(Number(cell))));
  return !isAdjacent || !isSeries(numbers) || (isLikeRows && !record.cells.some(isName));
}

/** `1, 2` or `10, 20, 30`: numbers that count columns. */
function isSeries(numbers: number[]): boolean {
  const [first = Number.NaN, second = Number.NaN] = numbers;
  const step = second - first;
  if (numbers.length === 2) return first === 1 && step === 1;
  return step > 0 && numbers.every((number, at) => number === first + at * step);
}
