import type { Catalog } from '../../infra/catalog/catalog.ts';
import { digestOf } from '../../infra/catalog/digest.ts';
import { selectionOf } from '../../infra/catalog/selections.ts';
import { groupBy, most } from '../../jobs/collections.ts';
import { type Job, keepsRows } from '../../jobs/definition/job.ts';
import { batchKindOf } from '../../jobs/definition/job-rules.ts';
import { waitOf } from '../../jobs/definition/trigger.ts';
import type { UnionyardError } from '../../jobs/errors.ts';
import type { Fingerprints, SourcesProbe } from '../../jobs/records/trigger-records.ts';
import type { Version } from '../../jobs/records/version.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import { count, quoted } from '../../jobs/wording.ts';
import { expandTables } from '../sources/expand-tables.ts';
import { findMarkers } from '../sources/markers.ts';
import { type Report, type ResolvedSource, resolve } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import { filesThatCame, isDatedForWindow, isOwedFiles } from '../sources/window-files.ts';
import { publishedPeriods } from './append-window.ts';
import { presentFiles, withoutChangeTime } from './input-records.ts';
import { mustBeNew, newDeliveryTest, type ProbeContext } from './new-deliveries.ts';
import { formerNames, renamed } from './renamed-jobs.ts';
import { foldersWrittenBy } from './target.ts';

const takesFiles = (job: Job) => keepsRows(job.target) && batchKindOf(job) === 'file';

async function ownVersion(job: Job, catalog: Catalog): Promise<Version | undefined> {
  const stored = await catalog.current(job.target.dataset);
  if (!stored) return undefined;
  const former = keepsRows(job.target) ? formerNames(job, selectionOf(job, catalog.layout.root), stored) : [];
  const version = renamed(stored, former, job.name);
  return version.batches.some((batch) => batch.job === job.name) ? version : undefined;
}

function fingerprintsOf(sources: ResolvedSource[]): Fingerprints {
  // A label stays when a part moves to the history, and the end of a local stamp moves with a file's permissions.
  const pinOf = ({ label, size, stamp }: ResolvedFile) => [label, size, withoutChangeTime(stamp)];
  return [...groupBy(sources, ({ name }) => name)].map(([source, namesakes]) => ({
    source,
    digest: digestOf(presentFiles(namesakes).map(pinOf)),
  }));
}

function tooFew({ name }: ResolvedSource, files: number, wanted: number): string[] {
  if (files >= wanted) return [];
  if (files === 0) return [`No file has come in ${name}.`];
  return [`${name} has ${count(files, 'file')}, and "minFiles" asks for ${wanted}.`];
}

/** What a run would fail for. */
async function lacksOnArrival(job: Job, sources: ResolvedSource[], catalog: Catalog): Promise<string[]> {
  const needed = sources.filter(({ definition }) => !definition.optional && !definition.rows);
  const short = needed.flatMap((source) => tooFew(source, source.files.length, source.definition.minFiles ?? 0));
  const empty = needed.flatMap((source) => tooFew(source, presentFiles([source]).length, 1));
  if (short.length > 0 || empty.length === 0) return short;
  // A drop folder may have been emptied, once files have been appended from it.
  return takesFiles(job) && (await ownVersion(job, catalog)) ? [] : empty;
}

/** The marker of an earlier delivery does not count: it has another date, or is older than the files. */
async function lacksMarker(source: ResolvedSource, files: ResolvedFile[], context: ProbeContext): Promise<string[]> {
  const { job, moment, base, catalog } = context;
  const marker = waitOf(job)?.marker;
  if (marker === undefined || source.base === undefined || files.some((file) => file.published || file.table))
    return [];
  const newest = base ? most(files, (file) => file.modifiedAt ?? 0) : 0;
  const isThere = (await findMarkers(catalog.store, source.base, marker)).some(
    ({ location, modifiedAt }) => isDatedForWindow(location, source, moment, job.timezone) ?? modifiedAt >= newest,
  );
  return isThere ? [] : [`The marker ${quoted(marker)} has not come in ${source.name}.`];
}

/** Yesterday's files are still there, and are not what today's run is for. */
async function lacksNewFiles(sources: ResolvedSource[], context: ProbeContext): Promise<string[]> {
  const awaited = sources.filter((source) => mustBeNew(source, context));
  if (awaited.length === 0) return [];
  const isNew = await Promise.all(awaited.map(await newDeliveryTest(context)));
  const stale = awaited.filter((_, at) => !isNew[at]);
  // Where every source is optional, any one of them will do.
  const isIdle = stale.length === sources.length;
  return stale
    .filter(({ definition }) => isIdle || !definition.optional)
    .map(({ name }) => `No new file has come in ${name}.`);
}

async function lacksAtFireTime(sources: ResolvedSource[], context: ProbeContext): Promise<string[]> {
  const { job, moment } = context;
  const lacks: string[] = [];
  for (const source of sources.filter((each) => isOwedFiles(each, moment, job.timezone))) {
    const { optional, minFiles = 1 } = source.definition;
    const files = filesThatCame(source, moment, job.timezone);
    if (optional && files.length === 0) continue;
    const short = tooFew(source, files.length, minFiles);
    lacks.push(...(short.length > 0 ? short : await lacksMarker(source, files, context)));
  }
  return lacks.length > 0 ? lacks : lacksNewFiles(sources, context);
}

/** Lists a job's sources as a run would, to tell whether one should start. */
export async function probeSources(
  given: Job,
  when: Moment,
  { catalog, roots }: { catalog: Catalog; roots?: string[] | undefined },
): Promise<SourcesProbe> {
  const report: Report = { notices: [], problems: [] };
  const job = await expandTables(given, catalog, roots, report);
  const base = waitOf(job) && (await ownVersion(job, catalog));
  const moment = { ...when, published: publishedPeriods(base, job) };
  const options = {
    moment,
    roots,
    writes: foldersWrittenBy(job, catalog),
    mayBeEmpty: true,
    marker: waitOf(job)?.marker,
  };
  const sources = await resolve(job, catalog, options, report);

  const problems = report.problems.filter(({ diagnostics }) => diagnostics[0]?.code !== 'too_few_files');
  const isFault = ({ code }: UnionyardError) => code === 'bad_data';
  const probe = {
    fingerprints: fingerprintsOf(sources),
    isEmpty: problems.length + presentFiles(sources).length === 0,
    faults: problems.filter(isFault).map(({ message }) => message),
    lacks: problems.filter((problem) => !isFault(problem)).map(({ message }) => message),
  };
  if (problems.length > 0) return probe;
  if (waitOf(job)) return { ...probe, lacks: await lacksAtFireTime(sources, { job, moment, base, catalog }) };
  return probe.isEmpty ? probe : { ...probe, lacks: await lacksOnArrival(job, sources, catalog) };
}
