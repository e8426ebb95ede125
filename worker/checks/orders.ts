import { sum } from '../../jobs/collections.ts';
import type { Operation } from '../../jobs/plan/flow.ts';
import { isNotNull } from '../../jobs/plan/row-checks.ts';
import type { Version } from '../../jobs/records/version.ts';
import { INTEGER } from '../../jobs/types/column-type.ts';
import { partitionsFor, withinCores } from '../planning/partition.ts';
import type { Plan } from '../planning/plan.ts';
import type { CheckOrders } from '../tasks/task.ts';

/** About what the engine needs to count one value of a key. */
const BYTES_PER_KEY_VALUE = 16;

/**
 * What each task checks in the rows that it writes, if anything. After the plan's conditions comes one for each column
 * of `unique`, which only finds out whether it holds a null.
 */
export function checkOrdersOf(plan: Plan, base?: Version): CheckOrders | undefined {
  const { conditions, unique } = plan.checks;
  if (conditions.length + unique.length === 0) return undefined;
  return {
    conditions: [
      ...conditions.map(({ test, shown }) => ({ test, shown })),
      ...unique.map((read) => ({ test: isNotNull(read), shown: [read] })),
    ],
    keys: unique.length > 0 ? keyOrdersOf(plan, base) : undefined,
  };
}

/** Equal keys meet in one bucket of an exchange, with their counts. */
function keyOrdersOf({ checks, sources, columns, sizing, earlier }: Plan, base?: Version): CheckOrders['keys'] {
  const inputs = checks.unique.map(({ type }) => type);
  const operation: Operation = {
    kind: 'summarize',
    inputs,
    keys: inputs.length,
    aggregates: [{ name: 'count', column: 'rows', type: INTEGER }],
    countsRareKeys: true,
  };
  const weight = sum(sources, ({ pieces }) => sum(pieces, (piece) => piece.weight));
  const earlierRows = earlier ? (base?.rows ?? 0) : 0;
  const bytes = inputs.length * (weight / columns.length + earlierRows * BYTES_PER_KEY_VALUE);
  const buckets = partitionsFor(bytes, withinCores(sizing));
  return { columns: checks.unique, sink: { kind: 'buckets', operation, buckets } };
}
