import type { Output } from '../../definition/job.ts';
import { literalText } from '../../definition/literal.ts';
import { must } from '../../errors.ts';
import type { Read, Value } from '../../expressions/value.ts';
import { constant, readOf } from '../../expressions/value.ts';
import type { ColumnType } from '../../types/column-type.ts';
import { isNumeric } from '../../types/column-type.ts';
import type { Findings } from '../findings.ts';
import type { Aggregate, Operation } from '../flow.ts';
import * as messages from '../messages.ts';
import type { Match } from '../nodes.ts';
import { byId, frozen } from '../nodes.ts';
import type { PrunedFilter, PrunedNode, PrunedOperation, PrunedProject, PrunedUnion } from '../pruned-nodes.ts';
import type {
  TypedAggregate,
  TypedColumn,
  TypedCompare,
  TypedFilter,
  TypedNode,
  TypedProject,
  TypedSort,
  TypedUnion,
} from '../typed-nodes.ts';
import { unionBelow } from '../typed-nodes.ts';
import { defaultFits } from '../typing/defaults.ts';
import { pruneDiff, pruneLatest } from './keyed.ts';
import { answersOf } from './project.ts';
import type { Request } from './requests.ts';
import { answer, answerType, Requests, requestOf, withReads } from './requests.ts';
import { pruneScan } from './scan.ts';

/**
 * The third pass, from the result down: each node asks its input for the columns that it needs, in the types that it
 * needs them in. A column that nobody asks for is never read, and no value is converted on its way up through a union.
 */
export function prune(root: TypedNode, output: Output, findings: Findings): PrunedNode {
  const requests = root.columns.map((column) =>
    output.format === 'csv' && keepsDigits(column) ? { ...requestOf(column), written: true } : requestOf(column),
  );
  return pruneNode(root, requests, findings);
}

function keepsDigits({ type, observations }: TypedColumn): boolean {
  return isNumeric(type) && type.kind !== 'integer' && observations.some(({ kind }) => kind !== 'declared');
}

function pruneNode(node: TypedNode, requests: readonly Request[], findings: Findings): PrunedNode {
  switch (node.kind) {
    case 'scan':
      return pruneScan(node, requests, findings);
    case 'project':
      return pruneProject(node, requests, findings);
    case 'filter':
      return pruneFilter(node, requests, findings);
    case 'union':
    case 'append':
      return pruneUnion(node, requests, findings);
    case 'compare':
      return pruneCompare(node, requests, findings);
    case 'latest':
      return pruneLatest(node, requests, (asked) => pruneNode(node.input, asked, findings));
    case 'diff':
      return pruneDiff(node, requests, (asked) => pruneNode(node.input, asked, findings));
    case 'aggregate':
      return pruneAggregate(node, requests, findings);
    case 'sort':
      return pruneSort(node, requests, findings);
  }
}

function pruneProject(node: TypedProject, requests: readonly Request[], findings: Findings): PrunedProject {
  const asked = new Requests();
  const { values, checks } = answersOf(node, requests, asked);
  return frozen({ kind: 'project', input: pruneNode(node.input, asked.list, findings), values, checks });
}

function pruneFilter(node: TypedFilter, requests: readonly Request[], findings: Findings): PrunedFilter {
  const asked = new Requests();
  const values = requests.map((request) => asked.add(request));
  const reads = asked.addColumns(node.uses);
  return frozen({
    kind: 'filter',
    input: pruneNode(node.input, asked.list, findings),
    values,
    predicates: node.predicates.map((predicate) => withReads(predicate, reads)),
    window: node.window && Object.freeze({ ...node.window, column: must(reads.get(node.window.column)).column }),
  });
}

