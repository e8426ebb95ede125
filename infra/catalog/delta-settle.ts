import { must } from '../../jobs/errors.ts';
import type { Version } from '../../jobs/records/version.ts';
import { unwritableFeatures } from '../delta/features.ts';
import { readSnapshot } from '../delta/read-log.ts';
import type { Snapshot } from '../delta/snapshot.ts';
import { trimLog, writeCheckpoint, writeCommit } from '../delta/write-log.ts';
import { actionsFor, appIdOf, logKeptMillis, removedKeptMillis, stateOfTable } from './delta-actions.ts';
import { isPartName, type Place } from './layout.ts';
import type { StoredVersion } from './long-lists.ts';

const COMMITS_PER_CHECKPOINT = 10;
/** Trimming lists the whole log, so not every checkpoint does it. */
const COMMITS_PER_TRIM = 50;

/**
 * Makes the dataset's Delta table show a version whose parts are in place. The commit names the version, so that a repeat
 * finds it done. False if another writer has changed the table since the version was proposed; nothing is written then.
 */
export async function commitToTable(place: Place, dataset: string, version: StoredVersion): Promise<boolean> {
  const { store, layout } = place;
  const { tableId, before } = must(version.delta);
  const table = layout.dataset(dataset);
  for (;;) {
    const snapshot = await readSnapshot(store, table);
    const shown = snapshot.txns.get(appIdOf(tableId))?.version ?? 0;
    if (shown >= version.number) return true;
    if (stateOfTable(snapshot) !== before) return false;
    if (snapshot.exists && unwritableFeatures(snapshot.protocol).length > 0) return false;
    const actions = actionsFor(version, tableId, snapshot, Date.now());
    if (!(await writeCommit(store, table, snapshot, actions))) continue;
    await tidyTable(place, dataset, version, snapshot);
    return true;
  }
}

/** Whatever a crash leaves undone here, a later commit does. */
async function tidyTable(place: Place, dataset: string, version: StoredVersion, snapshot: Snapshot): Promise<void> {
  const table = place.layout.dataset(dataset);
  // The files go first, because a checkpoint forgets them.
  await removeExpired(place, dataset, version, snapshot);
  if (snapshot.commit - snapshot.checkpointed < COMMITS_PER_CHECKPOINT) return;
  await writeCheckpoint(place.store, table, snapshot);
  if (snapshot.commit % COMMITS_PER_TRIM < COMMITS_PER_CHECKPOINT)
    await trimLog(place.store, table, Date.now() - logKeptMillis(version));
}

/** For a run that publishes nothing, so that removed parts go even if no version follows. */
export async function removeExpiredParts(place: Place, dataset: string, current: Version): Promise<void> {
  if (!current.delta) return;
  const snapshot = await readSnapshot(place.store, place.layout.dataset(dataset));
  if (stateOfTable(snapshot) === current.delta.after) await removeExpired(place, dataset, current, snapshot);
}

/** Deletes the parts that have been out of the table for long enough, and takes them out of the snapshot. */
async function removeExpired(
  { store, layout }: Place,
  dataset: string,
  version: Pick<Version, 'keepRemoved'>,
  snapshot: Snapshot,
): Promise<void> {
  const keptFrom = Date.now() - removedKeptMillis(version);
  const expired = [...snapshot.removed]
    .filter(([, { deletionTimestamp = 0 }]) => deletionTimestamp < keptFrom)
    .map(([path]) => path);
  await store.remove(
    expired.filter(isPartName).map((path) => layout.part(dataset, path)),
    layout.dataset(dataset),
  );
  for (const path of expired) snapshot.removed.delete(path);
}
