import { DateTime, type DurationLikeObject, IANAZone, Settings } from 'luxon';

// Nothing may depend on the host's locale, and asking for it takes 20 ms.
Settings.defaultLocale = 'en-US';

/** From `from` up to, but without, `before`. Both are ISO instants in UTC. */
export interface Window {
  from: string;
  before: string;
}

/** The same in milliseconds. An open end is absent. */
export interface TimeRange {
  from?: number | undefined;
  before?: number | undefined;
}

/** What a source's times are: instants, times without a zone, dates, or the ends of the days and hours in its paths. */
export type Scale = 'instant' | 'clock' | 'date' | 'path';

/** In milliseconds. Values without a zone count as if they were in UTC. */
export interface Bounds {
  from: number;
  before: number;
}

export interface SourceBounds extends Bounds {
  source: string;
  scale: Scale;
}

/** A window, and how its rows were picked. */
export interface Period {
  window: Window;
  timezone: string;
  bounds: SourceBounds[];
  /** It holds dates whose day began in it, as release 0.1.0 picked them. */
  datesByStart?: boolean | undefined;
}

/** When a run takes place, as far as time filters are concerned. */
export interface Moment {
  scheduledAt: string;
  window: Window | null;
  /** The windows that the job has published, which this one must join. */
  published?: readonly Period[] | undefined;
}

export const LENGTH = /^[1-9]\d{0,4}(s|m|h|d|w|mo|y)$/;
export const ROLLING = new RegExp(`${LENGTH.source}|^period$`);
const UNITS: Record<string, keyof DurationLikeObject> = {
  s: 'seconds',
  m: 'minutes',
  h: 'hours',
  d: 'days',
  w: 'weeks',
  mo: 'months',
  y: 'years',
};
const HOUR = 3_600_000;
export const DAY_MILLIS = 24 * HOUR;

export const iso = (millis: number): string => new Date(millis).toISOString();
/** Asking the system is slow, and `create` remembers the answer. */
export const isZone = (zone: string): boolean => zone === 'UTC' || IANAZone.create(zone).isValid;

const parse = (text: string, zone: string) => DateTime.fromISO(text.trim().replace(' ', 'T'), { zone });
export const isInstant = (text: string): boolean => /^\d{4}-\d\d-\d\d/.test(text) && parse(text, 'UTC').isValid;

/** A time without an offset is read on the clocks of `zone`. */
export const instantOf = (text: string, zone: string): number => parse(text, zone).toMillis();

/** Days and longer units are calendar units in `zone`, so a day across a clock change has 23 or 25 hours. */
export function shifted(millis: number, length: string, direction: 1 | -1, zone = 'UTC'): number {
  const unit = UNITS[length.replace(/\d/g, '')] ?? 'seconds';
  return DateTime.fromMillis(millis, { zone })
    .plus({ [unit]: direction * Number.parseInt(length, 10) })
    .toMillis();
}

export const rangeOfWindow = (window: Window): { from: number; before: number } => ({
  from: Date.parse(window.from),
  before: Date.parse(window.before),
});
export const overlaps = (a: Window, b: Window): boolean => a.from < b.before && b.from < a.before;
export const sameWindow = (a: Window, b: Window): boolean => a.from === b.from && a.before === b.before;

/** The instants of a fixed or rolling range. A period has bounds of its own. */
export function rangeOf(
  time: { from?: string | undefined; before?: string | undefined; last?: string | undefined },
  moment: Moment,
  zone: string,
): TimeRange {
  if (time.last !== undefined) {
    const before = Date.parse(moment.scheduledAt);
    return { from: shifted(before, time.last, -1, zone), before };
  }
  const bound = (text: string | undefined) => (text === undefined ? undefined : instantOf(text, zone));
  return { from: bound(time.from), before: bound(time.before) };
}

/**
 * What the clocks of `zone` show at an instant, for comparing with values that have no zone. While an hour is being
 * repeated the answer stays at that hour's end: were it to step back, two windows would take the same rows.
 */
export function wallClock(millis: number, zone: string): number {
  const offset = (at: number) => offsetAt(at, zone);
  let [early, late] = [millis - 3 * HOUR, millis];
  const before = offset(early);
  if (before <= offset(millis)) return localTime(millis, zone);
  // The clocks were put back within the last hours. Find when.
  while (late - early > 1) {
    const middle = Math.floor((early + late) / 2);
    if (offset(middle) === before) early = middle;
    else late = middle;
  }
  return Math.max(late + before, localTime(millis, zone));
}

const offsetAt = (millis: number, zone: string) => DateTime.fromMillis(millis, { zone }).offset * 60_000;

/** What the clocks of `zone` show at an instant. */
export const localTime = (millis: number, zone: string): number => millis + offsetAt(millis, zone);
