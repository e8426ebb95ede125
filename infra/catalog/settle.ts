import pLimit from 'p-limit';
import { UnionyardError } from '../../jobs/errors.ts';
import { commitToTable } from './delta-settle.ts';
import { whileGuarded } from './guards.ts';
import { keepOutgoing, trimHistory } from './history.ts';
import type { Place } from './layout.ts';
import type { StoredVersion } from './long-lists.ts';
import { noteLatest, readNewest } from './newest-version.ts';
import { isWhole, readVersionFile } from './version-files.ts';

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
  await trimHistory(place, dataset, version);
  await noteLatest(place, dataset, version.number);
  await store.put(layout.settled(dataset, version.number), isShown ? NOTHING : NOT_IN_TABLE);
}

/** Whether another writer kept a settled version out of its Delta table. */
export async function missedTable({ store, layout }: Place, dataset: string, number: number): Promise<boolean> {
  return (await store.get(layout.settled(dataset, number)))?.equals(NOT_IN_TABLE) ?? false;
}

/** Settles the newest version, and says whether there is one. */
export async function settleNewest(place: Place, dataset: string): Promise<boolean> {
  const version = await readNewest(place, dataset, readVersionFile);
  if (!isWhole(version)) return false;
  await settle(place, dataset, version);
  return true;
}

/**
 * Whether all parts of the newest version can be read. A reader helps to settle it, but may have no right to write:
 * that failure is for the version's run and the sweep to report.
 */
export async function settleForReading(place: Place, dataset: string, version: StoredVersion): Promise<boolean> {
  const { store, layout } = place;
  try {
    await settle(place, dataset, version);
    return true;
  } catch {
    const found = await pLimit(16).map(version.incoming, ({ name }) => store.stat(layout.part(dataset, name)));
    // A part can also be absent because a later version has replaced it.
    return found.every(Boolean) || isSettled(place, dataset, version);
  }
}

async function isSettled({ store, layout }: Place, dataset: string, version: StoredVersion): Promise<boolean> {
  return (await store.get(layout.settled(dataset, version.number))) !== undefined;
}

async function swapParts(place: Place, dataset: string, version: StoredVersion): Promise<void> {
  const { store, layout } = place;
  await whileGuarded(place, dataset, version, async () => {
    await revealParts(place, dataset, version);
    await store.remove(
      version.outgoing.map((part) => layout.part(dataset, part)),
      layout.dataset(dataset),
    );
  });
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
