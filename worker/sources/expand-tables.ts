import type { Catalog } from '../../infra/catalog/catalog.ts';
import { DATA_FILE } from '../../infra/catalog/import-file.ts';
import { absolute, isRemote, isWithin, nameOf, relativeTo } from '../../infra/store/location.ts';
import { byText, groupBy } from '../../jobs/collections.ts';
import { allSources, type Union } from '../../jobs/definition/job.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { listed, quoted, suggestion } from '../../jobs/wording.ts';
import { isLitterFolder, isSystemLitter } from './litter.ts';
import { reachOf } from './reach.ts';
import type { Report } from './resolve.ts';

interface Table {
  name: string;
  /** Every way to refer to it. */
  aliases: string[];
  source: Pick<Source, 'dataset' | 'path'>;
}

export async function tablesIn(
  place: string | undefined,
  catalog: Catalog,
  roots: string[] | undefined,
): Promise<Table[]> {
  if (place === undefined || !(place.startsWith('/') || isRemote(place))) {
    const prefix = place?.split('/') ?? [];
    if (prefix.some((segment) => /^[._]|^$/.test(segment)))
      throw new UnionyardError(
        'invalid_job',
        `"in" must be a workspace, a workspace/collection, or the absolute path of a folder, not ${quoted(place ?? '')}.`,
      );
    return (await catalog.list(prefix)).map(({ name: dataset }) => {
      const endings = [0, 1, 2].map((from) => dataset.split('/').slice(from));
      return {
        name: nameOf(dataset),
        aliases: endings.flatMap((ending) => [ending.join('/'), ending.join('.')]),
        source: { dataset },
      };
    });
  }
  const folder = absolute(place);
  await (await reachOf(catalog, roots))(folder);
  // Above its collections, the store's folders are no tables, but the datasets below them are.
  const below = isWithin(folder, catalog.layout.root) ? relativeTo(catalog.layout.root, folder) : undefined;
  if (below?.includes('/') === false) return tablesIn(below || undefined, catalog, roots);
  const files = (await catalog.store.list(folder, { depth: 1 }))
    .map((entry) => nameOf(entry.location))
    .filter((name) => DATA_FILE.test(name) && !isSystemLitter(name));
  const folders = (await catalog.store.folders(folder)).filter((name) => !isLitterFolder(name));
  return [...files, ...folders].map((entry) => ({
    name: entry.replace(DATA_FILE, ''),
    aliases: [entry, entry.replace(DATA_FILE, '')],
    source: { path: `${folder}/${entry}` },
  }));
}

/** Whether a name fits a pattern in which * stands for anything. */
function fits(name: string, pattern: string): boolean {
  const [head = '', ...pieces] = pattern.split('*');
  const tail = pieces.pop() ?? '';
  let at = name.startsWith(head) ? head.length : -1;
  for (const piece of pieces) at = at < 0 || !name.includes(piece, at) ? -1 : name.indexOf(piece, at) + piece.length;
  return at >= 0 && name.slice(at).endsWith(tail);
}

export const namesTables = (union: Union): boolean =>
  allSources(union.sources).some((source) => source.table !== undefined);

/** Replaces each `table` source by the datasets or paths that its name stands for now. */
export async function expandTables<T extends Union>(
  union: T,
  catalog: Catalog,
  roots: string[] | undefined,
  report: Report,
  output?: string,
): Promise<T> {
  if (!namesTables(union)) return union;
  return expandAmong(union, await tablesIn(union.in, catalog, roots), report, output);
}

export function expandAmong<T extends Union>(union: T, present: Table[], report: Report, output?: string): T {
  const written = [output, union.errorsInto, (union as { target?: { dataset: string } }).target?.dataset];
  const tables = present.toSorted((a, b) => byText(a.name, b.name));
  const where = union.in ?? 'the store';

  const expand = ({ table, ...source }: Source): Source => {
    if (table === undefined) return source.sources ? { ...source, sources: source.sources.map(expand) } : source;
    const wild = table.includes('*');
    // A pattern never takes in what the job itself writes.
    const named = (name: string) =>
      tables.filter((each) =>
        wild
          ? fits(each.name, name) && !written.includes(each.source.dataset ?? each.source.path)
          : each.aliases.includes(name),
      );
    // In `index.main`, the first word is a kind of dataset, which means nothing here.
    const found = named(table).length > 0 ? named(table) : named(table.replace(/^[^.]*\./, ''));
    const twins = [...groupBy(found, (each) => each.name).values()].find((group) => group.length > 1);
    if (twins)
      report.problems.push(
        new UnionyardError(
          'not_found',
          `${quoted(twins[0].name)} could be ${listed(twins.map((each) => each.source.dataset ?? each.source.path ?? ''))}. Name one in full, or narrow "in".`,
        ),
      );
    if (found.length === 0) {
      const missing = `There is no table ${quoted(table)} in ${where}.`;
      if (source.optional) report.notices.push(diagnostic('optional_table_missing', `${missing} It is optional.`));
      else
        report.problems.push(
          new UnionyardError(
            'not_found',
            missing +
              suggestion(
                table,
                tables.map((each) => each.name),
              ),
          ),
        );
    }
    const { csv, optional, minFiles, fromPath, sheet, ...shape } = source;
    const sources = found.map((each) => ({
      ...each.source,
      name: each.name,
      csv,
      optional,
      minFiles,
      fromPath,
      sheet,
    }));
    if (found.length === 0) return { ...shape, name: source.name ?? table, rows: [] };
    return wild ? { ...shape, sources } : { ...sources[0], ...shape };
  };
  const expanded = { ...union, sources: union.sources.map(expand) };
  if (
    report.problems.length === 0 &&
    allSources(expanded.sources).every((source) => source.sources || source.rows?.length === 0)
  ) {
    report.problems.push(
      new UnionyardError('not_found', `None of the tables is in ${where}, so there is nothing to union.`),
    );
  }
  return expanded;
}
