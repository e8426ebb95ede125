import type { Store } from '../../infra/store/store.ts';
import { unique } from '../../jobs/collections.ts';
import type { ColumnStatistics } from '../../jobs/expressions/proof.ts';
import { isNever } from '../../jobs/expressions/proof.ts';
import type { Read, Value } from '../../jobs/expressions/value.ts';
import { readsIn } from '../../jobs/expressions/value.ts';
import { sameType } from '../../jobs/types/column-type.ts';
import { fixedTextOf } from '../engine/fixed-values.ts';
import type { StatisticsAt } from '../formats/format.ts';
import { formatOf } from '../formats/registry.ts';
import type { Piece } from './task.ts';

/** The tests that may be false for some row of a piece, as far as can be told without decoding it. */
export async function unproved(store: Store, tests: Value[], piece: Piece | undefined): Promise<Set<Value>> {
  const open = tests.filter((test) => !isNever(false, test, () => ({})));
  const statistics = piece && formatOf(piece.file).statistics;
  if (!piece || !statistics || open.length === 0) return new Set(open);
  const leftBy = (groups: StatisticsAt[], among: Value[]) =>
    among.filter((test) => !groups.every((group) => isNever(false, test, (read) => statisticsOf(read, piece, group))));

  const afterBounds = leftBy(await statistics(store, piece, []), open);
  if (afterBounds.length === 0) return new Set();
  const columns = unique(readsIn(afterBounds).flatMap(({ column }) => typedSlotOf(piece, column)?.at ?? []));
  return new Set(leftBy(await statistics(store, piece, columns), afterBounds));
}

function typedSlotOf({ slots }: Piece, column: number) {
  const slot = slots[column];
  return slot?.kind === 'typed' ? slot : undefined;
}

function statisticsOf(read: Read, piece: Piece, statisticsAt: StatisticsAt): ColumnStatistics {
  const fixed = fixedTextOf(read, piece);
  if (fixed !== undefined) return { hasNull: fixed === null, isAllNull: fixed === null };
  const slot = typedSlotOf(piece, read.column);
  if (!slot || read.reading) return {};
  const stored = statisticsAt(slot.at);
  if (sameType(slot.type, read.type)) return stored;
  // A conversion keeps each value or fails, except that it may read an empty text as null.
  return slot.type.kind === 'text' ? {} : { hasNull: stored.hasNull, isAllNull: stored.isAllNull };
}
