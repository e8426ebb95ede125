import { must } from '../../jobs/errors.ts';
import { call, constant, readOf } from '../../jobs/expressions/value.ts';
import type { CheckResult } from '../../jobs/records/check-result.ts';
import { BOOLEAN, INTEGER } from '../../jobs/types/column-type.ts';
import { count, withCommas } from '../../jobs/wording.ts';
import type { Plan, PlanServices } from '../planning/plan.ts';
import { bucketsOf } from '../stages/exchange.ts';
import type { Executed } from '../stages/execute.ts';
import type { RunStage, Work } from '../stages/run-stage.ts';
import { type TaskResult, type Violations, violationsIn } from '../tasks/results.ts';
import type { CheckOrders } from '../tasks/task.ts';
import { checkHeldRows, type Target, uniqueAsked } from './held-rows.ts';
import { checkOrdersOf } from './orders.ts';
import { resultOf } from './results.ts';

/** `notNull`, `rules` and `unique`, over every row that the result would hold. */
export async function checkAllRows(
  plan: Plan,
  { made, results }: Pick<Executed, 'made' | 'results'>,
  target: Target | undefined,
  services: Pick<PlanServices, 'catalog' | 'runStage'>,
): Promise<CheckResult[]> {
  const orders = checkOrdersOf(plan, target?.version);
  if (!orders) return [];
  const { conditions, unique } = plan.checks;
  const written = results.filter(({ violations }) => violations);
  const filled = made.filter(({ part }) => part.rows > 0);
  const fresh = {
    parts: filled.flatMap(({ part, staged }) => (staged ? [part] : [])),
    hasNullKey: unique.some((_, at) => violationsIn(written, conditions.length + at).count > 0),
  };
  const held = filled.flatMap(({ part, staged }) => (staged ? [] : [part]));
  const earlier = target ? await checkHeldRows(plan, orders, { held, target, fresh }, services) : [];

  const checked = conditions.map((condition, at) => {
    const found = violationsIn([...written, ...earlier], at);
    const before = violationsIn(earlier, at).count;
    const finding = condition.check === 'notNull' ? `${condition.name} is null in` : `${condition.asks} is false for`;
    const among = before > 0 ? `, of which ${target?.dataset} already holds ${withCommas(before)}` : '';
    const message = `${finding} ${count(found.count, 'row')}${among}`;
    return resultOf(condition, { ...found, failed: found.count > 0, message });
  });
  if (!orders.keys) return checked;
  const repeats = await findRepeats(orders.keys, [...written, ...earlier], services.runStage);
  const asked = uniqueAsked(plan);
  const message = `${count(repeats.count, 'value')} of (${asked.asks}) ${repeats.count === 1 ? 'is' : 'are'} in more than one row`;
  return [...checked, resultOf(asked, { ...repeats, failed: repeats.count > 0, message })];
}

/** Adds up the counts of the keys that the tasks have sent, a bucket at a time. */
async function findRepeats(
  { columns, sink: { operation } }: NonNullable<CheckOrders['keys']>,
  senders: TaskResult[],
  runStage: RunStage,
): Promise<Violations> {
  const rows = readOf(columns.length, INTEGER, 'count()');
  const values = [...columns.map(({ type, name }, at) => readOf(at, type, name)), rows];
  const isSingle = { test: call('=', BOOLEAN, rows, constant('1', INTEGER)), shown: values };
  const projection = { values, filters: [], checks: [] };
  const byBucket = bucketsOf(senders);
  const work = [...byBucket.keys()]
    .sort((a, b) => a - b)
    .map((bucket): Work => {
      const input = { buckets: must(byBucket.get(bucket)) };
      return {
        streams: [{ kind: 'operation', projection, side: 0, ordinal: 0, operation, input }],
        types: [],
        sink: { kind: 'check', checks: { conditions: [isSingle] } },
      };
    });
  return violationsIn(await runStage('check unique', work), 0);
}
