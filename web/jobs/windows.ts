import { byText, groupBy } from '../../jobs/collections.ts';
import type { JobDetail } from '../../jobs/records/job-record.ts';
import type { RunSummary, Status } from '../../jobs/records/run-record.ts';
import { windowsIn } from '../../jobs/time/schedule.ts';
import { rangeOfWindow, type Window } from '../../jobs/time/time-range.ts';

export interface Cell {
  /** The fire time, which is the window's end. */
  time: string;
  window: Window | null;
  status: Status | 'missing';
  run?: string;
}

const MOST_CELLS = 400;

/** A cell for each fire time, oldest first: its newest run, or the lack of one. `runs` come newest first. */
export function cellsOf(job: JobDetail, runs: readonly RunSummary[]): Cell[] {
  const timeOf = (run: RunSummary) => (job.windowed && run.window?.before) || run.scheduledAt;
  const cells = new Map<string, Cell>();
  const schedule = job.windowSchedule;
  for (const gap of job.missing.toReversed()) {
    if (!schedule) break;
    for (const window of windowsIn(schedule, rangeOfWindow(gap), Date.parse(gap.before))) {
      if (cells.size >= MOST_CELLS) break;
      cells.set(window.before, { time: window.before, window, status: 'missing' });
    }
  }
  for (const [time, [{ id, status, window }]] of groupBy(runs, timeOf)) {
    // A restore can take away a window whose run succeeded, and one for which no file came is skipped.
    if (!['succeeded', 'skipped'].includes(status) || !cells.has(time))
      cells.set(time, { time, window, status, run: id });
  }
  return [...cells.values()].sort((a, b) => byText(a.time, b.time)).slice(-MOST_CELLS);
}