function pruneUnion(node: TypedUnion, requests: readonly Request[], findings: Findings): PrunedUnion {
  const matches = byId(node.matches);
  const matched = requests.map((request) => {
    const match = typeof request.column === 'number' ? must(matches.get(request.column)) : undefined;
    const fallback = match && defaultOf(match, request.type, findings);
    return { match, request: fallback === undefined ? request : { ...request, fallback } };
  });
  const inputs = node.members.map((member, at): PrunedProject => {
    const asked = new Requests();
    const values = matched.map(({ match, request }) => {
      if (!match) return asked.add(request);
      const column = match.from[at];
      if (column !== undefined) return asked.add({ ...request, column });
      return answer(constant(request.fallback ?? null, request.type), request, match.name);
    });
    return frozen({ kind: 'project', input: pruneNode(member.node, asked.list, findings), values, checks: [] });
  });
  return frozen({ kind: 'union', inputs });
}

/** A default must fit the type that its column is asked for in, which may be wider than the union's own. */
function defaultOf(match: Match, type: ColumnType, findings: Findings): string | undefined {
  const text = literalText(match.default ?? null) ?? undefined;
  if (text !== undefined && !defaultFits(text, type))
    findings.typeConflict(messages.unfitDefault(match.name, text, type));
  return text;
}

function pruneCompare(node: TypedCompare, requests: readonly Request[], findings: Findings): PrunedOperation {
  const asked = new Requests();
  for (const column of node.columns) asked.addOnce(requestOf(column));
  const values = requests.map((request) => asked.addOnce(request));
  const operation: Operation = {
    kind: 'compare',
    name: node.operation,
    sides: unionBelow(node).members.length,
    keys: node.columns.length,
    inputs: asked.list.map(answerType),
  };
  return frozen({ kind: 'operation', input: pruneNode(node.input, asked.list, findings), operation, values });
}

function pruneSort(node: TypedSort, requests: readonly Request[], findings: Findings): PrunedOperation {
  const asked = new Requests();
  const columns = byId(node.columns);
  const order = node.order.map(({ id, descending }) => ({
    input: asked.addOnce(requestOf(must(columns.get(id)))).column,
    descending,
  }));
  const keys = asked.list.length;
  const values = requests.map((request) => asked.addOnce(request));
  const operation: Operation = { kind: 'sort', order, keys, inputs: asked.list.map(answerType) };
  return frozen({ kind: 'operation', input: pruneNode(node.input, asked.list, findings), operation, values });
}

function pruneAggregate(node: TypedAggregate, requests: readonly Request[], findings: Findings): PrunedOperation {
  // Rows are grouped by each key in its own type, and also carry it in the form that was asked for.
  const asked = new Requests();
  const given = byId(node.input.columns);
  for (const { from } of node.keys) asked.addOnce(requestOf(must(given.get(from))));
  const keyCount = asked.list.length;
  const keys = byId(node.keys);
  const keyReads = requests.map((request) => {
    const key = typeof request.column === 'number' ? keys.get(request.column) : undefined;
    return key && asked.addOnce({ ...request, column: key.from });
  });
  const inputs: Value[] = asked.list.map((request, at) => readOf(at, answerType(request)));
  const aggregates = inputs
    .map(({ type }, input): Aggregate => ({ name: 'min', input, column: '', type }))
    .slice(keyCount);

  const reads = asked.addColumns(node.uses);
  const results = new Map<Request['column'], Read>();
  for (const { id, name, function: aggregate, argument, type } of node.measures) {
    results.set(id, readOf(keyCount + aggregates.length, type, name));
    aggregates.push({ name: aggregate, column: name, type, input: argument && inputs.length });
    if (argument) inputs.push(withReads(argument, reads));
  }

  const values = requests.map((request, at) => {
    const result = results.get(request.column);
    if (result) return answer(readOf(result.column, result.type), request, result.name);
    // A group has no one source or file.
    return keyReads[at] ?? constant(null, request.type);
  });
  const rows = pruneNode(node.input, asked.list, findings);
  return frozen({
    kind: 'operation',
    input: frozen({ kind: 'project', input: rows, values: inputs, checks: [] }),
    operation: { kind: 'summarize', keys: keyCount, inputs: inputs.map(({ type }) => type), aggregates },
    values,
  });
}
