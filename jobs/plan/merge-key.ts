import type { Union } from '../definition/job.ts';
import { lookUp } from './build/context.ts';
import type { Findings } from './findings.ts';
import type { Feed } from './flow.ts';
import { withKeys } from './lower.ts';
import type { TypedColumn, TypedNode } from './typed-nodes.ts';
import { reviewKey } from './typing/keyed.ts';

/** A merge finds its key among the result's columns. A new row with a null in the key is a bad row. */
export function withMergeKey(
  feeds: Feed[],
  result: TypedNode,
  { key = [], latestBy }: Union,
  findings: Findings,
): Feed[] {
  const named = (setting: 'key' | 'latestBy', names: string[]) =>
    names.flatMap((name) => lookUp<TypedColumn>(result, name, { key: setting, owner: 'The result' }, findings) ?? []);
  const columns = named('key', key);
  reviewKey(columns, named('latestBy', latestBy === undefined ? [] : [latestBy]), findings);
  const required = columns.map((column) => ({ column: result.columns.indexOf(column), name: column.name }));
  return feeds.map((feed) => withKeys(feed, required));
}
