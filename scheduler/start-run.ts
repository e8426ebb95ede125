import { type Coordination, enqueueNext } from '../infra/ledger/turns.ts';
import type { Job } from '../jobs/definition/job.ts';
import type { Definition } from '../jobs/definition/job-schema.ts';
import { newRun, type Run } from '../jobs/records/run-record.ts';
import { shownWindow } from '../jobs/time/moment.ts';
import { iso, type Moment } from '../jobs/time/time-range.ts';
import { freshRunId } from './run-ids.ts';

/** A run keeps the definition that it was made with, whatever becomes of its job. */
export function runOf(
  job: Job,
  definition: Definition,
  moment: Moment,
  now: number,
  fields: Pick<Run, 'trigger'> & Partial<Run>,
): Run {
  return newRun({
    id: freshRunId(now),
    job: job.name,
    dataset: job.target.dataset,
    definition,
    scheduledAt: moment.scheduledAt,
    window: shownWindow(job, moment),
    createdAt: iso(now),
    ...fields,
  });
}

/** A run is accepted once it is recorded. Should the queue miss it, the sweep enqueues it. */
export async function startRuns(coordination: Coordination, runs: Run[]): Promise<void> {
  for (const run of runs) await coordination.ledger.createRun(run);
  if (runs[0]) await enqueueNext(coordination, runs[0].job).catch(() => {});
}
