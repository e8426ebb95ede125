import type { Catalog } from '../../infra/catalog/catalog.ts';
import { OWN_FOLDER } from '../../infra/catalog/layout.ts';
import { checkPartsAreThere } from '../../infra/catalog/lost-parts.ts';
import { LOG_FOLDER } from '../../infra/delta/actions.ts';
import { isRemote, isWithin, nameOf, relativeTo } from '../../infra/store/location.ts';
import { WILDCARD } from '../../infra/store/path-glob.ts';
import type { Store } from '../../infra/store/store.ts';
import { byText, groupBy } from '../../jobs/collections.ts';
import { type Diagnostic, diagnostic } from '../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import type { Version } from '../../jobs/records/version.ts';
import { globFor, matcherOf, namesFiles, passedOver, type Role, refuseForeign, roleOf } from './file-roles.ts';
import { isLitterFolder } from './litter.ts';
import { markerTest } from './markers.ts';
import type { CheckReach } from './reach.ts';
import { type Found, publishedAs } from './resolved-file.ts';
import { TableFolders } from './table-folders.ts';

export interface Finding {
  /** The folder that the path names, or the one above its first wildcard. */
  base: string;
  files: Found[];
  notices: Diagnostic[];
}

/** The files that a file, folder or glob stands for, in name order. `guard` sees each place before it is read. */
export async function findFiles(
  catalog: Catalog,
  path: string,
  guard: CheckReach,
  tables = new TableFolders(catalog.store),
  marker?: string,
): Promise<Finding> {
  const { store } = catalog;
  const { base, parent, pattern } = await splitAtWildcard(store, path, guard);
  const single = pattern.length === 0 ? await store.stat(base) : undefined;
  if (single) {
    const part = (await publishedParts(catalog, base)).parts.find((each) => nameOf(each.location) === nameOf(base));
    return { base: parent, files: [part ?? (await asTableHasIt(single, tables, guard))], notices: [] };
  }

  const depth = namesFiles(pattern) && !path.includes('**') ? pattern.length : undefined;
  const seenFolders = new Set<string>();
  const listing = await store.list(base, {
    depth,
    skipFolder: (name) => isLitterFolder(name) || name === OWN_FOLDER || name === LOG_FOLDER,
    onFolder: (location) => seenFolders.add(location),
  });
  const { folders, parts } = await publishedParts(catalog, base);
  const isMatch = matcherOf(pattern);
  const isMarker = marker === undefined ? () => false : markerTest(marker);
  const loose = listing.filter(({ location }) => !folders.some((folder) => isWithin(location, folder)));
  const matches = [...loose, ...parts].filter(({ location }) => isMatch(relativeTo(base, location)));
  const roleOfFile = ({ location }: Found) => {
    const relative = relativeTo(base, location);
    const role = roleOf(relative, pattern);
    return role === 'foreign' && isMarker(relative) ? 'litter' : role;
  };

  const suspects = matches.filter((file: Found) => !file.published && ['data', 'foreign'].includes(roleOfFile(file)));
  // A table's log gives it away even if none of its files is left.
  const logs = [...seenFolders].filter((folder) => nameOf(folder) === LOG_FOLDER && isMatch(relativeTo(base, folder)));
  const foreignLogs = logs.filter((log) => !folders.some((folder) => isWithin(log, folder)));
  const search = { base, files: [...suspects.map((file) => file.location), ...foreignLogs], folders: seenFolders };
  const delta = await tables.find(search, guard);
  const isInTable = (file: Found) => !file.published && delta.folders.some((folder) => isWithin(file.location, folder));
  const byRole = groupBy<Found, Role>(
    matches.filter((file) => !isInTable(file)),
    roleOfFile,
  );
  const ofTables = delta.files.filter(({ location, size }) => size === 0 || isMatch(relativeTo(delta.base, location)));
  const files = [...(byRole.get('data') ?? []), ...ofTables];
  await checkListed(catalog, files, listing);
  const namesOf = (role: Role) =>
    (byRole.get(role) ?? []).map(({ location }) => relativeTo(base, location)).sort(byText);
  const [foreign, marked, unfinished] = [namesOf('foreign'), namesOf('marked'), namesOf('unfinished')];
  // Not even the name of a file is told, if a link has led out of reach.
  for (const relative of [...foreign, ...marked, ...unfinished]) await guard(`${base}/${relative}`);

  if (byRole.has('guard'))
    throw new UnionyardError(
      'input_changed',
      `${base} holds a dataset of another store, whose parts are being replaced. Try again.`,
    );
  refuseForeign(base, foreign, `Move it away, or name the files to read with a glob such as ${globFor(base, files)}.`);
  const notices = passedOver(base, unfinished, marked);
  const order = new Map<Found, number>([...parts, ...ofTables].map((file, at) => [file, at]));
  const folderOf = (file: Found) =>
    file.table?.folder ?? must(folders.find((folder) => isWithin(file.location, folder)));
  const sortKey = (file: Found) =>
    order.has(file) ? `${folderOf(file)}/${String(order.get(file)).padStart(9, '0')}` : file.location;
  return { base: delta.base, files: files.sort((a, b) => byText(sortKey(a), sortKey(b))), notices };
}

