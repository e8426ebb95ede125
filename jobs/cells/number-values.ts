import { ZERO } from './cell-bytes.ts';
import type { NumberScanner } from './number-scanner.ts';

// From a scanned number to the value of a type. Each function has a way in doubles for the usual sizes, and an exact one.

export interface NumberFacts {
  /** Digits before and after the point, once any exponent is applied. */
  whole: number;
  scale: number;
  /** It is too large for a 64-bit integer. */
  wide: boolean;
  /** A double would not give its digits back. */
  inexact: boolean;
}

/** Every one is exact as a double. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const WORD = 2 ** 32;
/** Safely below 2^63, whatever a double has rounded. */
export const LARGEST_LONG = 9.2e18;
/** A double gives back any number of up to 15 digits. */
const ALWAYS_SURVIVES = 1e15;
const MOST_DOUBLE_DIGITS = 100;
const MOST_EXACT_DIGITS = 200;

/** The upper 32 bits of a 64-bit integer, from its lower ones and a double that is near it. */
export const highWord = (near: number, low: number): number => Math.floor((near - (low >>> 0)) / WORD + 0.5);

/** The number times 10^scale, if that is whole. */
export function scaledInteger(number: NumberScanner, bytes: Uint8Array, scale: number): bigint | undefined {
  if (number.digits > MOST_EXACT_DIGITS) return undefined;
  const mantissa = BigInt(number.digitText(bytes)) * (number.negative ? -1n : 1n);
  const shift = scale - number.scale + number.exponent;
  const factor = 10n ** BigInt(Math.abs(shift));
  if (shift >= 0) return mantissa * factor;
  return mantissa % factor === 0n ? mantissa / factor : undefined;
}

/** What a double's product lost in rounding, by Dekker's splitting of both factors into halves. */
function productError(a: number, b: number, product: number): number {
  const aHigh = a * 134_217_729 - (a * 134_217_729 - a);
  const bHigh = b * 134_217_729 - (b * 134_217_729 - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/** The double that is nearest to a mantissa of 16 to 19 digits over `power`, or NaN unless it surely prints as those digits. */
function nearestDouble(mantissa: number, low: number, power: number): number {
  const high = highWord(mantissa, low) * WORD;
  const estimate = (high + (low >>> 0)) / power;
  const product = estimate * power;
  const remainder = high - product + (low >>> 0) - productError(estimate, power, product);
  const value = estimate + remainder / power;
  const left = remainder - (value - estimate) * power;
  return Math.abs(left) < 0.49 && value + (1.001 * left) / power === value ? value : Number.NaN;
}

/** The same for any mantissa, where arithmetic on doubles can tell. */
export function usualDouble(mantissa: number, low: number, scale: number): number {
  if (scale >= POWERS_OF_TEN.length || mantissa >= LARGEST_LONG) return Number.NaN;
  const power = POWERS_OF_TEN[scale] ?? 1;
  return mantissa < ALWAYS_SURVIVES ? mantissa / power : nearestDouble(mantissa, low, power);
}

function doubleFromText(number: NumberScanner, bytes: Uint8Array): number {
  const digits = number.digitText(bytes);
  const value = Number(`${digits}e${number.exponent - number.scale}`);
  const wholes = digits.length - number.scale;
  const significant = (digits.slice(0, wholes) + digits.slice(wholes).replace(/0+$/, '')).replace(/^0+/, '');
  if (significant === '' || (significant.length <= 15 && Math.abs(Math.log10(value)) < 300)) return value;
  if (significant.length > MOST_DOUBLE_DIGITS) return Number.NaN;
  // The shortest digits that lead back to a double are not always its nearest ones.
  const printsBack = (places: number | undefined) => value.toExponential(places).replace(/\.|e.*/g, '') === significant;
  return printsBack(undefined) || printsBack(significant.length - 1) ? value : Number.NaN;
}

/** The number as a double, or NaN if no double gives every digit of it back. */
export function exactDouble(number: NumberScanner, bytes: Uint8Array): number {
  let value = number.exponent === 0 ? usualDouble(number.mantissa, number.low, number.scale) : Number.NaN;
  if (Number.isNaN(value)) value = number.digits > MOST_EXACT_DIGITS ? Number.NaN : doubleFromText(number, bytes);
  return number.negative ? -value : value;
}

/** Its digits before the point, leading zeros aside. */
export function wholeDigits({ digits, scale, exponent, start }: NumberScanner, bytes: Uint8Array): number {
  const wholes = digits - scale;
  return Math.max(0, (wholes === 1 && bytes[start] === ZERO ? 0 : wholes) + exponent);
}

/** Makes the facts cover this number too. */
export function widenBy(facts: NumberFacts, number: NumberScanner, bytes: Uint8Array): void {
  const scale = number.scale - number.exponent;
  if (scale > facts.scale) facts.scale = scale;
  if (number.digits - scale > facts.whole) facts.whole = Math.max(facts.whole, wholeDigits(number, bytes));
  if (number.digits <= 15 && number.exponent === 0) return;
  facts.inexact ||= Number.isNaN(exactDouble(number, bytes));
  if (
    facts.wide ||
    number.digits - scale < 19 ||
    (scale === 0 && number.exponent === 0 && number.mantissa < LARGEST_LONG)
  )
    return;
  const whole = number.scale === 0 && number.exponent === 0 ? scaledInteger(number, bytes, 0) : undefined;
  facts.wide = whole === undefined ? wholeDigits(number, bytes) >= 19 : BigInt.asIntN(64, whole) !== whole;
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
