import { profileOf } from '../cells/profiler.ts';
import type { Wording } from '../diagnostics.ts';
import { asKey, render, say, setting } from '../diagnostics.ts';
import {
  BOOLEAN,
  type ColumnType,
  DATE,
  DOUBLE,
  decimalType,
  digitsOf,
  fitsInteger,
  INTEGER,
  isFloating,
  isNumeric,
  isTemporal,
  isTextual,
  isZoned,
  MOST_DIGITS,
  NULL,
  parseType,
  sameType,
  TEXT,
  TIMESTAMP,
  TIMESTAMPTZ,
  TYPE_NAMES,
  typeName,
} from '../types/column-type.ts';
import { mergeTypes } from '../types/merge-types.ts';
import { quoted, suggestion } from '../wording.ts';
import { exactQuotient } from './division.ts';
import { type Family, FUNCTIONS } from './functions.ts';
import type { Syntax } from './parse.ts';
import type { Value } from './value.ts';
import { call, constant } from './value.ts';

export class BindError extends Error {
  readonly wording: Wording;

  constructor(words: string | Wording) {
    const wording = [words].flat();
    super(render(wording, asKey));
    this.wording = wording;
  }
}

const SQL_TYPE_NAMES = new Map(
  Object.entries({ varchar: 'text', string: 'text', int: 'integer', bigint: 'integer', bool: 'boolean' }),
);
const TRUNCATION_UNITS = ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second'];
const COMPARISONS = ['=', '<>', '<', '<=', '>', '>=', 'in', 'between', 'is distinct from'];

function familyOf(type: ColumnType): Family | 'other' {
  if (type.kind === 'null') return 'any';
  if (type.kind === 'boolean') return 'boolean';
  if (isTextual(type)) return 'text';
  if (isNumeric(type)) return 'number';
  return isTemporal(type) ? 'time' : 'other';
}

function described(value: Value): string {
  if (value.kind === 'constant')
    return isTextual(value.type) ? `the text ${quoted(value.text ?? '')}` : `${value.text}`;
  return `${'name' in value && value.kind !== 'call' ? value.name : 'a value'} (${typeName(value.type)})`;
}

/** Gives an expression its columns and types. It refuses what the engine would answer by guessing, such as `text = 1`. */
export function bind(node: Syntax, column: (name: string) => Value): Value {
  switch (node.kind) {
    case 'column':
      return column(node.name);
    case 'null':
      return constant(null, NULL);
    case 'text':
      return constant(node.text, TEXT);
    case 'boolean':
      return constant(node.text, BOOLEAN);
    case 'interval':
      return constant(node.text, { kind: 'interval' });
    case 'number':
      return numberConstant(node.text.replace(/^(-?)0+(?=\d)/, '$1')) ?? constant(node.text, DOUBLE);
    case 'field':
      return bindField(bind(node.value, column), node.name);
    case 'cast': {
      const type = parseType(SQL_TYPE_NAMES.get(node.type.toLowerCase()) ?? node.type);
      if (!type) throw new BindError(`${quoted(node.type)} is not a type.${suggestion(node.type, TYPE_NAMES)}`);
      const value = bind(node.value, column);
      const literal = value.kind === 'constant' && isTextual(value.type) && isTemporal(type) && !node.safe;
      if (type.kind === 'text') return call('cast', type, value);
      const given = literal ? timeConstant(value.text ?? '') : value;
      if (given.kind === 'constant' && (given.text === null || sameType(given.type, type)))
        return constant(given.text, type);
      return call(node.safe ? 'try_fit' : 'fit', type, given);
    }
    case 'call':
      return bindOperator(
        node.name,
        node.args.map((arg) => bind(arg, column)),
      );
    case 'function':
      return bindFunction(
        node.name,
        node.args.map((arg) => bind(arg, column)),
      );
  }
}

function numberConstant(text: string): Value | undefined {
  const facts = profileOf([text.replace(/^\+/, '').replace(/^(-?)0+(?=\d)/, '$1')], { decimal: '.' }).numbers['.'];
  if (!facts || /[^\d.e+-]/i.test(text)) return undefined;
  if (facts.whole + facts.scale > MOST_DIGITS) return constant(text, DOUBLE);
  return constant(
    text,
    facts.scale === 0 && !facts.wide ? INTEGER : decimalType(Math.max(1, facts.whole + facts.scale), facts.scale),
  );
}

