import type { Output } from '../../definition/job.ts';
import { must } from '../../errors.ts';
import type { Moment } from '../../time/time-range.ts';
import type { ColumnType } from '../../types/column-type.ts';
import type { Findings } from '../findings.ts';
import type { PlanColumn, Scan } from '../nodes.ts';
import { frozen } from '../nodes.ts';
import type { TypedColumn, TypedScan } from '../typed-nodes.ts';
import type { Observation } from './observations.ts';
import { resolveWithPublished } from './published-type.ts';

export interface TypeContext {
  findings: Findings;
  moment: Moment;
  timezone: string;
  layout: Output['layout'];
  /** The columns of the rows that the result is appended to. */
  published: ReadonlyMap<string, TypedColumn>;
}

/** A column with the type that follows from these observations. */
export function observedColumn(
  { id, name, aliases }: PlanColumn,
  observations: readonly Observation[],
  declaredFor?: TypedColumn['declaredFor'],
): TypedColumn {
  const resolution = resolveWithPublished(observations);
  return { id, name, aliases, type: resolution.type, observations, resolution, declaredFor };
}

/** A column whose type is stated by `source`, whatever its cells show. */
export function declaredColumn(
  column: PlanColumn,
  type: ColumnType,
  source: string,
  declaredFor?: TypedColumn['declaredFor'],
): TypedColumn {
  return observedColumn(column, [{ kind: 'declared', type, source, file: source }], declaredFor);
}

/** The same values under another id or name. */
export function sameAs(column: TypedColumn, { id, name, aliases }: PlanColumn): TypedColumn {
  return id === column.id && name === column.name ? column : { ...column, id, name, aliases };
}

export function typeScan(scan: Scan): TypedScan {
  return frozen({
    ...scan,
    columns: scan.columns.map((column) => observedColumn(column, column.observations)),
    unreadable: scan.columns
      .filter(({ unreadable }) => unreadable !== undefined)
      .map(({ id, unreadable }) => ({ id, why: must(unreadable) })),
  });
}