/** The place that a path names or searches, and the segments from its first wildcard on. */
async function splitAtWildcard(store: Store, path: string, guard: CheckReach) {
  const segments = path.split('/');
  // A name that exists is taken literally, whatever brackets it holds.
  let fixed = segments.length;
  for (let at = segments.length - 1; at >= (isRemote(path) ? 3 : 1); at--)
    if (WILDCARD.test(segments[at] ?? '')) fixed = at;
  const prefix = (length: number) => segments.slice(0, length).join('/') || '/';
  await guard(prefix(fixed));
  const exists = async (location: string) =>
    Boolean(await store.stat(location)) ||
    (await store.list(location, { depth: 1 })).length + (await store.folders(location)).length > 0;
  while (fixed < segments.length && (!WILDCARD.test(segments[fixed] ?? '') || (await exists(prefix(fixed + 1)))))
    fixed++;
  const base = prefix(fixed);
  await guard(base);

  return { base, parent: prefix(fixed - 1), pattern: segments.slice(fixed) };
}

/** A file that is named alone, with what the log says of it if it lies in a Delta table. */
async function asTableHasIt(file: Found, tables: TableFolders, guard: CheckReach): Promise<Found> {
  const { location } = file;
  const { folders, files } = await tables.find({ base: location, files: [location], folders: new Set() }, guard);
  const found = folders.length === 0 ? file : files[0];
  if (found) return found;
  const words = `${location} lies in a Delta table, whose current rows it does not hold. Name the table's folder instead.`;
  throw new UnionyardError('refused', diagnostic('not_in_table', words, { file: location }));
}

/** A part that the listing lacks was either dropped since by a run, or removed by hand. */
async function checkListed(catalog: Catalog, files: Found[], listing: { location: string }[]): Promise<void> {
  const seen = new Set(listing.map(({ location }) => location));
  const doubted = files.flatMap(({ location, published }) =>
    published && !seen.has(location) ? published.dataset : [],
  );
  for (const dataset of new Set(doubted)) {
    const version = await catalog.current(dataset);
    if (version) await checkPartsAreThere(catalog, dataset, version);
  }
}

/** The current parts of the published datasets that a path leads into, or that lie below it. */
async function publishedParts(catalog: Catalog, base: string): Promise<{ folders: string[]; parts: Found[] }> {
  const [real, root] = await Promise.all([
    catalog.store.realLocation(base),
    catalog.store.realLocation(catalog.layout.root),
  ]);
  if (!isWithin(real, root) && !isWithin(root, real)) return { folders: [], parts: [] };
  const prefix = isWithin(root, real) ? [] : relativeTo(root, real).split('/');
  const found = { folders: [] as string[], parts: [] as Found[] };
  for (const dataset of await catalog.published(prefix.slice(0, 3))) {
    const version = await catalog.current(dataset);
    if (!version) continue;
    // As the path spells it, which may be through a link.
    const inside = prefix.slice(3).join('/');
    const outside = base.endsWith(`/${inside}`) ? base.slice(0, -inside.length - 1) : catalog.layout.dataset(dataset);
    const folder = inside ? outside : base + `${root}/${dataset}`.slice(real.length);
    found.folders.push(folder);
    const files = partsOf(catalog, dataset, version, folder);
    found.parts.push(...files.filter(({ location }) => !inside || isWithin(location, `${folder}/${inside}`)));
  }
  return found;
}

/** A version's parts, in the dataset's folder as a source spells it. */
export function partsOf(catalog: Catalog, dataset: string, version: Version, folder: string): Found[] {
  return version.parts.map((part) => ({
    ...catalog.partFile(dataset, part),
    location: `${folder}/${part.name}`,
    published: publishedAs(dataset, version, part),
  }));
}
