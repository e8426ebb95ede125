import pLimit from 'p-limit';
import { UnionyardError } from '../../jobs/errors.ts';
import { commitToTable } from './delta-settle.ts';
import { whileGuarded } from './guards.ts';
import type { Place } from './layout.ts';
import type { StoredVersion } from './long-lists.ts';
import { removeManifestsBefore } from './manifests.ts';
import { noteLatest, readNewest } from './newest-version.ts';
import { emptyVersionFile, isWhole, readVersionFile } from './version-files.ts';

const NOTHING = Buffer.alloc(0);
const NOT_IN_TABLE = Buffer.from('Another writer changed the Delta table first.\n');

/**
 * Makes the dataset's folder show a committed version. It touches only the parts that the version names, and a part's
 * name is never used again, so anyone may repeat it at any time, even after later versions.
 */
export async function settle(place: Place, dataset: string, version: StoredVersion): Promise<void> {
  const { store, layout } = place;
  if (await isSettled(place, dataset, version)) return;
  await keepOutgoing(place, dataset, version);
  // Copying takes a while, and a folder that another has settled since must not be guarded again.
  if (await isSettled(place, dataset, version)) return;

  // Once there is a Delta table, its log says which parts count, and the outgoing ones stay for running queries.
  if (version.delta?.before) await revealParts(place, dataset, version);
  else await swapParts(place, dataset, version);
  const isShown = !version.delta || (await commitToTable(place, dataset, version));
  await forgetOldVersions(place, dataset, version);
  await noteLatest(place, dataset, version.number);
  await store.put(layout.settled(dataset, version.number), isShown ? NOTHING : NOT_IN_TABLE);
}

/** Whether another writer kept a settled version out of its Delta table. */
export async function missedTable({ store, layout }: Place, dataset: string, number: number): Promise<boolean> {
  return (await store.get(layout.settled(dataset, number)))?.equals(NOT_IN_TABLE) ?? false;
}

/** Settles the newest version, and gives its number: 0 if there is none. */
export async function settleNewest(place: Place, dataset: string): Promise<number> {
  const version = await readNewest(place, dataset, readVersionFile);
  if (!isWhole(version)) return 0;
  await settle(place, dataset, version);
  return version.number;
}

async function isSettled({ store, layout }: Place, dataset: string, version: StoredVersion): Promise<boolean> {
  return (await store.get(layout.settled(dataset, version.number))) !== undefined;
}

async function keepOutgoing({ store, layout }: Place, dataset: string, version: StoredVersion): Promise<void> {
  if (version.keepVersions <= 1) return;
  await pLimit(8).map(version.outgoing, (part) =>
    store.copy(layout.part(dataset, part), layout.history(dataset, part)),
  );
}

async function swapParts(place: Place, dataset: string, version: StoredVersion): Promise<void> {
  const { store, layout } = place;
  const success = layout.part(dataset, '_SUCCESS');
  await store.remove([success]);
  await whileGuarded(place, dataset, version, async () => {
    await revealParts(place, dataset, version);
    await store.remove(
      version.outgoing.map((part) => layout.part(dataset, part)),
      layout.dataset(dataset),
    );
  });
  await store.put(success, NOTHING);
}

async function revealParts(place: Place, dataset: string, version: StoredVersion): Promise<void> {
  const { store, layout } = place;
  const revealed = await pLimit(8).map(version.incoming, ({ name, staged }) =>
    store.reveal(layout.part(dataset, name), `${layout.root}/${staged.folder}`, staged.upload),
  );
  if (revealed.includes(false) && !(await isSettled(place, dataset, version))) {
    const lost = version.incoming[revealed.indexOf(false)]?.name;
    throw new UnionyardError(
      'misconfigured',
      `Version ${version.number} of ${dataset} cannot be completed, because the store dropped its staged part ${lost}. The earlier parts are untouched; docs/operations.md says how to go back to them.`,
    );
  }
}

/** Empties the versions that are no longer kept, oldest first, and removes what only they needed. */
async function forgetOldVersions(place: Place, dataset: string, newest: StoredVersion): Promise<void> {
  const { store, layout } = place;
  const firstKept = newest.number - newest.keepVersions + 1;
  if (firstKept <= 1) return;
  const old: StoredVersion[] = [];
  for (let number = firstKept - 1; number >= 1; number--) {
    const version = await readVersionFile(place, dataset, number);
    if (!isWhole(version)) break;
    old.unshift(version);
  }
  const oldestKept = await readVersionFile(place, dataset, firstKept);
  for (const [at, version] of old.entries()) {
    // What the next version dropped is needed by this one and earlier ones only.
    const next = old[at + 1] ?? oldestKept;
    const dropped = isWhole(next) ? next.outgoing.map((part) => layout.history(dataset, part)) : [];
    await store.remove(dropped, layout.histories(dataset));
    await emptyVersionFile(place, dataset, version);
  }
  if (isWhole(oldestKept)) await removeManifestsBefore(place, dataset, oldestKept);
}
