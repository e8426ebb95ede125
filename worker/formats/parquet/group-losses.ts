import { must } from '../../../jobs/errors.ts';
import { loadLostRows } from '../../engine/lost-rows.ts';
import { rankAmong } from '../../engine/sql.ts';
import type { Piece } from '../../tasks/streams.ts';
import type { SpliceBench } from '../format.ts';
import type { RowGroup } from './footer.ts';

/** The row groups that lose rows: how many, and how to leave them out of a table of that group alone. */
export type GroupLosses = Map<RowGroup, { rows: number; without(table: string): string }>;

export async function lossesOf(bench: SpliceBench, piece: Piece, groups: RowGroup[]): Promise<GroupLosses> {
  const losses: GroupLosses = new Map();
  if (!piece.lost) return losses;
  const lost = await loadLostRows(bench, piece.lost);
  const starts = [0];
  for (const { rows } of groups) starts.push(must(starts.at(-1)) + rows);
  const place = rankAmong('_row', starts.slice(1).map(String));
  const counts = await bench.engine.rows(`SELECT ${place}, count(*) FROM ${lost.table} GROUP BY 1`);
  const listedIn = new Map(counts.map(([at, rows]) => [Number(at), Number(rows)]));
  for (const [at, group] of groups.entries()) {
    const listed = listedIn.get(at) ?? 0;
    const rows = piece.lost.listed === 'lost' ? listed : group.rows - listed;
    if (rows === 0) continue;
    const numbered = (table: string) => `SELECT *, ${starts[at]} + row_number() OVER () - 1 AS _place FROM ${table}`;
    const without = (table: string) => `(SELECT * FROM (${numbered(table)}) WHERE NOT (${lost.includes('_place')}))`;
    losses.set(group, { rows, without });
  }
  return losses;
}
