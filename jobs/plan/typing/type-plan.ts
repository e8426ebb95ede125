import { must } from '../../errors.ts';
import type { Findings } from '../findings.ts';
import type { MappingRequest } from '../inputs.ts';
import * as messages from '../messages.ts';
import type { Compare, PlanNode, Sort } from '../nodes.ts';
import { byId, frozen } from '../nodes.ts';
import type { TypedCompare, TypedNode, TypedSort } from '../typed-nodes.ts';
import { newRowsOf } from '../typed-nodes.ts';
import { typeAggregate } from './aggregate.ts';
import { typeAppend, typePublished } from './append.ts';
import type { TypeContext } from './columns.ts';
import { typeScan } from './columns.ts';
import { checkDeltaColumns } from './delta-columns.ts';
import { typeFilter } from './filter.ts';
import { typeDiff, typeLatest } from './keyed.ts';
import { typeProject } from './project.ts';
import { reviewColumn } from './review.ts';
import { checkStrictTarget } from './strict.ts';
import { typeUnion } from './union.ts';

/**
 * The second pass, from the scans up: every column gets a type, and every expression its columns. What is amiss with a
 * type is reported only where the type is used, so a column that the job drops or casts raises nothing.
 */
export function typePlan(root: PlanNode, request: MappingRequest, findings: Findings): TypedNode {
  const { union, moment, inputs, target } = request;
  const { layout } = request.output;
  const typed = typeNode(root, { findings, moment, timezone: union.timezone, layout, published: new Map() });
  if (union.strict && target) {
    const files = inputs.flatMap((input) => input.files.map((file) => file.label));
    checkStrictTarget(newRowsOf(typed), files, target, findings);
  }
  for (const column of typed.columns) reviewColumn(findings, column);
  if (layout === 'delta') checkDeltaColumns(typed.columns, findings);
  return typed;
}

function typeNode(node: PlanNode, context: TypeContext): TypedNode {
  const { findings } = context;
  switch (node.kind) {
    case 'scan':
      return typeScan(node);
    case 'project':
      return typeProject(node, typeNode(node.input, context), context);
    case 'filter':
      return typeFilter(node, typeNode(node.input, context), context);
    case 'union': {
      const members = node.members.map((member) => ({ name: member.name, node: typeNode(member.node, context) }));
      return typeUnion(node, members, findings);
    }
    case 'append': {
      const earlier = typePublished(node);
      const published = new Map(earlier.columns.map((column) => [column.name, column]));
      const added = typeNode(must(node.members[1]).node, { ...context, published });
      return typeAppend(node, earlier, added, context);
    }
    case 'compare':
      return typeCompare(node, typeNode(node.input, context), findings);
    case 'latest':
      return typeLatest(node, typeNode(node.input, context), findings);
    case 'diff':
      return typeDiff(node, typeNode(node.input, context), findings);
    case 'aggregate':
      return typeAggregate(node, typeNode(node.input, context), findings);
    case 'sort':
      return typeSort(node, typeNode(node.input, context), findings);
  }
}

function typeCompare(node: Compare, input: TypedNode, findings: Findings): TypedCompare {
  for (const column of input.columns) reviewColumn(findings, column);
  return frozen({ ...node, input, columns: input.columns });
}

function typeSort(node: Sort, input: TypedNode, findings: Findings): TypedSort {
  const given = byId(input.columns);
  for (const { id } of node.order) {
    const column = must(given.get(id));
    if (column.resolution.reason) findings.notice(messages.orderedAsText(column.name));
    reviewColumn(findings, column);
  }
  return frozen({ ...node, input, columns: input.columns });
}
