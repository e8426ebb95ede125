import { isName } from '../../../../jobs/cells/column-names.ts';
import { profileOf } from '../../../../jobs/cells/profiler.ts';
import { groupBy } from '../../../../jobs/collections.ts';
import { type CellRecord, isBlank, isFilled } from './records.ts';

type Cell = string | null | undefined;

/** How many rows are asked what a column holds. */
const ROWS_TO_ASK = 20;

export const filled = (record: CellRecord): string[] => record.cells.filter(isFilled);
export const isTyped = (cell: Cell): boolean => profileOf([cell ?? null]).typed > 0;
export const isYear = (cell: Cell): boolean => /^(19|20)\d\d$/.test(cell?.trim() ?? '');
export const isPeriod = (cell: Cell): boolean => isYear(cell) || Boolean(profileOf([cell ?? null]).signs.date);

export const firstRows = <T extends CellRecord>(records: T[]): T[] =>
  records.filter((record) => !isBlank(record)).slice(0, ROWS_TO_ASK);

/** The number of cells that most records have. A tie goes to the later ones, since titles come first. */
export function usualWidth(records: CellRecord[]): number {
  const groups = [...groupBy(records.toReversed(), (record) => record.cells.length)];
  return groups.reduce((best, group) => (group[1].length > best[1].length ? group : best))[0];
}

/** Whether a column of these rows holds numbers, dates or booleans, and no words. */
export const holdsValues = (rows: CellRecord[], at: number): boolean =>
  rows.every((row) => !isName(row.cells[at])) && rows.some((row) => isTyped(row.cells[at]));

/** Whether a word of this record stands above a column of values, which is the surest sign of a header. */
export const headsValues = (record: CellRecord, rows: CellRecord[]): boolean =>
  record.cells.some((cell, at) => isName(cell) && holdsValues(rows, at));

/** The years and dates of a record that stand above values which are none. */
export const periodNames = (record: CellRecord, rows: CellRecord[]): Cell[] =>
  record.cells.filter((cell, at) => isPeriod(cell) && !rows.some((row) => isPeriod(row.cells[at])));

const UNIT = /^(?:[[(].*[\])]|[^\p{L}]+|[°µ].*|.*\/.*|\p{L}{1,3}[²³23]?|deg ?[CF]?|mbar|secs?|units?)$/u;

export const mayBeUnits = (record: CellRecord): boolean => filled(record).every((cell) => UNIT.test(cell.trim()));
