import type { Upload } from '../../infra/store/store.ts';
import type { Part } from '../../jobs/records/version.ts';
import type { TaskResult, WrittenPart } from '../tasks/results.ts';
import { talliesOf } from './receipts.ts';
import type { PartChoice } from './stages.ts';
import type { Unit } from './units.ts';

/** A part of the result. `staged` is there for one that this run has written. */
export interface Made {
  part: Part;
  action: PartChoice['action'];
  staged?: { upload: Upload } | undefined;
}

/** The parts that a task has made of a choice's units. */
export function madeBy(
  { action, units, fingerprints }: Extract<PartChoice, { units: Unit[] }>,
  result: TaskResult,
  batch: string,
): Made[] {
  const own = units.flatMap((unit) => fingerprints?.get(unit) ?? []);
  // A part can stand in for its units only if it alone holds all their rows.
  const isReusable = own.length === units.length && own.length > 0 && result.parts.length === 1;
  return result.parts.map((written) => {
    const { name, rows, bytes, bounds, partitionValues, upload } = written;
    const origin = isReusable && rows > 0 ? { fingerprints: own, tallies: talliesOf(result.tallies) } : undefined;
    return {
      action,
      staged: { upload },
      part: { name, rows, bytes, bounds, partitionValues, batches: batchesIn(written, units, batch), origin },
    };
  });
}

/** The part's rows as runs of one batch each. */
function batchesIn({ rows, pieceRows }: WrittenPart, units: Unit[], batch: string): Part['batches'] {
  const pieces = units.flatMap((unit) => ('piece' in unit ? [{ ...unit.piece, ordinal: unit.ordinal }] : []));
  const runsOf = (piece: (typeof pieces)[number]) =>
    piece.holds ?? [{ key: piece.batch ?? batch, rows: pieceRows?.[piece.ordinal] ?? 0 }];
  const runs = pieceRows || pieces[0]?.holds ? pieces.flatMap(runsOf) : [{ key: pieces[0]?.batch ?? batch, rows }];
  return joinedBatches(runs);
}

/** Without empty runs, and with neighbours of one batch as one. */
export function joinedBatches(runs: Part['batches']): Part['batches'] {
  const batches: Part['batches'] = [];
  for (const run of runs.filter((each) => each.rows > 0)) {
    const open = batches.at(-1);
    if (open?.key === run.key) open.rows += run.rows;
    else batches.push({ ...run });
  }
  return batches;
}
