import type { Definition } from '../../../jobs/definition/job-schema.ts';
import type { Settings } from '../draft.ts';

type Operation = NonNullable<Definition['operation']>;

export const isKeyed = (operation: Operation | undefined): boolean => operation === 'latest' || operation === 'diff';

/** The change to another operation, which drops the options that it has no use for. A merge keeps its key. */
export function toOperation({ key, latestBy, ties, nullKeys, target }: Settings, operation: Operation): Settings {
  const merges = target?.mode === 'merge';
  return {
    operation: operation === 'union' ? undefined : operation,
    key: merges || isKeyed(operation) ? key : undefined,
    latestBy: merges || operation === 'latest' ? latestBy : undefined,
    ties: operation === 'latest' ? ties : undefined,
    nullKeys: isKeyed(operation) ? nullKeys : undefined,
  };
}

/** The union before a keyed operation. It has the columns to choose a key from, also while there is no key. */
export function beforeOperation(union: Definition): Definition {
  if (!isKeyed(union.operation)) return union;
  const { operation, key, latestBy, ties, nullKeys, orderBy, checks, ...stacked } = union;
  return stacked;
}
