import { getJson, jsonBytes } from '../store/store.ts';
import { digestOf } from './digest.ts';
import type { Place } from './layout.ts';

// A run that only sets a file aside publishes no version of its target. So where to look for such files is noted beside
// the versions, in a file for each errors dataset, which two jobs can write at once.

export async function noteErrorsDataset({ store, layout }: Place, target: string, dataset: string): Promise<void> {
  await store.put(`${layout.errorsNotes(target)}/${digestOf(dataset)}.json`, jsonBytes({ dataset }));
}

/** The datasets in which files that were meant for this one have been set aside. */
export async function errorsDatasetsOf({ store, layout }: Place, target: string): Promise<string[]> {
  const entries = await store.list(layout.errorsNotes(target), { depth: 1 });
  const notes = await Promise.all(entries.map(({ location }) => getJson<{ dataset: string }>(store, location)));
  return notes.flatMap((note) => note?.dataset ?? []);
}
