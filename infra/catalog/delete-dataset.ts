import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { byText } from '../../jobs/collections.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { DeletedDataset } from '../../jobs/records/reports.ts';
import { DELETION_FEATURE, VERSION_FORMAT } from '../../jobs/records/version.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { LOG_FOLDER } from '../delta/actions.ts';
import { hasDied } from '../process-name.ts';
import { isRemote, isWithin, nameOf, relativeTo } from '../store/location.ts';
import { getJson, jsonBytes, type Store } from '../store/store.ts';
import type { Catalog } from './catalog.ts';
import { end } from './decisions.ts';
import { type GuardNote, isGuard } from './guards.ts';
import { isPartName, SUCCESS } from './layout.ts';
import { type IsAlive, leasesOn } from './leases.ts';
import { newestNumber, noteLatest } from './newest-version.ts';
import { isTombstone, readVersionFile } from './version-files.ts';

// A deletion is committed like a version: by creating the next version file, as a tombstone. No run can publish on top
// of that and no reader gets past it. It is removed last, so a deletion that was cut short is simply done again.

export async function deleteDataset(
  catalog: Catalog,
  dataset: string,
  now: number,
  isAlive: IsAlive,
): Promise<DeletedDataset> {
  const { layout } = catalog;
  await catalog.checkUnlinked(layout.dataset(dataset));
  await catalog.checkUnlinked(layout.records(dataset));
  for (const { run, until, holder = '' } of await leasesOn(catalog, dataset)) {
    if ((await isAlive(run)) ?? (until > now && !hasDied(holder))) throw beingPublished(dataset, run);
  }

  const tombstone = await placeTombstone(catalog, dataset, now);
  // A run that died, or has only just begun, may still propose a version.
  const error = { code: 'cancelled', message: `${dataset} was deleted.` };
  for (const { run } of await leasesOn(catalog, dataset)) await end(catalog, run, { error });
  await removeGuardNotes(catalog, dataset);
  const wasPlain = tombstone === 1;
  const left = await removeFiles(catalog, dataset, wasPlain);
  await removeRecords(catalog, dataset, tombstone);
  return { name: dataset, left };
}

export function beingPublished(dataset: string, run: string): UnionyardError {
  const message = `${dataset} is not deleted, because the run ${run} is using it. Let that end, or cancel it.`;
  return new UnionyardError('refused', diagnostic('dataset_in_use', message));
}

/** Gives its number. */
async function placeTombstone(catalog: Catalog, dataset: string, now: number): Promise<number> {
  const { store, layout } = catalog;
  const newest = await newestNumber(catalog, dataset);
  if (newest > 0 && isTombstone(await readVersionFile(catalog, dataset, newest))) return newest;
  if (newest === 0 && !(await isListed(catalog, dataset))) throw await catalog.missing(dataset);

  const number = newest + 1;
  const tombstone = {
    format: VERSION_FORMAT,
    number,
    run: `delete-${randomUUID()}`,
    createdAt: iso(now),
    parts: [],
    requires: [DELETION_FEATURE],
  };
  if (await store.create(layout.version(dataset, number), jsonBytes(tombstone))) return number;
  throw beingPublished(dataset, (await readVersionFile(catalog, dataset, number))?.run ?? '');
}

export async function isListed(catalog: Catalog, dataset: string): Promise<boolean> {
  return (await catalog.list(dataset.split('/').slice(0, 2))).some(({ name }) => name === dataset);
}

async function removeGuardNotes({ store, layout }: Catalog, dataset: string): Promise<void> {
  for (const { location } of await store.list(layout.guardNotes, { depth: 1 })) {
    if ((await getJson<GuardNote>(store, location))?.dataset === dataset) await store.remove([location]);
  }
}

function isPublishedFile(path: string): boolean {
  const name = nameOf(path);
  return isPartName(name) || isGuard(name) || name === SUCCESS || path.startsWith(`${LOG_FOLDER}/`);
}

/** What someone else has put among published parts stays. It gives those files. */
async function removeFiles({ store, layout }: Catalog, dataset: string, wasPlain: boolean): Promise<string[]> {
  const folder = layout.dataset(dataset);
  const entries = wasPlain ? [] : await store.list(folder, { limit: Infinity });
  const paths = entries.map(({ location }) => relativeTo(folder, location));
  const foreign = paths.filter((path) => !isPublishedFile(path) && !nameOf(path).startsWith('.'));
  if (foreign.length === 0) {
    // It removes a link, and never what that leads to.
    await removeWithMarkers(store, folder);
    return [];
  }
  const realFolder = await store.realLocation(folder);
  await pLimit(16).map(paths.filter(isPublishedFile), async (path) => {
    const location = layout.part(dataset, path);
    if (isWithin(await store.realLocation(location), realFolder)) await store.remove([location]);
  });
  return foreign.sort(byText);
}

async function removeRecords(catalog: Catalog, dataset: string, tombstone: number): Promise<void> {
  const { store, layout } = catalog;
  const [records, versions] = [layout.records(dataset), layout.versions(dataset)];
  for (const name of await store.folders(records)) {
    if (name !== nameOf(versions)) await store.removeFolder(`${records}/${name}`);
  }
  // There will be gaps in the numbers, and a reader must not take the version before one for the newest.
  await noteLatest(catalog, dataset, tombstone);
  const last = [layout.latest(dataset), layout.version(dataset, tombstone)];
  const entries = await store.list(records, { limit: Infinity });
  await store.remove(entries.map(({ location }) => location).filter((location) => !last.includes(location)));
  await removeWithMarkers(store, records);
}

/** On S3, some tools and servers keep an empty folder as a key that ends in a slash. The dataset would stay listed. */
async function removeWithMarkers(store: Store, folder: string): Promise<void> {
  await store.removeFolder(folder);
  if (isRemote(folder)) await store.remove(await markersOf(store, folder));
}

/** The innermost first. */
async function markersOf(store: Store, folder: string): Promise<string[]> {
  const below = await pLimit(8).map(await store.folders(folder), (name) => markersOf(store, `${folder}/${name}`));
  return [...below.flat(), `${folder}/`];
}
