import { must } from '../../jobs/errors.ts';
import { type ColumnStatistics, isNever, ofConstant } from '../../jobs/expressions/proof.ts';
import type { Read } from '../../jobs/expressions/value.ts';
import { sourceFeeds } from '../../jobs/plan/flow.ts';
import type { Slot } from '../../jobs/plan/inputs.ts';
import type { Mapping } from '../../jobs/plan/map-columns.ts';
import { storedColumns } from '../../jobs/records/partition-values.ts';
import { sameType } from '../../jobs/types/column-type.ts';
import type { InspectedFile } from '../formats/inspection.ts';
import type { Report } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { Inspections } from './inspections.ts';

// A part of a partitioned dataset is opened only once it is known that no filter rules out its folder.

type Candidate = InspectedFile & { isUnopened?: boolean };

/** A Parquet part as its version describes it. Nothing for any other file. */
export function unopened(file: ResolvedFile): Candidate | undefined {
  const { version, part } = file.published ?? {};
  if (!part?.partitionValues || version?.output.format !== 'parquet') return undefined;
  const columns = storedColumns(version.columns, part.partitionValues);
  return {
    ...file,
    csv: {},
    format: { kind: 'parquet' },
    columns: columns.map(({ name, type }) => ({ kind: 'typed', name, type, whole: 0 })),
    bytes: 0,
    groups: [{ rows: part.rows, bytes: 0, weight: 0, times: {} }],
    evidence: 'whole',
    notices: [],
    isUnopened: true,
  };
}

function statisticsOf(read: Read, slots: (Slot | null)[]): ColumnStatistics {
  const slot = slots[read.column];
  const isAsWritten = sameType(read.as, read.type) && !read.forced && !read.reading;
  return slot?.kind === 'folder' && isAsWritten ? ofConstant(slot.text, read.type) : {};
}

export interface Pruning {
  /** The parts in folders of which the filters keep no row. */
  excluded: Set<InspectedFile>;
  toOpen: InspectedFile[];
}

export function pruneFolders(sources: { files: Candidate[] }[], mapping: Mapping): Pruning {
  const excluded = new Set<InspectedFile>();
  const countedAnyway = new Set<InspectedFile>();
  for (const { origin, filters } of sourceFeeds(mapping.feeds)) {
    const { slots } = must(mapping.sources[origin.index]);
    for (const [at, file] of must(sources[origin.index]).files.entries()) {
      if (!file.published?.part.partitionValues) continue;
      // A job with windows looks through every file for late rows, and then skips CSV by the times that it has found.
      if (origin.window?.period) countedAnyway.add(file);
      if (origin.window?.period && !file.groups) continue;
      if (filters.some((filter) => isNever(true, filter, (read) => statisticsOf(read, must(slots[at])))))
        excluded.add(file);
    }
  }
  const isNeeded = (file: InspectedFile) => !excluded.has(file) || countedAnyway.has(file);
  return {
    excluded,
    toOpen: sources.flatMap(({ files }) => files.filter((file) => file.isUnopened && isNeeded(file))),
  };
}

/** Completes the files in place. One that cannot be read is left in the report. */
export async function openParts(
  files: Candidate[],
  { inspections, report, signal }: { inspections: Inspections; report: Report; signal: AbortSignal },
): Promise<void> {
  await Promise.all(
    files.map(async (file) => {
      const { location, size, stamp, label, movesTo, folders, published } = file;
      const bare = { location, size, stamp, label, movesTo, folders, published };
      const [inspected] = await inspections.of([bare], {}, report, signal);
      Object.assign(file, inspected, { isUnopened: false });
    }),
  );
}
