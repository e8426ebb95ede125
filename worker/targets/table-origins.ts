import type { Catalog } from '../../infra/catalog/catalog.ts';
import type { Add, Remove } from '../../infra/delta/actions.ts';
import { readCommit } from '../../infra/delta/read-log.ts';
import { unique } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import type { Batch } from '../../jobs/records/version.ts';
import type { DeltaTable, ResolvedFile } from '../sources/resolved-file.ts';
import { inputNameOf, isFileOf } from './input-records.ts';
import { mayFeed, nameInTable } from './table-changes.ts';

/** A batch of a file that has left its table, and the names of the files that its rows may have gone to. */
export interface MovedBatch {
  batch: Batch;
  into: string[];
}

/**
 * The batches of files that have left a Delta table, and whose rows now all lie in the files that were `read`.
 * With `followsChanges`, that includes files whose rows were updated or deleted, and not only compacted.
 */
export async function batchesMovedInto(
  read: ResolvedFile[],
  batches: Batch[],
  catalog: Catalog,
  followsChanges: boolean,
): Promise<MovedBatch[]> {
  const moved: MovedBatch[] = [];
  for (const table of unique(read.flatMap((file) => file.table ?? []))) {
    const holders = new Set(read.map((file) => inputNameOf(catalog, file)));
    const unread = batches.flatMap((batch) =>
      batch.inputs
        .filter((input) => isFileOf(catalog, table, input) && !holders.has(input.file))
        .map((input) => ({ batch, input })),
    );
    if (unread.length === 0) continue;
    const since = unread.reduce((first, { input }) => Math.min(first, input.commit ?? 0), table.commit);
    const origins = await withOrigins(holders, { table, since, followsChanges }, catalog);
    for (const { batch, input } of unread) {
      const into = origins.get(input.file);
      if (into) moved.push({ batch, into });
    }
  }
  return moved;
}

/**
 * These files and the former ones whose rows have gone to no others, each with those of them that it leads to.
 * The log is read backwards, as far as it is kept.
 */
async function withOrigins(
  files: Set<string>,
  { table, since, followsChanges }: { table: DeltaTable; since: number; followsChanges: boolean },
  catalog: Catalog,
): Promise<Map<string, string[]>> {
  const nameOf = (file: Add | Remove) => nameInTable(catalog, table, file);
  const origins = new Map([...files].map((name) => [name, [name]]));
  /** Those whose commit is yet to be found. */
  const sought = new Set(files);
  for (let commit = table.commit; commit > since && sought.size > 0; commit--) {
    const actions = await readCommit(catalog.store, table.folder, commit);
    if (!actions) break;
    const adds = actions.flatMap(({ add }) => add ?? []);
    for (const add of adds) sought.delete(nameOf(add));
    for (const { remove } of actions) {
      if (!remove || (remove.dataChange && !followsChanges)) continue;
      const heirs = adds.filter((add) => mayFeed(remove, add)).map(nameOf);
      if (!heirs.every((name) => origins.has(name))) continue;
      origins.set(nameOf(remove), unique(heirs.flatMap((name) => must(origins.get(name)))));
      sought.add(nameOf(remove));
    }
  }
  return origins;
}
