import { nameOf } from '../store/location.ts';
import { jsonBytes, type Store } from '../store/store.ts';
import { type Action, commitFile, lastCheckpointFile, logOf, stemOf } from './actions.ts';
import { commitOfName, newestCheckpoint } from './read-log.ts';
import type { Snapshot } from './snapshot.ts';

/** Writes the commit that follows a snapshot, and takes the snapshot there. False if another commit came first. */
export async function writeCommit(
  store: Store,
  table: string,
  snapshot: Snapshot,
  actions: Action[],
): Promise<boolean> {
  const commit = snapshot.commit + 1;
  const lines = actions.map((action) => `${JSON.stringify(action)}\n`);
  const isWritten = await store.create(commitFile(table, commit), Buffer.from(lines.join('')));
  if (isWritten) snapshot.apply(commit, actions);
  return isWritten;
}

export async function writeCheckpoint(store: Store, table: string, snapshot: Snapshot): Promise<void> {
  const { checkpointBytes } = await import('./checkpoints.ts');
  const actions = snapshot.actions();
  const location = `${stemOf(table, snapshot.commit)}.checkpoint.parquet`;
  // Readers fail if this note names a checkpoint that is not there, so it comes second.
  if (await store.create(location, checkpointBytes(actions)))
    await store.put(lastCheckpointFile(table), jsonBytes({ version: snapshot.commit, size: actions.length }));
}

/** Removes what only a time before `keptFrom` needs: all below the newest checkpoint that is older. */
export async function trimLog(store: Store, table: string, keptFrom: number): Promise<void> {
  const entries = await store.list(logOf(table), { depth: 1, limit: Infinity });
  const old = entries.filter(({ modifiedAt }) => modifiedAt < keptFrom).map(({ location }) => nameOf(location));
  const [checkpoint] = newestCheckpoint(old);
  if (checkpoint === undefined) return;
  const needless = old.filter((name) => commitOfName(name) < commitOfName(checkpoint));
  await store.remove(needless.map((name) => `${logOf(table)}/${name}`));
}
