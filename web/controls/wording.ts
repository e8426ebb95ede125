import { DateTime } from 'luxon';
import type { Window } from '../../jobs/time/time-range.ts';
import { durationInWords } from '../../jobs/wording.ts';

export const amountInWords = (amount: number | null | undefined): string => amount?.toLocaleString('en-US') ?? '';

function clockOf(moment: DateTime): string {
  return moment.toFormat(moment.second === 0 ? 'yyyy-MM-dd HH:mm' : 'yyyy-MM-dd HH:mm:ss');
}

/** As `UTC` or `UTC+5:30`. Abbreviations such as `IST` stand for several zones. */
export const offsetInWords = (moment: DateTime): string => (moment.offset === 0 ? 'UTC' : moment.toFormat("'UTC'Z"));

/**
 * How the page shows any time: in the browser's zone, and labelled, as `2027-01-02 09:00 UTC+1`.
 * Only a form in which a zone is chosen gives another.
 */
export function timeInWords(time: string | null | undefined, zone?: string): string {
  if (!time) return '';
  const moment = DateTime.fromISO(time, { zone });
  return `${clockOf(moment)} ${offsetInWords(moment)}`;
}

export function windowInWords({ from, before }: Window, zone?: string): string {
  const start = DateTime.fromISO(from, { zone });
  const clocksChange = start.offset !== DateTime.fromISO(before, { zone }).offset;
  return `${clocksChange ? timeInWords(from, zone) : clockOf(start)} to ${timeInWords(before, zone)}`;
}

export const millisBetween = (from: string, to: string | null): number =>
  Math.max(0, (to ? Date.parse(to) : Date.now()) - Date.parse(from));

export const tookInWords = (from: string | null, to: string | null): string =>
  from ? durationInWords(millisBetween(from, to)) : '';

export const BROWSER_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** A path has no space before its parts, so none of them is taken for a time. */
const QUOTED_OR_TIME = /"(?:[^"\\]|\\.)*"|(?<= )\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/g;

/** A message of the server, with its times as the page shows all others. Users' values are in quotes, and stay as they are. */
export const withLocalTimes = (message: string): string =>
  message.replace(QUOTED_OR_TIME, (found) => (found.startsWith('"') ? found : timeInWords(found)));
