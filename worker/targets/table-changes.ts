import type { Catalog } from '../../infra/catalog/catalog.ts';
import { type Add, pathOf, type Remove } from '../../infra/delta/actions.ts';
import { readCommits } from '../../infra/delta/read-log.ts';
import { relativeTo } from '../../infra/store/location.ts';
import { most } from '../../jobs/collections.ts';
import { type Diagnostic, diagnostic, say, setting } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Batch, InputRecord } from '../../jobs/records/version.ts';
import { addressedIn } from '../sources/delta-tables.ts';
import type { DeltaTable } from '../sources/resolved-file.ts';
import type { Delivery } from './deliveries.ts';
import { inputNameOf, isAsRecorded, isFileOf, presentNames, tablesOf } from './input-records.ts';
import type { BatchRequest } from './target.ts';

// A Delta table moves its rows to new files when it is compacted, and when some of them are changed. To a job that
// takes each file once, those files would look new.

/** What has become of the files that a job took from a Delta table. */
export interface TableChanges {
  table: DeltaTable;
  /** Those that are no longer in the table. */
  departed: InputRecord[];
  /** Rows of them were compacted into other files. */
  compacted: boolean;
  /** Rows of them were changed or deleted, or the log no longer tells. */
  changed: boolean;
  /** The names of the files that compaction made of taken files alone, and that so hold no new row. */
  repeats: Set<string>;
  /** The names of the files that compaction has brought their rows to. */
  holders: Set<string>;
}

/** For each of the job's tables that has lost a file of these batches. */
export async function tableChanges(request: BatchRequest, batches: Batch[]): Promise<TableChanges[]> {
  const { catalog, sources } = request;
  const tables = tablesOf(sources);
  if (tables.length === 0) return [];
  const inputs = batches.flatMap((batch) => batch.inputs).filter(({ size, gone }) => size > 0 && !gone);
  const changes: TableChanges[] = [];
  for (const table of tables) {
    const taken = inputs.filter((input) => isFileOf(catalog, table, input));
    const present = new Set([...table.locations].map((location) => relativeTo(catalog.layout.root, location)));
    const departed = taken.filter((input) => !present.has(input.file));
    const since = most(taken, (input) => input.commit ?? 0);
    if (departed.length > 0) changes.push(await follow(catalog, table, departed, since));
  }
  return changes;
}

/** Follows the rows of the departed files through the commits since the job last read the table. */
async function follow(
  catalog: Catalog,
  table: DeltaTable,
  departed: InputRecord[],
  since: number,
): Promise<TableChanges> {
  const nameOf = (file: Add | Remove) => nameInTable(catalog, table, file);
  const holders = new Set(departed.map((input) => input.file));
  const repeats = new Set(holders);
  const changes = { table, departed, repeats, holders, compacted: false, changed: false };
  for await (const { actions } of readCommits(catalog.store, table.folder, since, table.commit)) {
    if (!actions) return { ...changes, compacted: true, changed: true };
    const removes = actions.flatMap(({ remove }) => remove ?? []);
    const ours = removes.filter((remove) => holders.delete(nameOf(remove)));
    if (ours.some(({ dataChange }) => dataChange)) changes.changed = true;
    if (ours.every(({ dataChange }) => dataChange)) continue;

    changes.compacted = true;
    const strangers = removes.filter((remove) => !repeats.has(nameOf(remove)));
    for (const add of actions.flatMap(({ add }) => (add && !add.dataChange ? [add] : []))) {
      if (ours.some((remove) => mayFeed(remove, add))) holders.add(nameOf(add));
      if (!strangers.some((remove) => mayFeed(remove, add))) repeats.add(nameOf(add));
    }
  }
  // No commit removed these, so the table was made anew.
  if (departed.some((input) => holders.has(input.file))) changes.changed = true;
  return changes;
}

/** The name under which a file of the log is recorded as an input. */
export const nameInTable = ({ layout }: Catalog, table: DeltaTable, file: Add | Remove): string =>
  relativeTo(layout.root, addressedIn(table.folder, pathOf(file)));

/** Rows stay in their partition when they are compacted. A `remove` need not say which that is. */
export const mayFeed = ({ partitionValues = {} }: Remove, add: Add): boolean =>
  Object.entries(partitionValues).every(([column, value]) => (add.partitionValues[column] || null) === (value || null));

/** The inputs whose appended rows give way to the files that the table has in their place. */
export function supersededInputs({ job, report }: BatchRequest, changes: TableChanges[]): Set<InputRecord> {
  const { dataset, mode, changedFiles } = job.target;
  if (mode === 'merge') return new Set();
  const superseded = changes.flatMap(({ table: { folder }, departed, compacted, changed }) => {
    if (!changed || changedFiles === 'replace') {
      const words = `The Delta table ${folder} was ${changed ? 'changed' : 'compacted'}. The rows of its new files replace those appended from the files that it has dropped.`;
      report.notices.push(diagnostic(changed ? 'table_changed' : 'table_compacted', words, { file: folder }));
      return departed;
    }
    if (changedFiles === 'add' && !compacted) return [];
    const adding = compacted
      ? ''
      : say` If the table holds only new rows each time it is overwritten, set ${setting('target.changedFiles', 'add')}.`;
    const words = say`Rows that were appended to ${dataset} have since been changed or deleted in the Delta table ${folder}, so its new files may hold rows that are there already. To follow the table, deletions too, set ${setting('target.changedFiles', 'replace')}. To keep the latest row of each key, use ${setting('target.mode', 'merge')}.${adding}`;
    throw new UnionyardError('refused', diagnostic('table_changed', words, { file: folder }));
  });
  return new Set(superseded);
}

/** For a merge that has to read a compacted file with rows that it has taken before. */
export function unorderedNotices({ job }: BatchRequest, changes: TableChanges[], read: Delivery[]): Diagnostic[] {
  if (job.latestBy !== undefined) return [];
  const mixed = changes.filter(({ holders }) =>
    read.some(({ kind, record }) => kind === 'new' && holders.has(record.file)),
  );
  return mixed.map(({ table: { folder } }) => {
    const words = say`The Delta table ${folder} has compacted new rows together with merged ones, and the files that told them apart are gone. All are merged again, so where a key is repeated an older row may win. Name the column that decides in ${setting('latestBy')}.`;
    return diagnostic('table_order_lost', words, { file: folder });
  });
}

/** Whether the sources hold the rows that this batch was made from and no others, although a table has been compacted. */
export async function isOnlyCompacted(request: BatchRequest, batch: Batch): Promise<boolean> {
  const changes = await tableChanges(request, [batch]);
  if (changes.length === 0 || changes.some(({ changed }) => changed)) return false;
  const departed = new Set(changes.flatMap((each) => each.departed));
  const staying = new Map(batch.inputs.filter((input) => !departed.has(input)).map((input) => [input.file, input]));
  const present = presentNames(request);
  const files = request.sources.flatMap((source) => source.files);
  const holdNothingNew = files.every((file) => {
    const name = inputNameOf(request.catalog, file);
    const input = staying.get(name);
    return input ? isAsRecorded(input, file) : changes.some(({ repeats }) => repeats.has(name));
  });
  return holdNothingNew && [...staying.keys()].every((name) => present.has(name));
}
