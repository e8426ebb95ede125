import type { ColumnType } from '../types/column-type.ts';
import { BOOLEAN, digitsOf, isExact, isFloating, isTemporal, MOST_DIGITS } from '../types/column-type.ts';
import { call, constant, type Read, type Value } from './value.ts';

// What the statistics of some rows prove about a condition, so that the rows need not be read. Whatever is not
// understood here is not proved.

/** As Parquet stores it: an integer in the type's own unit, a double, or the bytes of a text with a character for each. */
export type Bound = bigint | number | string;

/** What is known of a column in some rows. The bounds enclose every value but null, and need not be values themselves. */
export interface ColumnStatistics {
  hasNull?: boolean | undefined;
  isAllNull?: boolean | undefined;
  min?: Bound | undefined;
  max?: Bound | undefined;
  /** No value but these occurs. */
  values?: Bound[] | undefined;
}

type StatisticsOf = (read: Read) => ColumnStatistics;

const NANOS = { ms: 1_000_000n, us: 1000n, ns: 1n };
const MILLIS_PER_DAY = 86_400_000;
const OPPOSITES: Record<string, string> = { '<': '>=', '<=': '>', '>': '<=', '>=': '<', '=': '<>', '<>': '=' };
const COMPARISONS = [...Object.keys(OPPOSITES), 'between', 'in'];
const NULL_ONLY_FROM_NULL = [...COMPARISONS, 'and', 'or', 'not', 'cast', 'instant', '+', '-', '*'];

/** Whether it is certain that a condition has this outcome for none of the rows. Null is neither outcome. */
export function isNever(outcome: boolean, value: Value, statisticsOf: StatisticsOf): boolean {
  if (value.kind === 'constant') return value.text?.toLowerCase() !== String(outcome);
  if (value.kind === 'read')
    return isNever(outcome, call('=', BOOLEAN, value, constant('true', BOOLEAN)), statisticsOf);
  if (value.kind !== 'call') return false;
  const [first, ...rest] = value.args;
  if (!first) return false;
  const listed = first.kind === 'read' && COMPARISONS.includes(value.name) ? statisticsOf(first).values : undefined;
  if (listed && first.kind === 'read') {
    const being = (only: Bound) => (read: Read) => (read === first ? { min: only, max: only } : statisticsOf(read));
    return listed.every((only) => isNever(outcome, value, being(only)));
  }
  const never = (arg: Value) => isNever(outcome, arg, statisticsOf);
  const neverCompares = (operator: string, other: Value | undefined) =>
    other !== undefined && alwaysHolds(outcome ? OPPOSITES[operator] : operator, first, other, statisticsOf);
  // "and" is true only if all are, and false if any is. "or" is the other way round.
  const joined = (operator: string, nevers: boolean[]) =>
    (operator === 'and') === outcome ? nevers.includes(true) : !nevers.includes(false);

  switch (value.name) {
    case 'not':
      return isNever(!outcome, first, statisticsOf);
    case 'and':
    case 'or':
      return joined(value.name, value.args.map(never));
    case 'is null': {
      const { hasNull, isAllNull } = statisticsFor(first, statisticsOf);
      return outcome ? hasNull === false : isAllNull === true;
    }
    case 'between':
      return joined('and', [neverCompares('>=', rest[0]), neverCompares('<=', rest[1])]);
    case 'in':
      return joined(
        'or',
        rest.map((item) => neverCompares('=', item)),
      );
    default:
      return Object.hasOwn(OPPOSITES, value.name) && neverCompares(value.name, rest[0]);
  }
}

/** Whether it is certain that a condition is true for every row, so neither false nor null. */
export function isAlways(value: Value, statisticsOf: StatisticsOf): boolean {
  const always = (arg: Value) => isAlways(arg, statisticsOf);
  if (value.kind === 'call' && value.name === 'and') return value.args.every(always);
  if (value.kind === 'call' && value.name === 'or') return value.args.some(always);
  return isNever(false, value, statisticsOf) && isNeverNull(value, statisticsOf);
}

function isNeverNull(value: Value, statisticsOf: StatisticsOf): boolean {
  if (value.kind !== 'call') return statisticsFor(value, statisticsOf).hasNull === false;
  if (value.name === 'is null') return true;
  return NULL_ONLY_FROM_NULL.includes(value.name) && value.args.every((arg) => isNeverNull(arg, statisticsOf));
}

