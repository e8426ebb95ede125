import { sum } from '../../jobs/collections.ts';
import { loadLostRows } from '../engine/lost-rows.ts';
import type { Scan, TypedRows } from '../formats/format.ts';
import type { Workbench } from './workbench.ts';

/** A scan's rows, of which those that its piece has lost count as dropped. */
export async function withoutLostRows(
  bench: Workbench,
  { pieces: [piece] }: Scan,
  rows: TypedRows,
): Promise<TypedRows> {
  if (!piece.lost) return rows;
  const lost = await loadLostRows(bench, piece.lost);
  // The merge has numbered the rows that are left once `drop` is applied.
  const dropped = rows.dropped ? sum(piece.drop ?? [], ([first, before]) => before - first) : 0;
  return {
    ...rows,
    from: `SELECT *, row_number() OVER () - 1 AS _place FROM (${rows.from}) WHERE NOT (${rows.dropped ?? 'false'})`,
    dropped: lost.includes('_place'),
    counts: rows.counts.map((counts) => ({ ...counts, filtered: counts.filtered + dropped })),
  };
}
