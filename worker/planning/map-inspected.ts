import type { Output } from '../../jobs/definition/job.ts';
import { must } from '../../jobs/errors.ts';
import { tableOfRows } from '../../jobs/plan/inline-rows.ts';
import { resultNames, type SourceInput, type Target } from '../../jobs/plan/inputs.ts';
import { type Mapping, mapColumns } from '../../jobs/plan/map-columns.ts';
import type { Version } from '../../jobs/records/version.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import { columnsOf } from '../formats/inspect-file.ts';
import type { Inspected, InspectRequest } from './inspect-sources.ts';

export interface MapRequest extends InspectRequest {
  output: Output;
  moment: Moment;
  /** The target's current version, in any mode, and the name of the job that writes it. */
  base?: { dataset: string; version: Version; job: string } | undefined;
  merges?: boolean | undefined;
}

/** Puts the inspected files into the terms of `jobs/plan/`, which settles the result's columns. */
export function mapInspected(request: MapRequest, inspected: Inspected[]): Mapping {
  const inputs = inspected.map(({ definition, name, files, models }): SourceInput => {
    if (definition?.rows) return { files: [{ label: name, columns: tableOfRows(definition.rows).columns }] };
    const described = [...files, ...models].map((file) => ({
      label: file.label,
      columns: columnsOf(file, !definition),
      delimiter: file.dialect,
    }));
    const memory = definition && request.memoryOf?.(name);
    // When rows are replaced, what is remembered only stands in for files that are not there.
    return {
      files: described,
      memory: request.earlier || described.every((file) => file.columns.length === 0) ? memory : undefined,
    };
  });
  const earlier = request.earlier && { name: request.earlier.dataset, input: must(inputs.pop()) };
  const target = request.base && targetOf(request.base);
  return mapColumns({ ...request, inputs, earlier, target, keepOrder: request.byFile !== undefined });
}

function targetOf({ dataset, version, job }: NonNullable<MapRequest['base']>): Target {
  // 0.1.0 did not record which columns are verbatim, but in a first version none can have been converted.
  const isFirst = version.number === 1;
  return {
    name: dataset,
    columns: version.columns.map((column) => ({
      ...column,
      verbatim: column.verbatim || (isFirst && column.type.kind === 'text'),
    })),
    shared: new Set(version.batches.map((batch) => batch.job)).size > 1,
    namesOfOthers: version.memory
      .filter((memory) => memory.job !== job)
      .flatMap((memory) => [...resultNames(memory).values()].filter((name) => name !== null)),
  };
}
