import picomatch from 'picomatch';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { absolute, isRemote, isWithin } from '../../infra/store/location.ts';
import { WILDCARD, withoutExtendedGlobs } from '../../infra/store/path-glob.ts';
import { unique } from '../../jobs/collections.ts';
import { allSources, type Union } from '../../jobs/definition/job.ts';
import type { Inputs } from '../../jobs/records/lineage.ts';
import { expandAmong, namesTables, tablesIn } from './expand-tables.ts';

/** A path as the real location of its start, and the segments from its first wildcard on. */
interface Pattern {
  base: string;
  rest: string[];
}

/**
 * Finds the datasets that a union reads: by name, as a table, or by a path that leads into one of `datasets` or to a
 * folder above. It asks the store about each place once, however many unions it is given.
 */
export function inputFinder(catalog: Catalog, datasets: string[]): (union: Union) => Promise<Inputs> {
  const realLocation = memoized((place: string) => catalog.store.realLocation(place).catch(() => place));
  const tablesOf = memoized((place: string | undefined) => tablesIn(place, catalog, undefined));

  async function reachedBy(path: string): Promise<string[]> {
    const segments = absolute(path).split('/');
    const firstWild = segments.findIndex((segment) => WILDCARD.test(segment));
    const fixed = firstWild < 0 ? segments.length : firstWild;
    if (isRemote(path) !== isRemote(catalog.layout.root)) return [];
    const pattern = {
      base: await realLocation(segments.slice(0, fixed).join('/') || '/'),
      rest: segments.slice(fixed),
    };
    const reached: string[] = [];
    for (const dataset of datasets) {
      if (leadsTo(pattern, await realLocation(catalog.layout.dataset(dataset)))) reached.push(dataset);
    }
    return reached;
  }

  async function expanded(union: Union): Promise<Union> {
    if (!namesTables(union)) return union;
    const place = union.in ?? '';
    // The tables of another folder are not looked up, since it may be out of reach.
    if ((isRemote(place) || place.startsWith('/')) && (await reachedBy(place)).length === 0) return union;
    return expandAmong(union, await tablesOf(union.in), { notices: [], problems: [] });
  }

  return async (union) => {
    const reads: string[] = [];
    const paths: string[] = [];
    for (const { dataset, path, table } of allSources((await expanded(union)).sources)) {
      if (dataset !== undefined) reads.push(dataset);
      if (table !== undefined) paths.push(`${union.in}/${table}`);
      if (path === undefined) continue;
      const reached = await reachedBy(path);
      if (reached.length === 0) paths.push(path);
      reads.push(...reached);
    }
    return { reads: unique(reads), paths: unique(paths) };
  };
}

function memoized<K, V>(look: (key: K) => Promise<V>): (key: K) => Promise<V> {
  const known = new Map<K, Promise<V>>();
  return (key) => {
    const value = known.get(key) ?? look(key);
    known.set(key, value);
    return value;
  };
}

/** `folder` is a real location. It is enough that the path could match a file there. */
function leadsTo({ base, rest }: Pattern, folder: string): boolean {
  if (isWithin(base, folder)) return true;
  if (!isWithin(folder, base)) return false;

  const below = folder.slice(base.length).split('/').filter(Boolean);
  for (const [at, name] of below.entries()) {
    const pattern = rest[at];
    if (!pattern || pattern.includes('**')) return true;
    if (pattern !== name && !picomatch.isMatch(name, withoutExtendedGlobs(pattern))) return false;
  }
  return true;
}
