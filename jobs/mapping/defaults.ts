import { profileOf } from '../cells/profiler.ts';
import { literalText } from '../definition/literal.ts';
import type { Literal } from '../definition/source-schema.ts';
import { must } from '../errors.ts';
import {
  type ColumnType,
  digitsOf,
  isExact,
  isFloating,
  isTemporal,
  isTextual,
  isZoned,
  typeName,
} from '../types/column-type.ts';
import { jobLine, quoted } from '../wording.ts';
import type { Claim } from './claims.ts';
import type { Findings } from './findings.ts';
import { tableOfRows } from './inline-rows.ts';
import { type Field, verdictOf } from './shape.ts';

/** Whether a default, written as ISO or with a decimal point, is a value of this type. */
function defaultFits(text: string, type: ColumnType): boolean {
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
    const precise =
      type.kind === 'timestamp'
        ? type.unit === 'ns' || !(type.unit === 'ms' ? /\.\d{3}0*[1-9]/.test(text) : signs.nanos)
        : !signs.timed;
    return (
      Boolean(signs.date) &&
      /^\d{4}-[\d-]+([T ]\d\d:[\d:.]+(Z|[+-][\d:]+)?)?$/.test(text) &&
      precise &&
      Boolean(signs.zoned) === isZoned(type)
    );
  }
  return type.kind === 'boolean' ? Boolean(signs.boolean) : isTextual(type);
}

/** The field with room for its default: a number may widen a column of numbers, and gives an empty column its type. */
export function withDefault(field: Field, literal: Literal): Field {
  const { type } = verdictOf(field);
  const [column] = tableOfRows([{ value: literal }]).columns;
  if (column?.kind !== 'known' || defaultFits(literalText(literal) ?? '', type)) return field;
  if (type.kind !== 'null' && !(isExact(type) && isExact(column.type))) return field;
  const claim: Claim = {
    kind: 'inferred',
    type: column.type,
    whole: column.whole,
    source: 'defaults',
    file: 'defaults',
  };
  return { ...field, claims: [...field.claims, claim] };
}

export function checkDefault(name: string, text: string | undefined, type: ColumnType, findings: Findings): void {
  if (text === undefined || defaultFits(text, type)) return;
  const advice = `Choose another default, or add "${jobLine('types', name, 'text')}".`;
  findings.typeConflict(
    `defaults: ${quoted(must(text))} is not a value of ${name}, which is ${typeName(type)}. ${advice}`,
    {
      column: name,
      fix: { kind: 'type', column: name, type: 'text' },
    },
  );
}