function timeConstant(text: string): Value {
  const { signs } = profileOf([text]);
  if (!signs.date || !/^\d{4}-/.test(text))
    throw new BindError(`${quoted(text)} is not a date. Write it as '2026-03-14' or '2026-03-14 08:00:00'.`);
  if (!signs.zoned && !signs.timed) return constant(text, DATE);
  return constant(text, { kind: 'timestamp', unit: signs.nanos ? 'ns' : 'us', zoned: Boolean(signs.zoned) });
}

function bindField(value: Value, name: string): Value {
  const field = value.type.kind === 'struct' ? value.type.fields.find((each) => each.name === name) : undefined;
  if (!field)
    throw new BindError(
      `${described(value)} has no field ${quoted(name)}. A column name with a dot goes in "double quotes".`,
    );
  return call('struct_extract', field.type, value, constant(name, TEXT));
}

export function expectFamily(family: Family, value: Value, user: string): Value {
  if (family === 'any' || ['any', family].includes(familyOf(value.type))) return value;
  const expected = { text: 'text', number: 'a number', time: 'a date or time', boolean: 'true or false' }[family];
  throw new BindError(
    say`${user} needs ${expected}, but gets ${described(value)}. Give the column its type with ${setting('types')}, or use cast(… as …).`,
  );
}

/** Brings values to one family. Only a literal adapts to the others. */
function aligned(values: Value[]): Value[] {
  const lead = values.find((value) => value.kind !== 'constant' && value.type.kind !== 'null');
  const family = lead && familyOf(lead.type);
  const adapted = values.map((value) => {
    if (!lead || value.kind !== 'constant' || value.text === null || !isTextual(value.type)) return value;
    if (family === 'time') return timeConstant(value.text);
    if (family === 'number') return numberConstant(value.text) ?? value;
    if (family === 'boolean' && /^(true|false)$/i.test(value.text)) return constant(value.text, BOOLEAN);
    return ['uuid', 'time'].includes(lead.type.kind) ? constant(value.text, lead.type) : value;
  });
  const [first, ...others] = adapted.filter((value) => value.type.kind !== 'null');
  const odd = first && others.find((value) => familyOf(value.type) !== familyOf(first.type));
  if (first && odd) {
    throw new BindError(
      say`it compares ${described(first)} with ${described(odd)}. Put text in 'quotes', or give the column its type with ${setting('types')}.`,
    );
  }
  if (!first || !isTemporal(first.type)) return adapted;
  // A time without a zone that meets one with a zone counts as UTC.
  const zoned = adapted.some((value) => isZoned(value.type));
  const type =
    mergeTypes(
      adapted.map(({ type }) => (zoned && isTemporal(type) ? { unit: 'us', ...type, kind: 'timestamp', zoned } : type)),
    ) ?? TIMESTAMP;
  return adapted.map((value) => (sameType(value.type, type) ? value : call('cast', type, value)));
}

function commonType(values: Value[]): ColumnType {
  const type =
    mergeTypes(values.map((value) => value.type)) ??
    (values.some((value) => isFloating(value.type)) ? DOUBLE : undefined);
  if (!type) throw new BindError(`${values.map(described).join(' and ')} have no type in common.`);
  return type;
}

