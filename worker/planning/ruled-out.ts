import type { Store } from '../../infra/store/store.ts';
import { sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import type { Projection } from '../../jobs/plan/flow.ts';
import type { GroupFacts, InspectedFile } from '../formats/inspection.ts';
import { keepsNoRow, mayProveFilters } from '../formats/piece-statistics.ts';
import { formatOf } from '../formats/registry.ts';
import { type Cut, type SizedPiece, withGroups } from './pieces.ts';

/** A file's pieces without the row groups of which, by their statistics, the filters keep no row. */
export async function withoutRuledOut(cut: Cut, file: InspectedFile, feed: Projection, store: Store): Promise<Cut> {
  const [first] = cut.pieces;
  const statistics = first && formatOf(file).statistics;
  if (!first || !statistics || !mayProveFilters(feed, first)) return cut;
  const known = await statistics(store, { ...first, groups: undefined, ordinal: 0 }, []);
  const isWanted = known.map((group) => !keepsNoRow(feed, first, group));
  const pieces = cut.pieces.flatMap((piece) => wantedRuns(piece, must(file.groups), isWanted));
  return { pieces, skipped: cut.skipped + rowsIn(cut.pieces) - rowsIn(pieces) };
}

const rowsIn = (pieces: SizedPiece[]) => sum(pieces, ({ groups }) => must(groups).rows);

function wantedRuns(piece: SizedPiece, facts: GroupFacts[], isWanted: boolean[]): SizedPiece[] {
  const own = must(piece.groups);
  const runs: { from: number; before: number }[] = [];
  for (let at = own.from; at < own.before; at++) {
    const open = runs.at(-1);
    if (isWanted[at] && open?.before === at) open.before++;
    else if (isWanted[at]) runs.push({ from: at, before: at + 1 });
  }
  return runs.map(({ from, before }) => withGroups(piece, facts, from, before));
}
