import { unique } from '../collections.ts';
import { type DateFacts, dayOrderOf, KNOWN_FORMATS, MONTHS, readDate } from './date-formats.ts';
import {
  type DecimalMark,
  isCodedNumber,
  NOT_FINITE,
  NULL_WORDS,
  type NumberFacts,
  PADDING,
  PLAIN_GROUPING,
  readNumber,
} from './number-formats.ts';

/** The things that a cell can show about its column. One cell can show several. */
export type Sign =
  | 'text'
  | 'nullWord'
  | 'boolean'
  | 'number'
  /** A number that nobody would take for a code, unlike `1e5`, `123 456 789` or `10.200.100.250`. */
  | 'plainNumber'
  | 'exponent'
  /** `12E3`: a number among numbers, but it may be a code. */
  | 'bareExponent'
  | 'notFinite'
  /** `0.30000000000000004`: a long fraction, with just the digits that a program prints for a double. */
  | 'printedDouble'
  /** A number with more than 19 digits, which may be too many to keep. */
  | 'long'
  | 'grouped'
  | 'point'
  | 'comma'
  /** `1.234` and `1,234`: a fraction or thousands. */
  | 'pointOrGroup'
  | 'commaOrGroup'
  | 'date'
  | 'dmy'
  | 'mdy'
  | 'eitherOrder'
  | 'unzoned'
  /** A time of day without a zone. */
  | 'localTime'
  | keyof DateFacts;

export interface Example {
  value: string;
  /** Unknown for a value that the engine found; the file is searched for it if a message needs it. */
  line?: number | undefined;
}

/** What is known about the cells of one column in one file. Profiles of pieces of a file add up. */
export interface Profile {
  signs: Partial<Record<Sign, Example>>;
  typed: number;
  untyped: number;
  /** The extremes among its numbers, for each mark that they might be read with. */
  numbers: Partial<Record<DecimalMark, NumberFacts>>;
  formats: string[];
}

export interface CellOptions {
  decimal?: DecimalMark | undefined;
  dateFormat?: string | undefined;
  nulls?: string[] | undefined;
  /** Look at every cell, even in a column that starts with many words. */
  everyCell?: boolean | undefined;
}

const PADDED = new RegExp(`^[${PADDING}]+|(?<![${PADDING}])[${PADDING}]+$`, 'g');
const NOT_FINITE_WORD = new RegExp(`^(?:${NOT_FINITE})$`, 'i');
const GROUPED = new RegExp(`[${PLAIN_GROUPING}]|[.,].*[.,]`);
const TYPED_START = new RegExp(`^(?:[\\d.+−-]|${MONTHS.join('|')})`, 'i');
/** In this range, JavaScript and the engine both print a double without an exponent. */
const LONG_FRACTION = /^-?(?:[1-9]\d{0,13}\.|0\.0{0,3}[1-9])\d+$/;
const LIKE_A_CODE = /^\d+e\d+$|^\d{3}( \d{3})+$|^\d{1,3}(\.\d{3}){3}$/i;
/** No date, and no number that any type can hold, is longer. */
export const LONGEST_TYPED = 200;

export const emptyProfile = (): Profile => ({ signs: {}, typed: 0, untyped: 0, numbers: {}, formats: [] });

export function profileOf(values: Iterable<string | null>, options: CellOptions = {}): Profile {
  const profile = emptyProfile();
  for (const value of values) if (value !== null) observe(profile, { value }, options);
  return profile;
}

/** Adds a cell, or `times` cells like it, to a profile. This is the one place that says what a cell can be. */
export function observe(profile: Profile, example: Example, options: CellOptions, times = 1): void {
  if (options.nulls?.includes(example.value)) return;
  const text = example.value.replace(PADDED, '');
  const signs = signsOf(text, profile, options);
  for (const sign of signs) profile.signs[sign] ??= { ...example, value: example.value.slice(0, LONGEST_TYPED) };
  if (signs[0] === 'text') profile.untyped += times;
  else if (signs[0] !== 'nullWord') profile.typed += times;
}

function signsOf(text: string, profile: Profile, options: CellOptions): Sign[] {
  if (text === '' || NULL_WORDS.includes(text)) return ['nullWord'];
  if (text.length > LONGEST_TYPED) return ['text'];
  if (/^(true|false)$/i.test(text)) return ['boolean'];
  if (NOT_FINITE_WORD.test(text)) return ['number', 'notFinite'];
  if (!/\d/.test(text)) return ['text'];
  const stated = options.dateFormat === undefined ? undefined : dateSigns(text, [options.dateFormat], profile);
  if (stated || !TYPED_START.test(text)) return stated ?? ['text'];
  return numberSigns(text, profile, options) ?? dateSigns(text, KNOWN_FORMATS, profile) ?? ['text'];
}

function numberSigns(text: string, profile: Profile, { decimal }: CellOptions): Sign[] | undefined {
  const asPoint = decimal === ',' ? undefined : readNumber(text, '.');
  const asComma = decimal === '.' ? undefined : readNumber(text, ',');
  if (!asPoint && !asComma) {
    // `007.50` is text, but under a declared type it is a number, and then its mark matters.
    const marks = (['.', ','] as const).filter((mark) => isCodedNumber(text, mark));
    return marks.length === 1 ? ['text', marks[0] === '.' ? 'point' : 'comma'] : undefined;
  }
  if (asPoint) profile.numbers['.'] = widest(profile.numbers['.'], asPoint);
  if (asComma) profile.numbers[','] = widest(profile.numbers[','], asComma);
  const signs: Sign[] = ['number'];
  if (!LIKE_A_CODE.test(text)) signs.push('plainNumber');
  if (/e/i.test(text)) signs.push('exponent');
  if (/^\d+e\d+$/i.test(text)) signs.push('bareExponent');
  if ([asPoint, asComma].some((facts) => facts && facts.whole + facts.scale > 19)) signs.push('long');
  if (text.length >= 18 && LONG_FRACTION.test(text) && String(Number(text)) === text) signs.push('printedDouble');
  if (GROUPED.test(text)) signs.push('grouped');
  if (!/[.,]/.test(text)) return signs;
  if (asPoint && asComma) return [...signs, text.includes('.') ? 'pointOrGroup' : 'commaOrGroup'];
  return [...signs, asPoint ? 'point' : 'comma'];
}

function dateSigns(text: string, formats: string[], profile: Profile): Sign[] | undefined {
  let facts: DateFacts | undefined;
  const orders: Sign[] = [];
  for (const format of formats) {
    const read = readDate(text, format);
    if (!read) continue;
    facts = read;
    if (!profile.formats.includes(format)) profile.formats.push(format);
    const order = dayOrderOf(format);
    if (!order) break;
    orders.push(order);
  }
  if (!facts) return undefined;
  const shown = (['timed', 'zoned', 'nanos', 'far'] as const).filter((fact) => facts[fact]);
  const unzoned: Sign[] = facts.zoned ? [] : ['unzoned'];
  if (facts.timed && !facts.zoned) unzoned.push('localTime');
  return ['date', ...shown, ...unzoned, ...(orders.length > 1 ? (['eitherOrder'] as const) : orders)];
}

export function widest(a: NumberFacts | undefined, b: NumberFacts): NumberFacts {
  if (!a) return b;
  return {
    whole: Math.max(a.whole, b.whole),
    scale: Math.max(a.scale, b.scale),
    wide: a.wide || b.wide,
    inexact: a.inexact || b.inexact,
  };
}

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
  };
}
