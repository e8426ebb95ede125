/** A schedule that can be chosen without writing cron. */
export interface Repeat {
  every: 'quarter' | 'hour' | 'day' | 'week' | 'month';
  hour: number;
  minute: number;
  /** From 0 for Sunday, as in cron. */
  weekdays: number[];
  /** A day that every month has, or L for the last. */
  monthDay: string;
}

export const NIGHTLY = '0 2 * * *';
export const FIRST_REPEAT: Repeat = { every: 'day', hour: 2, minute: 0, weekdays: [1], monthDay: '1' };
export const MONTH_DAYS = [...Array.from({ length: 28 }, (_, at) => `${at + 1}`), 'L'];

const QUARTER_HOURLY = '*/15 * * * *';
const SIMPLE_CRON = /^([1-5]?\d) (\*|1?\d|2[0-3]) (\S+) \* (\*|[0-6](?:[,-][0-6])*)$/;

export function cronOf({ every, hour, minute, weekdays, monthDay }: Repeat): string {
  switch (every) {
    case 'quarter':
      return QUARTER_HOURLY;
    case 'hour':
      return `${minute} * * * *`;
    case 'day':
      return `${minute} ${hour} * * *`;
    case 'week':
      return `${minute} ${hour} * * ${weekdays.toSorted().join()}`;
    case 'month':
      return `${minute} ${hour} ${monthDay} * *`;
  }
}

function daysIn(range: string): number[] {
  const [from = 0, to = from] = range.split('-').map(Number);
  return Array.from({ length: to - from + 1 }, (_, at) => from + at);
}

/** Nothing, for a schedule that only cron can say. */
export function repeatOf(cron: string): Repeat | undefined {
  if (cron === QUARTER_HOURLY) return { ...FIRST_REPEAT, every: 'quarter' };
  const [, minute, hour, monthDay = '', weekdays = ''] = SIMPLE_CRON.exec(cron) ?? [];
  if (minute === undefined) return undefined;
  const isEveryDay = monthDay === '*' && weekdays === '*';
  if (hour === '*') return isEveryDay ? { ...FIRST_REPEAT, every: 'hour', minute: Number(minute) } : undefined;
  const daily = { ...FIRST_REPEAT, hour: Number(hour), minute: Number(minute) };
  if (isEveryDay) return daily;
  if (monthDay === '*') return { ...daily, every: 'week', weekdays: weekdays.split(',').flatMap(daysIn) };
  return weekdays === '*' && MONTH_DAYS.includes(monthDay) ? { ...daily, every: 'month', monthDay } : undefined;
}
