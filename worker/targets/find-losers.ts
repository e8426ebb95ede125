import { groupBy, sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { findField } from '../../jobs/plan/column-lookup.ts';
import type { Feed } from '../../jobs/plan/flow.ts';
import { DELIVERED, HELD, type Segment } from '../../jobs/plan/segments.ts';
import type { PartPiece } from '../planning/own-parts.ts';
import { pack, partitionsFor, withinCores } from '../planning/partition.ts';
import type { Plan } from '../planning/plan.ts';
import { bucketsOf, listedLosses, sentBy } from '../stages/exchange.ts';
import type { RunStage, Work } from '../stages/run-stage.ts';
import { bytesOf, fileUnits, numbered, streamsOf, type Unit } from '../stages/units.ts';
import type { TaskResult } from '../tasks/results.ts';
import type { Bucket } from '../tasks/streams.ts';
import { typedColumn } from './earlier-parts.ts';
import type { Prepared } from './target.ts';

// `latest` compares the rows of one input (`stages/select-stages.ts`). A merge differs: it ranks rows by their batch, counts
// the losses of each batch and the updates, and can leave most of the target's keys out of the exchange.

/** About what it costs to read a row's key from Parquet, and what the row then takes in memory. */
const KEY_BYTES = 8;
const KEY_WEIGHT = 64;

export interface MergeInput {
  /** The target's parts that may hold a delivered key. */
  held: PartPiece[];
  delivered: PartPiece[];
  deliveredFeed: Feed;
  /** No two rows of the target have the same key. */
  isUnique: boolean;
}

export interface Losers {
  /** The piece of each compared part, without the rows that lose. */
  remaining: Map<PartPiece, PartPiece>;
  /** The delivered rows that take the place of one that the target holds. */
  updated: number;
}

type BatchSegment = Segment & { batch: string; rows: number };

/** Compares keys, and only those, to find the rows that give way to a later one. */
export async function findLosers(prepared: Prepared, input: MergeInput, stage: RunStage): Promise<Losers> {
  const parts = [...input.held, ...input.delivered];
  if (parts.length === 0) return { remaining: new Map(), updated: 0 };
  const turns = new Map(prepared.batching.kept.map(({ key }, turn) => [key, turn]));
  const segments = parts.flatMap((each, ordinal) => segmentsOf(each, ordinal, turns));
  const results = await matchKeys(prepared, input, segments, stage);

  const left = segments.map((segment, at) => ({
    ...segment,
    rows: segment.rows - sum(results, ({ matched }) => matched?.lost[at] ?? 0),
  }));
  const leftOf = groupBy(left, ({ ordinal }) => ordinal);
  const filesOf = bucketsOf(results);
  const remaining = new Map<PartPiece, PartPiece>();
  for (const [ordinal, compared] of parts.entries()) {
    const { part, piece } = compared;
    const files = filesOf.get(ordinal);
    const holds = must(leftOf.get(ordinal)).flatMap(({ batch, rows }) => (rows > 0 ? [{ key: batch, rows }] : []));
    const lost = files && listedLosses(files, 'lost', part.rows);
    remaining.set(compared, { part, piece: { ...piece, holds, lost } });
  }
  return { remaining, updated: sum(results, ({ matched }) => matched?.updated ?? 0) };
}

/** The batches that this run adds come after all others, and among themselves in the order of their rows. */
function segmentsOf({ piece }: PartPiece, ordinal: number, turns: Map<string, number>): BatchSegment[] {
  const segments: BatchSegment[] = [];
  let firstRow = 0;
  for (const { key, rows } of must(piece.holds)) {
    segments.push({ ordinal, firstRow, turn: turns.get(key) ?? turns.size, batch: key, rows });
    firstRow += rows;
  }
  return segments;
}

/** A unit for each part, which reads only the named columns. */
function keyUnits(plan: Plan, feed: Feed | undefined, parts: PartPiece[], names: string[], side: number): Unit[] {
  if (!feed) return [];
  const values = names.map((name) => typedColumn(plan, feed, findField(plan.columns, name)));
  const pieces = parts.map(({ part, piece }) => ({
    ...piece,
    bytes: piece.groups ? part.rows * KEY_BYTES : piece.bytes,
    weight: part.rows * KEY_WEIGHT,
  }));
  return fileUnits({ origin: feed.origin, values, filters: [], checks: [] }, pieces, 'fail', side);
}

/** One task matches all keys, if they are few. Otherwise a stage of probes first spreads them over buckets. */
async function matchKeys(
  { job, plan }: Prepared,
  input: MergeInput,
  segments: Segment[],
  stage: RunStage,
): Promise<TaskResult[]> {
  const key = must(job.key);
  const names = job.latestBy === undefined ? key : [...key, job.latestBy];
  const units = numbered([
    ...keyUnits(plan, plan.earlier?.feed, input.held, names, HELD),
    ...keyUnits(plan, input.deliveredFeed, input.delivered, names, DELIVERED),
  ]);
  const [held, delivered] = [units.slice(0, input.held.length), units.slice(input.held.length)];
  // Every probe can read a small delivery, and then passes on only the rows with one of its keys.
  const onlyDelivered = input.isUnique && bytesOf(delivered) <= plan.sizing.leastBytes;
  const reading = { key, onlyDelivered, dataset: job.target.dataset };
  const types = must(units[0]).feed.values.map((value) => value.type);
  // A row's place counts from the start of its scan, so each piece is a stream of its own.
  const workOf = (own: Unit[], sink: Work['sink']): Work => ({
    streams: own.flatMap((unit) => streamsOf([unit])),
    types,
    sink,
  });
  const matching = (own: Unit[], probed: Bucket[]) => workOf(own, { kind: 'match', ...reading, segments, probed });

  const sizing = withinCores(plan.sizing);
  const [toProbe, inEveryTask] = onlyDelivered ? [held, delivered] : [units, []];
  const probes = pack(toProbe, partitionsFor(bytesOf(toProbe), sizing));
  const weight = sum(toProbe, (unit) => unit.weight);
  const buckets = onlyDelivered ? 1 : Math.max(probes.length, partitionsFor(weight, { ...sizing, parallelism: 1 }));
  if (probes.length <= 1 && buckets === 1) return stage('match', [matching(units, [])]);

  const probing = probes.map((own) => workOf([...own, ...inEveryTask], { kind: 'probe', ...reading, buckets }));
  const probed = await stage('probe', probing);
  const slicesByTask = onlyDelivered ? [sentBy(probed)] : [...bucketsOf(probed).values()];
  return stage(
    'match',
    slicesByTask.map((files) => matching(inEveryTask, files)),
  );
}
