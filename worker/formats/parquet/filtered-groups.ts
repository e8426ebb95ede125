import { rm } from 'node:fs/promises';
import { sum } from '../../../jobs/collections.ts';
import { must } from '../../../jobs/errors.ts';
import { fileScope, keepSql } from '../../engine/scan-sql.ts';
import type { SpliceBench } from '../format.ts';
import { keepsEveryRow } from '../piece-statistics.ts';
import { columnStatistics } from './column-statistics.ts';
import type { RowGroup } from './footer.ts';
import type { GroupLosses } from './group-losses.ts';
import { type GroupSource, groupTable } from './group-table.ts';

/** One row group at a time is the engine's slower way, so at least this share of the rows must be left to copy. */
const LEAST_COPIED = 1 / 3;

/**
 * Adds the rows that filters drop to the losses. Only the row groups are read of which statistics do not prove that all
 * rows are kept. It is false, and reads nothing, if those are too many or too large.
 */
export async function addFilteredRows(
  bench: SpliceBench,
  sources: (GroupSource & { losses: GroupLosses })[],
  isLarge: (group: RowGroup) => boolean,
): Promise<boolean> {
  const unproved: RowGroup[][] = [];
  for (const source of sources) unproved.push(await unprovedGroups(bench, source));
  const allRows = sum(sources, ({ groups }) => rowsIn(groups));
  if (rowsIn(unproved.flat()) > allRows * (1 - LEAST_COPIED) || unproved.flat().some(isLarge)) return false;

  for (const [at, source] of sources.entries()) {
    const { projection } = source.stream;
    const keep = keepSql(projection, fileScope([source.piece]));
    const without = (table: string) => `(SELECT * FROM ${table} WHERE ${keep})`;
    for (const group of must(unproved[at])) {
      const { table, path } = await groupTable(bench, source, group, projection.filters);
      const kept = await bench.engine.count(`SELECT count(*) FROM ${without(table)}`);
      await rm(path, { force: true });
      if (kept < group.rows) source.losses.set(group, { rows: group.rows - kept, without });
    }
  }
  return true;
}

const rowsIn = (groups: RowGroup[]) => sum(groups, ({ rows }) => rows);

async function unprovedGroups({ store }: SpliceBench, { piece, stream, groups }: GroupSource): Promise<RowGroup[]> {
  const { projection } = stream;
  if (projection.filters.length === 0) return [];
  const known = await columnStatistics(store, piece, []);
  return groups.filter((_, at) => !keepsEveryRow(projection, piece, must(known[at])));
}
