import { UnionyardError } from '../../jobs/errors.ts';
import {
  COMPRESSION_FEATURE,
  DELETION_FEATURE,
  DELTA_FEATURE,
  KEY_FEATURE,
  PARTITION_FEATURE,
  VERSION_FORMAT,
  type Version,
  type VersionStub,
} from '../../jobs/records/version.ts';
import { listed } from '../../jobs/wording.ts';
import { getJson, jsonBytes } from '../store/store.ts';
import type { Place } from './layout.ts';
import { type StoredVersion, withItems } from './long-lists.ts';
import { readManifests, writeManifest } from './manifests.ts';

/** What a version may name under `requires`. */
const KNOWN_FEATURES: string[] = [DELETION_FEATURE, KEY_FEATURE, COMPRESSION_FEATURE, DELTA_FEATURE, PARTITION_FEATURE];

/** It has not been emptied. `isKept` asks the same of a version whose manifests have been read. */
export const isWhole = (file: VersionStub | undefined): file is StoredVersion => file !== undefined && 'parts' in file;

export const isTombstone = (file: VersionStub | undefined): boolean =>
  isWhole(file) && Boolean(file.requires?.includes(DELETION_FEATURE));

/** A version's file alone, without what its manifests hold. */
export async function readVersionFile(
  { store, layout }: Place,
  dataset: string,
  number: number,
): Promise<VersionStub | undefined> {
  const file = await getJson<VersionStub>(store, layout.version(dataset, number));
  const tooNew = (why: string) =>
    new UnionyardError('refused', `Version ${number} of ${dataset} ${why}. Upgrade Unionyard.`);
  if (file && file.format > VERSION_FORMAT)
    throw tooNew(`has format ${file.format}, and this Unionyard reads up to format ${VERSION_FORMAT}`);
  const unknown = (isWhole(file) ? (file.requires ?? []) : []).filter((feature) => !KNOWN_FEATURES.includes(feature));
  if (unknown.length > 0) throw tooNew(`requires ${listed(unknown)}, which this Unionyard does not know`);
  return file;
}

/** A version with all its lists, if it is still kept. */
export async function readVersion(place: Place, dataset: string, number: number): Promise<VersionStub | undefined> {
  const file = await readVersionFile(place, dataset, number);
  if (!isWhole(file) || isTombstone(file)) return file;
  const manifests = await readManifests(place, dataset, file.manifests);
  if (manifests) return withItems(file, manifests);

  // A version is emptied before its manifests go, which may have happened since it was read.
  const since = await readVersionFile(place, dataset, number);
  if (!isWhole(since)) return since;
  throw new UnionyardError(
    'not_found',
    `Version ${number} of ${dataset} needs ${listed(file.manifests ?? [])} in ${place.layout.manifests(dataset)}, and not all are there. Put them back from a copy of the store.`,
  );
}

/** The bytes of a new version's file. The manifest that they refer to is in the store when this returns. */
export async function prepareVersionFile(place: Place, dataset: string, version: Version): Promise<Buffer> {
  const before = version.number > 1 ? await readVersionFile(place, dataset, version.number - 1) : undefined;
  if (version.number > 1 && (!before || isTombstone(before)))
    throw new UnionyardError('overtaken', `${dataset} was deleted in the meantime.`);
  const earlier = isWhole(before) ? await readManifests(place, dataset, before.manifests) : undefined;
  return jsonBytes(await writeManifest(place, dataset, { ...version, format: VERSION_FORMAT }, earlier ?? []));
}

/** Empties a version that is no longer kept. Its file stays, so that its number stays taken. */
export async function emptyVersionFile({ store, layout }: Place, dataset: string, file: VersionStub): Promise<void> {
  const { format, number, run, plan, job, createdAt, rows, restoredFrom } = file;
  const outcome = { ...file.outcome, loaded: undefined };
  const stub: VersionStub = { format, number, run, plan, job, createdAt, rows, outcome, restoredFrom };
  await store.put(layout.version(dataset, number), jsonBytes(stub));
}

/** Another run has taken the version's number. The run starts over, and users see this only if that keeps happening. */
export const overtaken = (dataset: string): UnionyardError =>
  new UnionyardError('overtaken', `Other runs keep publishing ${dataset} first.`);
