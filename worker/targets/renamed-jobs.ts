import { namesBefore, sameSelection, selectionOfJob } from '../../infra/catalog/selections.ts';
import { type Job, usesPeriod } from '../../jobs/definition/job.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Selection, Version } from '../../jobs/records/version.ts';
import type { BatchRequest } from './target.ts';

/** The jobs that this one carries on from. With a filter, a job of release 0.1.0 may as well have taken other rows. */
export function formerNames(job: Job, selection: Selection, version: Version): string[] {
  const names = namesBefore(job, selection, version);
  const isFiltered = selection.where !== undefined || (selection.range !== undefined && !usesPeriod(job));
  const isAppender = (name: string) => version.batches.some((batch) => batch.job === name && batch.kind !== 'replace');
  const unknown = names.find((name) => !selectionOfJob(version, name) && isAppender(name));
  if (!isFiltered || unknown === undefined) return names;
  throw new UnionyardError(
    'refused',
    `${unknown} has appended from the same files to ${job.target.dataset}, and release 0.1.0 did not record its filter. So ${job.name} could be that job under a new name, or one that takes other rows. Run ${unknown} once more as it was, under that name, and then ${job.name}.`,
  );
}

/** The version does not say yet what the job selects under its present name, which a later edit or rename relies on. */
export function isUnrecorded({ base, job, selection }: BatchRequest): boolean {
  if (!base) return false;
  const recorded = selectionOfJob(base, job.name);
  return recorded ? !sameSelection(recorded, selection) : base.batches.some((batch) => batch.job === job.name);
}

/** The version as if the job had always had its present name. */
export function renamed(version: Version, former: string[], name: string): Version {
  const rename = <T extends { job: string }>(entry: T) =>
    former.includes(entry.job) ? { ...entry, job: name } : entry;
  return {
    ...version,
    // Release 0.1.0 made the key of a whole result with its job's name, which is therefore kept.
    batches: version.batches.map((batch) => (batch.kind === 'result' ? batch : rename(batch))),
    key: version.key && rename(version.key),
    memory: version.memory.map(rename),
    checked: version.checked.map(rename),
    selections: version.selections?.filter(({ job }) => !former.includes(job)),
  };
}
