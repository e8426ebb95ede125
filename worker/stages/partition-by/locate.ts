import { sum } from '../../../jobs/collections.ts';
import { must } from '../../../jobs/errors.ts';
import type { Feed } from '../../../jobs/plan/flow.ts';
import type { PartitionValues } from '../../../jobs/records/version.ts';
import { formatOf } from '../../formats/registry.ts';
import { pack, partitionsFor, type Sizing } from '../../planning/partition.ts';
import type { SizedPiece } from '../../planning/pieces.ts';
import { type PartSink, partitionPlaces } from '../../tasks/task.ts';
import type { RunStage } from '../run-stage.ts';
import { bytesOf, streamsOf, type Unit } from '../units.ts';
import type { PlacedUnit } from './runs.ts';

const maySplice = (unit: Unit) =>
  'piece' in unit && formatOf(unit.piece.file).splicing && unit.feed.filters.length === 0 && !unit.piece.drop;

const rowsOf = ({ holds, groups }: SizedPiece) => (holds ? sum(holds, ({ rows }) => rows) : groups?.rows);

/** Finds the pieces that could be spliced and have all their rows in one folder. It reads only the columns that say so. */
export async function locate(
  units: PlacedUnit[],
  sink: PartSink,
  sizing: Sizing,
  runStage: RunStage,
): Promise<Map<PlacedUnit, PartitionValues>> {
  const candidates = sink.output.format === 'csv' ? [] : units.filter(({ unit }) => maySplice(unit));
  const places = partitionPlaces(sink);
  const columns = places.map((at) => must(sink.columns[at]));
  const feeds = new Map<Feed, Feed>();
  const narrowed = candidates.map(({ unit }): Unit => {
    const values = places.map((at) => must(unit.feed.values[at]));
    const feed = feeds.get(unit.feed) ?? { origin: unit.feed.origin, values, filters: [], checks: [] };
    feeds.set(unit.feed, feed);
    return { ...unit, feed, badRows: 'skip', bytes: (unit.bytes * places.length) / sink.columns.length };
  });
  const work = pack(narrowed, partitionsFor(bytesOf(narrowed), sizing)).map((own) => ({
    streams: streamsOf(own),
    types: columns.map(({ type }) => type),
    sink: { kind: 'locate', columns } as const,
  }));
  const found = (await runStage('locate', work)).flatMap(({ located }) => located ?? []);
  const byOrdinal = new Map(found.map((each) => [each.ordinal, each]));

  const located = new Map<PlacedUnit, PartitionValues>();
  for (const each of candidates) {
    const answer = byOrdinal.get(each.unit.ordinal);
    // A row is missing if its value does not fit. Spreading will report it.
    if (answer && 'piece' in each.unit && answer.rows === rowsOf(each.unit.piece)) located.set(each, answer.values);
  }
  return located;
}
