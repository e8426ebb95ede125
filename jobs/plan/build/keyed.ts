import { groupBy, unique } from '../../collections.ts';
import type { Keyed } from '../../definition/key-rules.ts';
import { must } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import type { Findings } from '../findings.ts';
import { diffNameTaken, oneSided, sourceLacksKey } from '../key-messages.ts';
import { tooManyColumns } from '../messages.ts';
import type { ColumnId, Key, PlanColumn, PlanNode, Union } from '../nodes.ts';
import { frozen } from '../nodes.ts';
import type { BuildContext } from './context.ts';
import { lookUp } from './context.ts';

/** The rows of a union, after its `types`. */
export interface Stacked {
  input: PlanNode;
  union: Union;
  owner: string;
  /** The column by which the rows are ordered when the job names no order. */
  time: PlanColumn | undefined;
}

/** The members that lack a column, and have no default for it. */
function membersLacking({ members, matches }: Union, id: ColumnId): string[] {
  // A column that the job adds has no match.
  const match = matches.find((each) => each.id === id);
  if (!match || match.default !== undefined) return [];
  return members.filter(({ node }, at) => !node.unknown && match.from[at] === undefined).map(({ name }) => name);
}

/** Nothing, if a column of the key is not there. */
function buildKey(
  { input, union, owner }: Stacked,
  { key = [], nullKeys }: Keyed,
  findings: Findings,
): Key | undefined {
  const columns = key.flatMap((name) => lookUp<PlanColumn>(input, name, { key: 'key', owner }, findings) ?? []);
  if (columns.length < key.length) return undefined;
  const allowsNull = nullKeys === 'keep';
  for (const { id, name } of allowsNull ? [] : columns) {
    for (const source of membersLacking(union, id)) findings.conflict(sourceLacksKey(name, source));
  }
  return Object.freeze({ columns: unique(columns.map(({ id }) => id)), allowsNull });
}

export function buildLatest(stacked: Stacked, options: Keyed, { findings }: BuildContext): PlanNode {
  const { input, owner, time } = stacked;
  const { latestBy, ties = 'last' } = options;
  const key = buildKey(stacked, options, findings);
  const stated =
    latestBy === undefined ? undefined : lookUp<PlanColumn>(input, latestBy, { key: 'latestBy', owner }, findings);
  if (!key) return input;
  // The first row is the one that the union would give first, which is the newest where rows have a time.
  const by = [stated, ties === 'first' ? time : undefined].flatMap((column) => column?.id ?? []);
  return frozen({ kind: 'latest', input, columns: input.columns, unknown: input.unknown, key, by, ties });
}

export function buildDiff(stacked: Stacked, options: Keyed, { findings, nextId }: BuildContext): PlanNode {
  const { input, union } = stacked;
  const key = buildKey(stacked, options, findings);
  if (!key) return input;

  const made = (name: string): PlanColumn => ({ id: nextId(), name });
  const others = input.columns.filter(({ id }) => !key.columns.includes(id));
  const pairs = others.map(({ id, name }) => ({
    from: id,
    before: made(`${name}_before`),
    after: made(`${name}_after`),
  }));
  const change = made('change');
  const changed = made('changed');
  const keyColumns = key.columns.map((id) => must(input.columns.find((column) => column.id === id)));
  const columns = [change, ...keyColumns, changed, ...pairs.flatMap(({ before, after }) => [before, after])];

  for (const { id, name } of others) {
    for (const source of membersLacking(union, id)) findings.notice(oneSided(name, source));
  }
  for (const [name, group] of groupBy(columns, (column) => column.name)) {
    if (group.length > 1) findings.conflict(diffNameTaken(name));
  }
  if (columns.length > LIMITS.columns) findings.conflict(tooManyColumns(columns.length, LIMITS.columns));
  return frozen({
    kind: 'diff',
    input,
    columns,
    unknown: input.unknown,
    key,
    change: change.id,
    changed: changed.id,
    pairs,
  });
}
