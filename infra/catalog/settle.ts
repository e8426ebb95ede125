import pLimit from 'p-limit';
import { UnionyardError } from '../../jobs/errors.ts';
import { isKept, type Version, type VersionStub } from '../../jobs/records/version.ts';
import { jsonBytes } from '../store/store.ts';
import type { Catalog } from './catalog.ts';
import { whileGuarded } from './guards.ts';

const NOTHING = Buffer.alloc(0);

/**
 * Makes the dataset's folder show a committed version. It touches only the parts that the version names, and a part's
 * name is never used again, so anyone may repeat it at any time, even after later versions.
 */
export async function settle(catalog: Catalog, dataset: string, version: Version): Promise<void> {
  const { store, layout } = catalog;
  if (await isSettled(catalog, dataset, version)) return;
  await keepOutgoing(catalog, dataset, version);
  // Copying takes a while, and a folder that another has settled since must not be guarded again.
  if (await isSettled(catalog, dataset, version)) return;

  const success = layout.part(dataset, '_SUCCESS');
  await store.remove([success]);
  await whileGuarded(catalog, dataset, version, () => moveParts(catalog, dataset, version));
  await store.put(success, NOTHING);
  await forgetOldVersions(catalog, dataset, version);
  await store.put(layout.settled(dataset, version.number), NOTHING);
}

async function isSettled({ store, layout }: Catalog, dataset: string, version: Version): Promise<boolean> {
  return (await store.get(layout.settled(dataset, version.number))) !== undefined;
}

async function keepOutgoing({ store, layout }: Catalog, dataset: string, version: Version): Promise<void> {
  if (version.keepVersions <= 1) return;
  await pLimit(8).map(version.outgoing, (part) =>
    store.copy(layout.part(dataset, part), layout.history(dataset, part)),
  );
}

async function moveParts(catalog: Catalog, dataset: string, version: Version): Promise<void> {
  const { store, layout } = catalog;
  const revealed = await pLimit(8).map(version.incoming, ({ name, staged }) =>
    store.reveal(layout.part(dataset, name), `${layout.root}/${staged.folder}`, staged.upload),
  );
  if (revealed.includes(false) && !(await isSettled(catalog, dataset, version))) {
    const lost = version.incoming[revealed.indexOf(false)]?.name;
    throw new UnionyardError(
      'misconfigured',
      `Version ${version.number} of ${dataset} cannot be completed, because the store dropped its staged part ${lost}. The earlier parts are untouched; docs/operations.md says how to go back to them.`,
    );
  }
  await store.remove(version.outgoing.map((part) => layout.part(dataset, part)));
}

/** Empties the versions that are no longer kept, oldest first. Their numbers stay taken. */
async function forgetOldVersions(catalog: Catalog, dataset: string, newest: Version): Promise<void> {
  const { store, layout } = catalog;
  const old: Version[] = [];
  for (let number = newest.number - newest.keepVersions; number >= 1; number--) {
    const version = await catalog.version(dataset, number);
    if (!isKept(version)) break;
    old.unshift(version);
  }
  for (const version of old) {
    // What the next version dropped is needed by this one and earlier ones only.
    const next = await catalog.version(dataset, version.number + 1);
    if (isKept(next)) await store.remove(next.outgoing.map((part) => layout.history(dataset, part)));
    const { format, number, run, plan, job, createdAt, rows, outcome, restoredFrom } = version;
    const stub: VersionStub = { format, number, run, plan, job, createdAt, rows, outcome, restoredFrom };
    await store.put(layout.version(dataset, number), jsonBytes(stub));
  }
}
