import type { Keyed } from '../../definition/key-rules.ts';
import type { Source } from '../../definition/source-schema.ts';
import { findColumn } from '../column-lookup.ts';
import type { Findings } from '../findings.ts';
import * as messages from '../messages.ts';
import type { PlanColumn, PlanNode, Schema } from '../nodes.ts';
import { frozen } from '../nodes.ts';
import type { BuildContext } from './context.ts';
import { lookUp } from './context.ts';
import { buildDiff, buildLatest, type Stacked } from './keyed.ts';

const over = (input: PlanNode) => ({ input, columns: input.columns, unknown: input.unknown });

export function buildWhere(input: PlanNode, text: string, owner: string): PlanNode {
  return frozen({ kind: 'filter', ...over(input), owner, condition: Object.freeze({ kind: 'where', text }) });
}

/** A `time` without a column picks files, and has done so before the plan is built. */
export function buildTimeFilter(
  input: PlanNode,
  time: NonNullable<Source['time']>,
  owner: string,
  findings: Findings,
): PlanNode {
  if (time.column === undefined) return input;
  const column = lookUp(input, time.column, { key: 'time', owner }, findings);
  if (!column) return input;
  const condition = Object.freeze({ kind: 'time', column: column.id, time });
  return frozen({ kind: 'filter', ...over(input), owner, condition });
}

export function buildOperation(stacked: Stacked, options: Keyed, context: BuildContext): PlanNode {
  const { input } = stacked;
  const { operation = 'union' } = options;
  if (operation === 'union' || input.columns.length === 0) return input;
  if (operation === 'latest') return buildLatest(stacked, options, context);
  if (operation === 'diff') return buildDiff(stacked, options, context);
  return frozen({ kind: 'compare', ...over(input), operation });
}

export function buildAggregate(
  input: PlanNode,
  { by = [], values = {} }: NonNullable<Source['summarize']>,
  owner: string,
  { findings, nextId }: BuildContext,
): PlanNode {
  const keys = by
    .flatMap((name) => lookUp<PlanColumn>(input, name, { key: 'summarize', owner }, findings) ?? [])
    .map(({ id, name }) => ({ id: nextId(), name, from: id }));
  const measures = Object.entries(values).map(([name, text]) => ({ id: nextId(), name, text }));
  for (const { name } of measures) if (by.includes(name)) findings.conflict(messages.keyAndValue(name, owner));
  const unknown = input.unknown && keys.length < by.length;
  return frozen({ kind: 'aggregate', input, owner, keys, measures, columns: [...keys, ...measures], unknown });
}

/** An entry is a column's name, with or without `asc` or `desc` after it. */
function sortKeyOf({ columns }: Schema, entry: string): { name: string; descending: boolean } {
  const match = findColumn(columns, entry) ? null : /^(.*\S)\s+(asc|desc)$/is.exec(entry);
  return { name: match?.[1] ?? entry, descending: match?.[2]?.toLowerCase() === 'desc' };
}

export function buildSort(input: PlanNode, orderBy: string[], findings: Findings): PlanNode {
  const order = orderBy.flatMap((entry) => {
    const { name, descending } = sortKeyOf(input, entry);
    const column = lookUp(input, name, { key: 'orderBy', owner: 'The result' }, findings);
    return column ? [{ id: column.id, descending }] : [];
  });
  return order.length < orderBy.length ? input : frozen({ kind: 'sort', ...over(input), order });
}
