import { isDeepStrictEqual } from 'node:util';
import { type Job, toJob, usesPeriod } from '../jobs/definition/job.ts';
import type { Definition } from '../jobs/definition/job-schema.ts';
import { must } from '../jobs/errors.ts';
import type { JobOrigin, SavedJob } from '../jobs/records/job-record.ts';
import { lastFire, lastWindow, nextFires } from '../jobs/time/schedule.ts';
import { iso } from '../jobs/time/time-range.ts';
import { fireJob, scheduleOf } from './fire.ts';
import { changesBetween, checkVersion } from './job-versions.ts';
import type { SchedulerServices } from './services.ts';

export interface SaveOrder {
  /** The name of the token that asks. */
  by?: string | undefined;
  ifVersion?: string | undefined;
  origin?: JobOrigin | undefined;
}

/** Saves a recurring job that has been checked. `changes` is null for a new one. */
export async function saveJob(
  services: SchedulerServices,
  job: Job,
  definition: Definition,
  { by, ifVersion, origin }: SaveOrder,
): Promise<{ saved: SavedJob; changes: string[] | null }> {
  const { ledger, now } = services;
  const before = await ledger.get('job', job.name);
  // What is due under the old definition runs under it.
  if (before) await fireJob(services, before);
  const hasRun = (await ledger.runs({ job: job.name, limit: 1 })).length > 0;
  const saved = await ledger.update('job', job.name, (current) => {
    checkVersion(job.name, current, ifVersion);
    return {
      ...placed(job, definition, current, hasRun, now()),
      createdBy: current ? current.createdBy : by,
      updatedBy: by,
      origin: origin ?? current?.origin,
    };
  });
  return { saved: must(saved), changes: before ? changesBetween(before.definition, definition) : null };
}

function placed(
  job: Job,
  definition: Definition,
  current: SavedJob | undefined,
  hasRun: boolean,
  now: number,
): SavedJob {
  const schedule = scheduleOf(job);
  const updatedAt = iso(now);
  if (current && isDeepStrictEqual(scheduleOf(toJob(current.definition)), schedule))
    return { ...current, definition, updatedAt };
  // A first period is a whole one. After an edit, the next period starts where the last one ended.
  const continues =
    current && usesPeriod(job) && (hasRun || current.lastWindow !== null || Date.parse(current.next) <= now);
  const cursor = continues ? current.cursor : iso(lastFire(schedule, now));
  const next = iso(must(nextFires(schedule, Date.parse(cursor), 1)[0]));
  return {
    name: job.name,
    paused: false,
    createdAt: updatedAt,
    ...current,
    definition,
    cursor,
    next,
    lastWindow: continues
      ? (current.lastWindow ?? lastWindow(scheduleOf(toJob(current.definition)), Date.parse(cursor)))
      : null,
    since: continues ? current.since : cursor,
    updatedAt,
  };
}
