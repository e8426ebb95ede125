import { indexOfPart } from '../../../infra/catalog/layout.ts';
import type { PartitionFolders } from '../../../infra/catalog/partition-folders.ts';
import { groupBy, sum } from '../../../jobs/collections.ts';
import { comparePartitions, partitionKey } from '../../../jobs/records/partition-values.ts';
import type { Part, PartitionValues } from '../../../jobs/records/version.ts';
import type { Column } from '../../../jobs/types/column-type.ts';
import { MOST_PARTITION_BYTES, pack, partitionsFor, type Sizing } from '../../planning/partition.ts';
import type { Fragment } from '../../tasks/results.ts';
import type { PlacedUnit } from './runs.ts';

type Writes = PlacedUnit['action'];

/** Some of the rows of one folder: a part that stays, a unit that is spliced, or a fragment. */
export type Portion = { values: PartitionValues; place: number; bytes: number } & (
  | { kind: 'part'; action: 'keep' | 'reuse'; part: Part }
  | { kind: 'unit'; action: Writes; placed: PlacedUnit }
  | { kind: 'fragment'; action: Writes; fragment: Fragment }
);

export interface NewPart {
  action: Writes;
  index: number;
  partition: { path: string; values: PartitionValues };
  /** It is made of only one of these. */
  units: PlacedUnit[];
  fragments: Fragment[];
}

export type LaidOutPart = NewPart | { action: 'keep' | 'reuse'; part: Part };

/** The parts of the new version: folder by folder, and within a folder in row order. */
export function layOut(
  portions: Portion[],
  columns: Column[],
  folders: PartitionFolders,
  sizing: Sizing,
): LaidOutPart[] {
  const byFolder = [...groupBy(portions, ({ values }) => partitionKey(values)).values()];
  byFolder.sort(([a], [b]) => comparePartitions(a.values, b.values, columns));
  return byFolder.flatMap((own) => {
    const { values } = own[0];
    const partition = { path: folders.pathOf(values), values };
    const inOrder = own.sort((a, b) => a.place - b.place);
    let index = -1;
    return partsOf(inOrder, sizing).map(([first, ...others]): LaidOutPart => {
      if (first.kind === 'part') {
        index = Math.max(index, indexOfPart(first.part.name));
        return { action: first.action, part: first.part };
      }
      index++;
      const units = [first, ...others].flatMap((each) => (each.kind === 'unit' ? [each.placed] : []));
      const fragments = [first, ...others].flatMap((each) => (each.kind === 'fragment' ? [each.fragment] : []));
      return { action: first.action, index, partition, units, fragments };
    });
  });
}

/** Portions of one kind that follow each other share a part, whichever tasks they come from. */
function partsOf(portions: Portion[], sizing: Sizing): [Portion, ...Portion[]][] {
  const alike: Portion[][] = [];
  for (const portion of portions) {
    const open = alike.at(-1);
    const joins = portion.kind !== 'part' && open?.[0]?.kind === portion.kind && open[0].action === portion.action;
    if (joins) open.push(portion);
    else alike.push([portion]);
  }
  return alike.flatMap((own) => {
    const bytes = sum(own, (portion) => portion.bytes);
    // Splicing may have columns to encode, which is worth more tasks. Fragments are only copied.
    const amount = own[0]?.kind === 'unit' ? partitionsFor(bytes, sizing) : Math.ceil(bytes / MOST_PARTITION_BYTES);
    return amount > 1 ? pack(own, amount) : [own];
  }) as [Portion, ...Portion[]][];
}
