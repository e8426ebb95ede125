import { unique } from '../collections.ts';
import { type NumberFacts, widest } from './number-values.ts';

export type DecimalMark = '.' | ',';

/** The things that a cell can show about its column. One cell can show several. */
export const SIGNS = [
  'text',
  'nullWord',
  'boolean',
  'number',
  /** A number that nobody would take for a code, unlike `1e5`, `123 456 789`, `10.200.100.250` or `(3)`. */
  'plainNumber',
  'exponent',
  /** `12E3`: a number among numbers, but it may be a code. */
  'bareExponent',
  'notFinite',
  /** `0.30000000000000004`: a long fraction, with just the digits that a program prints for a double. */
  'printedDouble',
  /** A number with more than 19 digits, which may be too many to keep. */
  'long',
  /** `(45.20)` or `700,00-`: a negative number among amounts. */
  'accounting',
  /** `$12.50`: text, unless its column is declared a number. */
  'currency',
  'grouped',
  'point',
  'comma',
  /** `1.234` and `1,234`: a fraction or thousands. */
  'pointOrGroup',
  'commaOrGroup',
  'date',
  'dmy',
  'mdy',
  'eitherOrder',
  'timed',
  'zoned',
  'unzoned',
  /** A time of day without a zone. */
  'localTime',
  /** It has digits finer than a microsecond. */
  'nanos',
  /** It lies outside the years that a count of nanoseconds can reach. */
  'far',
  /** Of JSON: a string, a number or a boolean; an object; a list. The last two are also `text`. */
  'scalar',
  'object',
  'list',
  /** An object that no struct can hold: it has a key too many, or one key with two values. */
  'irregular',
] as const;
export type Sign = (typeof SIGNS)[number];

export interface Example {
  value: string;
  line?: number | undefined;
  /** Words that find it better than its line does, such as `cell Orders!C5`. */
  place?: string | undefined;
  /** Where its line is not known: a byte at which a line starts, and how many lines further on it stands. */
  after?: { byte: number; lines: number } | undefined;
}

/** What is known about the cells of one column in one file. Profiles of pieces of a file add up. */
export interface Profile {
  signs: Partial<Record<Sign, Example>>;
  typed: number;
  untyped: number;
  /** The extremes among its numbers, for each mark that they might be read with. */
  numbers: Partial<Record<DecimalMark, NumberFacts>>;
  formats: string[];
  /** Of JSON: the key that its values stand under, their kinds as bits, and what their objects and lists hold. */
  key?: string | undefined;
  kinds?: number | undefined;
  fields?: Profile[] | undefined;
  item?: Profile | undefined;
}

export interface CellOptions {
  decimal?: DecimalMark | undefined;
  dateFormat?: string | string[] | undefined;
  nulls?: string[] | undefined;
}

export const emptyProfile = (): Profile => ({ signs: {}, typed: 0, untyped: 0, numbers: {}, formats: [] });

/** The profile of two pieces together. Examples from the earlier one are kept. */
export function addProfiles(earlier: Profile, later: Profile): Profile {
  const numbers = { ...earlier.numbers };
  for (const mark of ['.', ','] as const) {
    const facts = later.numbers[mark];
    if (facts) numbers[mark] = widest(numbers[mark], facts);
  }
  return {
    signs: { ...earlier.signs, ...later.signs, ...earlier.signs },
    typed: earlier.typed + later.typed,
    untyped: earlier.untyped + later.untyped,
    numbers,
    formats: unique([...earlier.formats, ...later.formats]),
    ...(earlier.kinds !== undefined && addJson(earlier, later)),
  };
}

function addJson(earlier: Profile, later: Profile): Partial<Profile> {
  return {
    key: earlier.key,
    kinds: (earlier.kinds ?? 0) | (later.kinds ?? 0),
    fields: earlier.fields && later.fields ? addByKey(earlier.fields, later.fields) : (earlier.fields ?? later.fields),
    item: earlier.item && later.item ? addProfiles(earlier.item, later.item) : (earlier.item ?? later.item),
  };
}

/** The profiles of the keys of two pieces together, in the order in which the keys first appear. */
export function addByKey(earlier: Profile[], later: Profile[]): Profile[] {
  const byKey = new Map(earlier.map((profile) => [profile.key, profile]));
  for (const profile of later) {
    const known = byKey.get(profile.key);
    byKey.set(profile.key, known ? addProfiles(known, profile) : profile);
  }
  return [...byKey.values()];
}
