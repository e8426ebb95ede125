import type { Catalog } from '../../infra/catalog/catalog.ts';
import { digestOf } from '../../infra/catalog/digest.ts';
import { isWithin, nameOf, relativeTo } from '../../infra/store/location.ts';
import { groupBy, unique, uniqueBy } from '../../jobs/collections.ts';
import { type Diagnostic, diagnostic } from '../../jobs/diagnostics.ts';
import type { Batch, InputRecord, Version } from '../../jobs/records/version.ts';
import { count, listed } from '../../jobs/wording.ts';
import type { ResolvedSource } from '../sources/resolve.ts';
import type { DeltaTable, ResolvedFile } from '../sources/resolved-file.ts';
import { contradict } from './path-facts.ts';
import type { BatchRequest } from './target.ts';

/** A published dataset counts as one input, since its parts get new names with every version. */
export const inputNameOf = ({ layout }: Catalog, file: ResolvedFile): string =>
  file.published?.dataset ?? relativeTo(layout.root, file.location);

export const recordOf = (catalog: Catalog, file: ResolvedFile): InputRecord => ({
  file: inputNameOf(catalog, file),
  size: file.size,
  stamp: file.stamp,
  commit: file.table?.commit,
});

/** Stands for a file, as it is now, among those whose times a window job has looked through. */
export const checkOf = (file: ResolvedFile): string => digestOf([file.location, file.size, file.stamp]);

export const tableNameOf = ({ layout }: Catalog, { folder }: DeltaTable): string => relativeTo(layout.root, folder);

export const isFileOf = (catalog: Catalog, table: DeltaTable, input: InputRecord): boolean =>
  isWithin(input.file, tableNameOf(catalog, table));

/** The Delta tables that the sources lead to. */
export const tablesOf = (sources: ResolvedSource[]): DeltaTable[] =>
  unique(presentFiles(sources).flatMap((file) => file.table ?? []));

/** One record for each input that the run reads. */
export function recordsOf({ catalog, sources }: BatchRequest): InputRecord[] {
  const files = sources.flatMap((source) => source.files);
  return uniqueBy(files, (file) => inputNameOf(catalog, file)).map((file) => recordOf(catalog, file));
}

/** A local stamp ends with the change time, which moves when a file is renamed or given other permissions. */
export const withoutChangeTime = (stamp: string): string => stamp.replace(/\/.*/, '');

export const isAsRecorded = (record: InputRecord, file: ResolvedFile): boolean =>
  record.size === file.size && withoutChangeTime(record.stamp) === withoutChangeTime(file.stamp);

/** Every file that the sources have, whether this run takes it or not. */
export const presentFiles = (sources: ResolvedSource[]): ResolvedFile[] =>
  sources.flatMap((source) => [...source.files, ...source.others]);

/** Their names as inputs, with those of the files that are set aside. */
export function presentNames({ sources, catalog }: BatchRequest): Set<string> {
  const setAside = sources.flatMap(({ badFiles = [] }) => badFiles.map(({ file }) => file));
  return new Set([...presentFiles(sources), ...setAside].map((file) => inputNameOf(catalog, file)));
}

/** The inputs of these batches that no source has any more, in their place or, unchanged, in another folder. */
export function goneInputs(request: BatchRequest, batches: Batch[]): InputRecord[] {
  const { sources, catalog } = request;
  const files = presentFiles(sources);
  const present = presentNames(request);
  const inputs = batches.flatMap((batch) => batch.inputs);
  const recorded = new Set(inputs.map((input) => input.file));
  const unrecorded = files.filter((file) => !recorded.has(inputNameOf(catalog, file)));
  const namesakes = groupBy(unrecorded, (file) => nameOf(file.location));
  const hasMoved = (input: InputRecord) =>
    namesakes
      .get(nameOf(input.file))
      ?.some((file) => isAsRecorded(input, file) && !contradict(input.file, inputNameOf(catalog, file)));
  const tables = tablesOf(sources);
  // A table's rows move from file to file, so none of those is missed.
  const isOfTable = (input: InputRecord) => tables.some((table) => isFileOf(catalog, table, input));
  return inputs.filter((input) => !present.has(input.file) && !hasMoved(input) && !isOfTable(input));
}

export function goneNotice(gone: InputRecord[], which: string, effect: string): Diagnostic[] {
  const names = unique(gone.map((input) => input.file));
  if (names.length === 0) return [];
  const [verb, owner] = names.length === 1 ? ['is', 'its'] : ['are', 'their'];
  return [
    diagnostic(
      'files_gone',
      `${count(names.length, 'file')} ${which} ${verb} gone (${listed(names)}); ${owner} ${effect}.`,
    ),
  ];
}

/** The keys of the batches that hold at least one row. */
export const filledBatches = (version: Version | undefined): Set<string> =>
  new Set(version?.parts.flatMap((part) => part.batches.map(({ key }) => key)));
