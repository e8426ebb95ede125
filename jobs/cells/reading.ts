import { unique } from '../collections.ts';
import type { Wording } from '../diagnostics.ts';
import { ofSource, say } from '../diagnostics.ts';
import { type ColumnType, isNumeric, isTemporal } from '../types/column-type.ts';
import { type DayOrder, dayOrderOf, ISO_DATE, statedFormats, statedOrder } from './date-formats.ts';
import type { CellOptions, DecimalMark, Example, Profile } from './profile.ts';

/** How the cells of one column in one file turn into numbers or dates. It allows only what the cells gave grounds for. */
export interface Reading {
  mark?: DecimalMark | undefined;
  grouped: boolean;
  exponent: boolean;
  formats: string[];
  nulls?: string[] | undefined;
  /** Negative amounts may stand in brackets, or end in their minus. */
  accounting?: boolean | undefined;
  /** The currency sign that a number of a declared type may have. */
  currency?: string | undefined;
  /** Cells that could be read in two ways here, and so fit no type. */
  open?: Ambiguity[] | undefined;
  /** A number that `mark` cannot read is tried with the other mark. */
  eitherMark?: boolean | undefined;
}

/** `2.500` or `2,500`, a fraction or thousands; the same with a point only; `01/02/2024`, the day or the month first;
 * `4.21E+16`, an id that has lost digits. */
export type Ambiguity = 'number' | 'point' | 'date' | 'rounded';

/** For a value that does not fit, the setting that might make it. */
export function spellingAdvice(value: string, type: ColumnType): Wording | undefined {
  if (isNumeric(type) && /^\s*[+−-]?(?:[1-9]\d{0,2}\.\d{3}|[\d.]+,[\d.,]+)\s*$/.test(value))
    return say`If its mark was not understood, set ${ofSource('csv.decimal')} to "," or ".".`;
  if (isTemporal(type) && /^\s*\d\d?[./-]\d\d?[./-]\d/.test(value))
    return say`To say whether the day or the month comes first, set ${ofSource('csv.dateFormat')}.`;
  return undefined;
}

/** A value that could be read in two ways, or two values that contradict each other. */
export interface Doubt {
  about: 'decimal' | 'dateFormat';
  example: Example;
  against?: Example | undefined;
}

export interface Interpretation {
  reading: Reading;
  doubt?: Doubt | undefined;
}

/** The day order that these columns show, unless they show none or both. */
export function dayOrderIn(profiles: readonly Profile[]): DayOrder | undefined {
  const dates = profiles.filter(({ signs }) => !signs.text);
  const shown = (['dmy', 'mdy'] as const).filter((order) => dates.some(({ signs }) => signs[order]));
  return shown.length === 1 ? shown[0] : undefined;
}

export interface FileHints extends CellOptions {
  delimiter: string;
  /** The order of the whole source, for a file that does not show its own. */
  dayOrder: DayOrder | undefined;
  /** The mark that earlier files with this delimiter have shown, for a column that does not show its own. */
  mark?: DecimalMark | undefined;
  /** For each column, whether another file with this delimiter writes it with a decimal comma. */
  commaBeside?: boolean[];
}

export function interpretColumns(profiles: readonly Profile[], hints: FileHints): Interpretation[] {
  const numbers = profiles.filter(({ signs }) => !signs.text);
  const shows = (sign: 'point' | 'comma') => numbers.some(({ signs }) => signs[sign]);
  // `1.234` is a fraction, unless the file, or one like it, has the habits of places where it is a thousand.
  const [comma, point] = [shows('comma'), shows('point')];
  const pointIsUsual = (at: number) => !comma && (point || (hints.delimiter !== ';' && !hints.commaBeside?.[at]));
  const own = statedFormats(hints.dateFormat);
  const stated = statedOrder(own);
  const fileOrder = stated ?? dayOrderIn(profiles) ?? hints.dayOrder;

  return profiles.map((profile, at) => {
    const { signs } = profile;
    const { mark, doubt } = hints.decimal ? { mark: hints.decimal } : markOf(profile, hints.mark, pointIsUsual(at));
    const order = stated ?? orderOf(profile, fileOrder);
    const open: Ambiguity[] = [];
    if (doubt && mark) open.push('number');
    if (!stated && signs.dmy && signs.mdy) open.push('date');
    const formats = profile.formats.filter((format) => [order, undefined].includes(dayOrderOf(format)));
    const reading: Reading = {
      mark,
      // `1.234` may turn out to be thousands, so on its own it allows no other separator.
      grouped: Boolean(hints.decimal || signs.grouped || (mark === ',' ? signs.pointOrGroup : signs.commaOrGroup)),
      exponent: Boolean(signs.exponent),
      formats: unique([...own, ...formats.sort(), ...(signs.date ? [ISO_DATE] : [])]),
      nulls: hints.nulls,
      ...(signs.accounting && { accounting: true }),
      ...(open.length > 0 && { open }),
    };
    return { reading, doubt: doubt ?? orderDoubt(profile, order) };
  });
}

/** The dialect of a file that stores numbers and dates as such, so that its reader spells them: with a point, and as ISO. */
export const STANDARD_DIALECT = 'standard';

/** What a source says about the spelling of CSV must not change the values of a file in the standard dialect. */
export function cellOptionsIn(dialect: string | undefined, { decimal, dateFormat, nulls }: CellOptions): CellOptions {
  return dialect === STANDARD_DIALECT ? { decimal: '.', nulls } : { decimal, dateFormat, nulls };
}

/** A stated date format comes last, so it serves only for text in a column that is declared to hold dates. */
export function standardReading({ dateFormat, nulls }: CellOptions): Reading {
  return {
    mark: '.',
    grouped: false,
    exponent: true,
    formats: unique([ISO_DATE, ...statedFormats(dateFormat)]),
    nulls,
  };
}

/** These formats are tried before the reading's own. */
export const withFormats = (reading: Reading, formats: string[]): Reading => ({
  ...reading,
  formats: unique([...formats, ...reading.formats]),
});

function orderOf({ signs }: Profile, fileOrder: DayOrder | undefined): DayOrder | undefined {
  if (signs.dmy && signs.mdy) return fileOrder ?? 'dmy';
  if (signs.dmy) return 'dmy';
  return signs.mdy ? 'mdy' : fileOrder;
}

function markOf(
  { signs }: Profile,
  remembered: DecimalMark | undefined,
  pointIsUsual: boolean,
): { mark?: DecimalMark | undefined; doubt?: Doubt } {
  if (signs.point && signs.comma)
    return { mark: remembered, doubt: { about: 'decimal', example: signs.comma, against: signs.point } };
  if (signs.point) return { mark: '.' };
  if (signs.comma) return { mark: ',' };
  if (remembered && (signs.pointOrGroup || signs.commaOrGroup)) return { mark: remembered };
  const open = signs.commaOrGroup ?? (pointIsUsual ? undefined : signs.pointOrGroup);
  if (open) return { doubt: { about: 'decimal', example: open } };
  return signs.pointOrGroup ? { mark: '.' } : {};
}

function orderDoubt({ signs }: Profile, order: DayOrder | undefined): Doubt | undefined {
  if (!order) return signs.eitherOrder && { about: 'dateFormat', example: signs.eitherOrder };
  const contrary = signs[order === 'dmy' ? 'mdy' : 'dmy'];
  return contrary && { about: 'dateFormat', example: contrary, against: signs[order] };
}
