import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Ledger } from '../infra/ledger/ledger.ts';
import { blankState } from '../infra/ledger/turns.ts';
import { groupBy } from '../jobs/collections.ts';
import { type Job, keepsWindows, toJob, usesPeriod } from '../jobs/definition/job.ts';
import { must } from '../jobs/errors.ts';
import type { JobView, SavedJob } from '../jobs/records/job-record.ts';
import type { JobState } from '../jobs/records/job-state.ts';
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
import { faultOfLastRun } from './triggers/inputs.ts';

// A list of jobs takes the same few requests to the ledger however long it is, and none to the store.

/** How long a list may keep the process from its other work at a stretch. */
const SLICE_MILLIS = 10;

interface JobFacts {
  state: JobState;
  lastRun: RunSummary | null;
  /** Its newest run that waits for files. */
  waiting: RunSummary | undefined;
  /** Of all the jobs before it in its chain. */
  faults: Hold[];
}

/** Where a view finds its own job and those before it in a chain. */
interface Jobs {
  savedOf(name: string): Promise<SavedJob | undefined>;
  stateOf(name: string): Promise<JobState>;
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

/** A job that replaces has no gaps, but its target is stale while the latest window has no file. */
export function missingStretches(job: Job, { gaps = [], missedWindow }: JobState): number {
  if (keepsWindows(job)) return gaps.length;
  return usesPeriod(job) && missedWindow ? 1 : 0;
}

const inputNames = (saved: SavedJob | undefined) => saved?.definition.schedule?.after ?? [];

/** A job's cursor knows only of its own inputs, and a fault anywhere before them leaves it as stale. */
async function faultsBefore(saved: SavedJob, { savedOf, stateOf }: Jobs): Promise<Hold[]> {
  if (saved.paused) return [];
  const holds: Hold[] = [];
  const chain = new Set(inputNames(saved));
  // A loop over a set also visits what is added on the way.
  for (const name of chain) {
    const earlier = await savedOf(name);
    for (const next of inputNames(earlier)) chain.add(next);
    if (!earlier) continue;
    const fault = faultOfLastRun({ name, paused: earlier.paused, state: await stateOf(name) });
    if (fault) holds.push(fault);
  }
  return holds;
}

function viewOf(saved: SavedJob, { state, lastRun, waiting, faults }: JobFacts, now: number): JobView {
  const job = toJob(saved.definition);
  const overdue = overdueSince(saved, state, now);
  const problems: JobView['problems'] = [];
  if (state.failing) problems.push('failed');
  if (overdue) problems.push('overdue');
  if (missingStretches(job, state) > 0) problems.push('missing windows');
  if (faults.length > 0) problems.push('stale input');
  const furtherUp = faults.filter((fault) => !inputNames(saved).some((name) => name === fault.job));
  return {
    ...saved,
    version: versionOf(saved),
    dataset: job.target.dataset,
    schedule: triggerInWords(must(job.trigger), job.timezone),
    nextRuns: nextRunsOf(saved, job, now),
    heldBy: [...holdsOf(saved, waiting), ...furtherUp],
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
  known: Jobs,
  waitingRuns: RunSummary[],
): Promise<JobView[]> {
  const states = await Promise.all(jobs.map(({ name }) => known.stateOf(name)));
  const ids = states.flatMap((state) => state.failedRun ?? state.lastSuccess?.run ?? []);
  const lastRuns = new Map((await ledger.summaries(ids)).map((run) => [run.id, run]));
  const waiting = groupBy(waitingRuns, (run) => run.job);
  const views: JobView[] = [];
  let sliceEnd = performance.now() + SLICE_MILLIS;
  for (const [at, saved] of jobs.entries()) {
    const state = must(states[at]);
    const faults = await faultsBefore(saved, known);
    const lastRun = await lastRunOf(ledger, state, lastRuns);
    views.push(viewOf(saved, { state, lastRun, waiting: waiting.get(saved.name)?.[0], faults }, now()));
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
  const byName = new Map(jobs.map((saved) => [saved.name, saved]));
  const known: Jobs = { savedOf: async (name) => byName.get(name), stateOf: async (name) => stateOf(name) };
  return viewsOf(services, jobs, known, waiting);
}

export async function jobView(services: SchedulerServices, saved: SavedJob): Promise<JobView> {
  const { ledger } = services;
  const known: Jobs = {
    savedOf: (name) => ledger.get('job', name),
    stateOf: async (name) => (await ledger.get('state', name)) ?? blankState(name),
  };
  const waiting = await ledger.runs({ job: saved.name, status: 'waiting', limit: 1 });
  const [view] = await viewsOf(services, [saved], known, waiting);
  return must(view);
}
