import { findColumn } from '../column-lookup.ts';
import type { Findings } from '../findings.ts';
import * as messages from '../messages.ts';
import type { ColumnId, PlanColumn, Schema } from '../nodes.ts';

export interface BuildContext {
  findings: Findings;
  nextId: () => ColumnId;
}

/** A key of the job that names columns, and the source that has the key. */
export interface NamingKey {
  key: messages.ColumnKey;
  owner: string;
}

/** The column of this name. That there is none is reported, unless the schema's columns are unknown. */
export function lookUp<C extends PlanColumn>(
  { columns, unknown }: Schema<C>,
  name: string,
  { key, owner }: NamingKey,
  findings: Findings,
): C | undefined {
  const column = findColumn(columns, name);
  if (unknown) return column;
  if (column) findings.lookUp(key, name);
  else
    findings.lookUp(key, name, messages.missingColumn(columns, name, owner), messages.fixForMissing(key, name, owner));
  return column;
}
