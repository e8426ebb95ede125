import type { Source } from '../../definition/source-schema.ts';
import type { PlanColumn } from '../nodes.ts';
import { isReplaced } from './add.ts';

/** What is known of the result's columns. It reaches down as far as a column's values stay the same. */
export interface Inherited {
  /** The type that the job declares for a column. */
  typeOf(column: PlanColumn): string | undefined;
  /** The name of the target's column that it would be appended to. */
  appendedTo(column: PlanColumn): string | undefined;
}

export const NOTHING_INHERITED: Inherited = { typeOf: () => undefined, appendedTo: () => undefined };

export const withTypes = (inherited: Inherited, types: Record<string, string>): Inherited => ({
  ...inherited,
  typeOf: (column) => (Object.hasOwn(types, column.name) ? types[column.name] : inherited.typeOf(column)),
});

/** What still holds for the columns that an `add` is given. */
export const beforeAdd = (inherited: Inherited, add: Source['add']): Inherited => ({
  typeOf: (column) => (isReplaced(column, add) ? undefined : inherited.typeOf(column)),
  appendedTo: (column) => (isReplaced(column, add) ? undefined : inherited.appendedTo(column)),
});

/** The same knowledge, by the names that the columns have before a `rename`. */
export function beforeRename(inherited: Inherited, rename: Source['rename'] = {}): Inherited {
  const names = new Map(Object.entries(rename));
  const renamed = (column: PlanColumn) => ({ ...column, name: names.get(column.name) ?? column.name });
  return {
    typeOf: (column) => inherited.typeOf(renamed(column)),
    appendedTo: (column) => inherited.appendedTo(renamed(column)),
  };
}
