import type { Union } from '../../jobs/definition/job.ts';
import { must } from '../../jobs/errors.ts';
import type { Feed } from '../../jobs/plan/flow.ts';
import { removesRepeats } from '../../jobs/plan/selection.ts';
import type { PlanReport } from '../../jobs/records/reports.ts';
import type { Part } from '../../jobs/records/version.ts';
import { count, listed } from '../../jobs/wording.ts';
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
  /** Those that bring related rows together. */
  exchanges: Stage[];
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
  const exchanges: Stage[] = [];
  const units = numbered(inOrder ?? unitsOf(request.feeds, 0, request, exchanges));
  const partitionBytes = bytesOf(units) / partitionsFor(bytesOf(units), sizing);
  const partitions = request.chooseParts(units).flatMap((choice): PartChoice[] => {
    if ('part' in choice) return [choice];
    const bytes = bytesOf(choice.units);
    const amount =
      choice.action === 'add' ? Math.max(1, Math.round(bytes / partitionBytes)) : partitionsFor(bytes, sizing);
    return pack(choice.units, amount).map((own) => ({ ...choice, units: own }));
  });
  // An empty result is a part with the columns and no rows.
  return { exchanges, partitions: partitions.length > 0 ? partitions : [{ action: 'add', units: [] }], units };
}

/** The units that give these feeds' rows, in order. The stages that their operations need are added to `exchanges`. */
function unitsOf(feeds: Feed[], side: number, request: StagesRequest, exchanges: Stage[]): Unit[] {
  return feeds.flatMap((feed): Unit[] => {
    const { origin } = feed;
    if (origin.kind === 'source') return fileUnits(feed, must(request.pieces[origin.index]), request.badRows, side);
    const below = numbered(origin.sides.flatMap((inner, at) => unitsOf(inner, at, request, exchanges)));
    return operationUnits({ feed, side, operation: origin.operation }, below, request.sizing, exchanges);
  });
}

/** The stages as `plan` shows them. */
export function outlineOf({ exchanges, partitions }: Stages): PlanReport['stages'] {
  const amountOf = (action: PartChoice['action']) =>
    partitions.filter((partition) => partition.action === action).length;
  const others = [
    ...(amountOf('keep') > 0 ? [`keeps ${count(amountOf('keep'), 'part')}`] : []),
    ...(amountOf('reuse') > 0 ? [`uses ${count(amountOf('reuse'), 'part')} again`] : []),
    ...(amountOf('rewrite') > 0 ? [`rewrites earlier rows as ${count(amountOf('rewrite'), 'part')}`] : []),
  ];
  const write = {
    name: 'write',
    tasks: amountOf('add') + amountOf('rewrite'),
    does: listed([`adds ${count(amountOf('add'), 'part')}`, ...others]),
  };
  return [...exchanges.flatMap(stepsOf), write];
}

function stepsOf(stage: Stage): PlanReport['stages'] {
  const tasks = stage.tasks.length;
  if (stage.kind === 'sample') return [{ name: 'sample', tasks, does: 'samples the sort keys' }];
  if (stage.kind === 'read') return [{ name: 'read', tasks, does: 'writes the rows aside as Parquet' }];
  const { operation, buckets } = stage;
  const name = operation.kind === 'compare' ? operation.name : operation.kind;
  const compare = { name: 'compare', tasks: buckets ?? 1, does: `finds the rows that ${name} keeps` };
  if (buckets === undefined) return [compare];
  const spreading = (what: string) => `spreads ${what} over ${count(buckets, 'bucket')} for ${name}`;
  const exchange = { name: 'exchange', tasks, does: spreading('the rows') };
  if (stage.kind === 'exchange') return [exchange];
  if (!removesRepeats(stage.operation)) return [exchange, compare];
  return [
    { name: 'hash', tasks, does: spreading("the rows' hashes") },
    { name: 'match', tasks: buckets, does: 'finds the hashes that repeat' },
    { ...exchange, does: spreading('the rows with such a hash') },
    compare,
  ];
}

/** Every piece of the plan, to be written as new parts. */
export const allRowsOf = ({ feeds, sizing, sources }: Plan, { errorsInto }: Union): StagesRequest => ({
  feeds,
  sizing,
  pieces: sources.map((source) => source.pieces),
  badRows: errorsInto ? 'collect' : 'fail',
  chooseParts: (units) => [{ action: 'add', units }],
});
