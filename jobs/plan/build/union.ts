import { groupBy } from '../../collections.ts';
import type { Literal, Source } from '../../definition/source-schema.ts';
import { must } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { columnKeys, findColumn } from '../column-lookup.ts';
import type { Findings } from '../findings.ts';
import * as messages from '../messages.ts';
import type { ColumnId, Match, Member, Union } from '../nodes.ts';
import { frozen } from '../nodes.ts';
import type { BuildContext } from './context.ts';

type UnionOptions = Pick<Source, 'operation' | 'match' | 'keep' | 'strict' | 'defaults'>;

interface Draft {
  name: string;
  from: (ColumnId | undefined)[];
  default?: Literal;
}

/** Matches the members' columns, and says which of them the union keeps. */
export function buildUnion(members: Member[], options: UnionOptions, { findings, nextId }: BuildContext): Union {
  const unknown = members.every(({ node }) => node.unknown);
  const drafts = options.match === 'position' ? byPosition(members, findings) : byName(members, options.match);
  noticeLookalikes(drafts, members, findings);
  for (const [name, literal] of Object.entries(options.defaults ?? {})) {
    const draft = findColumn(drafts, name);
    if (draft) draft.default = literal;
    else drafts.push({ name, from: members.map(() => undefined), default: literal });
    if (!draft && !unknown) findings.notice(messages.onlyDefault(name));
  }

  const dropped = new Set(droppedOf(drafts, members, options, findings));
  const matches = drafts.map(
    (draft): Match => ({ ...draft, id: nextId(), from: Object.freeze(draft.from), kept: !dropped.has(draft) }),
  );
  const columns = matches.filter(({ kept }) => kept).map(({ id, name }) => ({ id, name }));
  if (columns.length === 0 && !unknown && members.length > 1)
    findings.conflict(messages.nothingInCommon(members.map(({ name }) => name)));
  if (columns.length > LIMITS.columns) findings.conflict(messages.tooManyColumns(columns.length, LIMITS.columns));
  return frozen({ kind: 'union', members, matches, columns, unknown, strict: options.strict ?? false });
}

function byName(members: Member[], match: Source['match']): Draft[] {
  const namesOf = ({ node }: Member) => node.columns.map(({ name }) => name);
  const keyOf = match === 'nameIgnoreCase' ? columnKeys(members.map(namesOf)) : (name: string) => name;
  const drafts = new Map<string, Draft>();
  for (const [member, { node }] of members.entries()) {
    for (const { id, name } of node.columns) {
      const key = keyOf(name);
      const draft: Draft = drafts.get(key) ?? { name, from: members.map(() => undefined) };
      draft.from[member] = id;
      drafts.set(key, draft);
    }
  }
  return [...drafts.values()];
}

function byPosition(members: Member[], findings: Findings): Draft[] {
  const first = members.find(({ node }) => !node.unknown);
  const columns = first?.node.columns ?? [];
  for (const { name, node } of members) {
    if (first && node.columns.length > columns.length)
      findings.conflict(messages.widerThanFirst(name, node.columns.length, first.name, columns.length));
  }
  return columns.map(({ name }, place) => ({ name, from: members.map(({ node }) => node.columns[place]?.id) }));
}

/** Points out columns of different sources that were probably meant to be one. */
function noticeLookalikes(drafts: Draft[], members: Member[], findings: Findings): void {
  const placed = ({ name, from }: Draft) => ({
    name,
    source: must(members[from.findIndex((id) => id !== undefined)]).name,
  });
  for (const [first, ...others] of groupBy(drafts, ({ name }) => name.toLowerCase().replace(/[\s_.-]/g, '')).values()) {
    for (const other of others) {
      const occurTogether = other.from.some((id, member) => id !== undefined && first.from[member] !== undefined);
      if (!occurTogether) findings.notice(messages.lookalikes(placed(first), placed(other)));
    }
  }
}

/** A column that some member lacks is dropped by `keep: common`, and stands in the way of comparing members. */
function droppedOf(drafts: Draft[], members: Member[], options: UnionOptions, findings: Findings): Draft[] {
  const { keep, match, operation = 'union' } = options;
  const comparesByName = /^(intersect|except)/.test(operation) && match !== 'position';
  if (keep !== 'common' && !comparesByName) return [];

  const lacking = ({ from }: Draft) =>
    members.filter(({ node }, at) => !node.unknown && from[at] === undefined).map(({ name }) => name);
  const partial = drafts.filter((draft) => draft.default === undefined && lacking(draft).length > 0);
  if (keep === 'common') {
    if (partial.length > 0) findings.notice(messages.leftOut(partial.map(({ name }) => name)));
    return partial;
  }
  for (const draft of partial) findings.conflict(messages.notComparable(draft.name, operation, lacking(draft)));
  return [];
}
