import type { Profile } from '../../cells/profile.ts';
import { profileOf } from '../../cells/profiler.ts';
import { literalText } from '../../definition/literal.ts';
import type { Literal } from '../../definition/source-schema.ts';
import {
  type ColumnType,
  digitsOf,
  isExact,
  isFloating,
  isTemporal,
  isTextual,
  isZoned,
} from '../../types/column-type.ts';
import { tableOfRows } from '../inline-rows.ts';
import type { Observation } from './observations.ts';

/** Whether a default, written as ISO or with a decimal point, is a value of this type. */
export function defaultFits(text: string, type: ColumnType): boolean {
  const { signs, numbers } = profileOf([text], { decimal: '.' });
  const number = /^-?[\d.]+(e[+-]?\d+)?$/i.test(text) ? numbers['.'] : undefined;
  if (isExact(type)) {
    if (!number || number.whole > digitsOf(type).whole) return false;
    if (type.kind !== 'integer') return number.scale <= digitsOf(type).scale;
    return (
      /^-?\d+$/.test(text) && (type.signed ? BigInt.asIntN : BigInt.asUintN)(type.bits, BigInt(text)) === BigInt(text)
    );
  }
  if (isFloating(type)) return Boolean(signs.notFinite) || number?.inexact === false;
  if (isTemporal(type)) {
    return (
      Boolean(signs.date) &&
      /^\d{4}-[\d-]+([T ]\d\d:[\d:.]+(Z|[+-][\d:]+)?)?$/.test(text) &&
      isFineEnough(type, text, signs) &&
      Boolean(signs.zoned) === isZoned(type)
    );
  }
  return type.kind === 'boolean' ? Boolean(signs.boolean) : isTextual(type);
}

/** Whether the type's unit keeps all of a date or time. */
function isFineEnough(type: ColumnType, text: string, signs: Profile['signs']): boolean {
  if (type.kind !== 'timestamp') return !signs.timed;
  if (type.unit === 'ms') return !/\.\d{3}0*[1-9]/.test(text);
  return type.unit === 'ns' || !signs.nanos;
}

/** What a default adds to a column of this type: a number may widen one of numbers, and gives an empty one its type. */
export function observeDefault(literal: Literal, type: ColumnType): Observation | undefined {
  const [column] = tableOfRows([{ value: literal }]).columns;
  if (column?.kind !== 'known' || defaultFits(literalText(literal) ?? '', type)) return undefined;
  if (type.kind !== 'null' && !(isExact(type) && isExact(column.type))) return undefined;
  return { kind: 'inferred', type: column.type, whole: column.whole, source: 'defaults', file: 'defaults' };
}
