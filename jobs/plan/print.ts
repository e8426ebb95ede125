import { must } from '../errors.ts';
import { typeName } from '../types/column-type.ts';
import { count } from '../wording.ts';
import { byId, type ColumnId } from './nodes.ts';
import type { TypedColumn, TypedNode, TypedProject } from './typed-nodes.ts';

/** A line names this many columns, and counts the rest. */
const MOST_COLUMNS = 8;

/** The plan as lines, the result first, with each node's inputs indented below it. */
export function printPlan(node: TypedNode): string[] {
  return [headOf(node), ...inputsOf(node).flatMap((input) => printPlan(input).map((line) => `  ${line}`))];
}

function inputsOf(node: TypedNode): TypedNode[] {
  if (node.kind === 'scan') return [];
  return 'members' in node ? node.members.map((member) => member.node) : [node.input];
}

function headOf(node: TypedNode): string {
  switch (node.kind) {
    case 'scan':
      return `Scan ${shown(node.name)} (${count(node.files, 'file')}): ${schemaOf(node.columns)}`;
    case 'project':
      return `Project${node.alias === undefined ? '' : ` as ${shown(node.alias)}`}: ${projectionOf(node)}`;
    case 'filter':
      return `Filter: ${oneLine(node.text)}`;
    case 'union':
      return `Union: ${schemaOf(node.columns)}`;
    case 'append':
      return `Append: ${schemaOf(node.columns)}`;
    case 'compare':
      return `Compare: ${node.operation}`;
    case 'latest':
      return `Latest${node.by.length > 0 ? ` by ${namesOf(node.by, node)}` : ''}: key ${namesOf(node.key.columns, node)}`;
    case 'diff':
      return `Diff: key ${namesOf(node.key.columns, node)}`;
    case 'aggregate': {
      const by = node.keys.length > 0 ? ` by ${shortList(node.keys, ({ name }) => shown(name))}` : '';
      return `Aggregate${by}: ${shortList(node.measures, ({ name, text }) => `${shown(name)} = ${oneLine(text)}`)}`;
    }
    case 'sort': {
      const columns = byId(node.columns);
      return `Sort: ${shortList(node.order, ({ id, descending }) => `${shown(must(columns.get(id)).name)}${descending ? ' desc' : ''}`)}`;
    }
  }
}

function projectionOf({ input, columns, derivations }: TypedProject): string {
  const computed = derivations.find((derivation) => derivation.kind === 'compute');
  if (computed) return `add ${typed(must(byId(columns).get(computed.id)))} = ${oneLine(computed.text)}`;
  const given = byId(input.columns);
  return shortList(columns, (column) => {
    const from = given.get(column.id)?.name ?? column.name;
    return from === column.name ? typed(column) : `${typed(column)} from ${shown(from)}`;
  });
}

function namesOf(ids: readonly ColumnId[], node: TypedNode): string {
  const columns = byId(node.columns);
  return shortList(ids, (id) => shown(must(columns.get(id)).name));
}

const schemaOf = (columns: readonly TypedColumn[]) => shortList(columns, typed);
const typed = ({ name, type }: TypedColumn) => `${shown(name)} ${typeName(type)}`;

function shortList<T>(items: readonly T[], textOf: (item: T) => string): string {
  const texts = items.slice(0, MOST_COLUMNS).map(textOf);
  if (items.length > MOST_COLUMNS) texts.push(`and ${items.length - MOST_COLUMNS} more`);
  return texts.join(', ') || 'none';
}

/** Names and expressions are users' text, which must not break a line or steer a terminal. */
const oneLine = (text: string) => text.replace(/\s*\p{Cc}[\s\p{Cc}]*/gu, ' ').trim();
const shown = (name: string) => (/^[\p{L}\p{N}_./-]+$/u.test(name) ? name : `"${oneLine(name)}"`);
