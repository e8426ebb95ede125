import type { Alert, JobState } from '../../jobs/records/job-record.ts';
import type { Run } from '../../jobs/records/run-record.ts';
import { iso } from '../../jobs/time/time-range.ts';

/** What a run's end leads to. `finishRun` stores all of it in one transaction, so a crash leaves all or none. */
export interface Consequences {
  run: Run;
  /** The jobs that run `after` this one go by its state. */
  state: JobState;
  alerts: Alert[];
}

/** While a job keeps failing in the same way, the webhook hears of it no more often than this. */
const REMINDER_MILLIS = 3_600_000;

const alertOf = (event: Alert['event'], run: Run): Alert => ({
  key: `${run.finishedAt} ${run.id} ${event}`,
  event,
  run: run.id,
});

const hasNotice = (run: Run, wanted: string) => run.diagnostics?.some(({ code }) => code === wanted);

function ofSuccess(run: Run, state: JobState, now: number): Consequences {
  const previous = state.lastSuccess;
  const publishedBy = hasNotice(run, 'nothing_new') ? (previous?.publishedBy ?? null) : run.id;
  return {
    run: { ...run, previousSuccess: previous?.run },
    state: {
      ...state,
      updatedAt: iso(now),
      failing: null,
      lastSuccessAt: iso(now),
      lastSuccess: { run: run.id, version: run.version, publishedBy },
      failedRun: undefined,
      missedWindow: undefined,
    },
    alerts: state.failing ? [alertOf('recovered', run)] : [],
  };
}

function ofFailure(run: Run, state: JobState, now: number): Consequences {
  const { failing } = state;
  const code = run.error?.code ?? '';
  const isTold = failing?.code === code && now - Date.parse(failing.toldAt) < REMINDER_MILLIS;
  return {
    run,
    state: { ...state, updatedAt: iso(now), failing: isTold ? failing : { code, toldAt: iso(now) }, failedRun: run.id },
    alerts: isTold ? [] : [alertOf('failed', run)],
  };
}

/** It is called again after a race, so it has no effect of its own. */
export function consequencesOf(run: Run, state: JobState, now: number): Consequences {
  if (run.status === 'succeeded') return ofSuccess(run, state, now);
  if (run.status === 'failed') return ofFailure(run, state, now);
  if (run.status === 'skipped' && run.window && hasNotice(run, 'window_without_files'))
    return { run, state: { ...state, updatedAt: iso(now), missedWindow: run.window }, alerts: [] };
  return { run, state, alerts: [] };
}
