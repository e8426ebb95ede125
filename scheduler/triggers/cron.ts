import { type Coordination, ended, enqueueNext, finishRun } from '../../infra/ledger/turns.ts';
import { type Job, toJob, usesPeriod } from '../../jobs/definition/job.ts';
import { waitOf } from '../../jobs/definition/trigger.ts';
import { must } from '../../jobs/errors.ts';
import type { SavedJob } from '../../jobs/records/job-record.ts';
import type { Run } from '../../jobs/records/run-record.ts';
import { continuedFires, nextFire, type Schedule } from '../../jobs/time/schedule.ts';
import { iso, type Window } from '../../jobs/time/time-range.ts';
import { scheduledRunId } from '../run-ids.ts';
import { runOf } from '../start-run.ts';

/** After long downtime, one job's backlog is recorded over several passes, so that the other jobs get theirs. */
const FIRES_PER_PASS = 200;

export const scheduleOf = ({ trigger, timezone }: Job): Schedule => ({
  cron: must(trigger?.kind === 'cron' ? trigger.cron : undefined),
  timezone,
});

export const SHOWN_FIRES = 5;

/**
 * A step of a schedule in a time zone takes about a millisecond. So a job's coming fire times are found when its `next`
 * moves, and not for every list of jobs. `known` are those that it had before, under the same schedule.
 */
export function upcomingOf(job: Job, next: string | null, known: string[] = []): string[] | undefined {
  if (next === null) return undefined;
  const later = known.includes(next) ? known.filter((time) => time > next) : [];
  return continuedFires(scheduleOf(job), [Date.parse(next), ...later.map(Date.parse)], SHOWN_FIRES).map(iso);
}

/** Release 0.1.0 saved jobs without `upcoming`. */
const lacksUpcoming = ({ next, upcoming }: SavedJob) => next !== null && upcoming?.[0] !== next;

const withUpcoming = (saved: SavedJob | undefined) =>
  saved && lacksUpcoming(saved) ? { ...saved, upcoming: upcomingOf(toJob(saved.definition), saved.next) } : undefined;

const skipped = (run: Run, message: string, now: number) => ended(run, { error: { code: 'superseded', message } }, now);

const isDue = ({ paused, next }: SavedJob, now: number) => !paused && next !== null && Date.parse(next) <= now;

/** The run of a fire time as it is first recorded. A job without windows needs no more than one that has yet to start. */
async function runToRecord(coordination: Coordination, job: Job, run: Run, isLatest: boolean): Promise<Run> {
  const { ledger, now } = coordination;
  const waiting: Run = { ...run, status: 'waiting', reason: 'It waits for its files.' };
  if (usesPeriod(job)) return waitOf(job) ? waiting : run;
  if (!isLatest) {
    const reason =
      'This time passed while the job was paused or no scheduler was running. The job runs once, for the latest time.';
    return skipped(run, reason, now());
  }
  await skipQueued(coordination, job.name, run.scheduledAt);
  if (!waitOf(job)) return run;
  // Were the earlier run skipped instead, a wait that is longer than the period would never come to fail.
  const [earlier] = await ledger.runs({ job: job.name, status: 'waiting', limit: 1 });
  return earlier ? skipped(run, `Run ${earlier.id} was still waiting for the same files.`, now()) : waiting;
}

/**
 * Gives each of the job's due fire times its run. The run is created, if absent, before the cursor moves past it, so any
 * number of schedulers may do this at once, and be killed at any point.
 */
export async function fireOnClock(coordination: Coordination, first: SavedJob): Promise<void> {
  const { ledger, now } = coordination;
  if (lacksUpcoming(first)) await ledger.update('job', first.name, withUpcoming);
  let saved: SavedJob | undefined = first;
  for (let fired = 0; fired < FIRES_PER_PASS && saved && isDue(saved, now()); fired++) {
    const due: SavedJob = saved;
    const { name, definition, cursor, updatedAt } = due;
    const next = must(due.next);
    const job = toJob(definition);
    const following = nextFire(scheduleOf(job), Date.parse(next));
    const window: Window = { from: cursor, before: next };
    const run = runOf(job, definition, { scheduledAt: next, window }, now(), {
      trigger: 'schedule',
      id: scheduledRunId(name, Date.parse(next)),
    });
    await ledger.createRun(await runToRecord(coordination, job, run, following > now()));
    const upcoming = upcomingOf(job, iso(following), due.upcoming);
    saved = await ledger.update('job', name, (current) =>
      current?.next === next && current.updatedAt === updatedAt
        ? { ...current, cursor: next, next: iso(following), upcoming, lastWindow: window }
        : undefined,
    );
  }
  if (saved !== first) await enqueueNext(coordination, first.name);
}

async function skipQueued(coordination: Coordination, job: string, fire: string): Promise<void> {
  const reason = `The run had not started when ${fire} came due, because an earlier one was still going or no worker was free. The job runs once, for the latest time.`;
  for (const id of await coordination.ledger.openRuns(job, 100)) {
    await finishRun(coordination, id, (run) =>
      run.status === 'queued' && run.trigger === 'schedule' && run.scheduledAt < fire
        ? skipped(run, reason, coordination.now())
        : undefined,
    );
  }
}
