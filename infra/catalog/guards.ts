import { randomUUID } from 'node:crypto';
import { unique } from '../../jobs/collections.ts';
import type { Version } from '../../jobs/records/version.ts';
import { getJson, jsonBytes } from '../store/store.ts';
import type { Catalog } from './catalog.ts';

/** Neither Parquet nor CSV: it has no footer, its quote is never closed, and its last letter is not UTF-8. */
const UNREADABLE = Buffer.from('"Unionyard is changing the parts of this dataset. Read it again.\xff\n', 'latin1');

/** Tells the sweep of guards that may lie in a dataset's folder. */
interface GuardNote {
  dataset: string;
  guards: string[];
}

export const isGuard = (name: string): boolean => /^part-(0-)?being-replaced-v\d+\.(parquet|csv)$/.test(name);

/**
 * A listing can come in pages, so one guard sorts before every part and one after. Their names hold the version's
 * number, so that a process that is late with one version cannot remove the guards of the next.
 */
function guardsOf({ number, incoming, outgoing }: Version): string[] {
  const changing = [...incoming.map((part) => part.name), ...outgoing];
  if (changing.length <= 1) return [];
  // When the format changes, a reader's glob may name either.
  const extensions = unique(changing.map((part) => part.slice(part.lastIndexOf('.'))));
  return extensions.flatMap((extension) => [
    `part-0-being-replaced-v${number}${extension}`,
    `part-being-replaced-v${number}${extension}`,
  ]);
}

function removeGuards({ store, layout }: Catalog, { dataset, guards }: GuardNote): Promise<void> {
  return store.remove(guards.map((guard) => layout.part(dataset, guard)));
}

/**
 * Keeps other tools from reading the folder while `moveParts` takes it from one version to the next. If that fails, the
 * guards stay, since the folder may show neither. Once it has succeeded anywhere, all that others still do for this
 * version changes nothing, so the first to finish removes the guards for all.
 */
export async function whileGuarded(
  catalog: Catalog,
  dataset: string,
  version: Version,
  moveParts: () => Promise<void>,
): Promise<void> {
  const { store, layout } = catalog;
  const note: GuardNote = { dataset, guards: guardsOf(version) };
  if (note.guards.length === 0) return moveParts();

  // Each process has a note of its own: it may place the guards after another has finished, and then die.
  const noteLocation = `${layout.guardNotes}/${randomUUID()}.json`;
  await store.put(noteLocation, jsonBytes(note));
  await Promise.all(note.guards.map((guard) => store.put(layout.part(dataset, guard), UNREADABLE)));
  await moveParts();
  await removeGuards(catalog, note);
  await store.remove([noteLocation]);
}

/**
 * Settles the versions that were left half settled, and removes their guards. A note stays until `expiredBefore` passes
 * it, because its writer may only be slow, and have yet to place them.
 */
export async function sweepGuards(catalog: Catalog, expiredBefore: number): Promise<void> {
  const { store, layout } = catalog;
  const failures: unknown[] = [];
  for (const { location, modifiedAt } of await store.list(layout.guardNotes, { depth: 1 })) {
    try {
      const note = await getJson<GuardNote>(store, location);
      if (!note) continue;
      await catalog.current(note.dataset);
      await removeGuards(catalog, note);
      if (modifiedAt < expiredBefore) await store.remove([location]);
    } catch (error) {
      // One dataset that cannot be settled must not keep the others guarded.
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}
