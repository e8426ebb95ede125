import { PartitionFolders } from '../../../infra/catalog/partition-folders.ts';
import { sum } from '../../../jobs/collections.ts';
import { must } from '../../../jobs/errors.ts';
import type { Part } from '../../../jobs/records/version.ts';
import { pack, partitionsFor, type Sizing } from '../../planning/partition.ts';
import type { WrittenPart } from '../../tasks/results.ts';
import { type PartSink, partitionPlaces } from '../../tasks/task.ts';
import { joinedBatches, type Made, madeBy } from '../made.ts';
import type { Work } from '../run-stage.ts';
import type { PartChoice } from '../stages.ts';
import { bytesOf, streamsOf } from '../units.ts';
import { layOut, type NewPart } from './layout.ts';
import { type Portioning, portionsOf } from './portions.ts';
import { refuseUnfitValues } from './unfit-values.ts';

// With `partitionBy`, a task's rows may belong to any number of folders. Were it to write a part in each, there would
// be tasks × folders parts. So it writes fragments, all in one file, and a later stage joins those of each folder.

/** Staging a part costs about as much as copying this much. */
const PART_BYTES = 256 * 1024;

/** Writes the chosen rows into `key=value` folders, and gives the result's parts. `held` are those of the last version. */
export async function writeInFolders(choices: PartChoice[], held: Part[], portioning: Portioning): Promise<Made[]> {
  const { sink, sizing, batch, runStage, readStage } = portioning;
  const columns = partitionPlaces(sink).map((at) => must(sink.columns[at]));
  const portions = await portionsOf(choices, portioning);
  for (const { values } of portions) refuseUnfitValues(values, columns, sink.output);
  const parts = layOut(portions, columns, new PartitionFolders(must(sink.output.partitionBy), held), sizing);

  const fresh = parts.filter((part) => 'partition' in part);
  const toSplice = fresh.filter(({ units }) => units.length > 0);
  const toJoin = fresh.filter(({ fragments }) => fragments.length > 0);
  const spliced = await readStage(
    'write',
    toSplice.map((part) => spliceWork(part, sink)),
  );
  const joined = (await runStage('gather', gatherWork(toJoin, sink, sizing))).flatMap((result) => result.parts);

  const made = new Map<NewPart, Made[]>();
  for (const [at, part] of toSplice.entries()) made.set(part, madeBy(choiceOf(part), must(spliced[at]), batch));
  for (const [at, part] of toJoin.entries()) made.set(part, [madeOfFragments(part, must(joined[at]))]);
  return parts.flatMap((part) => ('partition' in part ? must(made.get(part)) : [part]));
}

function spliceWork({ units, index, partition }: NewPart, sink: PartSink): Work {
  return {
    streams: streamsOf(units.map(({ unit }) => unit)),
    types: must(units[0]).unit.feed.values.map(({ type }) => type),
    sink: { ...sink, index, partition },
  };
}

function choiceOf({ action, units }: NewPart): Parameters<typeof madeBy>[0] {
  const fingerprints = units.flatMap(({ unit, fingerprint }) => (fingerprint ? [[unit, fingerprint] as const] : []));
  return { action, units: units.map(({ unit }) => unit), fingerprints: new Map(fingerprints) };
}

function gatherWork(parts: NewPart[], sink: PartSink, sizing: Sizing): Work[] {
  const sized = parts.map(({ index, partition, fragments }) => {
    const stretches = fragments.flatMap(({ file, ranges }) => ranges.map((range) => ({ file, range })));
    const bytes = PART_BYTES + sum(stretches, ({ range }) => range.end - range.start);
    const rows = sum(fragments, ({ batches }) => sum(batches, (batch) => batch.rows));
    return { bytes, part: { index, partition, rows, fragments: stretches } };
  });
  return pack(sized, partitionsFor(bytesOf(sized), sizing)).map((own) => ({
    streams: [],
    types: [],
    sink: { kind: 'gather', part: { ...sink, checks: undefined }, parts: own.map(({ part }) => part) },
  }));
}

function madeOfFragments({ action, fragments }: NewPart, { upload, ...written }: WrittenPart): Made {
  const batches = joinedBatches(fragments.flatMap((fragment) => fragment.batches));
  return { action, staged: { upload }, part: { ...written, batches } };
}
