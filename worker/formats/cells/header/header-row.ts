import { isName } from '../../../../jobs/cells/column-names.ts';
import { most } from '../../../../jobs/collections.ts';
import { filled, firstRows, headsValues, isTyped, periodNames, usualWidth } from './head-cells.ts';
import { type CellRecord, isBlank, isFilled } from './records.ts';

/** How far down a header is looked for. */
const LONGEST_PREAMBLE = 40;

/**
 * The index of the header among the first records of a file, or -1 when all are blank. It is the first record that
 * holds anything, unless the records above a later one are plainly a title or export details. The bar is high, because
 * a wrong answer would turn a row of data into names.
 */
export function findHeader(records: CellRecord[]): number {
  const first = records.findIndex((record) => !isBlank(record));
  if (first < 0) return first;
  const top = records.slice(0, first + LONGEST_PREAMBLE);
  const width = usualWidth(records.filter((record) => !isBlank(record)));
  const fullest = most(top, (record) => (record.cells.length === width ? filled(record).length : 0));
  for (const [index, record] of top.entries()) {
    if (isBlank(record) || Math.abs(record.cells.length - width) > 1) continue;
    const size = filled(record).length;
    if (size < 2 || size <= fullest / 2) continue;
    if (index === first && record.cells.length === width && !filled(record).some(isTyped) && size > 2) return first;
    if (index > first && isBelowPreamble(record, records.slice(first, index), records.slice(index + 1))) return index;
  }
  return first;
}

function isBelowPreamble(header: CellRecord, above: CellRecord[], below: CellRecord[]): boolean {
  const names = filled(header);
  const lines = above.filter((record) => !isBlank(record));
  const rows = firstRows(below);
  if (!lines.every((line) => isFilled(line.cells[0]))) return false;

  const apart = above.length > lines.length && isBlank(above.at(-1) ?? header);
  const titles = lines.every((line) => filled(line).length === 1);
  // Years or dates name columns too, where several stand above values that are none.
  const periods = periodNames(header, rows);
  const worded = names.every(
    (name) => isName(name) || (periods.length > 1 && rows.length > 0 && periods.includes(name)),
  );
  const heads = headsValues(header, rows);
  if (new Set(names).size < names.length) return titles && worded && heads;
  if (titles) {
    const prose = lines.some((line) => /\S[ :]/.test(filled(line).join('')));
    return worded ? apart || heads || prose || names.length > 2 : heads && (apart || prose);
  }
  const short = lines.every((line) => filled(line).length <= Math.max(2, names.length / 2));
  if (!worded || !short) return false;
  if (names.length > 2) return heads || (apart && lines.length > 1);
  // Two columns under pairs of label and value: only a gap, and a first line that is no header, tell them apart.
  const [opening] = lines.map(filled);
  return (
    apart && (opening?.length === 1 || (heads && Boolean(opening?.some((cell) => isTyped(cell) || cell.endsWith(':')))))
  );
}
