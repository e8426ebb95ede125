import { randomUUID } from 'node:crypto';
import { sweepMarks, sweepRuns } from '../infra/catalog/sweep-store.ts';
import { ended } from '../infra/ledger/turns.ts';
import { sweepScratch } from '../infra/scratch.ts';
import type { Settings } from '../infra/settings.ts';
import { usesPeriod } from '../jobs/definition/job.ts';
import { validJob } from '../jobs/definition/job-rules.ts';
import type { Definition } from '../jobs/definition/job-schema.ts';
import { diagnostic } from '../jobs/diagnostics.ts';
import { UnionyardError } from '../jobs/errors.ts';
import { newRun, type Permissions, type Run } from '../jobs/records/run-record.ts';
import { momentAt, shownWindow } from '../jobs/time/moment.ts';
import { iso, shifted } from '../jobs/time/time-range.ts';
import { run } from '../worker/destinations/publish-run.ts';
import { localServices } from '../worker/services.ts';
import { Progress, type RunProgress } from '../worker/stages/progress.ts';

export interface RunHereOptions extends Permissions {
  /** The time that the run is for, in milliseconds. */
  at?: number | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: RunProgress) => void) | undefined;
}

/** Runs a job in this process, with no ledger and no queue. */
export async function runHere(definition: Definition, settings: Settings, options: RunHereOptions): Promise<Run> {
  const services = localServices(settings);
  const job = validJob(definition);
  if (job.trigger?.kind === 'after' && usesPeriod(job)) {
    const words = `${job.name} takes its windows from the jobs that it runs after, which only a server knows. Submit it, and use "unionyard jobs trigger" or "unionyard jobs backfill".`;
    throw new UnionyardError('refused', diagnostic('no_window_to_follow', words));
  }
  const now = services.now();
  const moment = momentAt(job, options.at ?? now);
  const { allowMissing, force, reload } = options;
  const permissions = { allowMissing, force, reload };
  const id = `local-${randomUUID()}`;
  const progress = new Progress(services.now, options.onProgress);
  const signal = options.signal ?? new AbortController().signal;
  // Somebody is waiting, so a fault is reported at once unless the job itself asks for retries.
  const ending = await run(
    {
      id,
      job,
      moment,
      cause: 'local',
      permissions,
      signal,
      progress,
      deadline: shifted(now, job.timeout, 1),
      resumable: false,
      retries: definition.retries ?? 0,
    },
    services,
  );
  const record = newRun({
    id,
    job: job.name,
    dataset: job.target.dataset,
    definition,
    permissions,
    trigger: 'submit',
    scheduledAt: moment.scheduledAt,
    window: shownWindow(job, moment),
    createdAt: iso(now),
    startedAt: iso(now),
    attempt: 1,
  });
  if ('outcome' in ending) {
    // Without a server, nobody else removes what killed runs left behind. A run with any other id
    // is a server's, and counts as alive.
    await Promise.allSettled([
      sweepScratch(settings.scratch),
      sweepRuns(services.catalog, now, async (other) => (/^(local|union|restore)-/.test(other) ? undefined : true)),
      sweepMarks(services.catalog, now),
    ]);
  }
  return ended({ ...record, ...progress.snapshot }, ending, services.now());
}
