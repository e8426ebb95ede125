import type { Store } from '../../infra/store/store.ts';
import { must } from '../../jobs/errors.ts';
import { constant, readOf, type Value } from '../../jobs/expressions/value.ts';
import type { Slot } from '../../jobs/plan/inputs.ts';
import { partitionValueOf } from '../../jobs/records/partition-values.ts';
import type { PartitionValues } from '../../jobs/records/version.ts';
import type { Column } from '../../jobs/types/column-type.ts';
import { PLAIN_READING } from '../engine/cell-sql.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { FileStream } from '../tasks/streams.ts';
import type { Inspection } from './inspection.ts';
import { formatOf } from './registry.ts';

export function ownSlots({ columns }: Inspection): (Slot | null)[] {
  return columns.map((column, at) => {
    if (column.kind === 'typed') return { kind: 'typed', at, type: column.type };
    return column.kind === 'known' ? { kind: 'cell', at, reading: column.reading } : null;
  });
}

export const ownValues = (columns: Column[]): Value[] =>
  columns.map(({ name, type }, at) => (type.kind === 'null' ? constant(null, type) : readOf(at, type, name)));

/** The rows of a file that Unionyard has written, in the columns that it was written with. */
export async function ownRows(
  store: Store,
  file: ResolvedFile,
  inspection: Inspection,
  columns: Column[],
  partitionValues?: PartitionValues,
): Promise<FileStream> {
  const { location, size, stamp, label, movesTo } = file;
  const stored = ownSlots(inspection);
  const unused = stored.toReversed();
  const slots = columns.map(({ name }): Slot | null => {
    const text = partitionValueOf(partitionValues, name);
    return text === undefined ? (unused.pop() ?? null) : { kind: 'folder', text, reading: PLAIN_READING };
  });
  const values = ownValues(columns);
  const whole = { store, step: undefined, exact: false, window: undefined };
  const { stretches } = await formatOf(inspection).split({ ...inspection, ...file, csv: {} }, whole);
  const format = must(inspection.format);
  const taskFile = { location, size, stamp, label, movesTo, format, width: stored.length, scanKey: location };
  return {
    kind: 'files',
    projection: { values, filters: [], checks: [] },
    side: 0,
    source: 0,
    badRows: 'fail',
    pieces: stretches.map(({ groups }, ordinal) => ({ file: taskFile, slots, groups, ordinal })),
  };
}
