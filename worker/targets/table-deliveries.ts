import pLimit from 'p-limit';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { readCommits } from '../../infra/delta/read-log.ts';
import { isWithin, nameOf } from '../../infra/store/location.ts';
import { most, unique, uniqueBy } from '../../jobs/collections.ts';
import type { Batch } from '../../jobs/records/version.ts';
import type { ResolvedSource } from '../sources/resolve.ts';
import type { DeltaTable, ResolvedFile } from '../sources/resolved-file.ts';
import { inputNameOf, isFileOf, tablesOf } from './input-records.ts';
import { mayFeed, nameInTable } from './table-changes.ts';
import type { BatchRequest } from './target.ts';

// Compaction mixes rows that a merge has taken with new ones, in no order, so that an old row could win over a later one.
// The files that it was made from stay until a VACUUM, and a merge reads the new ones among those instead.

/** A table's commits since a job last read it. Files go by their names as inputs. */
interface History {
  /** The files that brought rows, each with its place in the order of their coming. */
  arrivals: Map<string, { place: number; size: number }>;
  /** The files that compaction made, and those that their rows first came in. */
  origins: Map<string, string[]>;
}

export interface Uncompacted {
  sources: ResolvedSource[];
  /** The names of the compacted files whose rows are all taken, or in files that stand beside them now. */
  copies: Set<string>;
}

/** The sources, with the new files that their tables have compacted since these batches were made. */
export async function uncompacted({ catalog, sources }: BatchRequest, batches: Batch[]): Promise<Uncompacted> {
  const result: Uncompacted = { sources, copies: new Set() };
  for (const table of tablesOf(sources)) {
    const inputs = batches.flatMap((batch) => batch.inputs).filter((input) => isFileOf(catalog, table, input));
    const taken = new Set(inputs.map((input) => input.file));
    const files = sources.flatMap((source) => source.files).filter((file) => file.table === table);
    const fresh = files.filter((file) => !taken.has(inputNameOf(catalog, file)));
    if (taken.size === 0 || fresh.length === 0) continue;
    const since = most(inputs, (input) => input.commit ?? 0);
    const history = await historyOf(catalog, table, since);

    const standIns = new Map<ResolvedFile, ResolvedFile[]>();
    await pLimit(8).map(fresh, async (file) => {
      const origins = history.origins.get(inputNameOf(catalog, file))?.filter((name) => !taken.has(name));
      const found = origins && (await formerFiles(catalog, file, table, origins, history));
      if (!found) return;
      standIns.set(file, found);
      result.copies.add(inputNameOf(catalog, file));
    });
    const placeOf = (file: ResolvedFile) => history.arrivals.get(inputNameOf(catalog, file))?.place ?? -1;
    result.sources = result.sources.map((source) => withStandIns(source, table, standIns, placeOf));
  }
  return result;
}

/** A log that lacks one of the commits tells nothing. */
async function historyOf(catalog: Catalog, table: DeltaTable, since: number): Promise<History> {
  const history: History = { arrivals: new Map(), origins: new Map() };
  for await (const { actions } of readCommits(catalog.store, table.folder, since, table.commit)) {
    if (!actions) return { arrivals: new Map(), origins: new Map() };
    const removes = actions.flatMap(({ remove }) => remove ?? []);
    for (const add of actions.flatMap(({ add }) => add ?? [])) {
      const name = nameInTable(catalog, table, add);
      if (add.dataChange) {
        history.arrivals.set(name, { place: history.arrivals.size, size: add.size });
        continue;
      }
      const feeders = removes.filter((each) => mayFeed(each, add)).map((each) => nameInTable(catalog, table, each));
      const origins = unique(feeders.flatMap((feeder) => history.origins.get(feeder) ?? feeder));
      if (origins.length > 0) history.origins.set(name, origins);
    }
  }
  return history;
}

/** Nothing, unless they all still lie beside the compacted file. */
async function formerFiles(
  catalog: Catalog,
  compacted: ResolvedFile,
  table: DeltaTable,
  names: string[],
  { arrivals }: History,
): Promise<ResolvedFile[] | undefined> {
  const { store } = catalog;
  const realFolder = await store.realLocation(table.folder);
  const files: ResolvedFile[] = [];
  for (const name of names) {
    const beside = (path: string) => path.slice(0, -nameOf(path).length) + nameOf(name);
    const size = arrivals.get(name)?.size;
    if (size === undefined) return undefined;
    const file = { ...compacted, location: beside(compacted.location), label: beside(compacted.label), size };
    if (inputNameOf(catalog, file) !== name || (await store.stat(file.location))?.size !== size) return undefined;
    // A link must not lead out of what the job may read.
    if (!isWithin(await store.realLocation(file.location), realFolder)) return undefined;
    files.push(file);
  }
  return files;
}

function withStandIns(
  source: ResolvedSource,
  table: DeltaTable,
  standIns: Map<ResolvedFile, ResolvedFile[]>,
  placeOf: (file: ResolvedFile) => number,
): ResolvedSource {
  const own = source.files.filter((file) => file.table === table);
  const former = own.flatMap((file) => standIns.get(file) ?? []);
  if (former.length === 0) return source;
  const distinct = uniqueBy(former, ({ location }) => location);
  const inOrder = [...own, ...distinct].sort((a, b) => placeOf(a) - placeOf(b));
  const files = source.files.flatMap((file) => {
    if (file.table !== table) return file;
    return file === own[0] ? inOrder : [];
  });
  return { ...source, files };
}
