import { changesBetween } from '../jobs/definition/changes.ts';
import type { Job } from '../jobs/definition/job.ts';
import type { Definition } from '../jobs/definition/job-schema.ts';
import { must } from '../jobs/errors.ts';
import type { JobOrigin, SavedJob } from '../jobs/records/job-record.ts';
import { expectedSinceOf } from '../jobs/records/overdue.ts';
import { iso } from '../jobs/time/time-range.ts';
import { checkVersion } from './job-versions.ts';
import type { SchedulerServices } from './services.ts';
import { fireOnClock, upcomingOf } from './triggers/cron.ts';
import { cursorsOf } from './triggers/cursors.ts';
import { readInputs } from './triggers/inputs.ts';
import { pollOfJob } from './triggers/polls.ts';

export interface SaveOptions {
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
  { by, ifVersion, origin }: SaveOptions,
): Promise<{ saved: SavedJob; changes: string[] | null }> {
  const { ledger, now } = services;
  const before = await ledger.get('job', job.name);
  // What is due under the old definition runs under it.
  if (before) await fireOnClock(services, before);
  const hasRun = (await ledger.runs({ job: job.name, limit: 1 })).length > 0;
  const hasFailed = (await ledger.get('state', job.name))?.failedRun !== undefined;
  const inputs = await readInputs(ledger, job);
  const saved = await ledger.update('job', job.name, (current) => {
    checkVersion(job.name, current, ifVersion);
    const cursors = cursorsOf({ job, current, hasRun, hasFailed, inputs, now: now() });
    return {
      name: job.name,
      paused: false,
      createdAt: iso(now()),
      ...current,
      definition,
      ...cursors,
      upcoming: upcomingOf(job, cursors.next),
      expectedSince: expectedSinceOf(definition, current, now()),
      updatedAt: iso(now()),
      createdBy: current ? current.createdBy : by,
      updatedBy: by,
      origin: origin ?? current?.origin,
    };
  });
  // Its sources are looked at now, however long the old definition would have waited.
  await ledger.update('poll', pollOfJob(job.name), (poll) => poll && null);
  return { saved: must(saved), changes: before ? changesBetween(before.definition, definition) : null };
}
