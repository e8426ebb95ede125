import { namesBefore, selectionOf } from '../infra/catalog/selections.ts';
import { byText } from '../jobs/collections.ts';
import { type Job, keepsRows } from '../jobs/definition/job.ts';
import type { SavedJob } from '../jobs/records/job-record.ts';
import type { Window } from '../jobs/time/time-range.ts';
import { uncovered } from '../jobs/time/windows.ts';
import type { SchedulerServices } from './services.ts';

/** The target's version, not the ledger, is the authority on which windows are there. */
export async function publishedWindows({ catalog }: SchedulerServices, job: Job): Promise<Window[]> {
  const version = await catalog.current(job.target.dataset);
  if (!version) return [];
  const former = keepsRows(job.target) ? namesBefore(job, selectionOf(job, catalog.layout.root), version) : [];
  const names = [job.name, ...former];
  return version.batches.flatMap((batch) => (names.includes(batch.job) && batch.window) || []);
}

/** What the target lacks from the job's first window up to this time. */
export function missingWindows({ since }: SavedJob, published: Window[], before: string): Window[] {
  const [from = since] = [since, ...published.map((window) => window.from)].sort(byText);
  return uncovered({ from, before }, published);
}
