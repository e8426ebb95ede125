import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { groupBy, unique } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { jsonBytes, type Resent } from '../store/store.ts';
import { extensionOfPart, folderOfPart, type Place, SUCCESS } from './layout.ts';
import type { StoredVersion } from './long-lists.ts';

/** Neither Parquet nor CSV: it has no footer, its quote is never closed, and its last letter is not UTF-8. */
const UNREADABLE = Buffer.from('"Unionyard is changing the parts of this dataset. Read it again.\xff\n', 'latin1');

/** Tells the sweep that guards may lie in a dataset's folder, and that its `_SUCCESS` may be missing. */
export interface GuardNote {
  dataset: string;
  guards: string[];
}

export const isGuard = (name: string): boolean => /^part-(0-)?being-replaced-v\d+\.[a-z.]+$/.test(name);

/**
 * A listing can come in pages, so one guard sorts before every part and one after. Their names hold the version's
 * number, so that a process that is late with one version cannot remove the guards of the next. A reader of a
 * partitioned dataset may list only some of its folders, so each that changes is guarded too.
 */
function guardsOf({ number, incoming, outgoing }: StoredVersion): string[] {
  const changing = [...incoming.map((part) => part.name), ...outgoing];
  if (changing.length <= 1) return [];
  const byFolder = [['', changing] as const, ...groupBy(changing, folderOfPart)];
  const guards = byFolder.flatMap(([folder, parts]) => {
    const stems = ['part-0-being-replaced', ...(parts.length > 1 ? ['part-being-replaced'] : [])];
    // When the format changes, a reader's glob may name either.
    const extensions = unique(parts.map(extensionOfPart));
    return extensions.flatMap((extension) => stems.map((stem) => `${folder}${stem}-v${number}${extension}`));
  });
  return unique(guards);
}

async function placeGuards({ store, layout }: Place, { dataset, guards }: GuardNote, resent: Resent): Promise<void> {
  await store.remove([layout.part(dataset, SUCCESS)], undefined, resent);
  const [outer, inner] = [guards.filter((guard) => !folderOfPart(guard)), guards.filter(folderOfPart)];
  await Promise.all(outer.map((guard) => store.put(layout.part(dataset, guard), UNREADABLE, resent)));
  // On a disk, a copy is only a link. If the original has gone, another process has finished the work.
  const original = layout.part(dataset, must(outer[0]));
  await pLimit(16).map(inner, (guard) => store.copy(original, layout.part(dataset, guard), resent));
}

export function removeGuards({ store, layout }: Place, { dataset, guards }: GuardNote): Promise<void> {
  return store.remove(
    guards.map((guard) => layout.part(dataset, guard)),
    layout.dataset(dataset),
  );
}

export function markSuccess({ store, layout }: Place, dataset: string): Promise<void> {
  return store.put(layout.part(dataset, SUCCESS), Buffer.alloc(0));
}

/**
 * Keeps other tools from reading the folder while `moveParts` takes it from one version to the next. If that fails, the
 * guards stay, since the folder may show neither. Once it has succeeded anywhere, all that others still do for this
 * version changes nothing, so the first to finish removes the guards for all.
 */
export async function whileGuarded(
  place: Place,
  dataset: string,
  version: StoredVersion,
  moveParts: () => Promise<void>,
): Promise<void> {
  const { store, layout } = place;
  const note: GuardNote = { dataset, guards: guardsOf(version) };
  if (note.guards.length === 0) {
    await moveParts();
    return markSuccess(place, dataset);
  }

  // Each process has a note of its own: it may place the guards after another has finished, and then die.
  const noteLocation = `${layout.guardNotes}/${randomUUID()}.json`;
  await store.put(noteLocation, jsonBytes(note));
  let mayLandLate = false;
  await placeGuards(place, note, () => {
    mayLandLate = true;
  });
  await moveParts();
  await removeGuards(place, note);
  await markSuccess(place, dataset);
  if (!mayLandLate) await store.remove([noteLocation]);
}
