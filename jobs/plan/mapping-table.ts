import { literalText } from '../definition/literal.ts';
import { must } from '../errors.ts';
import type { TypedNode } from './typed-nodes.ts';
import { newRowsOf, unionBelow } from './typed-nodes.ts';
import type { Observation, Resolution } from './typing/observations.ts';
import { resolveWithPublished } from './typing/published-type.ts';

/** Which of the job's own sources has which column. */
export interface MappingTable {
  members: { name: string; shape: { fields: { claims: readonly Observation[] }[] } }[];
  /** Every column of any member, whether it is kept or not. */
  matches: {
    name: string;
    /** Its place in each member: -1 where a member lacks it. */
    places: number[];
    kept: boolean;
    default?: string | undefined;
  }[];
}

export function mappingTableOf(root: TypedNode): MappingTable {
  const { members, matches } = unionBelow(newRowsOf(root));
  const places: number[] = [];
  for (const { node } of members) for (const [place, { id }] of node.columns.entries()) places[id] = place;
  return {
    members: members.map(({ name, node }) => ({
      name,
      shape: { fields: node.columns.map(({ observations }) => ({ claims: observations })) },
    })),
    matches: matches.map((match) => ({
      name: match.name,
      places: match.from.map((id) => (id === undefined ? -1 : must(places[id]))),
      kept: match.kept,
      default: literalText(match.default ?? null) ?? undefined,
    })),
  };
}

/** The type that a column which is not kept would have had. */
export function verdictOf({ claims }: { name: string; claims: readonly Observation[] }): Resolution {
  return resolveWithPublished(claims);
}
