import { FIRST_YEAR_OF_1900S, isRealDate, MONTHS } from '../cells/calendar.ts';
import { lettersOf, UNIT_OF, UNITS, type Unit } from '../cells/date-formats.ts';
import type { ColumnType } from '../types/column-type.ts';
import { DATE, TEXT, TIMESTAMP } from '../types/column-type.ts';
import { quoted } from '../wording.ts';

// A source's `fromPath`, such as `{store}/orders_{day:%Y%m%d}*.csv`.

/** A time as a path has it: from the year down to some unit. */
export type PathTime = { [unit in Unit]?: number | undefined };

export interface PathValue {
  name: string;
  type: ColumnType;
  /** A time is in its standard spelling. */
  text: string;
  time?: PathTime | undefined;
}

type Token =
  | { kind: 'literal'; text: string }
  | { kind: 'any' }
  | { kind: 'text'; name: string }
  | { kind: 'time'; name: string; regex: RegExp; letters: string[] };

export type PathPattern = Token[];

const MONTH_NAME = [...MONTHS, ...MONTHS.map((name) => name.slice(0, 3))].join('|');

class PatternFault extends Error {}

/** What is wrong with a pattern, as words that follow its key. */
export function faultInPathPattern(pattern: string): string | undefined {
  try {
    parsePathPattern(pattern);
    return undefined;
  } catch (error) {
    if (error instanceof PatternFault) return error.message;
    throw error;
  }
}

export function parsePathPattern(pattern: string): PathPattern {
  const tokens = (pattern.match(/\{[^{}]*\}|\*+|[^{}*]+|[{}]/g) ?? []).map(tokenOf);
  const names = tokens.flatMap((token) => ('name' in token ? token.name.toLowerCase() : []));
  if (new Set(names).size < names.length) throw new PatternFault('names a column twice');
  if (names.length === 0) throw new PatternFault('needs a {name} or a {name:FORMAT}, such as {day:%Y%m%d}');
  return tokens;
}

function tokenOf(piece: string): Token {
  if (piece === '{' || piece === '}') throw new PatternFault(`has a ${piece} without its other half`);
  if (piece.startsWith('*')) return { kind: 'any' };
  if (!piece.startsWith('{')) return { kind: 'literal', text: piece };
  const [, name = '', format] = /^\{([^:]*)(?::(.*))?\}$/s.exec(piece) ?? [];
  if (name.trim() === '') throw new PatternFault(`has no name in ${quoted(piece)}`);
  return format === undefined ? { kind: 'text', name } : timeToken(name, format);
}

function timeToken(name: string, format: string): Token {
  const letters = lettersOf(format);
  const units = letters.map((letter) => UNIT_OF[letter]);
  const hasNoGap = units.length > 0 && units.every((_, at) => units.includes(UNITS[at] ?? 'year'));
  if (!hasNoGap || units.length > UNITS.length)
    throw new PatternFault(
      `has the format ${quoted(format)}, which must go from the year (%Y, %y) down through %m (%b, %B), %d, %H, %M and %S, as far as the path does`,
    );
  const source = format.replace(/%(-?)(.)|[^\w%]/g, (piece, unpadded?: string, letter?: string) => {
    if (letter === undefined) return `\\${piece}`;
    if (letter === 'Y') return '(\\d{4})';
    if (letter === 'b' || letter === 'B') return `(${MONTH_NAME})`;
    return unpadded ? '(\\d\\d?)' : '(\\d\\d)';
  });
  return { kind: 'time', name, letters, regex: new RegExp(source, 'iy') };
}

function numberOf(letter: string, text: string): number {
  if (letter === 'b' || letter === 'B') return MONTHS.findIndex((month) => month.startsWith(text.toLowerCase())) + 1;
  if (letter !== 'y') return Number(text);
  return Number(text) + (Number(text) < FIRST_YEAR_OF_1900S ? 2000 : 1900);
}

function timeValue(name: string, letters: string[], texts: string[]): PathValue | undefined {
  const time: PathTime = Object.fromEntries(
    letters.map((letter, at) => [UNIT_OF[letter], numberOf(letter, texts[at] ?? '')]),
  );
  const { year = 0, month = 1, day = 1, hour = 0, minute = 0, second = 0 } = time;
  if (!isRealDate(year, month, day) || hour > 23 || minute > 59 || second > 59) return undefined;
  const two = (number: number) => String(number).padStart(2, '0');
  const date = `${String(year).padStart(4, '0')}-${two(month)}-${two(day)}`;
  if (time.hour === undefined) return { name, type: DATE, text: date, time };
  return { name, type: TIMESTAMP, text: `${date}T${two(hour)}:${two(minute)}:${two(second)}`, time };
}

/** Each way in which a token fits the path from `start` on, the preferred one first. */
function* fitsOf(token: Token, path: string, start: number): Generator<{ end: number; value?: PathValue }> {
  const nameEnd = `${path}/`.indexOf('/', start);
  switch (token.kind) {
    case 'literal':
      if (path.startsWith(token.text, start)) yield { end: start + token.text.length };
      return;
    case 'any':
      for (let end = nameEnd; end >= start; end--) yield { end };
      return;
    case 'text':
      for (let end = start + 1; end <= nameEnd; end++)
        yield { end, value: { name: token.name, type: TEXT, text: path.slice(start, end) } };
      return;
    case 'time': {
      token.regex.lastIndex = start;
      const match = token.regex.exec(path);
      const value = match && timeValue(token.name, token.letters, match.slice(1));
      if (value) yield { end: start + match[0].length, value };
    }
  }
}

const splitsNumber = (path: string, at: number) => at > 0 && /^\d\d$/.test(path.slice(at - 1, at + 1));

/** The values in the end of a path, if the pattern fits it. */
export function valuesInPath(pattern: PathPattern, path: string): PathValue[] | undefined {
  // One regular expression would try each dead end again and again, which takes hours with a dozen wildcards.
  const deadEnds = new Set<number>();
  const matchFrom = (place: number, start: number): PathValue[] | undefined => {
    const token = pattern[place];
    if (!token) return start === path.length ? [] : undefined;
    const state = start * pattern.length + place;
    if (deadEnds.has(state)) return undefined;
    deadEnds.add(state);
    // After a wildcard, a date that starts within a number is some other number's end.
    const isFloating = place === 0 || pattern[place - 1]?.kind === 'any';
    if (token.kind === 'time' && isFloating && splitsNumber(path, start)) return undefined;
    for (const { end, value } of fitsOf(token, path, start)) {
      const rest = matchFrom(place + 1, end);
      if (rest) return value ? [value, ...rest] : rest;
    }
    return undefined;
  };
  for (let start = 0; start < path.length; start++) {
    const values = matchFrom(0, start);
    if (values) return values;
  }
  return undefined;
}
