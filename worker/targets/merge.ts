import type { Batch } from '../../jobs/records/version.ts';
import { append } from './append.ts';
import { filledBatches } from './input-records.ts';
import { checkKeyEdit, isKeyedAsAsked } from './merge-key.ts';
import { mergeRows } from './merge-rows.ts';
import type { Batching, BatchRequest, WriteMode } from './target.ts';

/** Takes new input as `append` does. The job's rows are first written aside, and then merged with the target's by key. */
export const merge: WriteMode = {
  chooseBatches,
  chooseParts: (_, units) => [{ action: 'add', units }],
  combine: mergeRows,
};

async function chooseBatches(request: BatchRequest): Promise<Batching> {
  const { job, base } = request;
  const batching = await append.chooseBatches(request);
  if (!base) return batching;
  checkKeyEdit(request, base, batching);
  const ordered = request.permissions.reload === undefined ? batching : inFormerPlaces(batching, base.batches);
  const filled = filledBatches(base);
  // A result of which no row is left is no longer needed to tell what is new.
  const isSpent = (batch: Batch) => batch.kind === 'result' && batch.job === job.name && !filled.has(batch.key);
  const kept = ordered.added.length > 0 ? ordered.kept.filter((batch) => !isSpent(batch)) : ordered.kept;
  // Rows that were never merged by this key are merged even if nothing is new.
  return isKeyedAsAsked(base, job) ? { ...ordered, kept } : { ...ordered, kept, idle: undefined, revised: true };
}

/** A file that is read again is no newer delivery, so its batch takes the place of the one that it replaces. */
function inFormerPlaces(batching: Batching, former: Batch[]): Batching {
  const kept = new Map(batching.kept.map((batch) => [batch.key, batch]));
  const added = new Map(batching.added.map((batch) => [batch.inputs[0]?.deliveredAs ?? batch.inputs[0]?.file, batch]));
  const successorsOf = ({ inputs }: Batch) =>
    inputs.flatMap(({ file, deliveredAs, digest }) => {
      const successor = added.get(deliveredAs ?? file);
      return successor && (digest === undefined || digest === successor.inputs[0]?.digest) ? [successor] : [];
    });
  const placed = new Set(former.flatMap((batch) => kept.get(batch.key) ?? successorsOf(batch)));
  return { ...batching, kept: [...placed], added: batching.added.filter((batch) => !placed.has(batch)) };
}
