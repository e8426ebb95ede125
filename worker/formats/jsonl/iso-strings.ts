import { isDigit, MINUS } from '../../../jobs/cells/cell-bytes.ts';
import { ABSENT } from '../../../jobs/cells/cell-parser.ts';

const DATE_BYTES = 'YYYY-MM-DD'.length;
const LETTER_Z = 0x5a;

/** Only such a string may be a date or a time. The scanner of dates has the last word, but takes more spellings. */
export function looksLikeIso(bytes: Uint8Array, start: number, end: number): boolean {
  const startsRight = isDigit(bytes[start]) && bytes[start + 4] === MINUS && bytes[start + 7] === MINUS;
  const endsRight = isDigit(bytes[end - 1]) || bytes[end - 1] === LETTER_Z;
  return end - start >= DATE_BYTES && startsRight && isDigit(bytes[start + 9]) && endsRight;
}

/** Makes the cells null that do not look so, and adds their rows to `misfits`. */
export function refuseOtherThanIso(bytes: Uint8Array, ranges: Int32Array, rows: number, misfits: number[]): void {
  for (let row = 0; row < rows; row++) {
    const start = ranges[2 * row] ?? ABSENT;
    if (start === ABSENT || looksLikeIso(bytes, start, ranges[2 * row + 1] ?? 0)) continue;
    ranges[2 * row] = ABSENT;
    misfits.push(row);
  }
}
