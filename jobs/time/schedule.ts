import { CronExpressionParser } from 'cron-parser';
import { DAY_MILLIS, iso, type Window } from './time-range.ts';

export interface Schedule {
  cron: string;
  timezone: string;
}

/** What is wrong with a cron expression, if anything. */
export function checkCron(cron: string, timezone: string): string | undefined {
  const fields = cron.trim().split(/\s+/);
  // cron-parser also takes fewer fields, and an H that picks a different time in every process.
  if (fields.length < 5 || fields.length > 6)
    return 'must have five fields, or six with seconds first, such as "0 2 * * *"';
  if (/(?<![a-z])h(?![a-z])/i.test(cron)) return 'cannot use H; name the time';
  try {
    nextFire({ cron, timezone }, Date.UTC(2000, 0, 1));
    return undefined;
  } catch (error) {
    return `is not a schedule that ever fires (${(error as Error).message})`;
  }
}

/**
 * The fire times after `after`, which should itself be a fire time: started anywhere else near a clock change,
 * cron-parser skips or doubles a day.
 */
function* firesAfter({ cron, timezone }: Schedule, after: number): Generator<number, never> {
  const times = CronExpressionParser.parse(cron, { currentDate: new Date(after), tz: timezone });
  for (let last = after; ; ) {
    const next = times.next().getTime();
    if (next > last) yield next;
    last = Math.max(last, next);
  }
}

export const nextFire = (schedule: Schedule, lastFire: number): number => firesAfter(schedule, lastFire).next().value;

/**
 * The last two fire times up to and including `at`. They are found by stepping forward from far enough back that
 * the doubtful first steps are not among them.
 */
function lastPeriod(schedule: Schedule, at: number): { from: number; before: number } {
  for (let reach = 8000; reach < 400 * 365 * DAY_MILLIS; reach *= 4) {
    const fires: number[] = [];
    for (const fire of firesAfter(schedule, at - reach)) {
      if (fire > at) break;
      fires.push(fire);
    }
    const [from, before] = fires.slice(-2);
    if (fires.length >= 4 && from !== undefined && before !== undefined) return { from, before };
  }
  return { from: at, before: at };
}

export const lastFire = (schedule: Schedule, at: number): number => lastPeriod(schedule, at).before;

export function lastWindow(schedule: Schedule, at: number): Window {
  const { from, before } = lastPeriod(schedule, at);
  return { from: iso(from), before: iso(before) };
}

/** The next `amount` fire times after any instant. */
export function nextFires(schedule: Schedule, after: number, amount: number): number[] {
  const fires = firesAfter(schedule, lastFire(schedule, after));
  return Array.from({ length: amount }, () => fires.next().value);
}

/** The schedule's windows that overlap the range and have ended by `now`, oldest first. */
export function* windowsIn(
  schedule: Schedule,
  range: { from: number; before: number },
  now: number,
): Generator<Window> {
  let from = lastFire(schedule, range.from);
  for (const before of firesAfter(schedule, from)) {
    if (from >= range.before || before > now) return;
    yield { from: iso(from), before: iso(before) };
    from = before;
  }
}

/** These fire times and those that follow the last of them, `amount` in all. */
export function continuedFires(schedule: Schedule, known: [number, ...number[]], amount: number): number[] {
  const fires = firesAfter(schedule, Math.max(...known));
  return Array.from({ length: amount }, (_, at) => known[at] ?? fires.next().value);
}
