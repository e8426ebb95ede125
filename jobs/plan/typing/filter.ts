import type { Source } from '../../definition/source-schema.ts';
import { setting } from '../../diagnostics.ts';
import { must } from '../../errors.ts';
import { expectFamily } from '../../expressions/bind.ts';
import { call, constant, readOf } from '../../expressions/value.ts';
import { periodBounds, scaleOf } from '../../time/periods.ts';
import type { TimeRange } from '../../time/time-range.ts';
import { iso, rangeOf, wallClock } from '../../time/time-range.ts';
import type { ColumnType } from '../../types/column-type.ts';
import { BOOLEAN, isTemporal, isZoned, TIMESTAMP, TIMESTAMPTZ } from '../../types/column-type.ts';
import type { Findings } from '../findings.ts';
import * as messages from '../messages.ts';
import type { Filter } from '../nodes.ts';
import { byId, frozen } from '../nodes.ts';
import type { TypedColumn, TypedFilter, TypedNode } from '../typed-nodes.ts';
import { Binder } from './binder.ts';
import type { TypeContext } from './columns.ts';
import { reviewColumn } from './review.ts';

type Condition = Pick<TypedFilter, 'text' | 'predicates' | 'uses' | 'window'>;
type Time = NonNullable<Source['time']>;

/** A filter that has a conflict is left out, so that the rest of the job is still checked. */
export function typeFilter({ condition, owner }: Filter, input: TypedNode, context: TypeContext): TypedNode {
  const typed =
    condition.kind === 'where'
      ? whereCondition(input, condition.text, owner, context.findings)
      : timeCondition(must(byId(input.columns).get(condition.column)), condition.time, owner, context);
  if (!typed) return input;
  return frozen({ kind: 'filter', input, columns: input.columns, unknown: input.unknown, ...typed });
}

function whereCondition(input: TypedNode, text: string, owner: string, findings: Findings): Condition | undefined {
  const binder = new Binder(input, owner, findings);
  const predicate = binder.attempt(
    'where',
    text,
    (syntax) => expectFamily('boolean', binder.bind(syntax), 'a filter'),
    setting('where'),
  );
  return predicate && { text, predicates: [predicate], uses: binder.uses };
}

function timeCondition(column: TypedColumn, time: Time, owner: string, context: TypeContext): Condition | undefined {
  reviewColumn(context.findings, column);
  if (!isTemporal(column.type) && column.type.kind !== 'null') {
    context.findings.conflict(messages.notATime(must(time.column), column.type, owner));
    return undefined;
  }
  const range = rangeFor(column.type, time, owner, context);
  const type = isZoned(column.type) ? TIMESTAMPTZ : TIMESTAMP;
  const instant = call('instant', type, readOf(column.id, column.type, column.name));
  const bounds = Object.entries({ '>=': range.from, '<': range.before }).flatMap(([operator, millis]) =>
    millis === undefined ? [] : [{ operator, text: iso(millis) }],
  );
  return {
    text: bounds.map(({ operator, text }) => `${column.name} ${operator} '${text}'`).join(' and ') || 'true',
    predicates: bounds.map(({ operator, text }) => call(operator, BOOLEAN, instant, constant(text, type))),
    uses: [column],
    window: Object.freeze({ ...range, column: column.id, period: time.last === 'period' }),
  };
}

/** The range as the column counts it: values without a zone are on the clocks of the job's zone. */
function rangeFor(type: ColumnType, time: Time, owner: string, { moment, timezone }: TypeContext): TimeRange {
  if (time.last === 'period') return periodBounds(moment, timezone, owner, scaleOf(type)) ?? {};
  const { from, before } = rangeOf(time, moment, timezone);
  const bound = (millis: number | undefined) =>
    millis === undefined || isZoned(type) ? millis : wallClock(millis, timezone);
  return { from: bound(from), before: bound(before) };
}
