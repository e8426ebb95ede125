import { isDeepStrictEqual } from 'node:util';
import type { Transaction } from '../../infra/ledger/ledger.ts';
import { enqueueNext, hasRunGoing, isPlanning } from '../../infra/ledger/turns.ts';
import { type Job, toJob, usesPeriod } from '../../jobs/definition/job.ts';
import type { SavedJob } from '../../jobs/records/job-record.ts';
import type { AfterCursor, Hold } from '../../jobs/records/trigger-records.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { causedRunId } from '../run-ids.ts';
import type { SchedulerServices } from '../services.ts';
import { runOf } from '../start-run.ts';
import { afterJobs } from './after-jobs.ts';
import { afterWindows } from './after-windows.ts';
import { type Input, lastSuccesses, type NextStep, readInputs } from './inputs.ts';

/** An input's queued runs go first for this long. Then they give way, or an input that is always busy would starve the job. */
const PATIENCE_MILLIS = 60_000;
/** Inputs give way for this long at a time, so that they go on if the job is paused or deleted meanwhile. */
const GIVE_WAY_MILLIS = 10_000;

interface Pass {
  services: SchedulerServices;
  transaction: Transaction;
  saved: SavedJob;
  job: Job;
  inputs: Input[];
}

function moveCursor({ transaction, saved }: Pass, after: AfterCursor): void {
  // As it is stored, without the keys that are undefined.
  if (!isDeepStrictEqual(JSON.parse(JSON.stringify(after)), saved.after))
    transaction.put('job', saved.name, { ...saved, after });
}

async function busyInputs({ services, transaction, inputs }: Pass, isOverdue: boolean): Promise<Hold[]> {
  const holds: Hold[] = [];
  for (const { name, state } of inputs) {
    if (await hasRunGoing(transaction, state)) holds.push({ job: name, reason: `${name} is running.` });
    else if (!isOverdue && (await services.ledger.openRuns(name, 1)).length > 0)
      holds.push({ job: name, reason: `${name} has a run in the queue.` });
  }
  return holds;
}

function askToGiveWay({ services, transaction, inputs }: Pass): void {
  const now = services.now();
  for (const { name, state } of inputs) {
    if ((state.givesWayUntil ?? '') < iso(now + GIVE_WAY_MILLIS / 2))
      transaction.put('state', name, { ...state, givesWayUntil: iso(now + GIVE_WAY_MILLIS) });
  }
}

/** No input starts a run from now until this one has found its files. */
async function reserveInputs({ services, transaction, inputs }: Pass, id: string): Promise<void> {
  for (const { name, state } of inputs) {
    const givesWayTo = [id];
    for (const other of state.givesWayTo ?? [])
      if (isPlanning(await services.ledger.run(other))) givesWayTo.push(other);
    transaction.put('state', name, { ...state, givesWayTo, givesWayUntil: undefined });
  }
}

async function startRun(pass: Pass, { causes, window, cursor }: NonNullable<NextStep['start']>): Promise<void> {
  const { services, transaction, saved, job } = pass;
  const now = services.now();
  const id = causedRunId('after', saved, [causes, window]);
  const moment = { scheduledAt: window?.before ?? iso(now), window };
  // An older export may have set the cursor back.
  if (!(await transaction.run(id))) {
    transaction.putRun(runOf(job, saved.definition, moment, now, { id, trigger: 'after', causedBy: { runs: causes } }));
    await reserveInputs(pass, id);
  }
  const isLatest = window && window.before > (saved.lastWindow?.before ?? '');
  const place = isLatest && { cursor: window.before, lastWindow: window };
  transaction.put('job', saved.name, { ...saved, ...place, after: { ...cursor, dueAt: undefined } });
}

/** Whether it has started a run. */
async function follow(pass: Pass, before: AfterCursor): Promise<boolean> {
  const { services, job, inputs } = pass;
  const { cursor, start } = usesPeriod(job) ? await afterWindows(services, before, inputs) : afterJobs(before, inputs);
  // What comes during the job's own run is dealt with after it, so runs never pile up.
  if (!start || (await services.ledger.openRuns(job.name, 1)).length > 0) {
    moveCursor(pass, { ...cursor, heldBy: (start?.cursor ?? cursor).heldBy, dueAt: undefined });
    return false;
  }
  const dueAt = cursor.dueAt ?? iso(services.now());
  const isOverdue = services.now() - Date.parse(dueAt) >= PATIENCE_MILLIS;
  const heldBy = await busyInputs(pass, isOverdue);
  if (heldBy.length === 0) {
    await startRun(pass, start);
    return true;
  }
  if (isOverdue) askToGiveWay(pass);
  moveCursor(pass, { ...cursor, dueAt, heldBy });
  return false;
}

/**
 * Starts the run that the successes of a job's inputs call for. The run is recorded and the cursor moved in one
 * transaction, so any number of schedulers may do this at once, and be killed at any point.
 */
export async function followInputs(services: SchedulerServices, name: string): Promise<void> {
  const hasStarted = await services.ledger.transact(async (transaction) => {
    const saved = await transaction.get('job', name);
    if (!saved?.after || saved.paused) return false;
    const job = toJob(saved.definition);
    return follow({ services, transaction, saved, job, inputs: await readInputs(transaction, job) }, saved.after);
  });
  if (hasStarted) await enqueueNext(services, name);
}

/** A run that was asked for is a start too, so the inputs' successes up to now call for no other. */
export async function noteStartByHand({ ledger }: SchedulerServices, job: Job): Promise<void> {
  if (job.trigger?.kind !== 'after' || usesPeriod(job)) return;
  const taken = lastSuccesses(await readInputs(ledger, job));
  await ledger.update('job', job.name, (saved) => saved?.after && { ...saved, after: { ...saved.after, taken } });
}
