import { most } from '../../jobs/collections.ts';
import { command, diagnostic, say } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { VersionStub } from '../../jobs/records/version.ts';
import { getJson, jsonBytes } from '../store/store.ts';
import type { Place } from './layout.ts';
import { isTombstone, isWhole, type readVersion, readVersionFile } from './version-files.ts';

// Versions are numbered without gaps, and their files stay. So the newest is found by looking for the numbers after a
// known one. latest.json gives that start. It may be behind, or absent, and is never the authority.

/** A reader that has had to look this far ahead saves the next one the trouble. */
const FAR_BEHIND = 500;

export async function noteLatest({ store, layout }: Place, dataset: string, number: number): Promise<void> {
  await store.put(layout.latest(dataset), jsonBytes({ number }));
}

async function notedLatest({ store, layout }: Place, dataset: string): Promise<number> {
  const noted = await getJson<{ number: number }>(store, layout.latest(dataset)).catch(() => undefined);
  return noted && Number.isSafeInteger(noted.number) ? noted.number : 0;
}

async function exists({ store, layout }: Place, dataset: string, number: number): Promise<boolean> {
  return (await store.stat(layout.version(dataset, number))) !== undefined;
}

/** The last of the numbers that follow on from one that exists: in doubling steps past the end, then back by halves. */
async function lastFrom(place: Place, dataset: string, start: number): Promise<number> {
  let last = start;
  let step = 1;
  while (await exists(place, dataset, last + step)) {
    last += step;
    step *= 2;
  }
  for (step /= 2; step >= 1; step /= 2) {
    if (await exists(place, dataset, last + step)) last += step;
  }
  return last;
}

/** With no start to go by, names are asked for too, in case someone has cleared old version files away. */
async function lastOfAll(place: Place, dataset: string): Promise<number> {
  const { store, layout } = place;
  let last = 0;
  for (;;) {
    const names = await store.namesAfter(layout.version(dataset, last));
    const later = most(names, (name) => Number(/^(\d+)\.json$/.exec(name)?.[1] ?? 0));
    if (later <= last) return last;
    last = await lastFrom(place, dataset, later);
  }
}

/** The highest number that has a version file, or 0. */
export async function newestNumber(place: Place, dataset: string): Promise<number> {
  const noted = await notedLatest(place, dataset);
  const isStart = noted > 0 && (await exists(place, dataset, noted));
  const newest = isStart ? await lastFrom(place, dataset, noted) : await lastOfAll(place, dataset);
  // A reader may have no right to write.
  if (newest - noted > FAR_BEHIND) await noteLatest(place, dataset, newest).catch(() => {});
  return newest;
}

export async function isBeingDeleted(place: Place, dataset: string): Promise<boolean> {
  return isTombstone(await readVersionFile(place, dataset, await newestNumber(place, dataset)));
}

function halfDeleted(dataset: string): UnionyardError {
  const message = say`${dataset} is being deleted. If that was cut short, finish it with ${command('datasets delete', dataset, '--yes')}.`;
  return new UnionyardError('refused', diagnostic('being_deleted', message));
}

/** The newest version, as `read` gives it. Nothing if the dataset has none. */
export async function readNewest(
  place: Place,
  dataset: string,
  read: typeof readVersion,
): Promise<VersionStub | undefined> {
  const newest = await newestNumber(place, dataset);
  if (newest === 0) return undefined;
  let version = await read(place, dataset, newest);
  // Later versions may have come, and emptied this one, since it was found.
  while (version && !isWhole(version)) version = await read(place, dataset, version.number + 1);
  if (isTombstone(version)) throw halfDeleted(dataset);
  if (version) return version;
  throw new UnionyardError(
    'not_found',
    `The newest version file of ${dataset} is missing from ${place.layout.versions(dataset)}.`,
  );
}
