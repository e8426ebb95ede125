import { literalText } from '../definition/literal.ts';
import { must } from '../errors.ts';
import type { ColumnType } from '../types/column-type.ts';
import type { TypedNode } from './typed-nodes.ts';
import { newRowsOf, unionBelow } from './typed-nodes.ts';
import { resolveWithPublished } from './typing/published-type.ts';

/** Which of the job's own sources has which column. */
export interface MappingTable {
  members: string[];
  /** Every column of any member, whether it is kept or not. */
  matches: {
    name: string;
    /** Its place in each member: -1 where a member lacks it. */
    places: number[];
    kept: boolean;
    /** Of a column that is not kept: the type that it would have had. */
    type?: ColumnType | undefined;
    default?: string | undefined;
  }[];
}

export function mappingTableOf(root: TypedNode): MappingTable {
  const { members, matches } = unionBelow(newRowsOf(root));
  const places: number[] = [];
  for (const { node } of members) for (const [place, { id }] of node.columns.entries()) places[id] = place;
  const typeOf = (from: readonly (number | undefined)[]) => {
    const columns = from.flatMap((id, at) =>
      id === undefined ? [] : (members[at]?.node.columns[must(places[id])] ?? []),
    );
    return resolveWithPublished(columns.flatMap(({ observations }) => observations)).type;
  };
  return {
    members: members.map(({ name }) => name),
    matches: matches
      .filter(({ leftOut }) => !leftOut)
      .map((match) => ({
        name: match.name,
        places: match.from.map((id) => (id === undefined ? -1 : must(places[id]))),
        kept: match.kept,
        type: match.kept ? undefined : typeOf(match.from),
        default: literalText(match.default ?? null) ?? undefined,
      })),
  };
}
