import { byText, groupBy, unique } from '../../jobs/collections.ts';
import { keepsRows } from '../../jobs/definition/job.ts';
import type { JobDetail } from '../../jobs/records/job-record.ts';
import { isFinished, type RunSummary, type Status } from '../../jobs/records/run-record.ts';
import { lastWindow, type Schedule, windowsIn } from '../../jobs/time/schedule.ts';
import { rangeOfWindow, type Window } from '../../jobs/time/time-range.ts';
import { joined, uncovered } from '../../jobs/time/windows.ts';

export interface Cell {
  /** The fire time, which is the window's end. */
  time: string;
  window: Window | null;
  /** A window is `published` if the target holds it and its last run is not the one that put it there. */
  status: Status | 'published' | 'missing' | 'replaced';
  run?: string | undefined;
}

type Holdings = Pick<JobDetail, 'held' | 'missing' | 'windowed' | 'windowSchedule' | 'definition'>;

export const MOST_CELLS = 400;

/** The last windows of a stretch. A schedule can only be walked forward, so the walk starts ever further back. */
function lastWindowsIn(schedule: Schedule, stretch: Window, amount: number): Window[] {
  const { from, before } = rangeOfWindow(stretch);
  const period = rangeOfWindow(lastWindow(schedule, before));
  for (let reach = Math.max(1, period.before - period.from) * amount; ; reach *= 2) {
    const start = Math.max(from, before - reach);
    const windows = [...windowsIn(schedule, { from: start, before }, before)];
    if (start === from || windows.length >= amount) return windows.slice(-amount);
  }
}

/** The newest of the windows that the target holds or lacks. */
export function scheduledWindows({
  windowSchedule,
  held,
  missing,
}: Omit<Holdings, 'windowed' | 'definition'>): Window[] {
  const windows: Window[] = [];
  for (const stretch of joined([...held, ...missing]).reverse()) {
    const room = MOST_CELLS - windows.length;
    if (windowSchedule && room > 0) windows.unshift(...lastWindowsIn(windowSchedule, stretch, room));
  }
  return windows;
}

/** The target says whether a window is there: a restore or a later run can take away one whose run succeeded. */
function statusOf(job: Holdings, window: Window, ofRun: Status | undefined): Cell['status'] {
  const isHeld = uncovered(window, job.held).length === 0;
  const gone = keepsRows(job.definition.target ?? {}) ? 'missing' : 'replaced';
  switch (ofRun) {
    case 'succeeded':
      return isHeld ? 'succeeded' : gone;
    case undefined:
    case 'skipped':
    case 'cancelled':
      if (isHeld) return 'published';
      return gone === 'missing' ? gone : (ofRun ?? gone);
    default:
      return ofRun;
  }
}

/** A cell for each fire time, oldest first: its newest run, or the lack of one. `runs` come newest first. */
export function cellsOf(job: Holdings, scheduled: Window[], runs: readonly RunSummary[]): Cell[] {
  const timeOf = (run: RunSummary) => (job.windowed && run.window?.before) || run.scheduledAt;
  const cells = [...groupBy(runs, timeOf)].map(([time, [{ id, status, window }]]): Cell => {
    return { time, window, status: job.windowed && window ? statusOf(job, window, status) : status, run: id };
  });
  const withRuns = joined(cells.flatMap(({ window }) => window ?? []));
  for (const window of scheduled.flatMap((each) => uncovered(each, withRuns)))
    cells.push({ time: window.before, window, status: statusOf(job, window, undefined) });
  return cells.sort((a, b) => byText(a.time, b.time)).slice(-MOST_CELLS);
}

/** What the target lacks, and no run is about to bring. A job that follows others may not have been given its last window yet. */
export function gapsOf({ missing, problems, after }: JobDetail, runs: readonly RunSummary[]): Window[] {
  const coming = runs.flatMap(({ status, window }) => (window && !isFinished(status) ? [window] : []));
  if (after && !problems.includes('missing windows')) return [];
  return missing.flatMap((gap) => uncovered(gap, coming));
}

/** `problems` follows what is done without the server only after some minutes, while the gaps come from the target itself. */
export function withGaps(job: JobDetail, gaps: Window[]): JobDetail {
  return gaps.length > 0 ? { ...job, problems: unique([...job.problems, 'missing windows' as const]) } : job;
}
