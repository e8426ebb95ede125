import { groupBy, only, sum } from '../../jobs/collections.ts';
import { type Diagnostic, diagnostic } from '../../jobs/diagnostics.ts';
import { must } from '../../jobs/errors.ts';
import { findColumn } from '../../jobs/plan/column-lookup.ts';
import { mayShareKeys } from '../../jobs/records/part-bounds.ts';
import type { Merged } from '../../jobs/records/run-record.ts';
import { count } from '../../jobs/wording.ts';
import type { Attempt } from '../attempts.ts';
import { deliveredFeed, deliveredPieces, type PartPiece, type WrittenAside } from '../planning/own-parts.ts';
import type { SizedPiece } from '../planning/pieces.ts';
import type { StagesRequest } from '../stages/stages.ts';
import { keepOrRewrite, partsFit, partsHolding } from './earlier-parts.ts';
import { findLosers } from './find-losers.ts';
import { isKeyedAsAsked } from './merge-key.ts';
import type { Combined, Prepared } from './target.ts';

const rowsIn = (parts: PartPiece[]) => sum(parts, ({ piece }) => sum(piece.holds ?? [], ({ rows }) => rows));

/** The new version: the target's parts without the rows that lose, and then the delivered rows that win. */
export async function mergeRows(prepared: Prepared, aside: WrittenAside, attempt: Attempt): Promise<Combined> {
  const { job, base, batching, plan } = prepared;
  const feed = deliveredFeed(plan);
  const delivered = await deliveredPieces(plan, aside, job.target.dataset, attempt.catalog.store);
  const held = base && plan.earlier ? partsHolding([...batching.kept, ...batching.added], base, plan.earlier) : [];
  // A change of type can make two keys one, and gives the bounds another meaning.
  const isUnique = !base || (isKeyedAsAsked(base, job) && partsFit(base, plan.columns, plan.output));
  const key = must(job.key).map((name) => must(findColumn(plan.columns, name)));
  const mayLose = ({ part }: PartPiece) => !isUnique || delivered.some((each) => mayShareKeys(part, each.part, key));
  const input = { held: held.filter(mayLose), delivered, deliveredFeed: feed, isUnique };
  const { remaining, updated } = await findLosers(prepared, input, attempt.runStage);

  const leftOf = (parts: PartPiece[]) =>
    parts.map((each) => remaining.get(each) ?? each).filter((each) => rowsIn([each]) > 0);
  const [staying, winning] = [leftOf(held), leftOf(delivered)];
  const withdrawn = (base?.rows ?? 0) - rowsIn(held);
  const repeats = rowsIn(held) - rowsIn(staying) - updated;
  const merged: Merged = {
    inserted: rowsIn(winning) - updated,
    updated,
    ignored: rowsIn(delivered) - rowsIn(winning),
    deleted: withdrawn + repeats,
  };
  const request: StagesRequest = {
    feeds: [feed],
    sizing: plan.sizing,
    pieces: [...plan.sources.map(() => []), [], withInputFiles(winning, prepared)],
    badRows: 'fail',
    chooseParts: (units) => [...keepOrRewrite(staying, prepared), { action: 'add', units }],
  };
  return { request, merged, notices: deletionNotices(job.target.dataset, repeats, withdrawn - merged.inserted) };
}

/** A failed check names the file that a row was delivered in. Of a batch of several files, that is not known. */
function withInputFiles(delivered: PartPiece[], { plan, batching }: Prepared): SizedPiece[] {
  const files = plan.sources.flatMap((source) => source.files);
  const byBatch = groupBy(files, ({ location }) => batching.byFile?.get(location) ?? batching.added[0]?.key);
  const fileOf = (batch: string) => only((byBatch.get(batch) ?? []).map(({ label }) => label));
  return delivered.map(({ piece }) => ({
    ...piece,
    cameFrom: piece.holds?.map(({ key, rows }) => ({ file: fileOf(key), rows })),
  }));
}

function deletionNotices(dataset: string, repeats: number, missing: number): Diagnostic[] {
  const notices: Diagnostic[] = [];
  if (repeats > 0) {
    const words = `${dataset} held some keys more than once. The latest row of each stays, which removes ${count(repeats, 'row')}.`;
    notices.push(diagnostic('repeated_keys_removed', words));
  }
  if (missing > 0) {
    const words = `The files that were read again leave ${dataset} with ${count(missing, 'key')} less. A row of another file that had lost to theirs comes back only if that file is read again too.`;
    notices.push(diagnostic('keys_withdrawn', words));
  }
  return notices;
}
