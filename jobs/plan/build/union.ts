import { groupBy } from '../../collections.ts';
import type { Literal, Source } from '../../definition/source-schema.ts';
import { must } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { columnKeys, findColumn } from '../column-lookup.ts';
import type { Findings } from '../findings.ts';
import * as messages from '../messages.ts';
import type { ColumnId, Match, Member, PlanColumn, Union } from '../nodes.ts';
import { frozen } from '../nodes.ts';
import type { BuildContext } from './context.ts';
import type { NamingStep } from './names.ts';
import { groupByFinalName, namesOnTheWay, traceNames } from './names.ts';

type UnionOptions = Pick<Source, 'operation' | 'match' | 'keep' | 'strict' | 'defaults'>;

interface Draft {
  name: string;
  aliases?: readonly string[] | undefined;
  from: (ColumnId | undefined)[];
  default?: Literal;
}

/** Matches the members' columns, and says which of them the union keeps. `laterSteps` is what is yet to rename them. */
export function buildUnion(
  members: Member[],
  options: UnionOptions,
  { findings, nextId }: BuildContext,
  laterSteps: readonly NamingStep[] = [],
): Union {
  const unknown = members.every(({ node }) => node.unknown);
  const drafts =
    options.match === 'position'
      ? byPosition(members, findings)
      : joinedByRename(byName(members, options.match), laterSteps);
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
  const columns = matches.filter(({ kept }) => kept).map(({ id, name, aliases }) => ({ id, name, aliases }));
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
    for (const { id, name, aliases } of node.columns as readonly PlanColumn[]) {
      const key = keyOf(name);
      const draft: Draft = drafts.get(key) ?? { name, aliases, from: members.map(() => undefined) };
      draft.from[member] = id;
      drafts.set(key, draft);
    }
  }
  return [...drafts.values()];
}

/** Columns of different members that are going to get one name are one column. */
function joinedByRename(drafts: Draft[], laterSteps: readonly NamingStep[]): Draft[] {
  if (!laterSteps.some(({ rename }) => rename)) return drafts;
  const traces = traceNames(
    drafts.map(({ name }) => name),
    laterSteps,
  );
  const absorbed = new Set<Draft>();
  for (const group of groupByFinalName(traces)) {
    const first = must(drafts[group[0]]);
    for (const other of group.slice(1).map((at) => must(drafts[at]))) {
      if (occurTogether(first, other)) continue;
      first.from = first.from.map((id, member) => id ?? other.from[member]);
      first.aliases = namesOnTheWay(group.map((at) => must(traces[at])));
      absorbed.add(other);
    }
  }
  return drafts.filter((draft) => !absorbed.has(draft));
}

const occurTogether = (a: Draft, b: Draft) =>
  a.from.some((id, member) => id !== undefined && b.from[member] !== undefined);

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
      if (!occurTogether(first, other)) findings.notice(messages.lookalikes(placed(first), placed(other)));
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
