import { dayOrderOf } from '../../cells/date-formats.ts';
import { currencyOf, profileOf } from '../../cells/profiler.ts';
import { dayOrderIn } from '../../cells/reading.ts';
import type { Wording } from '../../diagnostics.ts';
import { ofSource, say, typed } from '../../diagnostics.ts';
import type { Cells } from './observations.ts';

const SHORT_YEAR_FORMATS = ['%d/%m/%y', '%m/%d/%y', '%d.%m.%y', '%d-%m-%y', '%m-%d-%y', '%d-%b-%y', '%d %b %y'];
/** The spellings that only a declared boolean takes. */
const OTHER_BOOLEAN = /^(t|f|y|n|yes|no|0|1)$/i;
const CENT_DIGITS = 2;

/** The option that reads this value, if it is a date with a year of two digits. */
export function shortYearHint(value: string, cells: readonly Cells[]): Wording | undefined {
  // 1.2.10 is more likely a version.
  if (/^\s*(\d[.-]\d|\d\d[.-]\d[.-])/.test(value) && !cells.some(({ profile }) => profile.signs.date)) return undefined;
  const possible = SHORT_YEAR_FORMATS.filter((format) =>
    profileOf([value], { dateFormat: format }).formats.includes(format),
  );
  if (possible.length === 0) return undefined;
  const order = dayOrderIn(cells.map(({ profile }) => profile));
  const formats = possible.toSorted((a, b) => Number(dayOrderOf(b) === order) - Number(dayOrderOf(a) === order));
  return say`If it is a date with a year of two digits, set ${ofSource('csv.dateFormat')} to ${formats.map((format) => `"${format}"`).join(' or ')}.`;
}

/** The option that reads a column with `t` and `f`, or the like, beside `true` and `false`. */
export function booleanHint(name: string, cells: readonly Cells[]): Wording | undefined {
  const others = cells.flatMap(({ profile: { signs } }) =>
    [signs.text, signs.number, signs.date].flatMap((example) => example ?? []),
  );
  if (others.length === 0 || !others.every(({ value }) => OTHER_BOOLEAN.test(value.trim()))) return undefined;
  if (!cells.some(({ profile }) => profile.signs.boolean)) return undefined;
  return say`Add ${typed(name, 'boolean')} to read t and f, yes and no, and 1 and 0 as booleans too.`;
}

/** The option that reads this value, if it is an amount with a currency sign. */
export function currencyHint(name: string, value: string): Wording | undefined {
  if (!currencyOf(value)) return undefined;
  const fraction = /[.,](\d+)\D*$/.exec(value)?.[1] ?? '';
  const type = `decimal(18,${Math.max(CENT_DIGITS, fraction.length)})`;
  return say`Add ${typed(name, type)} to read the amounts as numbers.`;
}
