import { format, isValidFormat, tokenize } from 'numfmt';
import { type DateSystem, dateOf, durationOf, timeOf } from './serial-dates.ts';
import { CLOSE, OPEN, TEXT, type XmlReader } from './xml-reader.ts';

/** What a cell's format makes of its number. Any other format only rounds or decorates, and the number stands as stored. */
export type NumberFormat = { kind: 'date' | 'timestamp' | 'time' | 'duration' } | { kind: 'padded'; code: string };

/** The formats that a workbook need not spell out. Those from 27 to 36 and from 50 on are East Asian and Thai. */
const BUILT_IN = {
  date: [14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 81],
  timestamp: [22, 77],
  time: [18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80],
  duration: [46, 79],
};
/** Any decimal with so few digits comes back from a double as it was. */
export const SAFE_DIGITS = 15;
const SHORTEST = /^(?!-0$)-?(0|[1-9]\d*)(\.\d*[1-9])?$/;
const MOST_PRECISION = 100;
/** These scale a number or show a part of it, so its zeros do not pad a code. */
const NOT_IN_A_CODE = ['POINT', 'PERCENT', 'EXP', 'GROUP', 'SCALE', 'QMARK', 'SLASH'];

function builtIn(id: number): NumberFormat | undefined {
  const kinds = Object.keys(BUILT_IN) as (keyof typeof BUILT_IN)[];
  const kind = kinds.find((each) => BUILT_IN[each].includes(id));
  return kind && { kind };
}

function custom(code: string): NumberFormat | undefined {
  // The tokens are asked, since the library's own verdict is lost on codes that it finds invalid, such as ss.000000.
  const tokens = tokenize(code);
  const types: string[] = tokens.map(({ type }) => type);
  const lead = types.find((type) => ['DURATION', 'DATETIME', 'ZERO', 'HASH'].includes(type));
  if (lead === 'DURATION') return { kind: 'duration' };
  if (lead === 'DATETIME') {
    const letters = tokens.flatMap(({ type, raw }) => (type === 'DATETIME' ? raw : [])).join();
    if (!/[hs]/i.test(letters)) return { kind: 'date' };
    return { kind: /[dyeb]|mmm/i.test(letters) ? 'timestamp' : 'time' };
  }
  const pads = types.some((type, at) => type === 'ZERO' && types[at + 1] === 'ZERO');
  const isCode = pads && isValidFormat(code) && !types.some((type) => NOT_IN_A_CODE.includes(type));
  return isCode ? { kind: 'padded', code } : undefined;
}

/** The format of each style that a cell can have. */
export async function readFormats(xml: XmlReader): Promise<(NumberFormat | undefined)[]> {
  const customs = new Map<number, NumberFormat | undefined>();
  const ids: number[] = [];
  // The same tags stand in the lists for named styles and conditional formats.
  let list: string | undefined;
  await xml.forEach((token) => {
    if (token === TEXT) return;
    if (xml.name === 'numFmts' || xml.name === 'cellXfs') list = token === CLOSE ? undefined : xml.name;
    if (token !== OPEN) return;
    const id = Number(xml.attribute('numFmtId'));
    if (list === 'numFmts' && xml.name === 'numFmt') customs.set(id, custom(xml.attribute('formatCode') ?? ''));
    if (list === 'cellXfs' && xml.name === 'xf') ids.push(id);
  });
  return ids.map((id) => (customs.has(id) ? customs.get(id) : builtIn(id)));
}

export const significantDigits = (number: string): string =>
  number
    .replace(/e.*|\D/gi, '')
    .replace(/^0+/, '')
    .replace(/(?<!0)0+$/, '');

/**
 * Excel stores 1.1 as 1.1000000000000001, which only spells the same double at greater length. Digits that are not
 * those of a double were written by a program that had them, and are kept.
 */
export function storedDigits(stored: string, value: number): string {
  if (stored.length <= SAFE_DIGITS && SHORTEST.test(stored)) return stored;
  const shortest = String(value);
  if (stored.length <= SAFE_DIGITS || stored === shortest) return shortest;
  if (/^-?[1-9]\d*$/.test(stored)) return stored;
  const digits = significantDigits(stored);
  const precision = Math.min(Math.max(1, digits.length), MOST_PRECISION);
  return significantDigits(value.toPrecision(precision)) === digits ? shortest : stored;
}

/** The number as its format has it, if the format can show it without loss. */
export function formatted(value: number, numberFormat: NumberFormat, system: DateSystem): string | undefined {
  switch (numberFormat.kind) {
    case 'date':
    case 'timestamp':
      return dateOf(value, system, numberFormat.kind === 'timestamp');
    case 'time':
      return timeOf(value, system);
    case 'duration':
      return Math.abs(value) < Number.MAX_SAFE_INTEGER / 1e8 ? durationOf(value) : undefined;
    case 'padded': {
      const isCode = Number.isInteger(value) && value >= 0 && value < 10 ** SAFE_DIGITS;
      return isCode ? format(numberFormat.code, value, { nbsp: false }).trim() : undefined;
    }
  }
}
