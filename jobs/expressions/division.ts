import { decimalType, digitsOf, isExact, MOST_DIGITS } from '../types/column-type.ts';
import type { Value } from './value.ts';
import { call, constant } from './value.ts';

/** The power of ten that a constant is, as in `100`, `1e3` or `0.01`. */
function powerOfTen(value: Value): number | undefined {
  if (value.kind !== 'constant' || !isExact(value.type)) return undefined;
  const [, whole = '', fraction = '', exponent = '0'] =
    /^(\d*)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(value.text ?? '') ?? [];
  const zeros = /^0*1(0*)$/.exec(whole + fraction)?.[1];
  return zeros === undefined ? undefined : zeros.length - fraction.length + Number(exponent);
}

/** An exact number divided by a power of ten has the same digits, with the point in another place. */
export function exactQuotient(dividend: Value, divisor: Value): Value | undefined {
  const places = powerOfTen(divisor);
  if (places === undefined || !isExact(dividend.type)) return undefined;
  const { whole, scale } = digitsOf(dividend.type);
  const newScale = scale + Math.max(0, places);
  if (newScale > MOST_DIGITS || Math.abs(places) >= MOST_DIGITS) return undefined;
  const factor =
    places > 0
      ? constant(`0.${'1'.padStart(places, '0')}`, decimalType(places, places))
      : constant('1'.padEnd(1 - places, '0'), decimalType(1 - places, 0));
  const precision = Math.max(0, whole - places) + newScale;
  // The engine multiplies in the operands' width, which must hold the product.
  const wide = call('cast', decimalType(precision, scale), dividend);
  return call('*', decimalType(precision, newScale), wide, factor);
}
