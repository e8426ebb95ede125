export type DayOrder = 'dmy' | 'mdy';

export const ISO_DATE = '%Y-%m-%d';
const YEAR_FIRST_OR_NAMED = [ISO_DATE, '%Y/%m/%d', '%d %b %Y', '%d-%b-%Y', '%b %d, %Y', '%b %d %Y'];
const FORMATS_BY_ORDER: Record<DayOrder, string[]> = {
  dmy: ['%d.%m.%Y', '%d/%m/%Y', '%d-%m-%Y'],
  mdy: ['%m.%d.%Y', '%m/%d/%Y', '%m-%d-%Y'],
};
export const KNOWN_FORMATS = [...YEAR_FIRST_OR_NAMED, ...FORMATS_BY_ORDER.dmy, ...FORMATS_BY_ORDER.mdy];

export const UNITS = ['year', 'month', 'day', 'hour', 'minute', 'second'] as const;
export type Unit = (typeof UNITS)[number];

/** The letters of a format that each give a unit by themselves. A path's pattern takes no others. */
export const UNIT_OF: Record<string, Unit> = {
  Y: 'year',
  y: 'year',
  m: 'month',
  b: 'month',
  B: 'month',
  d: 'day',
  H: 'hour',
  M: 'minute',
  S: 'second',
};

/** The piece of a date that each letter of a format stands for. */
const PIECES: Record<string, string> = { ...UNIT_OF, I: 'hour', f: 'fraction', p: 'half', z: 'zone' };

/** `%d` and `%-d` both give `d`. */
export const lettersOf = (format: string): string[] =>
  [...format.matchAll(/%-?(.?)/g)].map(([, letter = '']) => letter);

export function isDateFormat(format: string): boolean {
  const pieces = lettersOf(format).map((letter) => PIECES[letter]);
  const isWhole = ['year', 'month', 'day'].every((piece) => pieces.includes(piece));
  return isWhole && !pieces.includes(undefined) && new Set(pieces).size === pieces.length;
}

/** The order that a format states for dates whose day and month are both numbers. */
export function dayOrderOf(format: string): DayOrder | undefined {
  if (/^%[Yy]/.test(format) || !/%-?m/.test(format)) return undefined;
  return format.search(/%-?d/) < format.search(/%-?m/) ? 'dmy' : 'mdy';
}

/** A source's `dateFormat`, which is one format or several. */
export const statedFormats = (stated: string | string[] | undefined): string[] => [stated ?? []].flat();

/** The order that all these formats agree on, if they state one. */
export function statedOrder(formats: string[]): DayOrder | undefined {
  const orders = new Set(formats.flatMap((format) => dayOrderOf(format) ?? []));
  return orders.size === 1 ? [...orders][0] : undefined;
}

/** Whether one date could fit two of the formats, with its day and its month changing places. */
export function overlap(formats: string[]): boolean {
  const outlines = [...new Set(formats)].map((format) => format.replace(/%-?[dm]/g, '%n'));
  return new Set(outlines).size < outlines.length;
}
