import type { Catalog } from '../../infra/catalog/catalog.ts';
import { sum, unique } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { call, readsIn, type Value } from '../../jobs/expressions/value.ts';
import type { Feed } from '../../jobs/plan/flow.ts';
import type { Bounds } from '../../jobs/time/time-range.ts';
import { TIMESTAMP } from '../../jobs/types/column-type.ts';
import type { InspectedFile } from '../formats/inspection.ts';
import { pack, partitionsFor } from '../planning/partition.ts';
import { piecesOf, type SizedPiece } from '../planning/pieces.ts';
import type { Plan } from '../planning/plan.ts';
import type { RunStage } from '../stages/run-stage.ts';
import { bytesOf, fileUnits, numbered, streamsOf } from '../stages/units.ts';
import type { Census } from '../tasks/results.ts';

export interface TimeCounts {
  /** For each range, the rows whose time lies in it. */
  rows: number[];
  nulls: number;
  /** Every row that could be read. */
  total: number;
  /** The earliest time and the latest, in milliseconds. */
  range: [number, number] | undefined;
}

/** Counts the rows of each list of pieces by their time, in a stage of its own. */
export async function countTimes(
  { origin, time }: { origin: Feed['origin']; time: Value },
  inputs: SizedPiece[][],
  ranges: Bounds[],
  plan: Plan,
  runStage: RunStage,
): Promise<TimeCounts[]> {
  const bounds = unique(ranges.flatMap(({ from, before }) => [from, before])).sort((a, b) => a - b);
  const times: Feed = { origin, values: [call('instant', TIMESTAMP, time)], filters: [], checks: readsIn([time]) };
  const units = numbered(fileUnits(times, inputs.flat(), 'skip'));
  const work = pack(units, partitionsFor(bytesOf(units), plan.sizing)).map((partition) => ({
    streams: streamsOf(partition),
    types: [TIMESTAMP],
    sink: { kind: 'census', bounds } as const,
  }));
  const results = await runStage('count windows', work);
  const census: Record<number, Census> = Object.assign({}, ...results.map((result) => result.census));

  let ordinal = 0;
  return inputs.map((pieces) => {
    const groups = pieces.flatMap(() => census[ordinal++] ?? []);
    const timed = groups.filter(({ rank }) => rank >= 0);
    const startOf = (rank: number) => bounds[rank - 1] ?? -Infinity;
    const within = ({ from, before }: Bounds) =>
      sum(timed, ({ rank, rows }) => (startOf(rank) >= from && startOf(rank) < before ? rows : 0));
    const total = sum(groups, ({ rows }) => rows);
    return { rows: ranges.map(within), nulls: total - sum(timed, ({ rows }) => rows), total, range: rangeOf(timed) };
  });
}

function rangeOf(groups: Census): TimeCounts['range'] {
  if (groups.length === 0) return undefined;
  return [
    groups.reduce((time, { earliest }) => Math.min(time, earliest), Infinity),
    groups.reduce((time, { latest }) => Math.max(time, latest), -Infinity),
  ];
}

/** The rows of these files of a source in each range. Of one that was looked through before, only the first range is sure. */
export async function countTimesOfFiles(
  plan: Plan,
  { origin }: Feed & { origin: { kind: 'source' } },
  wanted: { at: number; isChecked: boolean }[],
  ranges: Bounds[],
  { store }: Catalog,
  runStage: RunStage,
): Promise<Map<InspectedFile, TimeCounts>> {
  const { files, slots } = must(plan.sources[origin.index]);
  const cutting = { store, sizing: plan.sizing, exact: false };
  const cut = await Promise.all(
    wanted.map(({ at, isChecked }) =>
      piecesOf(must(files[at]), must(slots[at]), isChecked ? origin.window : undefined, cutting),
    ),
  );
  const pieces = cut.map((each) => each.pieces);
  const counts = await countTimes({ origin, time: must(origin.window).read }, pieces, ranges, plan, runStage);
  return new Map(wanted.map(({ at }, place) => [must(files[at]), must(counts[place])]));
}
