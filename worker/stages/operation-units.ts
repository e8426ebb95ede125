import { groupBy } from '../../jobs/collections.ts';
import { readOf } from '../../jobs/expressions/value.ts';
import type { Feed, Operation } from '../../jobs/plan/flow.ts';
import { COUNTED, isSelection, removesRepeats, type Selection } from '../../jobs/plan/selection.ts';
import type { ColumnType } from '../../jobs/types/column-type.ts';
import { formatOf } from '../formats/registry.ts';
import { MOST_PARTITION_BYTES, pack, partitionsFor, type Sizing } from '../planning/partition.ts';
import { isOnDisk } from '../sources/archives/member.ts';
import { bytesOf, numbered, type OperationInput, type Unit, weightOf } from './units.ts';

/** Tasks that run side by side, each with its units. A stage may use the results of those before it. */
export type Stage = { tasks: Unit[][] } & (
  | { kind: 'sample'; operation: Operation }
  /** A sort takes the bounds of its buckets from the stage `sample`. */
  | { kind: 'exchange'; operation: Operation; buckets: number; sample?: number | undefined }
  /** Each task writes its rows aside as Parquet, and leaves that piece. */
  | { kind: 'read'; types: ColumnType[] }
  /** It leaves its units' pieces without the rows that go. `select-stages.ts` has its steps. */
  | { kind: 'select'; operation: Selection; buckets: number | undefined }
);

/** Up to this many times the least that is worth a task, one task on all cores beats an exchange of local files. */
const MOST_IN_PLACE = 160;
/** Files below this share of it are cheaper to join first than to read several times. */
const SMALL_SHARE = 1 / 64;

/** The fewest tasks among which an operation's input fits. */
export const leastTasksFor = (units: Unit[], { leastBytes }: Sizing): number =>
  Math.ceil(weightOf(units) / Math.max(leastBytes, MOST_PARTITION_BYTES));

export const fitsInPlace = (units: Unit[], { leastBytes }: Sizing): boolean =>
  weightOf(units) <= MOST_IN_PLACE * leastBytes && units.every(isLocal);

/** The units that give an operation's rows. The stages that must run first are added to `stages`. */
export function operationUnits(
  { feed, side, operation }: { feed: Feed; side: number; operation: Operation },
  below: Unit[],
  sizing: Sizing,
  stages: Stage[],
): Unit[] {
  const unitsFor = (inputs: OperationInput[]): Unit[] =>
    inputs.map((input) => ({
      feed,
      side,
      ordinal: 0,
      operation,
      input,
      bytes: bytesOf(below) / inputs.length,
      weight: weightOf(below) / inputs.length,
      alone: !('units' in input),
    }));
  const wanted = partitionsFor(bytesOf(below), sizing);
  const tasks = pack(below, wanted);
  const needed = leastTasksFor(below, sizing);
  if (tasks.length <= 1 && needed <= 1) return unitsFor([{ units: below }]);

  // Every task writes a file for every bucket, so there are no more buckets than can be worked on at once, or must be.
  const buckets = operation.keys === 0 ? 1 : Math.max(needed, Math.min(wanted, sizing.cores));
  const isInPlace = fitsInPlace(below, sizing);
  // The rows that another operation leaves may lie on S3, and a sort would bring them all to one worker.
  const sortsFiles = operation.kind === 'sort' && below.every((unit) => 'piece' in unit);
  if ((operation.kind === 'diff' || sortsFiles) && isInPlace)
    return unitsFor([{ units: asParquet(below, operation.inputs, sizing, stages), inPlace: true }]);

  if (isSelection(operation)) {
    const units = asParquet(below, operation.inputs, sizing, stages);
    const stage = stages.length;
    if (isInPlace) stages.push({ kind: 'select', operation, buckets: undefined, tasks: [units] });
    else stages.push({ kind: 'select', operation, buckets, tasks: pack(units, wanted) });
    const giving = removesRepeats(operation) ? units : units.filter((unit) => unit.side === 0);
    return giving.map(({ ordinal, bytes, weight }) => {
      return { feed, side, ordinal: 0, bytes, weight, awaits: { stage, place: ordinal } };
    });
  }

  const sample = operation.kind === 'sort' ? stages.length : undefined;
  if (sample !== undefined) stages.push({ kind: 'sample', operation, tasks });
  const exchange = stages.length;
  stages.push({ kind: 'exchange', operation, buckets, sample, tasks });
  return unitsFor(Array.from({ length: buckets }, (_, bucket) => ({ exchange, bucket })));
}

const isLocal = (unit: Unit) => !('piece' in unit) || isOnDisk(unit.piece.file);

/** Every row of it counts, and keeps its number however often it is read. */
function isPlainParquet(unit: Unit, { leastBytes }: Sizing): boolean {
  if (!('piece' in unit)) return false;
  const { piece, feed, badRows, bytes } = unit;
  const keepsAll = feed.filters.length === 0 && badRows === 'fail' && !piece.drop && !piece.lost;
  return keepsAll && formatOf(piece.file).splicing !== undefined && bytes >= leastBytes * SMALL_SHARE;
}

/** The same rows as plain Parquet. Those that are not are first written aside, so that text is converted only once. */
function asParquet(units: Unit[], types: ColumnType[], sizing: Sizing, stages: Stage[]): Unit[] {
  const taskBytes = bytesOf(units) / partitionsFor(bytesOf(units), sizing);
  const values = types.map((type, at) => readOf(at, type));
  const feed: Feed = { origin: { kind: 'source', index: COUNTED }, values, filters: [], checks: [] };
  const tasks: Unit[][] = [];
  const writeAside = (run: Unit[]) =>
    pack(run, Math.max(1, Math.round(bytesOf(run) / taskBytes))).map((own): Unit => {
      const awaits = { stage: stages.length, place: tasks.length };
      tasks.push(own);
      return { feed, side: own[0]?.side ?? 0, ordinal: 0, bytes: bytesOf(own), weight: weightOf(own), awaits };
    });

  const plain: Unit[] = [];
  for (const ofSide of groupBy(units, ({ side }) => side).values()) {
    const run: Unit[] = [];
    for (const unit of ofSide) {
      if (isPlainParquet(unit, sizing)) plain.push(...writeAside(run.splice(0)), unit);
      else run.push(unit);
    }
    plain.push(...writeAside(run));
  }
  if (tasks.length > 0) stages.push({ kind: 'read', types, tasks });
  return numbered(plain);
}
