import { unique } from '../../collections.ts';
import { expressionsOf } from '../../definition/expression-rules.ts';
import type { Source } from '../../definition/source-schema.ts';
import { must } from '../../errors.ts';
import { parseType } from '../../types/column-type.ts';
import { findColumn } from '../column-lookup.ts';
import type { Member, PlanColumn, PlanNode, Union } from '../nodes.ts';
import { frozen } from '../nodes.ts';
import type { BuildContext } from './context.ts';
import { castsOf, project } from './project.ts';

type Add = Source['add'];

const isCalled = (column: PlanColumn, name: string) => column.name === name || Boolean(column.aliases?.includes(name));

/** Whether `add` gives this column new values. */
export const isReplaced = (column: PlanColumn, add: Add = {}): boolean =>
  Object.keys(add).some((name) => isCalled(column, name));

/** `types` come before `add`, except for a column that does not exist until then. */
export function splitTypes(
  columns: readonly PlanColumn[],
  { types = {}, add = {} }: Pick<Source, 'types' | 'add'>,
): Record<'before' | 'after', Record<string, string>> {
  const isAdded = (name: string) => Object.hasOwn(add, name) && !columns.some((column) => isCalled(column, name));
  const entries = Object.entries(types);
  return {
    before: Object.fromEntries(entries.filter(([name]) => !isAdded(name))),
    after: Object.fromEntries(entries.filter(([name]) => isAdded(name))),
  };
}

/** A projection for each entry, so that each sees those before it. */
export function buildAdd(
  input: PlanNode,
  add: Add,
  types: Record<string, string>,
  owner: string,
  { nextId }: BuildContext,
): PlanNode {
  let node = input;
  for (const [name, text] of expressionsOf(add)) {
    const id = nextId();
    const others: PlanColumn[] = node.columns.filter((column) => !column.leftOut || !isCalled(column, name));
    const replaced = others.find((column) => column.name === name) ?? others.find((column) => isCalled(column, name));
    const columns = replaced
      ? others.map((column) => (column === replaced ? { id, name: column.name, aliases: column.aliases } : column))
      : [...others, { id, name }];
    node = project(node, owner, { columns, derivations: [{ kind: 'compute', id, text }] });
    if (Object.hasOwn(types, name))
      node = project(node, owner, { derivations: castsOf([[id, must(parseType(must(types[name])))]]) });
  }
  return node;
}

/** Drops the columns that were carried only for expressions to use. */
export function withoutLeftOut(input: PlanNode, owner: string): PlanNode {
  const columns: readonly PlanColumn[] = input.columns;
  if (!columns.some(({ leftOut }) => leftOut)) return input;
  return project(input, owner, { columns: columns.filter(({ leftOut }) => !leftOut) });
}

/**
 * The members' union, with the columns that they carry only for the job's `add`. Those have no part in how the others
 * are matched, and stand first, so that an expression finds them before a namesake that only some members give.
 */
export function withLeftOut(members: Member[], unite: (members: Member[]) => Union, { nextId }: BuildContext): Union {
  const columnsOf = ({ node }: Member): readonly PlanColumn[] => node.columns;
  const carried = members.flatMap((member) => columnsOf(member).filter(({ leftOut }) => leftOut));
  if (carried.length === 0) return unite(members);
  const union = unite(members.map(({ name, node }) => ({ name, node: withoutLeftOut(node, name) })));
  const matches = unique(carried.map(({ name }) => name)).map((name) => ({
    id: nextId(),
    name,
    from: members.map((member) => findColumn(columnsOf(member), name)?.id),
    kept: true,
    leftOut: true,
  }));
  const columns = matches.map(({ id, name, leftOut }) => ({ id, name, leftOut }));
  return frozen({
    ...union,
    members,
    matches: [...matches, ...union.matches],
    columns: [...columns, ...union.columns],
  });
}
