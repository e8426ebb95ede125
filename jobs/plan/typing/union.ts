import type { Literal } from '../../definition/source-schema.ts';
import { must } from '../../errors.ts';
import type { Findings } from '../findings.ts';
import type { Match, Member, PlanColumn, Schema, Union } from '../nodes.ts';
import { byId, frozen } from '../nodes.ts';
import type { TypedColumn, TypedNode, TypedUnion } from '../typed-nodes.ts';
import { observedColumn, sameAs } from './columns.ts';
import { observeDefault } from './defaults.ts';
import type { Observation } from './observations.ts';
import { checkStrictMembers } from './strict.ts';

export function typeUnion(node: Union, members: Member<TypedNode>[], findings: Findings): TypedUnion {
  if (node.strict) checkStrictMembers(comparedOf(node, members), findings);
  const { matches, unknown } = node;
  const columns = mergeColumns(
    matches.filter(({ kept }) => kept),
    members.map((member) => member.node.columns),
  );
  return frozen({ kind: 'union', members, matches, columns, unknown });
}

/** The members without the columns that they leave out. */
function comparedOf(node: Union, members: Member<TypedNode>[]): Member<Schema<TypedColumn>>[] {
  const given = node.members.flatMap((member): readonly PlanColumn[] => member.node.columns);
  const leftOut = new Set(given.filter((column) => column.leftOut).map(({ id }) => id));
  return members.map(({ name, node: { columns, unknown } }) => ({
    name,
    node: { columns: columns.filter(({ id }) => !leftOut.has(id)), unknown },
  }));
}

/** Types each match by all that was observed of it in any member, and not by the types that the members have alone. */
export function mergeColumns(matches: readonly Match[], members: (readonly TypedColumn[])[]): TypedColumn[] {
  const given = members.map(byId);
  return matches.map((match) => {
    const parts = match.from
      .map((id, member) => (id === undefined ? undefined : given[member]?.get(id)))
      .filter((part) => part !== undefined);
    return withDefault(merged(match, parts), match.default ?? null);
  });
}

export function merged(column: PlanColumn, parts: TypedColumn[]): TypedColumn {
  if (parts.length === 1) return sameAs(must(parts[0]), column);
  const observations: Observation[] = [];
  for (const part of parts) for (const observation of part.observations) observations.push(observation);
  return observedColumn(column, observations, declaredFor(parts));
}

function withDefault(column: TypedColumn, literal: Literal): TypedColumn {
  const observation = literal === null ? undefined : observeDefault(literal, column.type);
  return observation ? observedColumn(column, [...column.observations, observation], column.declaredFor) : column;
}

function declaredFor(parts: TypedColumn[]): TypedColumn['declaredFor'] {
  if (!parts.some((part) => part.declaredFor)) return undefined;
  return parts.every((part) => part.declaredFor === 'all') ? 'all' : 'some';
}
