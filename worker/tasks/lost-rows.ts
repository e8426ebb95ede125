import { sum } from '../../jobs/collections.ts';
import { COUNTED } from '../../jobs/plan/selection.ts';
import { loadLostRows } from '../engine/lost-rows.ts';
import type { Scan, TypedRows } from '../formats/format.ts';
import { formatOf } from '../formats/registry.ts';
import type { Workbench } from './workbench.ts';

const withFiltered = ({ counts }: TypedRows, rows: number) =>
  counts.map((own) => ({ ...own, filtered: own.filtered + rows }));

/** A scan's rows, of which those that its piece has lost count as filtered. */
export async function readWithoutLostRows(bench: Workbench, scan: Scan): Promise<TypedRows> {
  const [piece] = scan.pieces;
  const format = formatOf(piece.file);
  if (!piece.lost) return format.read(bench, scan);
  const lost = await loadLostRows(bench, piece.lost);

  // No message will name one of these rows by its number. So the engine may skip the lost ones as it decodes.
  if (scan.stream.source === COUNTED && format.splicing && !piece.drop) {
    const rows = await format.read(bench, { ...scan, numbered: true });
    const from = `SELECT * FROM (${rows.from}) WHERE NOT (${lost.includes('_number')})`;
    return { ...rows, from, counts: withFiltered(rows, piece.lost.rows) };
  }

  const rows = await format.read(bench, scan);
  // The merge has numbered the rows that are left once `drop` is applied.
  const dropped = rows.dropped ? sum(piece.drop ?? [], ([first, before]) => before - first) : 0;
  return {
    ...rows,
    from: `SELECT *, row_number() OVER () - 1 AS _place FROM (${rows.from}) WHERE NOT (${rows.dropped ?? 'false'})`,
    dropped: lost.includes('_place'),
    counts: withFiltered(rows, dropped),
  };
}
