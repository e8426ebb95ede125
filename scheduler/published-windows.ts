import { namesBefore, selectionOf } from '../infra/catalog/selections.ts';
import { type Job, keepsRows } from '../jobs/definition/job.ts';
import type { Window } from '../jobs/time/time-range.ts';
import type { SchedulerServices } from './services.ts';

/** The target's version, not the ledger, is the authority on which windows are there. */
export async function publishedWindows({ catalog }: SchedulerServices, job: Job): Promise<Window[]> {
  const version = await catalog.current(job.target.dataset);
  if (!version) return [];
  const former = keepsRows(job.target) ? namesBefore(job, selectionOf(job, catalog.layout.root), version) : [];
  const names = [job.name, ...former];
  return version.batches.flatMap((batch) => (names.includes(batch.job) && batch.window) || []);
}
