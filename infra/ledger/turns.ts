import { failureReport } from '../../jobs/errors.ts';
import type { JobState } from '../../jobs/records/job-record.ts';
import { isFinished, type Run } from '../../jobs/records/run-record.ts';
import { iso } from '../../jobs/time/time-range.ts';
import type { Ending } from '../catalog/decisions.ts';
import type { RunQueue } from '../queue/queue.ts';
import { consequencesOf } from './consequences.ts';
import type { Ledger } from './ledger.ts';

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

async function holderOf(ledger: Ledger, job: string): Promise<{ turn: string | null; busy: boolean }> {
  const turn = (await ledger.get('state', job))?.turn ?? null;
  const holder = turn === null ? undefined : await ledger.run(turn);
  return { turn, busy: holder !== undefined && !isFinished(holder.status) };
}

/** Enqueues the job's run whose turn it is. It may be called at any time, by anyone. */
export async function enqueueNext({ ledger, queue }: Coordination, job: string): Promise<void> {
  const { turn, busy } = await holderOf(ledger, job);
  const [next] = busy && turn ? [turn] : await ledger.openRuns(job, 1);
  if (next) await queue.enqueue(next);
}

/** Whether the run may go on now. */
export async function takeTurn({ ledger, now }: Coordination, { id, job }: Run): Promise<boolean> {
  const { turn, busy } = await holderOf(ledger, job);
  if (turn === id) return true;
  if (busy || (await ledger.openRuns(job, 1))[0] !== id) return false;
  const state = await ledger.update('state', job, (current = blankState(job)) =>
    current.turn === turn ? { ...current, turn: id, updatedAt: iso(now()) } : undefined,
  );
  return state?.turn === id;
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
  if (error.code === 'superseded') return { ...closed, status: 'skipped', reason: error.message };
  return {
    ...closed,
    error,
    diagnostics: [...diagnostics, ...(run.diagnostics ?? [])],
    status: error.code === 'cancelled' ? 'cancelled' : 'failed',
  };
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
    if (state !== before) transaction.put('state', run.job, state);
    for (const alert of alerts) transaction.put('alert', alert.key, alert);
    return run;
  });
  if (!finished) return undefined;
  // Should the process die here, the sweep does both.
  await enqueueNext(coordination, finished.job);
  await queue.dropTasks(id);
  return finished;
}
