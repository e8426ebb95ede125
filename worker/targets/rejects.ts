import type { Catalog } from '../../infra/catalog/catalog.ts';
import { digestOf } from '../../infra/catalog/digest.ts';
import { sameSelection, selectionOf } from '../../infra/catalog/selections.ts';
import { ownerOf } from '../../infra/catalog/sweep-store.ts';
import { DEFAULTS, type Job, type Union } from '../../jobs/definition/job.ts';
import { must } from '../../jobs/errors.ts';
import { isKept, type Selection, type Version } from '../../jobs/records/version.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { Executed } from '../stages/execute.ts';
import type { TaskResult } from '../tasks/results.ts';
import { presentFiles } from './input-records.ts';
import { knownRowsIn } from './new-rejects.ts';
import { badFileBatches, badRowBatches, type RejectsFound } from './reject-batches.ts';
import type { Prepared, Selected } from './target.ts';

export type Rejecting = Union & { name: string; target?: Job['target'] };

/** What a job takes and where it puts it, by which its bad rows are known again after it is renamed. */
function purposeOf(union: Rejecting, catalog: Catalog): Selection {
  const selection = selectionOf(union, catalog.layout.root);
  return { ...selection, shape: digestOf([selection.shape, union.target?.dataset ?? union.name]) };
}

/** The batches of format 1 name no files. Those that this run added before an upgrade are known by their version. */
async function keysFromFormat1(
  catalog: Catalog,
  dataset: string,
  current: Version | undefined,
  run: string,
): Promise<string[]> {
  if (current?.format !== 1 || ownerOf(current.run) !== run) return [];
  const keys = current.batches.map(({ key }) => key);
  if (current.number === 1) return keys;
  const before = await catalog.version(dataset, current.number - 1);
  if (!isKept(before)) return [];
  const older = new Set(before.batches.map(({ key }) => key));
  return keys.filter((key) => !older.has(key));
}

/**
 * What a run's bad rows change in its errors dataset. A file's bad rows are one batch. When the same file is
 * read again, touched, moved, grown or corrected, those that it has now take the place of those that it had.
 */
export async function selectRejects(
  union: Rejecting,
  moment: Moment,
  found: RejectsFound & { run: string },
  catalog: Catalog,
): Promise<Selected> {
  const { name, parallelism, cores } = union;
  const dataset = must(union.errorsInto);
  const current = await catalog.baseFor(dataset);
  const batches = current?.batches ?? [];
  const selection = purposeOf(union, catalog);
  const alike = batches.filter((batch) => batch.selection && sameSelection(batch.selection, selection));
  const names = new Set([name, ...alike.map((batch) => batch.job)]);
  const own = batches.filter((batch) => names.has(batch.job));
  const corrects = union.target?.mode === 'append' && union.target.changedFiles === 'replace';
  const rejects = found.results.flatMap((result) => result.rejects.toSorted((a, b) => a.ordinal - b.ordinal));
  const unread = new Set(found.unread.map((file) => file.location));
  const ofFilesRead = rejects.filter((each) => !unread.has(each.input));
  // Bad rows that depend on the time filter belong to this window. Every window would find the others.
  const isOfWindow = ({ filtered }: TaskResult['rejects'][number]) => Boolean(moment.window && filtered);
  const scopes = [
    { window: undefined, rejects: ofFilesRead.filter((each) => !isOfWindow(each)) },
    ...(moment.window ? [{ window: moment.window, rejects: ofFilesRead.filter(isOfWindow) }] : []),
  ];

  const changes = badFileBatches(found.badFiles, own, { job: name, kind: 'file', selection }, union.target?.dataset);
  const predecessors = new Map(own.map((batch) => [batch.key, [batch]]));
  for (const { window, rejects } of scopes) {
    const earlier = own.filter(
      (batch) => !batch.unreadable && batch.window?.from === window?.from && batch.window?.before === window?.before,
    );
    const common = { job: name, kind: 'file', window, selection } as const;
    const more = await badRowBatches(rejects, earlier, found, catalog, common, corrects);
    changes.files.push(...more.files);
    changes.added.push(...more.added);
    changes.replaced.push(...more.replaced);
    for (const [key, former] of more.continues ?? []) predecessors.set(key, former);
  }
  const keepVersions = current?.keepVersions ?? DEFAULTS.keepVersions;
  const { timezone, timeout, retries } = DEFAULTS;
  const target = { dataset, mode: 'append', format: 'parquet', followsDataset: true, keepVersions } as const;
  const job: Job = { name, sources: [{ path: 'bad rows' }], parallelism, cores, timezone, timeout, retries, target };
  const ofEarlierTry = await keysFromFormat1(catalog, dataset, current, found.run);
  const gone = new Set([...ofEarlierTry, ...changes.replaced, ...changes.added.map(({ key }) => key)]);
  const knownRowsOf = knownRowsIn(current, found.run);
  const batching = {
    kept: batches.filter(({ key }) => !gone.has(key)),
    added: changes.added.map((batch) => ({ ...batch, knownRows: knownRowsOf(predecessors.get(batch.key)) })),
    byFile: new Map(changes.files.map(({ file, key }) => [file.location, key])),
  };
  const sources = [
    { definition: must(job.sources[0]), name: 'bad rows', files: changes.files.map(({ file }) => file), others: [] },
  ];
  return {
    job,
    selection: selectionOf(job, catalog.layout.root),
    moment: { ...moment, window: null },
    base: current,
    sources,
    batching,
  };
}

/** A file of which a part was used again is as it was when its bad rows were recorded. */
export function rejectsFound(
  { sources, plan }: Prepared,
  { results, reusedFiles }: Pick<Executed, 'results' | 'reusedFiles'>,
): Omit<RejectsFound, 'badFiles'> {
  const planned = new Set(plan.sources.flatMap((source) => source.files.map((file) => file.location)));
  const wasRead = ({ location }: ResolvedFile) => planned.has(location) && !reusedFiles.has(location);
  const files = presentFiles(sources);
  return { read: files.filter(wasRead), unread: files.filter((file) => !wasRead(file)), results };
}
