import picomatch from 'picomatch';
import { unique } from '../../jobs/collections.ts';
import { allSources, type Job, type Union } from '../../jobs/definition/job.ts';
import { batchKindOf } from '../../jobs/definition/job-rules.ts';
import type { Keyed } from '../../jobs/definition/key-rules.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { leavesOf, nameSources } from '../../jobs/plan/source-names.ts';
import type { Batch, Selection, Version } from '../../jobs/records/version.ts';
import { isRemote, isWithin, relativeTo } from '../store/location.ts';
import { withoutExtendedGlobs } from '../store/path-glob.ts';
import { digestOf } from './digest.ts';

// A job is known by its name, but a name can change. So a version also records what each job selects, and a job that
// selects the same under another name carries on where the other stopped.

/** Nothing without an operation on a key, so that stored digests stay right. A merge selects what an append would. */
const keyOf = ({ operation, key, latestBy, ties, nullKeys }: Keyed) =>
  operation === 'latest' || operation === 'diff' ? [key, latestBy, ties, nullKeys] : [];

const shapingOf = (keys: Pick<Source, 'rename' | 'add' | 'fromPath'>) =>
  Object.values(keys).some(Boolean) ? [keys] : [];

/** What a job takes from which places. How it types, labels or orders those rows does not count. */
export function selectionOf(job: Union, storeRoot: string): Selection {
  const sources = allSources(job.sources);
  const shapes = sources.map((source) => [
    source.dataset ?? source.table ?? source.rows ?? source.sources?.length ?? relativeTo(storeRoot, source.path ?? ''),
    source.operation,
    source.defaults,
    source.columns,
    source.exclude,
    source.rename,
    source.summarize,
    ...keyOf(source),
    ...shapingOf({ add: source.add, fromPath: source.fromPath }),
    ...(source.sheet === undefined ? [] : [{ sheet: source.sheet }]),
    ...(source.version === undefined ? [] : [source.version]),
    ...(source.files === undefined ? [] : [{ files: source.files }]),
  ]);
  const digestOfStated = (values: unknown[]) => {
    const stated = unique(values.filter(Boolean).map((value) => JSON.stringify(value)));
    return stated.length > 0 ? digestOf(stated) : undefined;
  };
  return {
    shape: digestOf([
      job.in,
      job.operation,
      job.defaults,
      shapes,
      ...keyOf(job),
      ...shapingOf({ rename: job.rename, add: job.add }),
    ]),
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

/** Whether a source's path or dataset takes in a recorded input. One that lies in the store is recorded from there down. */
function covers(place: string, input: string): boolean {
  const segments = place.split('/');
  const isInStore = !input.startsWith('/') && !isRemote(input);
  const spellings = isInStore ? segments.map((_, at) => segments.slice(at).join('/')).filter(Boolean) : [place];
  return spellings.some((path) => {
    const glob = withoutExtendedGlobs(path);
    return input === path || isWithin(input, path) || picomatch.isMatch(input, [glob, `${glob}/**`], { dot: true });
  });
}

/** Release 0.1.0 recorded no selection, only the names of a job's sources and the files that it read. */
function hasSameSources(version: Version, other: string, job: Job): boolean {
  const names = [...nameSources(job.sources).values()];
  const remembered = version.memory.filter((entry) => entry.job === other);
  if (remembered.length === 0 || remembered.some(({ source }) => !names.includes(source))) return false;
  const inputs = version.batches.flatMap((batch) => (batch.job === other ? batch.inputs : []));
  const places = leavesOf(job.sources).flatMap((source) => source.dataset ?? source.path ?? []);
  return (
    places.length === 0 || inputs.length === 0 || inputs.some(({ file }) => places.some((place) => covers(place, file)))
  );
}

/** The names under which an appending job has published this version's batches before. */
export function namesBefore(job: Job, selection: Selection, version: Version): string[] {
  const isNewName = version.batches.every((batch) => batch.job !== job.name);
  const kinds = { window: ['window'], file: ['file', 'replace'], result: [] as string[] }[batchKindOf(job)];
  const others = unique(version.batches.filter(({ kind }) => kinds.includes(kind)).map((batch) => batch.job));
  return others.filter((other) => {
    const recorded = selectionOfJob(version, other);
    if (recorded) return other !== job.name && sameSelection(recorded, selection);
    return isNewName && hasSameSources(version, other, job);
  });
}
