// A workbook stores a date as a number of days, and a time as a fraction of one.

export type DateSystem = 1900 | 1904;

const DAY_MS = 86_400_000;
const EPOCHS = { 1900: Date.UTC(1899, 11, 30), 1904: Date.UTC(1904, 0, 1) };
/** The 1900 system counts a 29 February 1900, which never was. The days before it are therefore one off. */
const FALSE_LEAP_DAY = 60;
const EARLIEST = Date.parse('0001-01-01T00:00:00Z');
const END = Date.UTC(10_000, 0, 1);

const padded = (value: number, width = 2) => String(value).padStart(width, '0');

/** A double has too few digits for anything finer than a millisecond. */
const millisOf = (days: number) => Math.round(days * DAY_MS);

function clockOf(millis: number): string {
  const seconds = Math.floor(millis / 1000);
  const clock = `${padded(Math.floor(seconds / 3600))}:${padded(Math.floor(seconds / 60) % 60)}:${padded(seconds % 60)}`;
  return millis % 1000 === 0 ? clock : `${clock}.${padded(millis % 1000, 3)}`;
}

function dayOf(day: number, system: DateSystem): string | undefined {
  const isEarly = system === 1900 && day >= 0 && day <= FALSE_LEAP_DAY;
  // A spreadsheet shows these two, and they are no dates, so they stay text.
  if (isEarly && day === 0) return '1900-01-00';
  if (isEarly && day === FALSE_LEAP_DAY) return '1900-02-29';
  const time = EPOCHS[system] + (isEarly ? day + 1 : day) * DAY_MS;
  if (!(time >= EARLIEST && time < END)) return undefined;
  const date = new Date(time);
  return `${padded(date.getUTCFullYear(), 4)}-${padded(date.getUTCMonth() + 1)}-${padded(date.getUTCDate())}`;
}

/** Hours go on past 24. */
export function durationOf(serial: number): string {
  const millis = millisOf(serial);
  return millis < 0 ? `-${clockOf(-millis)}` : clockOf(millis);
}

/** A time of day that is stored is kept, even if the format hides it. Gives nothing for a number that is no date. */
export function dateOf(serial: number, system: DateSystem, showsTime: boolean): string | undefined {
  const millis = millisOf(serial);
  const day = Math.floor(millis / DAY_MS);
  const time = millis - day * DAY_MS;
  const date = dayOf(day, system);
  return date && (showsTime || time > 0) ? `${date} ${clockOf(time)}` : date;
}

/** A time that has a day too keeps it, even though the format hides it. */
export function timeOf(serial: number, system: DateSystem): string | undefined {
  return millisOf(serial) < DAY_MS ? durationOf(serial) : dateOf(serial, system, true);
}

/** The serial in the 1900 system of a time in UTC, unless programs disagree about it or have none. */
export function serialOf(time: number): number | undefined {
  const serial = (time - EPOCHS[1900]) / DAY_MS;
  return serial >= FALSE_LEAP_DAY + 1 && time < END ? serial : undefined;
}
