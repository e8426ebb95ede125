import { must } from '../../../jobs/errors.ts';
import type { PartitionValues } from '../../../jobs/records/version.ts';
import type { PartChoice } from '../stages.ts';
import { bytesOf, type Unit } from '../units.ts';

/** An input below this share of the least that is worth a task gains nothing by being spliced on its own. */
const SMALL_SHARE = 1 / 16;

/** A unit to write, and its place among all the rows of the new version, kept ones too. */
export interface PlacedUnit {
  unit: Unit;
  place: number;
  action: 'add' | 'rewrite';
  fingerprint?: string | undefined;
}

/** Units that follow each other and are written in one way. No other rows come between theirs in any folder. */
export type UnitRun = [PlacedUnit, ...PlacedUnit[]];

/** The units of a choice, from this place on. */
export function placedUnits(choice: Extract<PartChoice, { units: Unit[] }>, first: number): PlacedUnit[] {
  return choice.units.map((unit, at) => ({
    unit: { ...unit, ordinal: first + at },
    place: first + at,
    action: choice.action,
    fingerprint: choice.fingerprints?.get(unit),
  }));
}

export function runsOf(units: PlacedUnit[]): UnitRun[] {
  const runs: UnitRun[] = [];
  for (const each of units) {
    const open = runs.at(-1);
    const last = open?.at(-1);
    if (open && last?.place === each.place - 1 && last.action === each.action) open.push(each);
    else runs.push([each]);
  }
  return runs;
}

const bytesOfPlaced = (units: PlacedUnit[]): number => bytesOf(units.map(({ unit }) => unit));

/** Small parts of the target are spread like any rows, which gives them one row group. */
export const isWorthLocating = (run: UnitRun, leastBytes: number): boolean =>
  run[0].action === 'add' || bytesOfPlaced(run) / run.length >= leastBytes * SMALL_SHARE;

/**
 * Of the units that lie in one folder, those that are copied there as they are. Each of them cuts the run's fragments
 * in two, so a small one between two units that have to be spread is spread with them.
 */
export function worthSplicing(
  run: UnitRun,
  located: Map<PlacedUnit, PartitionValues>,
  leastBytes: number,
): PlacedUnit[] {
  const firstMixed = run.findIndex((each) => !located.has(each));
  const lastMixed = run.findLastIndex((each) => !located.has(each));
  const isInTheWay = (at: number) =>
    at > firstMixed && at < lastMixed && must(run[at]).unit.bytes < leastBytes * SMALL_SHARE;
  return run.filter((each, at) => located.has(each) && !isInTheWay(at));
}
