import { parsePathPattern, valuesInPath } from '../../jobs/time/path-pattern.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';

/** A year with the numbers around it: `2026-12-01`, `2026/12/01/13`, `01.12.2026`, `20261201`, `2026-12`, `2026_Q4`. */
const DATE =
  /(?<!\d)(?:\d\d?[-_.]){0,2}(?:19|20)\d\d(?:\d\d){0,5}(?!\d)(?:(?:[-_./ T]|[-_]?[QW])(?:\d\d?|\d{6})(?!\d)){0,5}/gi;

/** Digits only, so that one day is the same in any spelling. */
const datesIn = (path: string): string[] => (path.match(DATE) ?? []).map((date) => date.replace(/\D/g, ''));

const keysIn = (path: string): Map<string, string> =>
  new Map([...path.matchAll(/([^/=]+)=([^/]*)(?=\/)/g)].map(([, key = '', value = '']) => [key, value]));

/**
 * Whether two paths say that their files are for different dates or `key=value` values. A path may say more than the
 * other, as when a file is moved to an archive that is named for the day of the move.
 */
export function contradict(one: string, other: string): boolean {
  const otherKeys = keysIn(other);
  if ([...keysIn(one)].some(([key, value]) => (otherKeys.get(key) ?? value) !== value)) return true;
  const [dates, otherDates] = [datesIn(one), datesIn(other)];
  return dates.some((date) => !otherDates.includes(date)) && otherDates.some((date) => !dates.includes(date));
}

/** Whether the source's `fromPath` finds other values in this path than in the file's own. */
export function hasOtherValues(path: string, { fromPath }: ResolvedFile): boolean {
  const values = fromPath && valuesInPath(parsePathPattern(fromPath.pattern), path);
  return values?.some(({ text }, at) => text !== fromPath?.values[at]?.text) ?? false;
}
