import pLimit from 'p-limit';
import { explain } from '../jobs/errors.ts';
import type { SchedulerServices } from './services.ts';

const JOBS_AT_ONCE = 8;

/** Works on saved jobs, or on runs. A failure is logged under its job, and does not hold up the others. */
export async function forEachJob<T extends { name: string } | { job: string }>(
  { log }: SchedulerServices,
  items: T[],
  work: (item: T) => Promise<void>,
): Promise<void> {
  await pLimit(JOBS_AT_ONCE).map(items, (item) =>
    work(item).catch((error) => log.warn({ job: 'job' in item ? item.job : item.name }, explain(error).message)),
  );
}
