import type { Store } from '../../infra/store/store.ts';
import { unique } from '../../jobs/collections.ts';
import { isNever } from '../../jobs/expressions/proof.ts';
import { readsIn, type Value } from '../../jobs/expressions/value.ts';
import type { StatisticsAt } from '../formats/format.ts';
import { statisticsOf, typedSlotOf } from '../formats/piece-statistics.ts';
import { formatOf } from '../formats/registry.ts';
import type { Piece } from './streams.ts';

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
