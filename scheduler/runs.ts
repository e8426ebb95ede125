import { end } from '../infra/catalog/decisions.ts';
import { ended, finishRun } from '../infra/ledger/turns.ts';
import { byText, unique } from '../jobs/collections.ts';
import { toJob } from '../jobs/definition/job.ts';
import { UnionyardError } from '../jobs/errors.ts';
import type { WorkerRecord } from '../jobs/records/job-record.ts';
import {
  isFinished,
  isOpen,
  isPublishing,
  type Permissions,
  type Run,
  type RunSummary,
} from '../jobs/records/run-record.ts';
import { quoted } from '../jobs/wording.ts';
import type { SchedulerServices } from './services.ts';
import { runOf, startRuns } from './start-run.ts';

/** A worker says that it is alive every two seconds. */
const SILENT_MILLIS = 10_000;

export async function liveWorkers({ ledger, now }: SchedulerServices): Promise<WorkerRecord[]> {
  return (await ledger.list('worker')).filter((worker) => now() - Date.parse(worker.seenAt) < SILENT_MILLIS);
}

/** Says of each unfinished run what it is waiting for, if that is a worker. */
export async function withReasons<T extends RunSummary>(services: SchedulerServices, runs: T[]): Promise<T[]> {
  if (!runs.some((run) => isOpen(run.status)) || (await liveWorkers(services)).length > 0) return runs;
  return runs.map((run) =>
    !isOpen(run.status) ? run : { ...run, reason: 'No worker is alive. Start one with "unionyard worker".' },
  );
}

/** Of every job that is saved or has runs, one-time jobs included. */
export async function jobNames({ ledger }: SchedulerServices): Promise<string[]> {
  const [saved, states, open] = await Promise.all([
    ledger.list('job'),
    ledger.list('state'),
    ledger.jobsWithOpenRuns(),
  ]);
  const recorded = [...saved, ...states].map(({ name }) => name);
  return unique([...recorded, ...open]).sort(byText);
}

export async function findRun({ ledger }: SchedulerServices, id: string): Promise<Run> {
  const run = await ledger.run(id);
  if (!run)
    throw new UnionyardError(
      'not_found',
      `There is no run ${quoted(id)}. "unionyard runs list" shows those that are kept.`,
    );
  return run;
}

/**
 * A coordinator records that it is publishing before it commits, so until then the ledger alone decides, even with the
 * store away. Later the cancel competes with the commit in the store. The run is returned as it ended, which is
 * `succeeded` if the commit came first.
 */
export async function cancelRun(
  services: SchedulerServices,
  id: string,
  { only, by }: { only?: 'unstarted'; by?: string | undefined } = {},
): Promise<Run> {
  const cancelled = { error: { code: 'cancelled', message: `The run was cancelled${by ? ` by ${by}` : ''}.` } };
  const isEarly = (run: Run) => run.status !== 'running' || (!only && !isPublishing(run));
  const early = await finishRun(services, id, (run) =>
    isEarly(run) ? ended(run, cancelled, services.now()) : undefined,
  );
  if (!early && !only && !isFinished((await findRun(services, id)).status)) {
    const ending = await end(services.catalog, id, cancelled);
    await finishRun(services, id, (run) => ended(run, ending, services.now()));
  }
  return findRun(services, id);
}

/** A new run for the same time and window. A recurring job runs as it is defined now, so that a mended job can catch up. */
export async function retryRun(
  services: SchedulerServices,
  id: string,
  permissions: Permissions,
  by?: string,
): Promise<Run> {
  const original = await findRun(services, id);
  if (!isFinished(original.status))
    throw new UnionyardError('refused', `Run ${id} is still ${original.status}. Wait for it, or cancel it first.`);
  const definition =
    (original.definition.schedule && (await services.ledger.get('job', original.job))?.definition) ||
    original.definition;
  const run = runOf(toJob(definition), definition, original, services.now(), {
    trigger: 'retry',
    requestedBy: by,
    retryOf: id,
    permissions: { reload: original.permissions.reload, ...permissions },
  });
  await startRuns(services, [run]);
  return run;
}
