import { COLON, MINUS, POINT, putText, ZERO } from './cell-bytes.ts';

// Arithmetic on the Gregorian calendar, with years that start on 1 March so that the leap day comes last.

export const DAY_SECONDS = 86_400;
export const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
/** A year of two digits is in the 1900s from this one on, and in the 2000s below it, as in POSIX. */
export const FIRST_YEAR_OF_1900S = 69;
const DAYS_BEFORE_1970 = 719_468;
const MONTH_LENGTHS = Uint8Array.of(0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31);
const DAYS_SINCE_MARCH = Uint16Array.of(0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275);

export function isRealDate(year: number, month: number, day: number): boolean {
  if (year < 1 || month < 1 || month > 12 || day < 1) return false;
  if (day <= (MONTH_LENGTHS[month] ?? 0)) return true;
  return month === 2 && day === 29 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}

/** Days since 1970, for a year from 1. */
export function epochDays(year: number, month: number, day: number): number {
  const isBeforeMarch = (month - 3) >>> 31;
  const years = year - isBeforeMarch;
  const centuries = (years / 100) | 0;
  const leapDays = (years >> 2) - centuries + (centuries >> 2);
  return (Math.imul(years, 365) + leapDays + (DAYS_SINCE_MARCH[month] ?? 0) + day - 1 - DAYS_BEFORE_1970) | 0;
}

function putTwoDigits(out: Uint8Array, at: number, value: number): void {
  const tens = (value / 10) | 0;
  out[at] = ZERO + tens;
  out[at + 1] = ZERO + value - tens * 10;
}

/** Writes `2026-03-14`, and gives the place after it. */
export function putDate(out: Uint8Array, at: number, year: number, month: number, day: number): number {
  const century = (year / 100) | 0;
  putTwoDigits(out, at, century);
  putTwoDigits(out, at + 2, year - century * 100);
  out[at + 4] = MINUS;
  putTwoDigits(out, at + 5, month);
  out[at + 7] = MINUS;
  putTwoDigits(out, at + 8, day);
  return at + 10;
}

/** The same for the day that an offset has moved a time into, which may lie in the year 10000. */
export function putEpochDay(out: Uint8Array, at: number, days: number): number {
  const date = new Date(days * DAY_SECONDS * 1000).toISOString();
  return putText(out, at, date.slice(date.startsWith('+') ? 2 : 0, date.indexOf('T')));
}

/** Writes `08:05:00.25`, and gives the place after it. */
export function putClock(out: Uint8Array, at: number, seconds: number, nanos: number): number {
  const minutes = (seconds / 60) | 0;
  const hours = (minutes / 60) | 0;
  putTwoDigits(out, at, hours);
  out[at + 2] = COLON;
  putTwoDigits(out, at + 3, minutes - hours * 60);
  out[at + 5] = COLON;
  putTwoDigits(out, at + 6, seconds - minutes * 60);
  if (nanos === 0) return at + 8;
  out[at + 8] = POINT;
  let to = at + 9;
  for (let rest = nanos, unit = 1e8; rest > 0; unit = (unit / 10) | 0) {
    const digit = (rest / unit) | 0;
    out[to++] = ZERO + digit;
    rest -= digit * unit;
  }
  return to;
}
