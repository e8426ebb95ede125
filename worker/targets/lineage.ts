import { relativeTo } from '../../infra/store/location.ts';
import { unique } from '../../jobs/collections.ts';
import { allSources, type Job } from '../../jobs/definition/job.ts';
import { batchKindOf } from '../../jobs/definition/job-rules.ts';
import { nameSources } from '../../jobs/mapping/source-names.ts';
import type { Batch, Selection, Version } from '../../jobs/records/version.ts';
import { digestOf } from '../inputs/inspect.ts';

// A job is known by its name, but a name can change. So a version also records what each job selects, and a job that
// selects the same under another name carries on where the other stopped.

/** What a job takes from which places. How it types, labels or orders those rows does not count. */
export function selectionOf(job: Job, storeRoot: string): Selection {
  const sources = allSources(job.sources);
  const shapes = sources.map((source) => [
    source.dataset ?? source.table ?? source.rows ?? source.sources?.length ?? relativeTo(storeRoot, source.path ?? ''),
    source.operation,
    source.defaults,
    source.columns,
    source.exclude,
    source.rename,
    source.summarize,
  ]);
  const digestOfStated = (values: unknown[]) => {
    const stated = unique(values.filter(Boolean).map((value) => JSON.stringify(value)));
    return stated.length > 0 ? digestOf(stated) : undefined;
  };
  return {
    shape: digestOf([job.in, job.operation, job.defaults, shapes]),
    where: digestOfStated(sources.map((source) => source.where)),
    range: digestOfStated(sources.map(({ time }) => time?.column && [time.column, time.from, time.before, time.last])),
  };
}

/** The two select the same rows, apart from their time. */
export const selectsAlike = (a: Selection, b: Selection): boolean => a.shape === b.shape && a.where === b.where;

export const sameSelection = (a: Selection, b: Selection): boolean => selectsAlike(a, b) && a.range === b.range;

export const selectionOfJob = (version: Version, job: string): Selection | undefined =>
  version.selections?.find((entry) => entry.job === job);

export const selectionOfBatch = (version: Version, batch: Batch): Selection | undefined =>
  batch.selection ?? selectionOfJob(version, batch.job);

/** Release 0.1.0 recorded no selection, only the names of a job's sources. */
function hasSameSources(version: Version, other: string, job: Job): boolean {
  const names = [...nameSources(job.sources).values()];
  const remembered = version.memory.filter((entry) => entry.job === other);
  return remembered.length > 0 && remembered.every(({ source }) => names.includes(source));
}

/** The names under which an appending job has published this version's batches before. */
export function formerNames(job: Job, selection: Selection, version: Version): string[] {
  const isNewName = version.batches.every((batch) => batch.job !== job.name);
  const kinds = { window: ['window'], file: ['file', 'replace'], result: [] as string[] }[batchKindOf(job)];
  const others = unique(version.batches.filter(({ kind }) => kinds.includes(kind)).map((batch) => batch.job));
  return others.filter((other) => {
    const recorded = selectionOfJob(version, other);
    if (recorded) return other !== job.name && sameSelection(recorded, selection);
    return isNewName && hasSameSources(version, other, job);
  });
}

/** The version as if the job had always had its present name. */
export function renamed(version: Version, former: string[], name: string): Version {
  const rename = <T extends { job: string }>(entry: T) =>
    former.includes(entry.job) ? { ...entry, job: name } : entry;
  return {
    ...version,
    // Release 0.1.0 made the key of a whole result with its job's name, which is therefore kept.
    batches: version.batches.map((batch) => (batch.kind === 'result' ? batch : rename(batch))),
    memory: version.memory.map(rename),
    checked: version.checked.map(rename),
    selections: version.selections?.map(rename),
  };
}
