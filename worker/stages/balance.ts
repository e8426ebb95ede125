import { sum } from '../../jobs/collections.ts';
import { diagnostic, once, say, unset } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Merged, Outcome, Receipt } from '../../jobs/records/run-record.ts';
import { count } from '../../jobs/wording.ts';
import { statedRows } from '../formats/inspection.ts';
import type { Plan } from '../planning/plan.ts';
import type { Executed } from './execute.ts';
import type { Made } from './made.ts';
import { receiptsOf } from './receipts.ts';
import { unbalanced } from './unbalanced.ts';

/** In a dataset that has taken good rows before, a delivery of this many bad ones does not prove the job wrong. */
const FEW_ROWS = 10;

/** What a merge has counted must lead from the rows that its target had to those of the new parts. */
export function balanceMerge(before: number, { inserted, deleted }: Merged, made: Made[]): void {
  const after = sum(made, ({ part }) => part.rows);
  if (before + inserted - deleted !== after)
    throw unbalanced(
      `the target had ${before}, ${inserted} were inserted and ${deleted} deleted, but it would have ${after}`,
    );
}

export function checkSomeRowIsGood(plan: Plan, { name, read, rejected }: Receipt): void {
  if (rejected === read && read > (plan.earlier ? FEW_ROWS : 0)) {
    throw new UnionyardError(
      'bad_data',
      diagnostic(
        'every_row_bad',
        say`Every row of ${name} is bad (${count(read, 'row')}), which points to a wrong type, delimiter or header rather than to stray rows. Run it without ${once(unset('errorsInto'))} to see the first.`,
      ),
    );
  }
}

export const rowsPassed = (receipts: Receipt[]): number =>
  sum(receipts, ({ read, filtered, rejected }) => read - filtered - rejected);

export type Counts = Pick<Outcome, 'rows' | 'removed' | 'merged' | 'sources' | 'partitions'>;

/**
 * Accounts for every row before anything is published: read = written + filtered + rejected + removed by the
 * operation, + ignored by a merge. Each task has done so for its own files; this shows that no task, bucket or part is missing or doubled.
 */
export function balance(plan: Plan, { made, results, partitions, merged }: Executed): Counts {
  const tallies = [
    ...results.flatMap((result) => result.tallies),
    ...made.flatMap(({ action, part }) => (action === 'reuse' ? (part.origin?.tallies ?? []) : [])),
  ];
  const sources = receiptsOf(plan, tallies);
  for (const [index, receipt] of sources.entries()) {
    const { name, read } = receipt;
    const { files = [] } = plan.sources[index] ?? {};
    const stated = files.length > 0 ? statedRows(files) : undefined;
    if (stated !== undefined && stated !== read)
      throw unbalanced(`the footers of ${name} state ${stated} rows, but ${read} were read`);
    checkSomeRowIsGood(plan, receipt);
  }
  for (const { part } of made) {
    if (sum(part.batches, (batch) => batch.rows) !== part.rows)
      throw unbalanced(
        `${part.name} has ${part.rows} rows, but its batches have ${sum(part.batches, (batch) => batch.rows)}`,
      );
  }
  const written = sum(made, ({ action, part }) => (action === 'add' || action === 'reuse' ? part.rows : 0));
  const rows = written + (merged?.ignored ?? 0);
  const removed = sum(results, (result) => result.removed);
  const passed = rowsPassed(sources);
  if (passed !== rows + removed)
    throw unbalanced(`the sources gave ${passed}, but ${rows} were written and ${removed} removed by the operation`);
  return { rows, removed, ...(merged && { merged }), sources, partitions };
}
