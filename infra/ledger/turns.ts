import { failureReport } from '../../jobs/errors.ts';
import type { Alert, JobState } from '../../jobs/records/job-record.ts';
import { isFinished, type Run } from '../../jobs/records/run-record.ts';
import { iso } from '../../jobs/time/time-range.ts';
import type { Ending } from '../catalog/decisions.ts';
import type { RunQueue } from '../queue/queue.ts';
import type { Ledger } from './ledger.ts';

// One job's runs go one at a time, oldest first. Schedulers and workers both keep to that through these functions.

export interface Coordination {
  ledger: Ledger;
  queue: RunQueue;
  now: () => number;
}

/** While a job keeps failing in the same way, the webhook hears of it no more often than this. */
const REMINDER_MILLIS = 3_600_000;

const blankState = (name: string): JobState => ({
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

/** Records the end of a run, unless it has one, and lets the job's next run go. `change` gives the ended record. */
export async function finishRun(
  coordination: Coordination,
  id: string,
  change: (run: Run) => Run | undefined,
): Promise<Run | undefined> {
  const { ledger, queue, now } = coordination;
  const run = await ledger.updateRun(id, (current) => (isFinished(current.status) ? undefined : change(current)));
  if (!run) return undefined;
  let event: Alert['event'] | undefined;
  await ledger.update('state', run.job, (state = blankState(run.job)) => {
    const updatedAt = iso(now());
    const { failing } = state;
    const code = run.error?.code ?? '';
    const told = failing?.code === code && now() - Date.parse(failing.toldAt) < REMINDER_MILLIS;
    event =
      run.status === 'failed' && !told ? 'failed' : run.status === 'succeeded' && failing ? 'recovered' : undefined;
    if (run.status === 'succeeded') return { ...state, updatedAt, failing: null, lastSuccessAt: updatedAt };
    return event ? { ...state, updatedAt, failing: { code, toldAt: updatedAt } } : undefined;
  });
  if (event)
    await ledger.update(
      'alert',
      `${run.finishedAt} ${id}`,
      () => event && { event, run: id, key: `${run.finishedAt} ${id}` },
    );
  await enqueueNext(coordination, run.job);
  await queue.dropTasks(id);
  return run;
}
