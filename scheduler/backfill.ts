import { byText } from '../jobs/collections.ts';
import { type Job, toJob, usesPeriod } from '../jobs/definition/job.ts';
import { diagnostic, say } from '../jobs/diagnostics.ts';
import { UnionyardError } from '../jobs/errors.ts';
import type { Fix } from '../jobs/fixes.ts';
import { LIMITS } from '../jobs/limits.ts';
import type { Backfill, Backfilled, SavedJob } from '../jobs/records/job-record.ts';
import { summaryOf } from '../jobs/records/run-record.ts';
import { windowsIn } from '../jobs/time/schedule.ts';
import { instantOf, isInstant, iso, overlaps, rangeOfWindow, type Window } from '../jobs/time/time-range.ts';
import { uncovered } from '../jobs/time/windows.ts';
import { savedJob } from './jobs.ts';
import { publishedWindows } from './published-windows.ts';
import type { SchedulerServices } from './services.ts';
import { runOf, startRuns } from './start-run.ts';
import { scheduleOf } from './triggers/cron.ts';
import { headOfChain, InputWindows } from './triggers/input-windows.ts';
import { windowsUnderWay } from './unfinished-runs.ts';

/** The job's windows that overlap the range and have ended. A job that runs after others has those that all of them have. */
async function endedWindows(
  services: SchedulerServices,
  saved: SavedJob,
  job: Job,
  range: Window,
): Promise<Iterable<Window>> {
  if (job.trigger?.kind === 'cron')
    return windowsIn(scheduleOf(job), rangeOfWindow(range), saved.paused ? services.now() : Date.parse(saved.cursor));
  const inputs = await InputWindows.of(services, job);
  return inputs.within(range).filter((window) => inputs.jobsThatLack(window).length === 0);
}

/** "Nothing to run" would be misleading while windows are missing further up the chain. */
async function checkInputsHave(services: SchedulerServices, saved: SavedJob, range: Window, held: Window[]) {
  const head = await headOfChain(services, saved);
  if (!head) return;
  const inputs = await InputWindows.of(services, toJob(saved.definition));
  for (const window of await endedWindows(services, head, toJob(head.definition), range)) {
    const [input] = uncovered(window, held).length > 0 ? inputs.jobsThatLack(window) : [];
    if (input === undefined) continue;
    const advice: Fix = { kind: 'backfill', job: input, from: range.from, before: range.before };
    const words = say`${input} lacks the window ${window.from} to ${window.before}, so ${saved.name} cannot run it. Backfill that job, and this one follows: ${advice}`;
    throw new UnionyardError('refused', diagnostic('input_lacks_window', words));
  }
}

/** Runs the job's windows that overlap a stretch of time: those that the target lacks, or all. */
export async function backfill(
  services: SchedulerServices,
  name: string,
  request: Backfill,
  by?: string,
): Promise<Backfilled> {
  const { ledger, now } = services;
  const saved = await savedJob(services, name);
  const { definition } = saved;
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
  const underWay = await windowsUnderWay(ledger, saved);
  const range = { from: iso(from), before: iso(before) };
  // A published window is run again as it was published, even if the schedule has changed since.
  const windows: Window[] = request.all
    ? published.filter((window) => overlaps(window, range) && uncovered(window, underWay).length > 0)
    : [];
  let seen = 0;
  for (const window of await endedWindows(services, saved, job, range)) {
    windows.push(...uncovered(window, [...published, ...underWay]));
    seen += 1;
    if (seen > LIMITS.backfillWindows)
      throw new UnionyardError(
        'limit',
        `That time has more than ${LIMITS.backfillWindows} windows, which is the limit for one backfill. Ask for less at a time.`,
      );
  }
  if (saved.after && windows.length === 0) await checkInputsHave(services, saved, range, [...published, ...underWay]);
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
