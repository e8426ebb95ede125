import pLimit from 'p-limit';
import { type Diagnostic, diagnostic } from '../../jobs/diagnostics.ts';
import { explain, UnionyardError } from '../../jobs/errors.ts';
import type { VersionStub } from '../../jobs/records/version.ts';
import { getJson, jsonBytes } from '../store/store.ts';
import type { Place } from './layout.ts';
import type { StoredVersion } from './long-lists.ts';
import { removeManifestsBefore } from './manifests.ts';
import { emptyVersionFile, isWhole, readVersionFile } from './version-files.ts';

// The history holds the parts that only earlier versions need. What the store refuses there never stops a new version.
// It is written down beside that version instead, as a notice for its run and for whoever asks for an earlier one.

/** The reason of a failure that trying again would not mend. Any other is thrown again. */
function permanentReason(cause: unknown): string {
  const error = explain(cause);
  if (error.code !== 'misconfigured') throw cause;
  return error.message;
}

/** The first notice stands. A process that may not write fails here, before it has changed the dataset's folder. */
async function note({ store, layout }: Place, dataset: string, number: number, notice: Diagnostic): Promise<void> {
  await store.create(layout.historyNote(dataset, number), jsonBytes(notice));
}

export async function historyNotice(
  { store, layout }: Place,
  dataset: string,
  number: number,
): Promise<Diagnostic | undefined> {
  return number > 1 ? getJson<Diagnostic>(store, layout.historyNote(dataset, number)) : undefined;
}

export async function keepOutgoing(place: Place, dataset: string, version: StoredVersion): Promise<void> {
  const { store, layout } = place;
  if (version.keepVersions <= 1) return;
  const keep = async (part: string) => {
    try {
      await store.copy(layout.part(dataset, part), layout.history(dataset, part));
    } catch (cause) {
      const words = `Version ${version.number} of ${dataset} replaced a part that could not be kept, so the versions that held it cannot be restored. ${permanentReason(cause)}`;
      await note(place, dataset, version.number, diagnostic('history_not_kept', words));
    }
  };
  const limit = pLimit(8);
  await limit.map(version.outgoing, keep).finally(() => limit.clearQueue());
}

/** The parts that these versions replaced and could not keep, each with the notice that says why. */
export async function unkeptParts(place: Place, dataset: string, numbers: number[]): Promise<Map<string, Diagnostic>> {
  const { store, layout } = place;
  const unkept = new Map<string, Diagnostic>();
  await pLimit(8).map(numbers, async (number) => {
    const notice = await historyNotice(place, dataset, number);
    if (notice?.code !== 'history_not_kept') return;
    const version = await readVersionFile(place, dataset, number);
    await pLimit(8).map(isWhole(version) ? version.outgoing : [], async (part) => {
      if (!(await store.stat(layout.history(dataset, part)))) unkept.set(part, notice);
    });
  });
  return unkept;
}

/** Refuses an earlier version of which a part could not be kept. */
export async function checkKept(
  place: Place,
  dataset: string,
  version: { number: number; parts: { name: string }[] },
  newest: VersionStub,
): Promise<void> {
  const later = Array.from({ length: newest.number - version.number }, (_, at) => newest.number - at);
  const unkept = await unkeptParts(place, dataset, later);
  const notice = version.parts.map((part) => unkept.get(part.name)).find(Boolean);
  if (!notice) return;
  const words = `Version ${version.number} of ${dataset} is no longer kept. ${notice.message}`;
  throw new UnionyardError('not_found', diagnostic('version_not_kept', words));
}

/** What is refused here is tried again with the next version. */
export async function trimHistory(place: Place, dataset: string, newest: StoredVersion): Promise<void> {
  try {
    await forgetOldVersions(place, dataset, newest);
  } catch (cause) {
    const words = `The old versions of ${dataset} could not be removed, and still take up space. ${permanentReason(cause)}`;
    await note(place, dataset, newest.number, diagnostic('history_not_removed', words));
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
