import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../infra/catalog/digest.ts';
import { hasRecovered } from '../infra/ledger/consequences.ts';
import { blankState } from '../infra/ledger/turns.ts';
import { byText } from '../jobs/collections.ts';
import { keepsWindows, toJob } from '../jobs/definition/job.ts';
import type { SavedJob } from '../jobs/records/job-record.ts';
import type { Alert, JobState } from '../jobs/records/job-state.ts';
import { overdueSince } from '../jobs/records/overdue.ts';
import { iso, type Window } from '../jobs/time/time-range.ts';
import { uncovered } from '../jobs/time/windows.ts';
import { forEachJob } from './each-job.ts';
import { statesByJob } from './job-views.ts';
import { missingWindows, publishedWindows } from './published-windows.ts';
import type { SchedulerServices } from './services.ts';
import { windowsUnderWay } from './unfinished-runs.ts';

// What becomes of a job's health between its runs. What a run's end does to it is in infra/ledger/consequences.ts.

/** A command such as `unionyard run` changes a target unknown to the ledger. It is noticed within this time. */
const REVIEW_MILLIS = 600_000;

type Change = { state: JobState; alert?: Pick<Alert, 'event' | 'overdue'> } | undefined;

/** A change is stored together with its alert, so any number of schedulers tell of it once. */
function changeState(
  { ledger, now }: SchedulerServices,
  job: string,
  change: (state: JobState, saved: SavedJob) => Change,
): Promise<void> {
  return ledger.transact(async (transaction) => {
    const saved = await transaction.get('job', job);
    const changed = saved && change((await transaction.get('state', job)) ?? blankState(job), saved);
    if (!changed) return;
    const isRecovery = hasRecovered(changed.state);
    transaction.put('state', job, isRecovery ? { ...changed.state, owesRecovery: false } : changed.state);
    const alert = isRecovery ? { event: 'recovered' as const, run: changed.state.lastSuccess?.run } : changed.alert;
    if (!alert) return;
    const key = `${iso(now())} ${job} ${alert.event}`;
    transaction.put('alert', key, { ...alert, key, job });
  });
}

/** Whoever pauses a job knows that it gets no rows, so the webhook is told only once it is resumed. */
function overdueChange(state: JobState, saved: SavedJob, now: number): Change {
  const { expect } = saved.definition;
  if (!expect || overdueSince(saved, state, now) === null)
    return state.isToldOverdue ? { state: { ...state, isToldOverdue: undefined } } : undefined;
  if (state.isToldOverdue || saved.paused) return undefined;
  const overdue = { ...expect, lastNewRowsAt: state.lastNewRowsAt ?? null };
  return { state: { ...state, isToldOverdue: true, owesRecovery: true }, alert: { event: 'overdue', overdue } };
}

export async function watchOverdue(services: SchedulerServices): Promise<void> {
  const { ledger, now } = services;
  const stateOf = await statesByJob(ledger);
  const changed = (await ledger.list('job')).filter((saved) => overdueChange(stateOf(saved.name), saved, now()));
  await forEachJob(services, changed, ({ name }) =>
    changeState(services, name, (state, saved) => overdueChange(state, saved, now())),
  );
}

/** A window whose first run has yet to end is no gap. A job that follows others also lacks what they lack. */
async function gapsOf(services: SchedulerServices, saved: SavedJob, known: Window[], inherited: Window[]) {
  const job = toJob(saved.definition);
  if (!keepsWindows(job)) return [];
  // Runs come first, so that one which ends in between is found in the target.
  const underWay = await windowsUnderWay(services.ledger, saved);
  const published = await publishedWindows(services, job);
  const ends = [...published, ...known, ...inherited].map(({ before }) => before);
  const horizon = saved.after ? (ends.sort(byText).at(-1) ?? saved.since) : saved.cursor;
  const firstTries = underWay.flatMap((window) => uncovered(window, known));
  return missingWindows(saved, published, horizon).flatMap((gap) => uncovered(gap, firstTries));
}

/** Keeps each job's `gaps` true to its target, which is the authority, so that a list of jobs need not ask the store. */
export async function reviewGaps(services: SchedulerServices): Promise<void> {
  const { ledger, now } = services;
  const stateOf = await statesByJob(ledger);
  const inheritedBy = ({ definition }: SavedJob) =>
    definition.schedule?.after?.flatMap((input) => stateOf(input).gaps ?? []) ?? [];
  const causeOf = (saved: SavedJob, gaps: Window[] = []) => digestOf([saved.updatedAt, gaps, inheritedBy(saved)]);
  const isDue = (saved: SavedJob) => {
    const { gaps, gapsReviewed } = stateOf(saved.name);
    const isRecent = gapsReviewed && now() - Date.parse(gapsReviewed.at) < REVIEW_MILLIS;
    if (isRecent && gapsReviewed.of === causeOf(saved, gaps)) return false;
    return Boolean(gaps?.length) || keepsWindows(toJob(saved.definition));
  };
  await forEachJob(services, (await ledger.list('job')).filter(isDue), async (saved) => {
    const { gaps: known = [], lastSuccess } = stateOf(saved.name);
    const record = (gaps: Window[]) =>
      changeState(services, saved.name, (state) => {
        const hasRunEnded = !isDeepStrictEqual([state.gaps ?? [], state.lastSuccess], [known, lastSuccess]);
        const gapsReviewed = { at: iso(now()), of: causeOf(saved, gaps) };
        return hasRunEnded ? undefined : { state: { ...state, gaps, gapsReviewed } };
      });
    let gaps = known;
    try {
      gaps = await gapsOf(services, saved, known, inheritedBy(saved));
    } finally {
      // A target that cannot be read is not asked again on every pass.
      await record(gaps);
    }
  });
}

/** Has the next review compare the jobs of this dataset with it, since its windows have changed without a run. */
export async function reviewGapsSoon(services: SchedulerServices, dataset: string): Promise<void> {
  for (const { name, definition } of await services.ledger.list('job')) {
    const job = toJob(definition);
    if (job.target.dataset !== dataset || !keepsWindows(job)) continue;
    await changeState(services, name, (state) => ({ state: { ...state, gapsReviewed: undefined } }));
  }
}
