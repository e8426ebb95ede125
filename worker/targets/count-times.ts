import { sum, unique } from '../../jobs/collections.ts';
import { call, readsIn, type Value } from '../../jobs/expressions/value.ts';
import type { Feed } from '../../jobs/plan/flow.ts';
import type { Bounds } from '../../jobs/time/time-range.ts';
import { TIMESTAMP } from '../../jobs/types/column-type.ts';
import type { RunStage } from '../execution/stages.ts';
import { bytesOf, fileUnits, numbered, streamsOf } from '../execution/units.ts';
import { pack, partitionsFor } from '../planning/partition.ts';
import type { SizedPiece } from '../planning/pieces.ts';
import type { Plan } from '../planning/plan.ts';

export interface TimeCounts {
  /** For each range, the rows whose time lies in it. */
  rows: number[];
  nulls: number;
}

/** Counts the rows of each list of pieces by their time, in a stage of its own. */
export async function countTimes(
  { origin, time }: { origin: Feed['origin']; time: Value },
  inputs: SizedPiece[][],
  ranges: Bounds[],
  plan: Plan,
  stage: RunStage,
): Promise<TimeCounts[]> {
  const bounds = unique(ranges.flatMap(({ from, before }) => [from, before])).sort((a, b) => a - b);
  const times: Feed = { origin, values: [call('instant', TIMESTAMP, time)], filters: [], checks: readsIn([time]) };
  const units = numbered(fileUnits(times, inputs.flat(), 'skip'));
  const work = pack(units, partitionsFor(bytesOf(units), plan.sizing)).map((partition) => ({
    streams: streamsOf(partition),
    types: [TIMESTAMP],
    sink: { kind: 'census', bounds } as const,
  }));
  const results = await stage('count windows', work);
  const census: Record<number, Record<number, number>> = Object.assign({}, ...results.map((result) => result.census));

  let ordinal = 0;
  return inputs.map((pieces) => {
    const ranks = pieces.flatMap(() => Object.entries(census[ordinal++] ?? {}));
    const found = ranks.map(([rank, rows]) => ({ rank, from: bounds[Number(rank) - 1] ?? -Infinity, rows }));
    const within = ({ from, before }: Bounds) =>
      sum(found, (each) => (each.from >= from && each.from < before ? each.rows : 0));
    return { rows: ranges.map(within), nulls: sum(found, (each) => (each.rank === '-1' ? each.rows : 0)) };
  });
}
