import { SURE_DATE } from './date-formats.ts';
import { type CellOptions, type Example, emptyProfile, observe, type Profile } from './profile.ts';

const PLAIN_NUMBER = /^-?(?:0\.\d+|[1-9]\d*(?:\.\d+)?)$/;
const SURE_TIME = new RegExp(`^${SURE_DATE}(?:[T ](?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d{1,6})?)?$`);
/** A column that starts with this many cells of text is text, whatever follows. */
const ENOUGH_TEXT = 25;

/** Equal for cells that surely show the same, so that only one of them has to be examined. */
function likeness(cell: string): string | number {
  const { length } = cell;
  if (length > 18 || !PLAIN_NUMBER.test(cell)) return SURE_TIME.test(cell) ? -length : cell;
  const [point, sign] = [cell.indexOf('.'), Number(cell[0] === '-')];
  if (length > 15 && point >= 0) return cell;
  const inexact = length > 15 && BigInt(Number(cell)) !== BigInt(cell);
  return length * 256 + point * 8 + sign * 4 + Number(cell[sign] === '0') * 2 + Number(inexact);
}

/** The profile of each column of some rows. */
export function profileRows(
  rows: readonly { cells: (string | null)[]; line: number }[],
  width: number,
  options: CellOptions,
): Profile[] {
  const plain = !options.nulls && !options.dateFormat;
  return Array.from({ length: width }, (_, at) => {
    const profile = emptyProfile();
    const kinds = new Map<string | number, Example & { times: number }>();
    const flush = () => {
      for (const { times, ...example } of kinds.values()) observe(profile, example, options, times);
      kinds.clear();
    };
    for (const [index, { cells, line }] of rows.entries()) {
      if (index === ENOUGH_TEXT && !options.everyCell) {
        flush();
        if (profile.untyped === ENOUGH_TEXT && !/^[\d+]/.test(profile.signs.text?.value ?? '')) break;
      }
      const value = cells[at];
      if (value === null || value === undefined) continue;
      const key = plain ? likeness(value) : value;
      const kind = kinds.get(key);
      if (kind) kind.times++;
      else kinds.set(key, { value, line, times: 1 });
    }
    flush();
    return profile;
  });
}
