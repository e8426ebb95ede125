import { randomBytes } from 'node:crypto';
import { sum } from '../../jobs/collections.ts';
import type { Version } from '../../jobs/records/version.ts';
import { nameOf } from '../store/location.ts';
import type { Place } from './layout.ts';
import { type Manifest, type Spanned, type StoredVersion, withSpans } from './long-lists.ts';

// A version uses the manifests of the one before it, and adds at most one. That is written before the commit, under a
// name of its own, so a run that loses a race or dies leaves only a file that nothing refers to.

/** A version as small as this needs no manifest, and a manifest as small as this is not worth a request of its own. */
const SMALL_BYTES = 16 * 1024;

const bytesOf = (lines: Iterable<string>) => sum([...lines], (line) => line.length + 1);
const numberOf = (manifest: string) => Number.parseInt(manifest, 10);
const newName = (number: number) => `${number}-${randomBytes(8).toString('hex')}.jsonl`;

/** Nothing if one of them is gone. */
export async function readManifests(
  { store, layout }: Place,
  dataset: string,
  names: string[] = [],
): Promise<Manifest[] | undefined> {
  const files = await Promise.all(names.map((name) => store.get(layout.manifest(dataset, name))));
  const manifests = names.map((name, at) => ({ name, lines: files[at]?.toString().split('\n').slice(0, -1) ?? [] }));
  return files.includes(undefined) ? undefined : manifests;
}

/**
 * The manifests that stay as they are; what is used of the others moves to the new one. Each that stays is more than
 * twice the size of the next, so there are few, and a line is written again only when its manifest grows by half.
 */
function staying(manifests: Manifest[], { used, added }: Spanned): Manifest[] {
  const usedBytes = ({ name }: Manifest) => bytesOf(used.get(name) ?? []);
  const isMostlyUsed = (manifest: Manifest) => 2 * usedBytes(manifest) >= bytesOf(manifest.lines);
  const kept = manifests.filter(isMostlyUsed);
  const wasteful = manifests.filter((manifest) => !kept.includes(manifest));
  let newBytes = bytesOf(added) + sum(wasteful, usedBytes);
  for (const last of kept.toReversed()) {
    if (newBytes === 0 || bytesOf(last.lines) > Math.max(SMALL_BYTES, 2 * newBytes)) break;
    newBytes += usedBytes(last);
    kept.pop();
  }
  return kept;
}

/** Writes what the earlier manifests lack of a version's long lists, and gives what its version file is to hold. */
export async function writeManifest(
  { store, layout }: Place,
  dataset: string,
  version: Version,
  earlier: Manifest[],
): Promise<StoredVersion> {
  if (JSON.stringify([version.parts, version.batches, version.checked]).length <= SMALL_BYTES) return version;
  const name = newName(version.number);
  const trial = withSpans(version, earlier, name);
  const kept = staying(earlier, trial);
  const spanned = kept.length === earlier.length ? trial : withSpans(version, kept, name);
  if (spanned.added.length > 0)
    await store.put(layout.manifest(dataset, name), Buffer.from(`${spanned.added.join('\n')}\n`));
  return spanned.version;
}

/** Removes those that no version needs from this one on. A manifest that a version has dropped is never taken up again. */
export async function removeManifestsBefore(
  { store, layout }: Place,
  dataset: string,
  { number, manifests = [] }: StoredVersion,
): Promise<void> {
  const files = await store.list(layout.manifests(dataset), { depth: 1 });
  const isUnused = (name: string) => numberOf(name) <= number && !manifests.includes(name);
  await store.remove(files.map(({ location }) => location).filter((location) => isUnused(nameOf(location))));
}
