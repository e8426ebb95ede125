import { groupBy, sum } from '../../jobs/collections.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import { comparePartitions, partitionKey } from '../../jobs/records/partition-values.ts';
import { PARTS_PER_PAGE, type PartitionPage, type PartPage, type PartQuery } from '../../jobs/records/stored-parts.ts';
import type { Version } from '../../jobs/records/version.ts';
import type { Catalog } from './catalog.ts';

const CURSOR = /^(\d+):(\d+)$/;

async function currentVersion(catalog: Catalog, dataset: string): Promise<Version> {
  const version = await catalog.current(dataset);
  if (version) return version;
  if ((await catalog.looseFiles(dataset)).length === 0) throw await catalog.missing(dataset);
  throw new UnionyardError('not_found', `${dataset} has no parts: only a dataset that a job published does.`);
}

/** A cursor names its version, so that the pages of one list never mix the parts of two. */
function pageOf<T>(all: T[], version: number, { cursor = `${version}:0`, limit = PARTS_PER_PAGE }: PartQuery) {
  const [, ofVersion, place] = CURSOR.exec(cursor) ?? [];
  if (place === undefined) throw new UnionyardError('usage', '"cursor" must be the "next" of the previous page.');
  if (Number(ofVersion) !== version)
    throw new UnionyardError('overtaken', `Version ${version} has been published since the first page. Start again.`);
  const end = Number(place) + limit;
  return {
    items: all.slice(Number(place), end),
    paging: { version, total: all.length, next: end < all.length ? `${version}:${end}` : null },
  };
}

/** The parts of a dataset's current version, in row order. */
export async function storedParts(catalog: Catalog, dataset: string, query: PartQuery): Promise<PartPage> {
  const { parts, number } = await currentVersion(catalog, dataset);
  const { items, paging } = pageOf(parts, number, query);
  return { parts: items.map(({ name, rows, bytes }) => ({ name, rows, bytes })), ...paging };
}

/** The partition folders of a dataset's current version, by their values. */
export async function storedPartitions(catalog: Catalog, dataset: string, query: PartQuery): Promise<PartitionPage> {
  const { parts, number, columns, output } = await currentVersion(catalog, dataset);
  const by = (output.partitionBy ?? []).map((name) => must(columns.find((column) => column.name === name)));
  const inFolders = parts.filter((part) => part.partitionValues);
  const folders = [...groupBy(inFolders, (part) => partitionKey(part.partitionValues)).values()];
  folders.sort(([a], [b]) => comparePartitions(must(a.partitionValues), must(b.partitionValues), by));
  const { items, paging } = pageOf(folders, number, query);
  const partitions = items.map((own) => ({
    values: by.map(({ name }) => own[0].partitionValues?.[name] ?? null),
    parts: own.length,
    rows: sum(own, (part) => part.rows),
    bytes: sum(own, (part) => part.bytes),
  }));
  return { partitions, ...paging };
}