/** Whether a comparison is true for every row in which neither side is null. */
function alwaysHolds(operator: string | undefined, a: Value, b: Value, statisticsOf: StatisticsOf): boolean {
  const [left, right] = [statisticsFor(a, statisticsOf), statisticsFor(b, statisticsOf)];
  if (left.isAllNull || right.isAllNull) return true;
  const isBelow = (low: ColumnStatistics, high: ColumnStatistics, orEqual: boolean) => {
    const [max, min] = comparable(low.max, high.min);
    return max !== undefined && min !== undefined && (orEqual ? max <= min : max < min);
  };
  switch (operator) {
    case '<':
    case '<=':
      return isBelow(left, right, operator === '<=');
    case '>':
    case '>=':
      return isBelow(right, left, operator === '>=');
    case '=':
      return isBelow(left, right, true) && isBelow(right, left, true);
    default:
      return isBelow(left, right, false) || isBelow(right, left, false);
  }
}

const ONE = 10n ** BigInt(MOST_DIGITS);

/** The engine compares a double with an exact number as two doubles, which changes nothing only for a small integer. */
function comparable(a: Bound | undefined, b: Bound | undefined): (Bound | undefined)[] {
  if (typeof a === typeof b) return [a, b];
  return [a, b].map((bound) => {
    if (typeof bound !== 'bigint') return typeof bound === 'number' ? bound : undefined;
    return bound % ONE === 0n && Number.isSafeInteger(Number(bound / ONE)) ? Number(bound / ONE) : undefined;
  });
}

/** With bounds in one unit for all exact numbers, and in one for all dates and times. */
function statisticsFor(value: Value, statisticsOf: StatisticsOf): ColumnStatistics {
  if (value.kind === 'call') return ofCall(value, statisticsOf);
  if (value.kind !== 'read' && value.kind !== 'constant') return {};
  const { min, max, hasNull, isAllNull } =
    value.kind === 'read' ? statisticsOf(value) : ofConstant(value.text, value.type);
  const scaled = (bound: Bound | undefined) => (typeof bound === 'bigint' ? bound * unitOf(value.type) : bound);
  return { hasNull, isAllNull, min: scaled(min), max: scaled(max) };
}

const ARITHMETIC: Record<string, (a: bigint, b: bigint) => bigint> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => (a * b) / ONE,
};

function ofCall({ name, args, type }: Extract<Value, { kind: 'call' }>, statisticsOf: StatisticsOf): ColumnStatistics {
  const [first] = args;
  if ((name === 'cast' || name === 'instant') && first && keepsValue(first.type, type))
    return statisticsFor(first, statisticsOf);
  const compute = Object.hasOwn(ARITHMETIC, name) ? ARITHMETIC[name] : undefined;
  // A product with more decimals than a type can have is rounded.
  if (!compute || !isExact(type) || digitsOf(type).scale === MOST_DIGITS) return {};
  const [left = [], right = []] = args.map((arg) => {
    const { min, max } = statisticsFor(arg, statisticsOf);
    return typeof min === 'bigint' && typeof max === 'bigint' ? [min, max] : [];
  });
  const corners = left.flatMap((a) => right.map((b) => compute(a, b))).sort((a, b) => Number(a - b));
  return { min: corners[0], max: corners.at(-1) };
}

function keepsValue(from: ColumnType, to: ColumnType): boolean {
  const isAlike = (isTemporal(from) && to.kind === 'timestamp') || (isExact(from) && isExact(to));
  return isAlike && unitOf(to) <= unitOf(from);
}

function unitOf(type: ColumnType): bigint {
  if (type.kind === 'date') return BigInt(MILLIS_PER_DAY) * NANOS.ms;
  return type.kind === 'timestamp' ? NANOS[type.unit] : 10n ** BigInt(MOST_DIGITS - digitsOf(type).scale);
}

export function ofConstant(text: string | null, type: ColumnType): ColumnStatistics {
  if (text === null) return { hasNull: true, isAllNull: true };
  const bound = isFloating(type) ? undefined : storedFormOf(text, type);
  return { hasNull: false, min: bound, max: bound };
}

function storedFormOf(text: string, type: ColumnType): Bound | undefined {
  if (type.kind === 'text')
    return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('');
  if (type.kind === 'boolean') return { true: 1n, false: 0n }[text.toLowerCase()];
  if (type.kind === 'timestamp') return storedTime(text, NANOS[type.unit]);
  if (type.kind === 'date') {
    const days = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) / MILLIS_PER_DAY : Number.NaN;
    return Number.isInteger(days) ? BigInt(days) : undefined;
  }
  const [, whole, fraction = ''] = /^(-?\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  if (!isExact(type) || whole === undefined || fraction.length > digitsOf(type).scale) return undefined;
  return BigInt(whole + fraction.padEnd(digitsOf(type).scale, '0'));
}

function storedTime(text: string, unit: bigint): bigint | undefined {
  const [, day, time = '00:00:00', fraction = ''] =
    /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?Z?)?$/.exec(text) ?? [];
  const millis = Date.parse(`${day}T${time}Z`);
  if (Number.isNaN(millis)) return undefined;
  const nanos = BigInt(millis) * NANOS.ms + BigInt(fraction.padEnd(9, '0'));
  return nanos % unit === 0n ? nanos / unit : undefined;
}
