import { must } from '../../errors.ts';
import type { Read, Value } from '../../expressions/value.ts';
import { readOf } from '../../expressions/value.ts';
import { TEXT } from '../../types/column-type.ts';
import type { DiffPart, Operation } from '../flow.ts';
import { placeInDiff } from '../flow.ts';
import type { ColumnId } from '../nodes.ts';
import { byId, frozen } from '../nodes.ts';
import type { PrunedNode, PrunedOperation } from '../pruned-nodes.ts';
import type { TypedColumn, TypedDiff, TypedLatest } from '../typed-nodes.ts';
import { unionBelow } from '../typed-nodes.ts';
import type { Request } from './requests.ts';
import { answer, answerType, Requests, requestOf } from './requests.ts';

type PruneInput = (requests: readonly Request[]) => PrunedNode;

/** Starts an operation's requests with its key. `askFor` adds a column of its input, in that column's own type. */
function keyedRequests({ input, key }: TypedLatest | TypedDiff) {
  const asked = new Requests();
  const given = byId<TypedColumn>(input.columns);
  const askFor = (id: ColumnId): Read => {
    const column = must(given.get(id));
    return { ...asked.addOnce(requestOf(column)), name: column.name };
  };
  const keys = key.columns.map(askFor);
  return { asked, askFor, keys, required: key.allowsNull ? [] : keys };
}

export function pruneLatest(node: TypedLatest, requests: readonly Request[], pruneInput: PruneInput): PrunedOperation {
  const { asked, askFor, keys, required } = keyedRequests(node);
  const by = node.by.map((id) => askFor(id).column);
  const values = requests.map((request) => asked.addOnce(request));
  const inputs = asked.list.map(answerType);
  const operation: Operation = { kind: 'latest', keys: keys.length, inputs, by, ties: node.ties };
  return frozen({ kind: 'operation', input: pruneInput(asked.list), operation, values, required });
}

export function pruneDiff(node: TypedDiff, requests: readonly Request[], pruneInput: PruneInput): PrunedOperation {
  const { asked, askFor, keys, required } = keyedRequests(node);
  const compared = node.pairs.map(({ from }) => askFor(from)).map(({ column, name }) => ({ input: column, name }));
  const sided = new Map<Request['column'], { part: DiffPart; from: ColumnId }>();
  for (const { from, before, after } of node.pairs) {
    sided.set(before.id, { part: 'before', from });
    sided.set(after.id, { part: 'after', from });
  }

  const values = requests.map((request): Value => {
    if (request.column === node.change) return answer(readOf(placeInDiff('change'), TEXT), request, 'change');
    if (request.column === node.changed) return answer(readOf(placeInDiff('changed'), TEXT), request, 'changed');
    const { part, from } = sided.get(request.column) ?? { part: 'either', from: request.column };
    // A default of a union further up must not show a value that was never compared.
    const read = asked.addOnce({ ...request, column: from, fallback: undefined });
    return { ...read, column: placeInDiff(part, read.column) };
  });
  const operation: Operation = {
    kind: 'diff',
    keys: keys.length,
    inputs: asked.list.map(answerType),
    sides: 2,
    compared,
    keyNames: keys.map(({ name }) => name),
    sideNames: unionBelow(node).members.map(({ name }) => name),
  };
  return frozen({ kind: 'operation', input: pruneInput(asked.list), operation, values, required });
}
