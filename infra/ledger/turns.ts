import { failureReport } from '../../jobs/errors.ts';
import type { JobState } from '../../jobs/records/job-state.ts';
import { isFinished, isOpen, type Run } from '../../jobs/records/run-record.ts';
import { iso } from '../../jobs/time/time-range.ts';
import type { Ending } from '../catalog/decisions.ts';
import type { RunQueue } from '../queue/queue.ts';
import { consequencesOf } from './consequences.ts';
import type { Ledger, Transaction } from './ledger.ts';

// One job's runs go one at a time, oldest first. Schedulers and workers both keep to that through these functions.

export interface Coordination {
  ledger: Ledger;
  queue: RunQueue;
  now: () => number;
}

export const blankState = (name: string): JobState => ({
  name,
  turn: null,
  failing: null,
  lastSuccessAt: null,
  updatedAt: '',
});

type RunReader = Pick<Transaction, 'run'>;

/** Whether the run that last had the job's turn still has it. */
export async function hasRunGoing(reader: RunReader, { turn }: JobState): Promise<boolean> {
  const holder = turn === null ? undefined : await reader.run(turn);
  return holder !== undefined && !isFinished(holder.status);
}

/** Its first stage finds and pins its files. What its inputs publish after that does not reach it. */
export const isPlanning = (run: Run | undefined): boolean =>
  run !== undefined && isOpen(run.status) && run.stages.length <= 1;

async function givesWay({ ledger, now }: Coordination, state: JobState): Promise<boolean> {
  if ((state.givesWayUntil ?? '') > iso(now())) return true;
  const followers = await Promise.all((state.givesWayTo ?? []).map((id) => ledger.run(id)));
  return followers.some(isPlanning);
}

/** The run that has the job's turn, or may take it now. */
async function nextRun(coordination: Coordination, state: JobState): Promise<string | undefined> {
  const { ledger } = coordination;
  if (state.turn !== null && (await hasRunGoing(ledger, state))) return state.turn;
  const [oldest] = await ledger.openRuns(state.name, 1);
  return oldest === undefined || (await givesWay(coordination, state)) ? undefined : oldest;
}

/** Enqueues the job's run whose turn it is. It may be called at any time, by anyone. */
export async function enqueueNext(coordination: Coordination, job: string): Promise<void> {
  const { ledger, queue } = coordination;
  const next = await nextRun(coordination, (await ledger.get('state', job)) ?? blankState(job));
  if (next) await queue.enqueue(next);
}

/** Whether the run may go on now. */
export function takeTurn(coordination: Coordination, { id, job }: Run): Promise<boolean> {
  const { ledger, now } = coordination;
  return ledger.transact(async (transaction) => {
    const state = (await transaction.get('state', job)) ?? blankState(job);
    if ((await nextRun(coordination, state)) !== id) return false;
    if (state.turn !== id) transaction.put('state', job, { ...state, turn: id, updatedAt: iso(now()) });
    return true;
  });
}

/** The record of a run that has come to this end. */
export function ended(run: Run, ending: Ending, now: number): Run {
  const finishedAt = iso(now);
  const stages = run.stages.map((stage) => ({ ...stage, finishedAt: stage.finishedAt ?? finishedAt }));
  const tasks = run.tasks.map((task) =>
    task.status === 'running' ? { ...task, status: 'stopped' as const, finishedAt } : task,
  );
  const closed = { ...run, stages, tasks, finishedAt, reason: null };
  if ('outcome' in ending) return { ...closed, ...ending.outcome, status: 'succeeded' };
  const { error, diagnostics } = failureReport(ending.error);
  // A window without files is among the run's notices already.
  if (error.code === 'no_input') return { ...closed, status: 'skipped', reason: error.message };
  const explained = { ...closed, diagnostics: [...diagnostics, ...(run.diagnostics ?? [])] };
  if (error.code === 'superseded') return { ...explained, status: 'skipped', reason: error.message };
  return { ...explained, error, status: error.code === 'cancelled' ? 'cancelled' : 'failed' };
}

/**
 * Records the end of a run together with its consequences, unless it has an end, and lets the job's next run go.
 * `change` gives the ended record.
 */
export async function finishRun(
  coordination: Coordination,
  id: string,
  change: (run: Run) => Run | undefined,
): Promise<Run | undefined> {
  const { ledger, queue, now } = coordination;
  const finished = await ledger.transact(async (transaction) => {
    const current = await transaction.run(id);
    const changed = current && !isFinished(current.status) ? change(current) : undefined;
    if (!changed) return undefined;
    const before = (await transaction.get('state', changed.job)) ?? blankState(changed.job);
    const { run, state, alerts } = consequencesOf(changed, before, now());
    transaction.putRun(run);
    transaction.put('state', run.job, state);
    for (const alert of alerts) transaction.put('alert', alert.key, alert);
    return run;
  });
  if (!finished) return undefined;
  // Should the process die here, the sweep does both.
  await enqueueNext(coordination, finished.job);
  await queue.dropTasks(id);
  return finished;
}
