import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Ledger } from '../infra/ledger/ledger.ts';
import { blankState } from '../infra/ledger/turns.ts';
import { groupBy } from '../jobs/collections.ts';
import { type Job, keepsWindows, toJob, usesPeriod } from '../jobs/definition/job.ts';
import { must } from '../jobs/errors.ts';
import type { JobState, JobView, SavedJob } from '../jobs/records/job-record.ts';
import { overdueSince } from '../jobs/records/overdue.ts';
import type { RunSummary } from '../jobs/records/run-record.ts';
import type { Hold } from '../jobs/records/trigger-records.ts';
import { nextFires } from '../jobs/time/schedule.ts';
import { triggerInWords } from '../jobs/time/schedule-words.ts';
import { iso } from '../jobs/time/time-range.ts';
import { versionOf } from './job-versions.ts';
import type { SchedulerServices } from './services.ts';
import { SHOWN_FIRES, scheduleOf } from './triggers/cron.ts';
import { MOST_WAITING } from './triggers/fire.ts';

// A list of jobs takes the same few requests to the ledger however long it is, and none to the store.

/** How long a list may keep the process from its other work at a stretch. */
const SLICE_MILLIS = 10;

interface Standing {
  state: JobState;
  lastRun: RunSummary | null;
  /** Its newest run that waits for files. */
  waiting: RunSummary | undefined;
}

export async function statesByJob(ledger: Ledger): Promise<(job: string) => JobState> {
  const states = new Map((await ledger.list('state')).map((state) => [state.name, state]));
  return (job) => states.get(job) ?? blankState(job);
}

/** The newest run that has succeeded or failed. A state of release 0.1.0 does not name it, so it has to be searched for. */
async function lastRunOf(
  ledger: Ledger,
  { name, failing, lastSuccessAt, ...state }: JobState,
  known: Map<string, RunSummary>,
) {
  const id = failing ? state.failedRun : state.lastSuccess?.run;
  if (id !== undefined) return known.get(id) ?? null;
  if (!failing && !lastSuccessAt) return null;
  const [run = null] = await ledger.runs({ job: name, status: failing ? 'failed' : 'succeeded', limit: 1 });
  return run;
}

function nextRunsOf({ paused, next, upcoming }: SavedJob, job: Job, now: number): string[] {
  if (paused || next === null) return [];
  const ahead = upcoming?.[0] === next ? upcoming.filter((time) => time > iso(now)) : [];
  return ahead.length > 0 ? ahead : nextFires(scheduleOf(job), now, SHOWN_FIRES).map(iso);
}

function holdsOf(saved: SavedJob, waiting: RunSummary | undefined): Hold[] {
  const ofCursor = saved.paused ? undefined : (saved.after ?? saved.arrival)?.heldBy;
  return ofCursor ?? (waiting ? [{ job: null, reason: waiting.reason ?? '' }] : []);
}

function viewOf(saved: SavedJob, { state, lastRun, waiting }: Standing, now: number): JobView {
  const job = toJob(saved.definition);
  const overdue = overdueSince(saved, state, now);
  const problems: JobView['problems'] = [];
  if (state.failing) problems.push('failed');
  if (overdue) problems.push('overdue');
  if (state.gaps?.length && keepsWindows(job)) problems.push('missing windows');
  return {
    ...saved,
    version: versionOf(saved),
    dataset: job.target.dataset,
    schedule: triggerInWords(must(job.trigger), job.timezone),
    nextRuns: nextRunsOf(saved, job, now),
    heldBy: holdsOf(saved, waiting),
    lastRun,
    problems,
    lastNewRowsAt: state.lastNewRowsAt ?? null,
    overdueSince: overdue,
    windowed: usesPeriod(job),
  };
}

async function viewsOf(
  { ledger, now }: SchedulerServices,
  jobs: SavedJob[],
  stateOf: (job: string) => JobState,
  waitingRuns: RunSummary[],
): Promise<JobView[]> {
  const ids = jobs.map(({ name }) => stateOf(name)).flatMap((state) => state.failedRun ?? state.lastSuccess?.run ?? []);
  const lastRuns = new Map((await ledger.summaries(ids)).map((run) => [run.id, run]));
  const waiting = groupBy(waitingRuns, (run) => run.job);
  const views: JobView[] = [];
  let sliceEnd = performance.now() + SLICE_MILLIS;
  for (const saved of jobs) {
    const state = stateOf(saved.name);
    const lastRun = await lastRunOf(ledger, state, lastRuns);
    views.push(viewOf(saved, { state, lastRun, waiting: waiting.get(saved.name)?.[0] }, now()));
    if (performance.now() < sliceEnd) continue;
    await nextTurn();
    sliceEnd = performance.now() + SLICE_MILLIS;
  }
  return views;
}

export async function listJobs(services: SchedulerServices): Promise<JobView[]> {
  const { ledger } = services;
  const [jobs, stateOf, waiting] = await Promise.all([
    ledger.list('job'),
    statesByJob(ledger),
    ledger.runs({ status: 'waiting', limit: MOST_WAITING }),
  ]);
  return viewsOf(services, jobs, stateOf, waiting);
}

export async function jobView(services: SchedulerServices, saved: SavedJob): Promise<JobView> {
  const { ledger } = services;
  const state = (await ledger.get('state', saved.name)) ?? blankState(saved.name);
  const waiting = await ledger.runs({ job: saved.name, status: 'waiting', limit: 1 });
  const [view] = await viewsOf(services, [saved], () => state, waiting);
  return must(view);
}
