import { groupBy, unique } from '../../collections.ts';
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
import { chooserOf, placeOfOthers, renamerOf } from './names.ts';

/** A projection of the input, or the input itself if that would change nothing. */
export function project(
  input: PlanNode,
  owner: string,
  { columns = input.columns, derivations = [], alias }: Partial<Pick<Project, 'columns' | 'derivations' | 'alias'>>,
): PlanNode {
  if (columns === input.columns && derivations.length === 0 && alias === undefined) return input;
  return frozen({ kind: 'project', input, owner, columns, derivations, alias, unknown: input.unknown });
}

/** The columns that `columns` or `exclude` takes, in their order. */
export function chosenColumns(input: Schema, source: Source, owner: string, findings: Findings): readonly PlanColumn[] {
  const { columns, exclude, rename = {}, add = {} } = source;
  if (!columns && !exclude) return input.columns;
  const names = input.columns.map(({ name }) => name);
  const newName = renamerOf(names, rename);
  const setting = { key: columns ? 'columns' : 'exclude', owner } as const;
  // A misspelt name would let through what was meant to stay out, so it is refused like any other.
  const find = (name: string) => {
    const target = Object.hasOwn(rename, name) ? rename[name] : name;
    const column = findColumn(input.columns, name) ?? input.columns.find((each) => newName(each.name) === target);
    if (!column && !Object.hasOwn(add, name)) return lookUp(input, name, setting, findings) ?? [];
    findings.lookUp(setting.key, name);
    return column ?? [];
  };
  const listed = columns ?? exclude ?? [];
  const rest = placeOfOthers(names, columns);
  const first = listed.slice(0, rest).flatMap(find);
  const last = rest === undefined ? [] : listed.slice(rest + 1).flatMap(find);
  const others = input.columns.filter((column) => !last.includes(column));
  const isChosen = chooserOf(names, source);
  return (columns ? unique([...first, ...others, ...last]) : input.columns).filter(({ name }) => isChosen(name));
}

/** The chosen columns and the others, under their new names. */
export function renamedColumns(
  input: Schema,
  chosen: readonly PlanColumn[],
  rename: Source['rename'],
  owner: string,
  findings: Findings,
): Record<'kept' | 'others', readonly PlanColumn[]> {
  const taken = new Set(chosen);
  const others = input.columns.filter((column) => !taken.has(column));
  if (!rename) return { kept: chosen, others };
  const newName = renamerOf(
    input.columns.map(({ name }) => name),
    rename,
  );
  const renamed = ({ id, name, aliases, leftOut }: PlanColumn) => ({ id, name: newName(name), aliases, leftOut });
  const result = { kept: chosen.map(renamed), others: others.map(renamed) };

  // The files that had an old name may be gone, or not picked, while their column is there under another.
  const present = new Set([...result.kept, ...result.others].map(({ name }) => name));
  for (const [from, to] of Object.entries(rename)) {
    if (present.has(to)) findings.lookUp('rename', from);
    else lookUp(input, from, { key: 'rename', owner }, findings);
  }
  for (const [name, group] of groupBy(
    result.kept.filter(({ leftOut }) => !leftOut),
    (column) => column.name,
  )) {
    const from = Object.keys(rename).findLast((each) => rename[each] === name);
    if (group.length > 1) findings.conflict(messages.renamedTwice(name, owner, from));
  }
  return result;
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
