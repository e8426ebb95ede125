import { isDeepStrictEqual } from 'node:util';
import { type Job, toJob, usesPeriod } from '../../jobs/definition/job.ts';
import { inputsOf } from '../../jobs/definition/trigger.ts';
import { must } from '../../jobs/errors.ts';
import type { SavedJob } from '../../jobs/records/job-record.ts';
import type { AfterCursor, ArrivalCursor } from '../../jobs/records/trigger-records.ts';
import { lastFire, lastWindow, nextFires } from '../../jobs/time/schedule.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { FIRST_ARRIVAL } from './arrival.ts';
import { scheduleOf } from './cron.ts';
import { type Input, lastSuccesses } from './inputs.ts';

/** Where a job stands with its trigger. */
export type Cursors = Pick<SavedJob, 'cursor' | 'next' | 'since' | 'lastWindow' | 'after' | 'arrival'>;

export interface JobToSave {
  job: Job;
  /** The job as it was saved before, if it was. */
  current: SavedJob | undefined;
  hasRun: boolean;
  hasFailed: boolean;
  inputs: Input[];
  now: number;
}

function onClock({ job, current, hasRun, now }: JobToSave, before: Job | undefined): Cursors {
  const schedule = scheduleOf(job);
  const earlier = before?.trigger?.kind === 'cron' ? scheduleOf(before) : undefined;
  if (current && isDeepStrictEqual(earlier, schedule)) return current;
  const nextAfter = (cursor: string) => iso(must(nextFires(schedule, Date.parse(cursor), 1)[0]));
  const hasBegun = current?.lastWindow || (earlier && (hasRun || Date.parse(must(current?.next)) <= now));
  // A first period is a whole one. After an edit, the next period starts where the last one ended.
  if (!current || !usesPeriod(job) || !hasBegun) {
    const cursor = iso(lastFire(schedule, now));
    return { cursor, next: nextAfter(cursor), since: cursor, lastWindow: null };
  }
  const { cursor, since } = current;
  const last = current.lastWindow ?? lastWindow(must(earlier), Date.parse(cursor));
  return { cursor, next: nextAfter(cursor), since, lastWindow: last };
}

/** A window job that changes its trigger keeps its windows, so that one which falls between the two shows as missing. */
function offClock({ job, current, now }: JobToSave, before: Job | undefined): Cursors {
  if (!current || !before || !usesPeriod(before) || !usesPeriod(job))
    return { cursor: iso(now), next: null, since: iso(now), lastWindow: null };
  return { cursor: current.cursor, next: null, since: current.since, lastWindow: current.lastWindow };
}

/** Only what a new input does from now on counts, and its next success is news even if it publishes nothing. */
function afterCursor({ job, current, inputs }: JobToSave, before: Job | undefined): AfterCursor {
  const old = before && usesPeriod(before) === usesPeriod(job) ? current?.after : undefined;
  const known = old && before ? inputsOf(before) : [];
  const stays = (entry: { job: string }) => inputsOf(job).includes(entry.job);
  const added = lastSuccesses(inputs.filter(({ name }) => !known.includes(name)));
  return {
    taken: [...(old?.taken.filter(stays) ?? []), ...added.map((success) => ({ ...success, version: null }))],
    pending: old?.pending.filter(stays) ?? [],
    lacking: old?.lacking.filter(stays) ?? [],
    heldBy: [],
  };
}

/** A job that is mended takes the files that it failed on, and does not wait for more. */
function arrivalCursor({ job, current, hasFailed }: JobToSave, before: Job | undefined): ArrivalCursor {
  if (!current?.arrival) return FIRST_ARRIVAL;
  const isMended = hasFailed && !isDeepStrictEqual(job, before);
  return isMended ? { ...FIRST_ARRIVAL, runs: current.arrival.runs } : current.arrival;
}

/** The cursors of a job that is being saved. Only its trigger's kind has one. */
export function cursorsOf(toSave: JobToSave): Cursors {
  const before = toSave.current && toJob(toSave.current.definition);
  const none = { after: undefined, arrival: undefined };
  switch (must(toSave.job.trigger).kind) {
    case 'cron': {
      const { cursor, next, since, lastWindow: last } = onClock(toSave, before);
      return { ...none, cursor, next, since, lastWindow: last };
    }
    case 'after':
      return { ...none, ...offClock(toSave, before), after: afterCursor(toSave, before) };
    case 'arrival':
      return { ...none, ...offClock(toSave, before), arrival: arrivalCursor(toSave, before) };
  }
}

/** The cursors of a job from an export. One that has got further here keeps its place, as long as its trigger is the same. */
export function importedCursors(saved: SavedJob, current: SavedJob | undefined, now: number): Cursors {
  const job = toJob(saved.definition);
  const kind = must(job.trigger).kind;
  const fits = { cron: saved.next !== null, after: saved.after, arrival: saved.arrival }[kind];
  const strays = [saved.next, saved.after, saved.arrival].filter(Boolean).length > 1;
  // Somebody has edited the trigger in the export.
  if (!fits || strays) return cursorsOf({ job, current, hasRun: true, hasFailed: false, inputs: [], now });
  const before = current && toJob(current.definition);
  const clockOf = (each: Job) => (each.trigger?.kind === 'cron' ? scheduleOf(each) : each.trigger);
  const isSame = current && before && isDeepStrictEqual(clockOf(before), clockOf(job));
  const isAhead = isSame && (kind !== 'cron' || current.cursor > saved.cursor);
  const { cursor, next, lastWindow: last, after, arrival } = isAhead ? current : saved;
  return { cursor, next, since: saved.since, lastWindow: last, after, arrival };
}
