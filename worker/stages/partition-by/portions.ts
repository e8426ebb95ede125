import { sum, unique } from '../../../jobs/collections.ts';
import { must } from '../../../jobs/errors.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { tooManyFolders } from '../../../jobs/plan/partition-by.ts';
import { partitionKey } from '../../../jobs/records/partition-values.ts';
import type { Part } from '../../../jobs/records/version.ts';
import type { RunStage } from '../run-stage.ts';
import type { PartChoice } from '../stages.ts';
import type { Portion } from './layout.ts';
import { locate } from './locate.ts';
import { isWorthLocating, type PlacedUnit, placedUnits, runsOf, worthSplicing } from './runs.ts';
import { type Spreading, spreadWork } from './spread.ts';

export interface Portioning extends Spreading {
  runStage: RunStage;
  /** Runs tasks that read the job's rows, and counts them. */
  readStage: RunStage;
}

const staying = (action: 'keep' | 'reuse', part: Part, place: number): Portion => ({
  kind: 'part',
  action,
  part,
  place,
  bytes: part.bytes,
  values: must(part.partitionValues),
});

/** Finds out which folder every row of the new version belongs to. */
export async function portionsOf(choices: PartChoice[], portioning: Portioning): Promise<Portion[]> {
  const kept: Portion[] = [];
  const needed: PlacedUnit[] = [];
  const smallParts = new Map<PlacedUnit, Part>();
  let place = 0;
  for (const choice of choices) {
    if ('part' in choice) {
      kept.push(staying(choice.action, choice.part, place++));
      continue;
    }
    for (const [at, placed] of placedUnits(choice, place).entries()) {
      const part = choice.onlySmall?.get(must(choice.units[at]));
      if (part) smallParts.set(placed, part);
      else needed.push(placed);
    }
    place += choice.units.length;
  }

  const written = await divide(needed, portioning);
  refuseTooMany(written, portioning);
  // Small parts wait to be compacted until their folder changes anyway.
  const touched = new Set(written.map(({ values }) => partitionKey(values)));
  const compacting: PlacedUnit[] = [];
  for (const [placed, part] of smallParts) {
    if (touched.has(partitionKey(part.partitionValues))) compacting.push(placed);
    else kept.push(staying('keep', part, placed.place));
  }
  return [...kept, ...written, ...(await divide(compacting, portioning))];
}

/** A piece that lies in one folder stays whole. All other rows are spread over fragments. */
async function divide(units: PlacedUnit[], portioning: Portioning): Promise<Portion[]> {
  const { sink, sizing, runStage, readStage } = portioning;
  const runs = runsOf(units);
  const candidates = runs.filter((run) => isWorthLocating(run, sizing.leastBytes)).flat();
  const located = await locate(candidates, sink, sizing, runStage);
  const whole = new Set(runs.flatMap((run) => worthSplicing(run, located, sizing.leastBytes)));

  const mixed = runsOf(units.filter((each) => !whole.has(each)));
  const actions = new Map(mixed.map(([{ place, action }]) => [place, action]));
  const results = await readStage('spread', spreadWork(mixed, portioning));
  const fragments = results.flatMap((result) => result.fragments ?? []);
  return [
    ...[...whole].map((placed): Portion => {
      const { place, action, unit } = placed;
      return { kind: 'unit', action, placed, place, bytes: unit.bytes, values: must(located.get(placed)) };
    }),
    ...fragments.map((fragment): Portion => {
      const { run, values, ranges } = fragment;
      const bytes = sum(ranges, ({ start, end }) => end - start);
      return { kind: 'fragment', action: must(actions.get(run)), fragment, place: run, bytes, values };
    }),
  ];
}

function refuseTooMany(portions: Portion[], { sink }: Portioning): void {
  const added = portions.filter(({ action }) => action === 'add');
  if (unique(added.map(({ values }) => partitionKey(values))).length > LIMITS.partitionFolders)
    throw tooManyFolders(must(sink.output.partitionBy));
}
