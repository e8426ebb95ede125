import { groupBy } from '../../collections.ts';
import type { Source } from '../../definition/source-schema.ts';
import { must } from '../../errors.ts';
import type { ColumnType } from '../../types/column-type.ts';
import { parseType } from '../../types/column-type.ts';
import { findColumn } from '../column-lookup.ts';
import type { Findings } from '../findings.ts';
import * as messages from '../messages.ts';
import type { ColumnId, Derivation, PlanColumn, PlanNode, Project, Schema } from '../nodes.ts';
import { frozen } from '../nodes.ts';
import type { BuildContext } from './context.ts';
import { lookUp } from './context.ts';

/** In `columns`, it stands for all that are not named, unless a column has this name. */
const OTHER_COLUMNS = '*';

/** A projection of the input, or the input itself if that would change nothing. */
export function project(
  input: PlanNode,
  owner: string,
  { columns = input.columns, derivations = [], alias }: Partial<Pick<Project, 'columns' | 'derivations' | 'alias'>>,
): PlanNode {
  if (columns === input.columns && derivations.length === 0 && alias === undefined) return input;
  return frozen({ kind: 'project', input, owner, columns, derivations, alias, unknown: input.unknown });
}

export function chosenColumns<C extends PlanColumn>(
  input: Schema<C>,
  { columns, exclude }: Source,
  owner: string,
  findings: Findings,
): readonly C[] {
  const named = (key: string, names: string[]) =>
    new Set(names.flatMap((name) => lookUp(input, name, { key, owner }, findings) ?? []));
  if (columns) {
    const rest = findColumn(input.columns, OTHER_COLUMNS) ? -1 : columns.indexOf(OTHER_COLUMNS);
    if (rest < 0) return [...named('columns', columns)];
    const last = named('columns', columns.slice(rest + 1));
    const others = input.columns.filter((column) => !last.has(column));
    return [...new Set([...named('columns', columns.slice(0, rest)), ...others, ...last])];
  }
  if (!exclude) return input.columns;
  // A misspelt name would let through what was meant to stay out, so it is refused like any other.
  const excluded = named('exclude', exclude);
  return input.columns.filter((column) => !excluded.has(column));
}

export function renamedColumns(
  input: Schema,
  rename: Source['rename'],
  owner: string,
  findings: Findings,
): readonly PlanColumn[] {
  if (!rename) return input.columns;
  const names = new Map<ColumnId, string>();
  for (const [from, to] of Object.entries(rename)) {
    const column = lookUp(input, from, { key: 'rename', owner }, findings);
    if (column && !names.has(column.id)) names.set(column.id, to);
  }
  const columns = input.columns.map(({ id, name }) => ({ id, name: names.get(id) ?? name }));
  for (const [name, group] of groupBy(columns, (column) => column.name)) {
    if (group.length > 1) findings.conflict(messages.renamedTwice(name, owner));
  }
  return columns;
}

/** The types that a `types` key gives to the input's columns. */
export function declaredTypes(
  input: Schema,
  types: Record<string, string>,
  owner: string,
  findings: Findings,
): Map<ColumnId, ColumnType> {
  const declared = new Map<ColumnId, ColumnType>();
  for (const [name, type] of Object.entries(types)) {
    const column = lookUp(input, name, { key: 'types', owner }, findings);
    if (column) declared.set(column.id, must(parseType(type)));
  }
  return declared;
}

export const castsOf = (types: Iterable<[ColumnId, ColumnType]>): Derivation[] =>
  [...types].map(([id, type]) => ({ kind: 'cast', id, type }));

/** Adds the column that says where each row came from: first for its source, last for its file. */
export function withOrigin(
  input: PlanNode,
  origin: 'source' | 'file',
  name: string | undefined,
  { findings, nextId }: BuildContext,
): PlanNode {
  if (name === undefined) return input;
  if (input.columns.some((column) => column.name === name)) findings.conflict(messages.originTaken(name, origin));
  const added = { id: nextId(), name };
  return project(input, `${origin}Column`, {
    columns: origin === 'source' ? [added, ...input.columns] : [...input.columns, added],
    derivations: [{ kind: 'origin', id: added.id, origin }],
  });
}
