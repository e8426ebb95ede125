import type { Union } from '../../jobs/definition/job.ts';
import { must } from '../../jobs/errors.ts';
import type { Feed } from '../../jobs/plan/flow.ts';
import type { Part } from '../../jobs/records/version.ts';
import { pack, partitionsFor } from '../planning/partition.ts';
import type { SizedPiece } from '../planning/pieces.ts';
import type { Plan } from '../planning/plan.ts';
import type { FileStream } from '../tasks/streams.ts';
import { operationUnits, type Stage } from './operation-units.ts';
import { bytesOf, fileUnits, numbered, type Unit } from './units.ts';

// A plan becomes stages of tasks here, as data. Nothing is read or run.

/** What becomes of a stretch of the result. A part is kept with its rows, or used again in place of computing them. */
export type PartChoice =
  | { action: 'keep' | 'reuse'; part: Part }
  | {
      action: 'rewrite' | 'add';
      units: Unit[];
      /** They are recorded with the parts, so that a later run may use them again. */
      fingerprints?: Map<Unit, string> | undefined;
      /** Parts that are rewritten only because they are small. They stay if their partition folder gets no other change. */
      onlySmall?: Map<Unit, Part> | undefined;
    };

export interface Stages {
  /** Those before the last, which bring related rows together. */
  earlier: Stage[];
  /** The result in row order. Each entry with units is a task of the last stage. */
  partitions: PartChoice[];
  /** The job's own units, also those that no task reads. */
  units: Unit[];
}

export interface StagesRequest extends Pick<Plan, 'feeds' | 'sizing'> {
  /** For each source. */
  pieces: SizedPiece[][];
  badRows: FileStream['badRows'];
  chooseParts(units: Unit[]): PartChoice[];
}

/** `inOrder` are units that are known to give the result as they are. */
export function stagesOf(request: StagesRequest, inOrder?: Unit[]): Stages {
  const { sizing } = request;
  const earlier: Stage[] = [];
  const units = numbered(inOrder ?? unitsOf(request.feeds, 0, request, earlier));
  const partitionBytes = bytesOf(units) / partitionsFor(bytesOf(units), sizing);
  const partitions = request.chooseParts(units).flatMap((choice): PartChoice[] => {
    if ('part' in choice) return [choice];
    const bytes = bytesOf(choice.units);
    const amount =
      choice.action === 'add' ? Math.max(1, Math.round(bytes / partitionBytes)) : partitionsFor(bytes, sizing);
    return pack(choice.units, amount).map((own) => ({ ...choice, units: own }));
  });
  // An empty result is a part with the columns and no rows.
  return { earlier, partitions: partitions.length > 0 ? partitions : [{ action: 'add', units: [] }], units };
}

/** The units that give these feeds' rows, in order. The stages that their operations need are added to `earlier`. */
function unitsOf(feeds: Feed[], side: number, request: StagesRequest, earlier: Stage[]): Unit[] {
  return feeds.flatMap((feed): Unit[] => {
    const { origin } = feed;
    if (origin.kind === 'source') return fileUnits(feed, must(request.pieces[origin.index]), request.badRows, side);
    const below = numbered(origin.sides.flatMap((inner, at) => unitsOf(inner, at, request, earlier)));
    return operationUnits({ feed, side, operation: origin.operation }, below, request.sizing, earlier);
  });
}

/** Every piece of the plan, to be written as new parts. */
export const allRowsOf = ({ feeds, sizing, sources }: Plan, { errorsInto }: Union): StagesRequest => ({
  feeds,
  sizing,
  pieces: sources.map((source) => source.pieces),
  badRows: errorsInto ? 'collect' : 'fail',
  chooseParts: (units) => [{ action: 'add', units }],
});
