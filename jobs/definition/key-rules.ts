import { setting, unset } from '../diagnostics.ts';
import { InvalidJob, withFix } from './invalid-job.ts';
import { type KeyPath, problemAt } from './schema-issues.ts';
import type { Source } from './source-schema.ts';

export type Keyed = Pick<Source, 'operation' | 'key' | 'latestBy' | 'ties' | 'nullKeys'>;

/** Checks that `key` and the keys that go with it stand where they have a meaning. `merges`: the target uses the key. */
export function checkKeys(union: Keyed & Pick<Source, 'sources'>, merges: boolean, path: KeyPath = []): void {
  const { operation, key, latestBy, ties, nullKeys, sources = [] } = union;
  const refuse = (name: keyof Keyed, detail: string) => {
    const problem = problemAt([...path, name], ` ${detail}.`);
    const fix = union[name] === undefined ? setting(name) : unset(name);
    throw new InvalidJob([path.length === 0 ? withFix(problem, fix) : problem]);
  };
  const isLatest = operation === 'latest';
  const isKeyed = isLatest || operation === 'diff';

  if (isKeyed && !key) refuse('key', `is missing: ${operation} needs the columns that identify a row`);
  if (merges && !key) refuse('key', 'is missing: the mode merge needs the columns that identify a row');
  if (key && !isKeyed && !merges) refuse('key', 'has no use without the operation latest or diff, or the mode merge');
  if (latestBy !== undefined && !isLatest && !merges)
    refuse('latestBy', 'has no use without the operation latest, or the mode merge');
  if (ties && (!isLatest || merges)) refuse('ties', 'goes only with the operation latest, and not with the mode merge');
  if (nullKeys && (!isKeyed || merges))
    refuse('nullKeys', 'goes only with the operation latest or diff, and not with the mode merge');
  if (operation === 'diff' && sources.length !== 2)
    refuse('operation', `diff takes two sources, before and after, and has ${sources.length}`);

  for (const [at, source] of sources.entries()) checkKeys(source, false, [...path, 'sources', at]);
}
