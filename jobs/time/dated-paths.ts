import { DateTime } from 'luxon';
import { UNITS } from '../cells/date-formats.ts';
import type { PathTime } from './path-pattern.ts';
import type { TimeRange } from './time-range.ts';

const HOUR = '([01]\\d|2[0-3])(?![\\dA-Za-y])';
const KEYED_HOUR = '/(?:hour|hr|hh)=([01]?\\d|2[0-3])(?!\\d)';
const PATTERNS = [
  `year=(\\d{4})/month=(\\d\\d?)/day=(\\d\\d?)(?!\\d)(?:${KEYED_HOUR})?`,
  // A bare number is an hour only as a folder of its own: 14/01.csv is more likely a file's number.
  `(?<!\\d)(\\d{4})/(\\d\\d)/(\\d\\d)(?!\\d)(?:${KEYED_HOUR}|/${HOUR}(?=/))?`,
  `(?<!\\d)(\\d{4})-(\\d\\d)-(\\d\\d)(?!\\d)(?:${KEYED_HOUR}|/${HOUR}(?=/)|[T _-]${HOUR})?`,
].map((source) => new RegExp(source, 'g'));
/** Eight digits could be any number, so they count only where no clearer date is. */
const COMPACT = /(?<!\d)((?:19|20)\d\d)(\d\d)(\d\d)(?!\d)(?:T([01]\d|2[0-3]))?/g;

export interface Span {
  from: number;
  before: number;
}

/**
 * The day or hour that a path names. The first date below the source's own folder counts, so that a dated folder
 * wins over an export date in a file's name; without one, the last date above it.
 */
export function spanOfPath(path: string, baseLength: number, zone: string): Span | undefined {
  const [clear, compact] = [timesIn(path, PATTERNS, zone), timesIn(path, [COMPACT], zone)];
  const date = [...clear, ...compact].find(({ end }) => end > baseLength) ?? clear.at(-1) ?? compact.at(-1);
  return date && spanOfTime(date.time, zone);
}

function timesIn(path: string, patterns: RegExp[], zone: string): { end: number; time: PathTime }[] {
  return patterns
    .flatMap((pattern) => [...path.matchAll(pattern)])
    .map((match) => {
      const [year, month, day, hour] = match.slice(1).filter(Boolean).map(Number);
      return { end: match.index + match[0].length, time: { year, month, day, hour } };
    })
    .filter(({ time }) => DateTime.fromObject(time, { zone }).isValid)
    .sort((a, b) => a.end - b.end);
}

/** All of the smallest unit that the time states. */
export function spanOfTime(time: PathTime, zone: string): Span {
  const start = DateTime.fromObject(time, { zone });
  const unit = UNITS.findLast((each) => time[each] !== undefined) ?? 'day';
  const next = start.plus({ [unit]: 1 });
  // The folder of a repeated hour fills for two hours.
  const isRepeated = unit === 'hour' && next.hour === start.hour;
  const end = isRepeated ? next.plus({ hours: 1 }) : next;
  return { from: start.toMillis(), before: (time.hour === undefined ? end.startOf('day') : end).toMillis() };
}

export function spanOverlaps(span: Span, { from = -Infinity, before = Infinity }: TimeRange): boolean {
  return span.from < before && from < span.before;
}

/** A period takes a day or an hour once: when it is complete. */
export function spanEndsIn(span: Span, { from = -Infinity, before = Infinity }: TimeRange): boolean {
  return from < span.before && span.before <= before;
}
