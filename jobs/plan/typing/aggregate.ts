import { must } from '../../errors.ts';
import { BindError, expectFamily } from '../../expressions/bind.ts';
import type { AggregateName } from '../../expressions/functions.ts';
import { isAggregate } from '../../expressions/functions.ts';
import type { Value } from '../../expressions/value.ts';
import type { ColumnType } from '../../types/column-type.ts';
import {
  DOUBLE,
  decimalType,
  digitsOf,
  fitsInteger,
  INTEGER,
  isFloating,
  MOST_DIGITS,
  NULL,
} from '../../types/column-type.ts';
import type { Findings } from '../findings.ts';
import * as messages from '../messages.ts';
import type { Aggregate } from '../nodes.ts';
import { byId, frozen } from '../nodes.ts';
import type { Measure, TypedAggregate, TypedNode } from '../typed-nodes.ts';
import { Binder } from './binder.ts';
import { declaredColumn, sameAs } from './columns.ts';
import { reviewColumn } from './review.ts';

export function typeAggregate(node: Aggregate, input: TypedNode, findings: Findings): TypedAggregate {
  const { keys, owner, unknown } = node;
  const given = byId(input.columns);
  const binder = new Binder(input, owner, findings);
  const measures = node.measures.flatMap((measure) => bindMeasure(measure, binder) ?? []);
  for (const { name, function: aggregate, argument } of measures) {
    const column = argument?.kind === 'read' ? given.get(argument.column) : undefined;
    if (['min', 'max'].includes(aggregate) && column?.resolution.reason)
      findings.notice(messages.comparedAsText(name, column.name));
  }
  for (const { from } of keys) reviewColumn(findings, must(given.get(from)));

  const bound = byId(measures);
  const columns = [
    ...keys.map((key) => sameAs(must(given.get(key.from)), key)),
    ...node.measures.map((measure) => declaredColumn(measure, bound.get(measure.id)?.type ?? NULL, owner)),
  ];
  return frozen({ kind: 'aggregate', input, keys, measures, uses: binder.uses, columns, unknown });
}

function bindMeasure(measure: Aggregate['measures'][number], binder: Binder): Measure | undefined {
  return binder.attempt('summarize', measure.text, (syntax) => {
    if (syntax.kind !== 'function' || !isAggregate(syntax.name) || syntax.args.length > 1)
      throw new BindError(messages.notAnAggregate(measure.text));
    const argument = syntax.args[0] && binder.bind(syntax.args[0]);
    return { ...measure, function: syntax.name, argument, type: aggregateType(syntax.name, argument) };
  });
}

function aggregateType(name: AggregateName, argument: Value | undefined): ColumnType {
  if (name === 'count') return INTEGER;
  if (!argument) throw new BindError(messages.needsColumn(name));
  if (name === 'min' || name === 'max') return argument.type;
  const { type } = expectFamily('number', argument, `${name}()`);
  if (type.kind === 'null') return NULL;
  if (name === 'avg' || isFloating(type)) return DOUBLE;
  return fitsInteger(type) ? INTEGER : decimalType(MOST_DIGITS, digitsOf(type).scale);
}