function bindOperator(name: string, args: Value[]): Value {
  if (COMPARISONS.includes(name)) return call(name, BOOLEAN, ...aligned(args));
  if (name === 'is null') return call(name, BOOLEAN, ...args);
  const all = (family: Family) => args.map((arg) => expectFamily(family, arg, quoted(name === 'negate' ? '-' : name)));
  if (['and', 'or', 'not'].includes(name)) return call(name, BOOLEAN, ...all('boolean'));
  if (name === 'like' || name === 'ilike') return call(name, BOOLEAN, ...all('text'));
  if (name === '||') return call(name, TEXT, ...args.map((arg) => call('cast', TEXT, arg)));
  if (name === 'case') {
    const isTest = (at: number) => at % 2 === 0 && at < args.length - 1;
    const results = aligned(args.filter((_, at) => !isTest(at)));
    const arms = args.map((arg, at) =>
      isTest(at) ? expectFamily('boolean', arg, '"when"') : (results[at >> 1] ?? arg),
    );
    return call(name, commonType(results), ...arms);
  }
  const [left, right] = args;
  if (left && isTemporal(left.type) && right?.type.kind === 'interval' && '+-'.includes(name)) {
    const type = isZoned(left.type) ? TIMESTAMPTZ : TIMESTAMP;
    return call(name, type, call('cast', type, left), right);
  }
  const types = all('number').map((arg) => arg.type);
  // A column without values has no digits to go by, and must not give the result a type that later values would not have.
  if (types.some((type) => type.kind === 'null')) return call(name, NULL, ...args);
  const quotient = name === '/' && left && right && exactQuotient(left, right);
  if (quotient) return quotient;
  if (name === '/' || types.some(isFloating))
    return call(name, DOUBLE, ...args.map((arg) => call('cast', DOUBLE, arg)));
  const scales = types.map((type) => digitsOf(type).scale);
  const scale = name === '*' ? scales.reduce((a, b) => a + b) : Math.max(...scales);
  const isInteger = types.every(fitsInteger);
  // Operands are widened first: the engine would let an 8-bit or 18-digit sum overflow.
  const wide = (arg: Value) =>
    call('cast', isInteger ? INTEGER : decimalType(MOST_DIGITS, digitsOf(arg.type).scale), arg);
  return call(name, isInteger ? INTEGER : decimalType(MOST_DIGITS, Math.min(scale, MOST_DIGITS)), ...args.map(wide));
}

function bindFunction(name: string, given: Value[]): Value {
  const signature = FUNCTIONS.get(name);
  if (!signature) throw new BindError(`${name}() can stand only at the top of a value in "summarize".`);
  const { takes, gives, least = takes.length, most = takes.length } = signature;
  if (given.length < least || given.length > most) {
    throw new BindError(
      `${name}() takes ${least === most ? least : `${least} to ${most}`} argument${most === 1 ? '' : 's'}.`,
    );
  }
  const args = given.map((arg, at) => expectFamily(takes[at] ?? 'any', arg, `${name}()`));
  const [first = constant(null, NULL), second = first] = args;
  if (name === 'number' && isTemporal(first.type)) return call('epoch', DOUBLE, first);
  if (name === 'number') return isNumeric(first.type) ? first : call('try_fit', DOUBLE, call('cast', TEXT, first));
  if (name === 'date_trunc') return bindTruncation(first, second);
  if (name === 'divide') return bindDivision(first, second);
  if (name === 'date') return call('cast', DATE, first);
  if (gives === 'common') return call(name, commonType(aligned(args)), ...aligned(args));
  if (first.type.kind === 'null' && name !== 'concat') return constant(null, gives === 'first' ? NULL : gives);
  const wide = first.type.kind === 'decimal' ? decimalType(MOST_DIGITS, first.type.scale) : first.type;
  return call(name, gives === 'first' ? wide : gives, ...args);
}

/** The start of a time's year, month and so on, in the type that the time has. One with a zone is cut in UTC. */
function bindTruncation(unit: Value, time: Value): Value {
  const word = unit.kind === 'constant' ? unit.text?.toLowerCase() : undefined;
  if (!word || !TRUNCATION_UNITS.includes(word))
    throw new BindError(`date_trunc() takes its unit first, in 'quotes'.${suggestion(word ?? '', TRUNCATION_UNITS)}`);
  return time.type.kind === 'null' ? time : call('date_trunc', time.type, time, constant(word, TEXT));
}

/** Division that drops the remainder of two integers, as KQL's does. */
function bindDivision(dividend: Value, divisor: Value): Value {
  const isWhole = dividend.type.kind === 'integer' && divisor.type.kind === 'integer';
  return isWhole ? call('//', INTEGER, dividend, divisor) : bindOperator('/', [dividend, divisor]);
}
