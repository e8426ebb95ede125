import picomatch from 'picomatch';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { absolute, isRemote, isWithin } from '../../infra/store/location.ts';
import { allSources, type Union } from '../../jobs/definition/job.ts';
import { expandTables } from './expand-tables.ts';

const WILDCARD = /[*?[{]/;

/** Whether a union reads a dataset: by its name, as a table, or by a path that leads into it or to a folder above. */
export async function isSource(catalog: Catalog, dataset: string, union: Union): Promise<boolean> {
  const folder = await catalog.store.realLocation(catalog.layout.dataset(dataset));
  const place = union.in ?? '';
  // The tables of another folder are not looked up, since it may be out of reach.
  const looksElsewhere = (isRemote(place) || place.startsWith('/')) && !(await leadsTo(catalog, place, folder));
  const report = { notices: [], problems: [] };
  const { sources } = looksElsewhere ? union : await expandTables(union, catalog, undefined, report);
  for (const source of allSources(sources)) {
    if (source.dataset === dataset) return true;
    if (source.path !== undefined && (await leadsTo(catalog, source.path, folder))) return true;
  }
  return false;
}

/** `folder` is a real location. It is enough that the path could match a file there. */
async function leadsTo({ store }: Catalog, path: string, folder: string): Promise<boolean> {
  if (isRemote(path) !== isRemote(folder)) return false;
  const segments = absolute(path).split('/');
  const firstWild = segments.findIndex((segment) => WILDCARD.test(segment));
  const fixed = firstWild < 0 ? segments.length : firstWild;
  const written = segments.slice(0, fixed).join('/') || '/';
  const base = await store.realLocation(written).catch(() => written);
  if (isWithin(base, folder)) return true;
  if (!isWithin(folder, base)) return false;

  const below = folder.slice(base.length).split('/').filter(Boolean);
  for (const [at, name] of below.entries()) {
    const pattern = segments[fixed + at];
    if (!pattern || pattern.includes('**')) return true;
    if (pattern !== name && !picomatch.isMatch(name, pattern.replace(/[()!+@|]/g, '\\$&'))) return false;
  }
  return true;
}
