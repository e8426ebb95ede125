import type { AdvisedKey } from '../fixes.ts';
import { entryOf, pathOf, updated, withColumnRenamed } from './keys.ts';
import type { Source } from './source-schema.ts';

/** The keys that call a column by the name that `rename` has given it. */
const AFTER_RENAME: AdvisedKey[] = [
  'types',
  'defaults',
  'key',
  'latestBy',
  'orderBy',
  'time.column',
  'checks.notNull',
  'checks.unique',
  'target.partitionBy',
];

/** The job or source with all that it says of one column said of another. Expressions stay as they are written. */
export function withReferences<T extends Source>(owner: T, from: string, to: string): T {
  return AFTER_RENAME.reduce(
    (next, key) => updated(next, pathOf(key), (old) => withColumnRenamed(old, from, to)),
    owner,
  );
}

/** The names that files may have for a column: those that are renamed to it, and its own unless that is renamed away. */
export function originalsOf({ rename = {} }: Source, name: string): string[] {
  const renamed = Object.keys(rename).filter((from) => rename[from] === name);
  return entryOf(rename, name) === undefined ? [...renamed, name] : renamed;
}

/** `originals` may leave out those that no file is known to have. */
export function withRename<T extends Source>(
  owner: T,
  from: string,
  to: string,
  originals = originalsOf(owner, from),
): T {
  return originals.reduce(
    (next, original) => updated(next, ['rename', original], () => (original === to ? undefined : to)),
    withReferences(owner, from, to),
  );
}
