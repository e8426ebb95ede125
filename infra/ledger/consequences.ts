import { keepsWindows, toJob } from '../../jobs/definition/job.ts';
import { failedChecksOf, titleOf } from '../../jobs/records/check-result.ts';
import { type Alert, type JobState, NO_TOTALS } from '../../jobs/records/job-state.ts';
import { NO_NEWS, type Run } from '../../jobs/records/run-record.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { joined, uncovered } from '../../jobs/time/windows.ts';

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

const hasPublished = (run: Run): boolean => !hasNotice(run, 'nothing_new');

/** A job has recovered when nothing is wrong with it any more, and not merely when a run has succeeded. */
export const hasRecovered = ({ owesRecovery, failing, isToldOverdue, missedWindow, gaps = [] }: JobState): boolean =>
  owesRecovery === true && !failing && !isToldOverdue && !missedWindow && gaps.length === 0;

function withNews(run: Run, state: JobState, now: number): JobState {
  const { news = NO_NEWS } = run;
  const { rows, rejected, badFiles, failures } = state.totals ?? NO_TOTALS;
  const totals = {
    rows: rows + (hasPublished(run) ? (run.rows ?? 0) : 0),
    rejected: rejected + news.rejected,
    badFiles: badFiles + news.badFiles,
    failures,
  };
  return news.rows > 0 ? { ...state, totals, lastNewRowsAt: iso(now), isToldOverdue: undefined } : { ...state, totals };
}

function ofSuccess(run: Run, before: JobState, now: number): Consequences {
  const previous = before.lastSuccess;
  const publishedBy = hasPublished(run) ? run.id : (previous?.publishedBy ?? null);
  const state: JobState = {
    ...withNews(run, before, now),
    updatedAt: iso(now),
    failing: null,
    lastSuccessAt: iso(now),
    lastSuccess: { run: run.id, version: run.version, publishedBy },
    failedRun: undefined,
    missedWindow: undefined,
    owesRecovery: before.owesRecovery || before.failing !== null,
  };
  const alerts: Alert[] = [];
  if (hasRecovered(state)) {
    alerts.push(alertOf('recovered', run));
    state.owesRecovery = false;
  }
  if (run.news?.rejected) alerts.push(alertOf('rejected', run));
  if (run.news?.badFiles) alerts.push(alertOf('set_aside', run));
  return { run: { ...run, previousSuccess: previous?.run }, state, alerts };
}

function ofFailure(run: Run, state: JobState, now: number): Consequences {
  const { failing, totals = NO_TOTALS } = state;
  // Another check that fails is another way of failing.
  const code = [run.error?.code, ...failedChecksOf(run).map(titleOf)].join(' ');
  const isTold = failing?.code === code && now - Date.parse(failing.toldAt) < REMINDER_MILLIS;
  return {
    run,
    state: {
      ...state,
      updatedAt: iso(now),
      failing: isTold ? failing : { code, toldAt: iso(now) },
      failedRun: run.id,
      totals: { ...totals, failures: totals.failures + 1 },
    },
    alerts: isTold ? [] : [alertOf('failed', run)],
  };
}

/** The webhook hears of the first window of a stretch without files, and not of each. */
function ofMissedWindow(run: Run, state: JobState, now: number): Consequences {
  return {
    run,
    state: { ...state, updatedAt: iso(now), missedWindow: run.window ?? undefined, owesRecovery: true },
    alerts: state.missedWindow ? [] : [alertOf('missing', run)],
  };
}

/** A run that does not succeed may leave its window missing. The scheduler then asks the target whether it has. */
function withGaps({ window, status, definition }: Run, state: JobState): JobState {
  if (!window || !keepsWindows(toJob(definition))) return state;
  const { gaps = [] } = state;
  const left = status === 'succeeded' ? gaps.flatMap((gap) => uncovered(gap, [window])) : joined([...gaps, window]);
  return { ...state, gaps: left };
}

/** It is called again after a race, so it has no effect of its own. */
export function consequencesOf(run: Run, before: JobState, now: number): Consequences {
  const state = withGaps(run, before);
  if (run.status === 'succeeded') return ofSuccess(run, state, now);
  if (run.status === 'failed') return ofFailure(run, state, now);
  if (run.status === 'skipped' && run.window && hasNotice(run, 'window_without_files'))
    return ofMissedWindow(run, state, now);
  // A job keeps a state for as long as it has runs, whatever became of them.
  return { run, state: { ...state, updatedAt: iso(now) }, alerts: [] };
}
