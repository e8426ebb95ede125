import { sameSelection, selectionOf } from '../infra/catalog/selections.ts';
import { type Job, keepsRows } from '../jobs/definition/job.ts';
import { command, diagnostic, mention, say, setting } from '../jobs/diagnostics.ts';
import { UnionyardError } from '../jobs/errors.ts';
import type { Version } from '../jobs/records/version.ts';
import { quoted } from '../jobs/wording.ts';
import type { SchedulerServices } from './services.ts';

/** Refuses to save a recurring append in a way that would later double or skip rows of what its target holds. */
export async function checkEdit({ catalog }: SchedulerServices, saved: Job[], job: Job): Promise<void> {
  if (job.trigger === undefined || !keepsRows(job.target)) return;
  const version = await catalog.current(job.target.dataset);
  if (!version) return;
  const appenders = saved.filter(({ target }) => keepsRows(target) && target.dataset === job.target.dataset);
  const before = appenders.find(({ name }) => name === job.name);
  const selectAlike = (a: Job, b: Job) =>
    sameSelection(selectionOf(a, catalog.layout.root), selectionOf(b, catalog.layout.root));
  const twin = appenders.find((other) => other !== before && selectAlike(other, before ?? job));
  // The two would count as one job until either is edited, and the other would then take every file anew.
  if (twin) {
    throw new UnionyardError(
      'refused',
      diagnostic(
        'job_has_twin',
        say`The recurring job ${quoted(twin.name)} already ${String(twin.target.mode)}s the same rows to ${job.target.dataset}. To rename it, first run ${command('jobs delete', twin.name)}, which keeps its data; ${quoted(job.name)} then carries on where it stopped.`,
      ),
    );
  }
  if (before && before.timezone !== job.timezone) checkZoneIsRecorded(before, version);
}

/** Release 0.1.0 did not record the zone of a window, and the job's next run takes it to be the job's. */
function checkZoneIsRecorded({ name, timezone }: Job, version: Version): void {
  if (!version.batches.some((batch) => batch.job === name && batch.window && !batch.timezone)) return;
  throw new UnionyardError(
    'refused',
    diagnostic(
      'zone_not_recorded',
      say`The windows of ${quoted(name)} are from release 0.1.0, which did not record their zone, so another ${mention('timezone')} would repeat or skip rows. Let the job run once in ${timezone}, on its schedule or by ${command('jobs trigger', name)}, and then submit it again.`,
      { fix: setting('timezone', timezone) },
    ),
  );
}
