import { DateTime } from 'luxon';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { instantOf, isInstant, ROLLING } from '../../jobs/time/time-range.ts';
import { connectedCards, type Draft, nameOf } from './draft.ts';

export type Time = NonNullable<Source['time']>;
export type End = 'from' | 'before';

/** Stands in the draft for a field that is half filled. No job accepts it, so it cannot pass for an open end. */
export const HALF_FILLED = '?';

/** One end of a range, as its two fields show it. An end date without a time of day is the last day that is taken. */
export interface Bound {
  date: string;
  clock: string;
}

const isDay = (text: string) => /^\d{4}-\d\d-\d\d$/.test(text);
const daysLater = (day: string, days: number) =>
  DateTime.fromISO(day, { zone: 'UTC' }).plus({ days }).toISODate() ?? day;

export function boundOf(text: string | undefined, end: End, zone: string): Bound {
  if (text === undefined) return { date: '', clock: '' };
  if (isDay(text)) return { date: end === 'before' ? daysLater(text, -1) : text, clock: '' };
  const [date = '', clock = ''] = text.split('T');
  if (!isInstant(text) || /^\d\d:\d\d$/.test(clock)) return { date, clock };
  const moment = DateTime.fromMillis(instantOf(text, zone), { zone });
  const exact = moment.toISOTime({ includeOffset: false, suppressSeconds: true, suppressMilliseconds: true });
  return { date: moment.toISODate() ?? '', clock: exact ?? '' };
}

export function textOf({ date, clock }: Bound, end: End): string | undefined {
  if (clock) return `${date}T${clock}`;
  if (end === 'before' && isDay(date)) return daysLater(date, 1);
  return date || undefined;
}

/** A browser takes the first digits of a year for a whole one. */
const isComplete = (text: string | undefined) => text === undefined || (isInstant(text) && !text.startsWith('0'));

/** Why a time filter cannot be saved, and which of its fields is at fault. */
export function faultOf(time: Time | undefined, zone: string): { at: End | 'last'; words: string } | undefined {
  if (!time) return undefined;
  const { from, before, last } = time;
  if (last !== undefined)
    return ROLLING.test(last) ? undefined : { at: 'last', words: 'The interval needs a whole number from 1.' };
  if (from === undefined && before === undefined)
    return { at: 'from', words: 'The range needs a start, an end or both.' };
  if (!isComplete(from)) return { at: 'from', words: 'The start is only half filled in.' };
  if (!isComplete(before)) return { at: 'before', words: 'The end is only half filled in.' };
  const isEmpty = from && before && instantOf(from, zone) >= instantOf(before, zone);
  return isEmpty ? { at: 'before', words: 'The range ends before it starts.' } : undefined;
}

export const zoneOf = (draft: Draft): string => draft.settings.timezone ?? 'UTC';

/** The first connected source whose time filter cannot be saved. */
export function unfinishedIn(draft: Draft): { id: string; name: string; words: string } | undefined {
  for (const { id, source } of connectedCards(draft)) {
    const fault = faultOf(source.time, zoneOf(draft));
    if (fault) return { id, name: nameOf(source), words: fault.words };
  }
  return undefined;
}

function inWords({ date, clock }: Bound): string {
  const day = DateTime.fromISO(date).toFormat('d MMMM yyyy');
  return clock ? `${day} at ${clock}` : day;
}

/** What a complete range takes, as a sentence. */
export function rangeInWords({ from, before }: Time, zone: string): string {
  const start = from ? `from ${inWords(boundOf(from, 'from', zone))}` : 'everything';
  if (!before) return `Takes everything ${start} on.`;
  const end = boundOf(before, 'before', zone);
  return `Takes ${start} ${end.clock ? 'up to, but not including,' : 'up to and including'} ${inWords(end)}.`;
}
