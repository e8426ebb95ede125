import type { Catalog } from '../../infra/catalog/catalog.ts';
import { groupBy, most } from '../../jobs/collections.ts';
import { type Job, usesPeriod } from '../../jobs/definition/job.ts';
import type { Batch, Version } from '../../jobs/records/version.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import type { ResolvedSource } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import { isDatedForWindow } from '../sources/window-files.ts';
import { checkOf, inputNameOf, isAsRecorded } from './input-records.ts';
import { TouchedFiles } from './touched-files.ts';

/** A waiting run's look at its sources. */
export interface ProbeContext {
  job: Job;
  moment: Moment;
  /** The target's version, if the job has published to it. */
  base: Version | undefined;
  catalog: Catalog;
}

/** Whether a fire time needs something new of the source. Where paths have dates, those tell what a file is for. */
export function mustBeNew(source: ResolvedSource, { job, moment }: ProbeContext): boolean {
  const { time, rows, version } = source.definition;
  if (rows || typeof version === 'number') return false;
  if (!usesPeriod(job)) return true;
  if (time?.last !== 'period' || time.column === undefined) return false;
  const isUndated = ({ location, published, table }: ResolvedFile) =>
    published || table || isDatedForWindow(location, source, moment, job.timezone) === undefined;
  return source.files.some(isUndated);
}

/** What the job has loaded or set aside. */
async function batchesOf({ job, base, catalog }: ProbeContext): Promise<Batch[]> {
  const touched = await TouchedFiles.of(catalog, job.target.dataset);
  const errors = job.errorsInto && job.badFiles ? await catalog.current(job.errorsInto) : undefined;
  const setAside = errors?.batches.filter((batch) => batch.unreadable) ?? [];
  const own = [...(base?.batches ?? []), ...setAside].filter((batch) => batch.job === job.name);
  return own.map((batch) => touched.amend(batch));
}

/** Gives the test of whether a source has anything that came for this run, and not for an earlier one. */
export async function newDeliveryTest(context: ProbeContext): Promise<(source: ResolvedSource) => Promise<boolean>> {
  const { job, moment, base, catalog } = context;
  const all = await batchesOf(context);
  // When a job catches up, an earlier window reads a file after this window has ended. That file may serve both.
  const earlier = all.filter(({ loaded }) => !moment.window || (loaded?.at ?? '') < moment.scheduledAt);
  const isCatchingUp = earlier.length < all.length;
  const lastLoadedAt = most(earlier, ({ loaded }) => (loaded ? Date.parse(loaded.at) : 0));
  const windowStart = moment.window ? Date.parse(moment.window.from) : -Infinity;
  const recorded = groupBy(
    earlier.flatMap(({ inputs }) => inputs),
    ({ file }) => file,
  );
  const checked = new Set(base?.checked.find((entry) => entry.job === job.name)?.files);

  const isOld = (file: ResolvedFile) => {
    if ((file.modifiedAt ?? Infinity) < windowStart) return true;
    // A window records a table as one input, and not its files.
    if (file.table && checked.has(checkOf(file))) return !isCatchingUp;
    return recorded.get(inputNameOf(catalog, file))?.some((input) => isAsRecorded(input, file));
  };
  return async ({ files }) => {
    const dataset = files[0]?.published?.dataset;
    if (dataset === undefined) return !files.every(isOld);
    const current = await catalog.current(dataset);
    return current !== undefined && Date.parse(current.createdAt) > Math.max(lastLoadedAt, windowStart);
  };
}
