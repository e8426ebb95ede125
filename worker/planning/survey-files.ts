import pLimit from 'p-limit';
import { sum } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import type { Read } from '../../jobs/expressions/value.ts';
import type { Feed } from '../../jobs/plan/flow.ts';
import type { Slot } from '../../jobs/plan/inputs.ts';
import { TEXT } from '../../jobs/types/column-type.ts';
import type { InspectedFile } from '../formats/inspection.ts';
import { formatOf } from '../formats/registry.ts';
import type { RunStage } from '../stages/run-stage.ts';
import { bytesOf, fileUnits, numbered, streamsOf, type Unit } from '../stages/units.ts';
import type { Survey } from '../tasks/results.ts';
import { pack, partitionsFor } from './partition.ts';
import { type Cutting, piecesOf } from './pieces.ts';

export const isGuessed = (file: InspectedFile): boolean => file.evidence !== 'whole';

/** The units that read all of a file, as a source of its own. */
export async function unitsOfAllColumns(file: InspectedFile, index: number, cutting: Cutting): Promise<Unit[]> {
  const values = file.columns.map(({ name }, column): Read => ({ kind: 'read', column, name, as: TEXT, type: TEXT }));
  const slots = file.columns.map((column, at): Slot | null =>
    column.kind === 'typed' ? { kind: 'typed', at, type: column.type } : null,
  );
  const feed: Feed = { origin: { kind: 'source', index }, values, filters: [], checks: [] };
  // Samples add up, but what has no evidence at all is judged as a whole.
  const totalBytes = file.evidence === 'none' ? undefined : cutting.totalBytes;
  const { pieces } = await piecesOf(file, slots, undefined, { ...cutting, totalBytes });
  return fileUnits(feed, pieces, 'skip');
}

/** Reads every value of these files, in a stage of its own, and completes their inspections in place. */
export async function surveyFiles(files: InspectedFile[], cutting: Cutting, stage: RunStage): Promise<void> {
  const totalBytes = sum(files, (file) => file.bytes);
  const perFile = await pLimit(8).map(files, (file, index) =>
    unitsOfAllColumns(file, index, { ...cutting, totalBytes }),
  );
  const units = numbered(perFile.flat());
  const partitions = pack(units, partitionsFor(bytesOf(units), cutting.sizing));
  const results = await stage(
    'profile',
    partitions.map((partition) => ({ streams: streamsOf(partition), types: [], sink: { kind: 'survey' } })),
  );
  const surveys: Record<number, Survey> = Object.assign({}, ...results.map((result) => result.surveys));

  let ordinal = 0;
  for (const [index, file] of files.entries()) {
    const own = must(perFile[index]).map(() => must(surveys[ordinal++]));
    Object.assign(file, await formatOf(file).amend(cutting.store, file, own));
  }
}
