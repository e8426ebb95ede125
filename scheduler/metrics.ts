import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { isFinished } from '../jobs/records/run-record.ts';
import { jobMetrics } from './job-metrics.ts';
import { liveWorkers } from './runs.ts';
import type { SchedulerServices } from './services.ts';

const seconds = (from: string, to: string) => (Date.parse(to) - Date.parse(from)) / 1000;

/** Gauges, and all that is by job, come from the ledger and are the same on every scheduler. The rest starts with the process. */
export function openMetrics(services: SchedulerServices): {
  read(): Promise<string>;
  contentType: string;
  close(): void;
} {
  const { ledger, queue } = services;
  const registry = new Registry();
  const about = (name: string, help: string, ...labelNames: string[]) => ({
    name: `unionyard_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const buckets = [0.1, 0.5, 1, 5, 15, 60, 300, 900, 3600, 14_400];
  const finished = new Counter(about('runs_finished_total', 'Runs that have ended', 'status'));
  const duration = new Histogram({
    ...about('run_duration_seconds', 'From the start of a run to its end', 'status'),
    buckets,
  });
  const wait = new Histogram({ ...about('run_wait_seconds', 'From the recording of a run to its start'), buckets });
  const runs = new Gauge(about('runs', 'Runs in the ledger', 'status'));
  const depth = new Gauge(about('queue_depth', 'Entries that wait for a worker', 'queue'));
  const workers = new Gauge(about('workers', 'Workers that are alive'));
  const backlog = new Gauge(about('webhook_backlog', 'Messages that the webhook has yet to take'));
  const readJobs = jobMetrics(services, about);
  collectDefaultMetrics({ register: registry });

  const close = ledger.watch(({ status, createdAt, startedAt, finishedAt }) => {
    if (!isFinished(status)) return;
    finished.inc({ status });
    if (!startedAt || !finishedAt) return;
    duration.observe({ status }, seconds(startedAt, finishedAt));
    wait.observe(seconds(createdAt, startedAt));
  });

  const read = async () => {
    for (const [status, amount] of Object.entries(await ledger.countRuns())) runs.set({ status }, amount);
    for (const [name, amount] of Object.entries(await queue.depth())) depth.set({ queue: name }, amount);
    workers.set((await liveWorkers(services)).length);
    backlog.set((await ledger.list('alert')).length);
    await readJobs();
    return registry.metrics();
  };
  return { read, contentType: registry.contentType, close };
}
