import { byText } from '../jobs/collections.ts';
import { toJob, usesPeriod } from '../jobs/definition/job.ts';
import { UnionyardError } from '../jobs/errors.ts';
import { LIMITS } from '../jobs/limits.ts';
import type { Backfill, Backfilled } from '../jobs/records/job-record.ts';
import { summaryOf } from '../jobs/records/run-record.ts';
import { uncovered } from '../jobs/time/moment.ts';
import { windowsIn } from '../jobs/time/schedule.ts';
import { instantOf, isInstant, iso, overlaps, type Window } from '../jobs/time/time-range.ts';
import { scheduleOf } from './fire.ts';
import { publishedWindows, savedJob } from './jobs.ts';
import type { SchedulerServices } from './services.ts';
import { runOf, startRuns } from './start-run.ts';

/** Runs the job's windows that overlap a stretch of time: those that the target lacks, or all. */
export async function backfill(
  services: SchedulerServices,
  name: string,
  request: Backfill,
  by?: string,
): Promise<Backfilled> {
  const { ledger, now } = services;
  const { definition, cursor, paused } = await savedJob(services, name);
  const job = toJob(definition);
  if (!usesPeriod(job))
    throw new UnionyardError(
      'refused',
      `${name} does not use "last: period", so it has no windows to fill. "unionyard jobs trigger" runs it now.`,
    );
  const [from = 0, before = 0] = [request.from, request.before].map((text) =>
    isInstant(text) ? instantOf(text, job.timezone) : Number.NaN,
  );
  if (!(from < before))
    throw new UnionyardError(
      'usage',
      '"from" and "before" must be dates or times such as 2026-03-14, and "from" the earlier.',
    );

  const published = await publishedWindows(services, job);
  const open = await Promise.all(
    (['queued', 'running'] as const).map((status) => ledger.runs({ job: name, status, limit: 1_000_000 })),
  );
  const coming = open.flat().flatMap((run) => run.window ?? []);
  const range = { from: iso(from), before: iso(before) };
  // A published window is run again as it was published, even if the schedule has changed since.
  const windows: Window[] = request.all
    ? published.filter((window) => overlaps(window, range) && uncovered(window, coming).length > 0)
    : [];
  let seen = 0;
  for (const window of windowsIn(scheduleOf(job), { from, before }, paused ? now() : Date.parse(cursor))) {
    windows.push(...uncovered(window, [...published, ...coming]));
    seen += 1;
    if (seen > LIMITS.backfillWindows)
      throw new UnionyardError(
        'limit',
        `That time has more than ${LIMITS.backfillWindows} windows, which is the limit for one backfill. Ask for less at a time.`,
      );
  }
  windows.sort((a, b) => byText(a.from, b.from));
  const { allowMissing, force, dryRun } = request;
  const runs = dryRun
    ? []
    : windows.map((window) =>
        runOf(job, definition, { scheduledAt: window.before, window }, now(), {
          trigger: 'backfill',
          requestedBy: by,
          permissions: { allowMissing, force },
        }),
      );
  await startRuns(services, runs);
  return { windows, runs: runs.map(summaryOf) };
}
