import pLimit from 'p-limit';
import { Counter, type CounterConfiguration, Gauge } from 'prom-client';
import { blankState } from '../infra/ledger/turns.ts';
import { toJob } from '../jobs/definition/job.ts';
import type { SavedJob } from '../jobs/records/job-record.ts';
import { NO_TOTALS } from '../jobs/records/job-state.ts';
import { overdueSince } from '../jobs/records/overdue.ts';
import { missingStretches } from './job-views.ts';
import type { SchedulerServices } from './services.ts';

type About = (name: string, help: string, label: string) => Omit<CounterConfiguration<string>, 'collect'>;

/** By job, the fire time of its oldest scheduled run that is still queued. */
async function queuedFires({ ledger }: SchedulerServices): Promise<Map<string, string>> {
  const oldest = await pLimit(8).map(await ledger.jobsWithOpenRuns(), (job) => ledger.openRuns(job, 2));
  const queued = (await ledger.summaries(oldest.flat())).filter(
    ({ status, trigger }) => status === 'queued' && trigger === 'schedule',
  );
  queued.sort((a, b) => Date.parse(b.scheduledAt) - Date.parse(a.scheduledAt));
  return new Map(queued.map(({ job, scheduledAt }) => [job, scheduledAt]));
}

/** Registers the metrics that are by job, and gives the way to bring them up to date from the ledger. */
export function jobMetrics(services: SchedulerServices, about: About): () => Promise<void> {
  const { ledger, now } = services;
  const gauge = (name: string, help: string) => new Gauge(about(name, help, 'name'));
  const counter = (name: string, help: string) => new Counter(about(name, help, 'name'));
  const metrics = {
    lag: gauge('schedule_lag_seconds', 'How long the oldest fire time that has not started is overdue'),
    lastSuccess: gauge('job_last_success_timestamp_seconds', 'When the job last succeeded'),
    lastNewRows: gauge('job_last_new_rows_timestamp_seconds', 'When a run of the job last added rows'),
    overdue: gauge('job_overdue', '1 while the job has had no new rows for longer than it expects'),
    gaps: gauge('job_missing_windows', 'The stretches of missing windows'),
    rows: counter('job_rows_total', 'Rows that its runs have published'),
    rejected: counter('job_rejected_rows_total', 'Bad rows that it has found, each once'),
    badFiles: counter('job_files_set_aside_total', 'Files that it has set aside, each once'),
    failures: counter('job_failures_total', 'Runs that have failed'),
  };
  const secondsLate = (due: string | null) => (due ? Math.max(0, (now() - Date.parse(due)) / 1000) : 0);
  const nextOf = ({ paused, next }: SavedJob) => (paused ? null : next);

  return async () => {
    const [jobs, stored, queued] = await Promise.all([ledger.list('job'), ledger.list('state'), queuedFires(services)]);
    const states = new Map(stored.map((state) => [state.name, state]));
    // Nothing is awaited from here on, so two requests at once cannot add up.
    for (const metric of Object.values(metrics)) metric.reset();
    for (const saved of jobs) {
      const { name } = saved;
      const state = states.get(name) ?? blankState(name);
      states.set(name, state);
      metrics.lag.set({ name }, secondsLate(queued.get(name) ?? nextOf(saved)));
      metrics.overdue.set({ name }, overdueSince(saved, state, now()) ? 1 : 0);
      metrics.gaps.set({ name }, missingStretches(toJob(saved.definition), state));
    }
    for (const { name, lastSuccessAt, lastNewRowsAt, totals = NO_TOTALS } of states.values()) {
      if (lastSuccessAt) metrics.lastSuccess.set({ name }, Date.parse(lastSuccessAt) / 1000);
      if (lastNewRowsAt) metrics.lastNewRows.set({ name }, Date.parse(lastNewRowsAt) / 1000);
      for (const total of ['rows', 'rejected', 'badFiles', 'failures'] as const)
        metrics[total].inc({ name }, totals[total]);
    }
  };
}
