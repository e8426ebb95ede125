import type { KeyValue } from '../../../jobs/plan/flow.ts';
import { fixedTextOf } from '../../engine/fixed-values.ts';
import type { Piece } from '../../tasks/streams.ts';
import { chunkPlaces, type Footer, type RowGroup } from './footer.ts';

/** False only if the statistics show that every row has a key. A row without one is a bad row, which only the engine finds. */
export function mayLackKey(keys: KeyValue[], piece: Piece, footer: Footer, groups: RowGroup[]): boolean {
  const places = chunkPlaces(footer.columns);
  return keys.some(({ value }) => {
    const fixed = fixedTextOf(value, piece);
    if (fixed !== undefined) return fixed === null;
    const slot = value.kind === 'read' ? piece.slots[value.column] : undefined;
    // An empty text may become null in another type.
    if (slot?.kind !== 'typed' || (slot.type.kind === 'text' && value.type.kind !== 'text')) return true;
    const leaves = places[slot.at] ?? [];
    return leaves.some((leaf) => groups.some(({ chunks }) => chunks[leaf]?.statistics?.nulls !== 0n));
  });
}
