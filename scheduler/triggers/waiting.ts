import { ended, enqueueNext, finishRun } from '../../infra/ledger/turns.ts';
import { toJob, usesPeriod } from '../../jobs/definition/job.ts';
import { waitOf } from '../../jobs/definition/trigger.ts';
import { backfill, diagnostic, say } from '../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import type { Run, RunSummary } from '../../jobs/records/run-record.ts';
import { momentOfRun } from '../../jobs/time/moment.ts';
import { iso, shifted } from '../../jobs/time/time-range.ts';
import type { SchedulerServices } from '../services.ts';
import { lookAtSources, pollOfRun, takePoll } from './polls.ts';

/** Files that are nearly on time are found at once, and a long wait makes few requests. */
const INTERVAL = { shareOfWait: 0.1, least: 1000, most: 30_000 };
const MOST_SENTENCES = 5;

function failed(run: Run, until: string, lacks: string, now: number): Run {
  const words = `The run's files had not come ${until} after its fire time. ${lacks}`;
  const error = new UnionyardError('not_found', diagnostic('files_did_not_come', words)).toJSON();
  if (!run.window || !usesPeriod(toJob(run.definition))) return ended(run, { error }, now);
  const { from, before } = run.window;
  const notice = diagnostic(
    'window_without_files',
    say`The window ${from} to ${before} stays missing. Once its files have come: ${backfill(run.job, run.window)}`,
  );
  return ended({ ...run, notices: [notice.message], diagnostics: [notice] }, { error }, now);
}

/** Queues a waiting run whose files have come, and fails one whose time is up. Even then it has a last look. */
export async function pollWaiting(services: SchedulerServices, { id, scheduledAt }: RunSummary): Promise<void> {
  const { ledger, now } = services;
  const fire = Date.parse(scheduledAt);
  const interval = Math.min(INTERVAL.most, Math.max(INTERVAL.least, (now() - fire) * INTERVAL.shareOfWait));
  if (!(await takePoll(services, pollOfRun(id), interval))) return;
  const run = await ledger.run(id);
  if (run?.status !== 'waiting') return;
  const job = toJob(run.definition);
  const { until } = must(waitOf(job));
  const deadline = shifted(fire, until, 1);
  const isLate = now() >= deadline;
  const found = await lookAtSources(services, job, momentOfRun(job, run));
  const lacks = [...found.faults, ...found.lacks].slice(0, MOST_SENTENCES).join(' ');

  if (lacks && isLate) {
    await finishRun(services, id, (current) =>
      current.status === 'waiting' ? failed(current, until, lacks, now()) : undefined,
    );
    return;
  }
  const next: Pick<Run, 'status' | 'reason'> = lacks
    ? { status: 'waiting', reason: `${lacks} It waits until ${iso(deadline)}.` }
    : { status: 'queued', reason: null };
  await ledger.updateRun(id, (current) =>
    current.status === 'waiting' && current.reason !== next.reason ? { ...current, ...next } : undefined,
  );
  if (!lacks) await enqueueNext(services, run.job);
}
