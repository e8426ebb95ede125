import type { Ledger } from '../infra/ledger/ledger.ts';
import { STATUSES } from '../jobs/choices.ts';
import type { SavedJob } from '../jobs/records/job-record.ts';
import { isFinished, type Run } from '../jobs/records/run-record.ts';
import type { Window } from '../jobs/time/time-range.ts';

/** A limit that no job reaches. */
export const EVERY_RUN = 1_000_000;
const MOST_OPEN_RUNS_OF_A_JOB = 100;

/** The queued and running runs of all jobs but those named. */
export async function* openRuns(ledger: Ledger, except: string[] = []): AsyncGenerator<Run> {
  for (const name of await ledger.jobsWithOpenRuns()) {
    if (except.includes(name)) continue;
    for (const id of await ledger.openRuns(name, MOST_OPEN_RUNS_OF_A_JOB)) {
      const run = await ledger.run(id);
      if (run) yield run;
    }
  }
}

/** The job's windows that are due for a run, or have one that has yet to end. */
export async function windowsUnderWay(ledger: Ledger, { name, after }: SavedJob): Promise<Window[]> {
  const windows = after?.pending.map(({ window }) => window) ?? [];
  // In the order in which a run goes through them, so that one which moves on meanwhile is still seen.
  for (const status of STATUSES.filter((each) => !isFinished(each))) {
    for (const { window } of await ledger.runs({ job: name, status, limit: EVERY_RUN })) {
      if (window) windows.push(window);
    }
  }
  return windows;
}
