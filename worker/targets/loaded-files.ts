import type { Catalog } from '../../infra/catalog/catalog.ts';
import { rowsOfInput } from '../../infra/catalog/held-files.ts';
import { groupBy, sum, unique } from '../../jobs/collections.ts';
import { type Loaded, MOST_LOADED_IN_RECORD } from '../../jobs/records/input-files.ts';
import type { Outcome } from '../../jobs/records/run-record.ts';
import { type Batch, type InputRecord, rowsByBatch, type Version } from '../../jobs/records/version.ts';
import type { Executed } from '../stages/execute.ts';
import { inputNameOf, withoutChangeTime } from './input-records.ts';
import type { Prepared } from './target.ts';

export interface NextBatches {
  batches: Batch[];
  /** Those of them that this run has made. */
  made: Batch[];
}

type Counts = InputRecord['counts'];

/** By input name. A file that was not read, because a part of it is used again, gives what it gave before. */
function countsByInput({ sources, base }: Prepared, executed: Executed, catalog: Catalog): Map<string, Counts> {
  const tallies = executed.results.flatMap((result) => result.tallies).flatMap((tally) => tally.files);
  const byLocation = groupBy(tallies, ({ location }) => location);
  const before = new Map(base?.batches.flatMap(({ inputs }) => inputs).map(({ file, counts }) => [file, counts]));
  const inputs = groupBy(
    sources.flatMap(({ files }) => files),
    (file) => inputNameOf(catalog, file),
  );
  const counts = new Map<string, Counts>();
  for (const [name, files] of inputs) {
    const locations = unique(files.map(({ location }) => location));
    const own = locations.flatMap((location) => byLocation.get(location) ?? []);
    const passed = own.every((each) => each.passed !== undefined) ? sum(own, (each) => each.passed ?? 0) : undefined;
    const isReused = locations.some((location) => executed.reusedFiles.has(location));
    counts.set(name, isReused ? before.get(name) : { read: sum(own, (each) => each.read), passed });
  }
  return counts;
}

/** The batches of the next version. Those that this run has made say so, and what each of their files gave. */
export function nextBatches(
  prepared: Prepared,
  executed: Executed,
  loaded: NonNullable<Batch['loaded']>,
  catalog: Catalog,
): NextBatches {
  const { base, batching } = prepared;
  const counts = countsByInput(prepared, executed, catalog);
  const asMade = (batch: Batch): Batch => ({
    ...batch,
    loaded,
    inputs: batch.inputs.map((input) => ({ ...input, counts: counts.get(input.file) })),
  });
  const earlier = new Set(base?.batches.map(({ key }) => key));
  const read = new Set(batching.byFile?.values());
  // A merge puts the batch of a file that it reads again among those that stay.
  const kept = batching.kept.map((batch) => (read.has(batch.key) || !earlier.has(batch.key) ? asMade(batch) : batch));
  const batches = [...kept, ...batching.added.map(asMade)];
  return { batches, made: batches.filter((batch) => batch.loaded === loaded) };
}

/** Equal for an input that is read again as it was, for the same window. A dataset has no stamp to tell that by. */
const deliveryOf = ({ window }: Batch, { file, size, stamp, digest }: InputRecord) =>
  JSON.stringify([window?.from, digest ? [file, digest] : [file, size, withoutChangeTime(stamp)]]);

/** For a run's record: its files, and how many of its rows come from input that is new or has changed. */
export function loadedBy(
  { batches, made }: NextBatches,
  { made: parts }: Executed,
  base: Version | undefined,
  { rows, merged }: Pick<Outcome, 'rows' | 'merged'>,
): { loaded: Loaded; newRows: number } {
  const held = rowsByBatch(parts.map(({ part }) => part));
  const staying = new Set(batches.map(({ key }) => key));
  for (const { key } of made) staying.delete(key);
  const replaced = base?.batches.filter(({ key }) => !staying.has(key)) ?? [];
  const known = new Set(replaced.flatMap((batch) => batch.inputs.map((input) => deliveryOf(batch, input))));
  const inputs = made.flatMap((batch) =>
    batch.inputs.map((input) => ({
      file: input.file,
      read: input.counts?.read ?? null,
      rows: rowsOfInput(input, batch, held),
      isNew: input.stamp === '' || !known.has(deliveryOf(batch, input)),
    })),
  );
  const taken = merged ? merged.inserted + merged.updated : (rows ?? 0);
  const fresh = inputs.filter(({ isNew }) => isNew);
  const ofFresh = sum(fresh, (input) => input.rows ?? input.read ?? taken);
  const files = inputs.slice(0, MOST_LOADED_IN_RECORD).map(({ isNew, ...file }) => file);
  return {
    loaded: { count: inputs.length, files },
    newRows: fresh.length === inputs.length ? taken : Math.min(taken, ofFresh),
  };
}
