import { unique } from '../jobs/collections.ts';
import { datasetsWrittenBy, toJob } from '../jobs/definition/job.ts';
import { inputsOf } from '../jobs/definition/trigger.ts';
import type { JobLinks } from '../jobs/records/lineage.ts';
import type { SchedulerServices } from './services.ts';

/** What each saved job reads and writes. A target counts as a dataset before its job has run. */
export async function lineage({ ledger, catalog, reader }: SchedulerServices): Promise<JobLinks[]> {
  const [saved, listed] = await Promise.all([ledger.list('job'), catalog.list()]);
  const jobs = saved.map(({ name, definition }) => ({ name, job: toJob(definition) }));
  const written = jobs.flatMap(({ job }) => datasetsWrittenBy(job));
  const findInputs = reader.inputFinder(unique([...listed.map(({ name }) => name), ...written]));
  const links: JobLinks[] = [];
  for (const { name, job } of jobs) {
    const outputs = { writes: job.target.dataset, errorsInto: job.errorsInto ?? null };
    links.push({ job: name, ...(await findInputs(job)), ...outputs, after: inputsOf(job) });
  }
  return links;
}
