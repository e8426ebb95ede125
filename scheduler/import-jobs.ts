import { newerFormat } from '../infra/ledger/ledger.ts';
import { checkChains } from '../jobs/definition/chains.ts';
import { toJob } from '../jobs/definition/job.ts';
import { validJob } from '../jobs/definition/job-rules.ts';
import { UnionyardError } from '../jobs/errors.ts';
import { type JobsExport, LEDGER_FORMAT } from '../jobs/records/job-record.ts';
import { expectedSinceOf } from '../jobs/records/overdue.ts';
import { quoted } from '../jobs/wording.ts';
import { savedJobs } from './jobs.ts';
import type { SchedulerServices } from './services.ts';
import { checkAgainstSavedJobs } from './shared-targets.ts';
import { upcomingOf } from './triggers/cron.ts';
import { importedCursors } from './triggers/cursors.ts';

export async function importJobs(
  services: SchedulerServices,
  { format, jobs }: JobsExport,
  by?: string,
): Promise<string[]> {
  const { ledger } = services;
  if (format > LEDGER_FORMAT) throw newerFormat('The export', format);
  for (const saved of jobs) {
    const job = validJob(saved.definition);
    if (job.name !== saved.name || job.trigger === undefined)
      throw new UnionyardError(
        'invalid_job',
        `${quoted(saved.name)} in the export is not a recurring job of that name.`,
      );
  }
  const before = await savedJobs(services);
  const coming = jobs.map((saved) => toJob(saved.definition));
  checkAgainstSavedJobs(before, coming);
  checkChains([...before, ...coming]);
  for (const saved of jobs) {
    await ledger.update('job', saved.name, (current) => {
      const cursors = importedCursors(saved, current, services.now());
      // An export can be edited, so the names in it prove nothing.
      return {
        ...saved,
        ...cursors,
        upcoming: upcomingOf(toJob(saved.definition), cursors.next),
        expectedSince: expectedSinceOf(saved.definition, current, services.now()),
        createdBy: current ? current.createdBy : by,
        updatedBy: by,
        pausedBy: saved.paused ? by : undefined,
      };
    });
  }
  return jobs.map((job) => job.name);
}
