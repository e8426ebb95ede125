import { must } from '../../errors.ts';
import { TEXT } from '../../types/column-type.ts';
import type { Findings } from '../findings.ts';
import { latestAsText } from '../key-messages.ts';
import type { Diff, Latest } from '../nodes.ts';
import { byId, frozen } from '../nodes.ts';
import type { TypedColumn, TypedDiff, TypedLatest, TypedNode } from '../typed-nodes.ts';
import { declaredColumn, sameAs } from './columns.ts';
import { reviewColumn } from './review.ts';

/** Reports what is amiss with the columns of a key, and with those that say which of its rows is the latest. */
export function reviewKey(key: TypedColumn[], by: TypedColumn[], findings: Findings): void {
  for (const column of [...key, ...by]) reviewColumn(findings, column);
  // One stray cell makes a column of numbers or dates text, and the wrong rows would then win.
  for (const { name, resolution } of by) {
    if (resolution.reason) findings.typeConflict(latestAsText(name));
  }
}

export function typeLatest(node: Latest, input: TypedNode, findings: Findings): TypedLatest {
  const given = byId(input.columns);
  const columnsOf = (ids: Latest['by']) => ids.map((id) => must(given.get(id)));
  reviewKey(columnsOf(node.key.columns), columnsOf(node.by), findings);
  return frozen({ ...node, input, columns: input.columns });
}

export function typeDiff(node: Diff, input: TypedNode, findings: Findings): TypedDiff {
  for (const column of input.columns) reviewColumn(findings, column);
  const given = byId(input.columns);
  const origins = new Map(node.pairs.flatMap(({ from, before, after }) => [before, after].map(({ id }) => [id, from])));
  const columns = node.columns.map((column) => {
    if (column.id === node.change || column.id === node.changed) return declaredColumn(column, TEXT, 'diff');
    return sameAs(must(given.get(origins.get(column.id) ?? column.id)), column);
  });
  return frozen({ ...node, input, columns });
}
