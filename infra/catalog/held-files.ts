import { byText, groupBy } from '../../jobs/collections.ts';
import { FILES_PER_PAGE, type FilePage, type FileQuery, type HeldFile } from '../../jobs/records/input-files.ts';
import { type Batch, type InputRecord, rowsByBatch, type Version } from '../../jobs/records/version.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { isRemote, relativeTo } from '../store/location.ts';
import { pathTest } from '../store/path-glob.ts';
import type { Catalog } from './catalog.ts';
import { errorsDatasetsOf } from './errors-datasets.ts';

/** The rows of a batch cannot be told apart by file. So for one of several files, this is what it gave when it was read. */
export function rowsOfInput(input: InputRecord, batch: Batch, held: Map<string, number>): number | null {
  if (batch.inputs.length === 1) return held.get(batch.key) ?? 0;
  return input.counts?.passed ?? input.rows ?? null;
}

function filesOf(version: Version, isWanted: (batch: Batch) => boolean = () => true): HeldFile[] {
  const held = rowsByBatch(version.parts);
  return version.batches.filter(isWanted).flatMap((batch) =>
    batch.inputs.map((input) => ({
      file: input.file,
      status: batch.unreadable ? 'set aside' : 'loaded',
      job: batch.job,
      run: batch.loaded?.run ?? null,
      time: batch.loaded?.at ?? null,
      read: input.counts?.read ?? null,
      rows: batch.unreadable ? 0 : rowsOfInput(input, batch, held),
      window: batch.window ?? null,
      deliveredAs: input.deliveredAs ?? null,
      reason: batch.unreadable?.fault.message ?? null,
    })),
  );
}

/** The files that were meant for the dataset and could not be read, unless they have been loaded since. */
async function setAsideFiles(catalog: Catalog, dataset: string, loaded: HeldFile[]): Promise<HeldFile[]> {
  const versions = await Promise.all((await errorsDatasetsOf(catalog, dataset)).map((name) => catalog.current(name)));
  const isOurs = (batch: Batch) => batch.unreadable?.target === dataset;
  const setAside = versions.flatMap((version) => (version ? filesOf(version, isOurs) : []));
  const loads = groupBy(loaded, ({ file }) => file);
  return setAside.filter(({ file, time }) => !loads.get(file)?.some((load) => (load.time ?? '') > (time ?? '')));
}

async function importedFiles(catalog: Catalog, dataset: string): Promise<HeldFile[]> {
  const entries = await catalog.looseFiles(dataset);
  if (entries.length === 0) throw await catalog.missing(dataset);
  const unknown = { job: null, run: null, read: null, rows: null, window: null, deliveredAs: null, reason: null };
  return entries.map(({ location, modifiedAt }) => ({
    file: relativeTo(catalog.layout.root, location),
    status: 'imported',
    time: iso(modifiedAt),
    ...unknown,
  }));
}

async function allFiles(catalog: Catalog, dataset: string): Promise<HeldFile[]> {
  const version = await catalog.current(dataset);
  if (!version) return importedFiles(catalog, dataset);
  const loaded = filesOf(version);
  return [...loaded, ...(await setAsideFiles(catalog, dataset, loaded))];
}

function matching({ layout }: Catalog, { match, run }: FileQuery): (file: HeldFile) => boolean {
  const isMatch = match === undefined ? () => true : pathTest(match);
  const fits = (path: string) => isMatch(path.startsWith('/') || isRemote(path) ? path : `${layout.root}/${path}`);
  return (each) =>
    (run === undefined || each.run === run) &&
    (fits(each.file) || (each.deliveredAs !== null && fits(each.deliveredAs)));
}

/** A page ends at a place and not at a number, so a version that is published between two pages repeats no file. */
const placeOf = ({ file, time, run, status, window }: HeldFile) => [file, time, run, status, window?.from].join('\t');

/** The input files of a dataset's current version, by name. A file that was delivered twice is there twice. */
export async function heldFiles(catalog: Catalog, dataset: string, query: FileQuery): Promise<FilePage> {
  const { cursor = '', limit = FILES_PER_PAGE } = query;
  const found = (await allFiles(catalog, dataset)).filter(matching(catalog, query));
  const places = groupBy(found, placeOf);
  const ahead = [...places.keys()].filter((place) => place > cursor).sort(byText);
  const page = ahead.slice(0, limit);
  return {
    files: page.flatMap((place) => places.get(place) ?? []),
    total: found.length,
    next: ahead.length > limit ? (page.at(-1) ?? null) : null,
  };
}
