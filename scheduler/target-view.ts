import { unique } from '../jobs/collections.ts';
import { DEFAULTS, type Job, partFormatOf } from '../jobs/definition/job.ts';
import type { Held, TargetView, Writer } from '../jobs/records/target-view.ts';
import type { Version } from '../jobs/records/version.ts';
import { savedJobs } from './jobs.ts';
import type { SchedulerServices } from './services.ts';
import { jobsOfOpenRuns } from './shared-targets.ts';

export async function targetView(services: SchedulerServices, dataset: string): Promise<TargetView> {
  const saved = await savedJobs(services);
  // Runs come first, so that one which ends in between is found in the dataset.
  const running = await jobsOfOpenRuns(services, saved);
  const version = await services.catalog.current(dataset);
  return {
    writers: saved.flatMap((job) => asWriter(job, dataset) ?? []),
    running: unique(running.filter((job) => job.target.dataset === dataset).map((job) => job.name)),
    held: version ? heldBy(version) : null,
  };
}

function asWriter({ name, target, errorsInto }: Job, dataset: string): Writer | undefined {
  if (target.dataset === dataset) return { job: name, writes: target.mode ?? 'replace' };
  return errorsInto === dataset ? { job: name, writes: 'errorsInto' } : undefined;
}

function modeOf({ key, batches }: Version): Held['target']['mode'] {
  if (key) return 'merge';
  return batches.every((batch) => batch.kind === 'replace') ? 'replace' : 'append';
}

function heldBy(version: Version): Held {
  const { rows, batches, columns, output, keepVersions, keepRemoved, key } = version;
  return {
    rows,
    jobs: unique(batches.map((batch) => batch.job)),
    columns: columns.map((column) => column.name),
    target: {
      mode: modeOf(version),
      format: output.layout ?? partFormatOf(output),
      compression: output.compression,
      csv: output.csv,
      partitionBy: output.partitionBy,
      keepVersions: keepVersions === DEFAULTS.keepVersions ? undefined : keepVersions,
      keepRemoved,
    },
    key: key?.columns,
    latestBy: key?.latestBy,
  };
}
