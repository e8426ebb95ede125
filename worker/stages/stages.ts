import { sum } from '../../jobs/collections.ts';
import type { Union } from '../../jobs/definition/job.ts';
import { must } from '../../jobs/errors.ts';
import type { Feed, Operation } from '../../jobs/plan/flow.ts';
import type { PlanReport } from '../../jobs/records/reports.ts';
import type { Part } from '../../jobs/records/version.ts';
import { count, listed } from '../../jobs/wording.ts';
import { formatOf } from '../formats/registry.ts';
import type { Sizing } from '../planning/partition.ts';
import { MOST_PARTITION_BYTES, pack, partitionsFor } from '../planning/partition.ts';
import type { SizedPiece } from '../planning/pieces.ts';
import type { Plan } from '../planning/plan.ts';
import { isOnDisk } from '../sources/archives/member.ts';
import type { FileStream } from '../tasks/task.ts';
import type { OperationInput, Unit } from './units.ts';
import { bytesOf, fileUnits, numbered } from './units.ts';

// A plan becomes stages of tasks here, as data. Nothing is read or run.

/** Tasks that run side by side, each with its units. A stage may use the results of those before it. */
export type Stage = { tasks: Unit[][] } & (
  | { kind: 'sample'; operation: Operation }
  /** A sort takes the bounds of its buckets from the stage `sample`. */
  | { kind: 'exchange'; operation: Operation; buckets: number; sample?: number | undefined }
);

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

export function stagesOf(request: StagesRequest): Stages {
  const { sizing } = request;
  const exchanges: Stage[] = [];
  const units = numbered(unitsOf(request.feeds, 0, request, exchanges));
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
    const { operation } = origin;
    const below = numbered(origin.sides.flatMap((inner, at) => unitsOf(inner, at, request, exchanges)));
    const inputs = inputsOf(operation, below, request.sizing, exchanges);
    const bytes = bytesOf(below) / inputs.length;
    const weight = weightOf(below) / inputs.length;
    return inputs.map((input) => ({
      feed,
      side,
      ordinal: 0,
      operation,
      input,
      bytes,
      weight,
      alone: !('units' in input) || inputs.length > 1,
    }));
  });
}

// Reading local Parquet costs a fifth of sending it through the exchange. So while few tasks are needed, each reads it
// all and keeps its own share of the rows.
const MOST_SHARES = 4;
const LATEST_SHARES = 2;
const SHARE_BYTES = 560 * 2 ** 20;

const weightOf = (units: Unit[]) => sum(units, (unit) => unit.weight);
const isCheapToRead = (unit: Unit) =>
  'piece' in unit && formatOf(unit.piece.file).splicing && isOnDisk(unit.piece.file);

/** How many tasks each read all of the input. With none, it goes through the exchange. */
function sharesFor({ kind }: Operation, units: Unit[], { parallelism }: Sizing): number {
  const shares = 2 * Math.ceil(weightOf(units) / SHARE_BYTES / 2);
  if (shares > MOST_SHARES || parallelism === 1 || !units.every(isCheapToRead)) return 0;
  // Each task of `latest` ranks all keys anew, and a diff writes little, so more tasks would gain these nothing.
  const byKind = { compare: shares, latest: Math.min(LATEST_SHARES, units.length), diff: 1, summarize: 0, sort: 0 };
  return byKind[kind];
}

/** Brings related rows together. An input that fits one task needs no exchange. */
function inputsOf(operation: Operation, units: Unit[], sizing: Sizing, exchanges: Stage[]): OperationInput[] {
  const wanted = partitionsFor(bytesOf(units), sizing);
  const tasks = pack(units, wanted);
  const needed = Math.ceil(weightOf(units) / Math.max(sizing.leastBytes, MOST_PARTITION_BYTES));
  if (tasks.length <= 1 && needed <= 1) return [{ units }];

  const shares = sharesFor(operation, units, sizing);
  if (shares > 0) return Array.from({ length: shares }, (_, index) => ({ units, share: { index, of: shares } }));

  // Every task writes a file for every bucket, so there are no more buckets than can be worked on at once, or must be.
  const buckets = operation.keys === 0 ? 1 : Math.max(needed, Math.min(wanted, sizing.cores));
  const sample = operation.kind === 'sort' ? exchanges.length : undefined;
  if (sample !== undefined) exchanges.push({ kind: 'sample', operation, tasks });
  const exchange = exchanges.length;
  exchanges.push({ kind: 'exchange', operation, buckets, sample, tasks });
  return Array.from({ length: buckets }, (_, bucket) => ({ exchange, bucket }));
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
  return [
    ...exchanges.map((stage) => ({ name: stage.kind, tasks: stage.tasks.length, does: purposeOf(stage) })),
    write,
  ];
}

function purposeOf(stage: Stage): string {
  if (stage.kind === 'sample') return 'samples the sort keys';
  const { operation } = stage;
  return `spreads the rows over ${count(stage.buckets, 'bucket')} for ${operation.kind === 'compare' ? operation.name : operation.kind}`;
}

/** Every piece of the plan, to be written as new parts. */
export const allRowsOf = ({ feeds, sizing, sources }: Plan, { errorsInto }: Union): StagesRequest => ({
  feeds,
  sizing,
  pieces: sources.map((source) => source.pieces),
  badRows: errorsInto ? 'collect' : 'fail',
  chooseParts: (units) => [{ action: 'add', units }],
});
