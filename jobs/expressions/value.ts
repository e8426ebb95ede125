import type { Reading } from '../cells/reading.ts';
import { type ColumnType, sameType } from '../types/column-type.ts';

/** How a column is to be read from each file of a source, or from the result of an operation. */
export interface Read {
  kind: 'read';
  /** The place in the origin's columns. In a typed plan, which has no places yet, the column's id. */
  column: number;
  name: string;
  /** The type that it must fit. */
  as: ColumnType;
  /** `as`, or text when a number keeps the digits that it was written with. */
  type: ColumnType;
  /** The job's `types` asked for it, so any conversion that keeps the value is allowed. */
  forced?: boolean | undefined;
  /** It reads the target's earlier rows, none of which may be set aside. */
  published?: boolean | undefined;
  /** How to read a Parquet column of text that was made from cells. */
  reading?: Reading | undefined;
  /** Stands in where a file lacks the column. */
  fallback?: string | undefined;
}

/** A value computed for each row. */
export type Value =
  | Read
  | { kind: 'constant'; text: string | null; type: ColumnType }
  | { kind: 'file'; type: ColumnType }
  /** Keeps the value exactly, or fails. */
  | { kind: 'convert'; value: Value; name: string; type: ColumnType }
  | { kind: 'call'; name: string; args: Value[]; type: ColumnType };

export function readsIn(values: readonly Value[]): Read[] {
  return values.flatMap((value) => {
    if (value.kind === 'read') return value;
    if (value.kind === 'call') return readsIn(value.args);
    return value.kind === 'convert' ? readsIn([value.value]) : [];
  });
}

export const call = (name: string, type: ColumnType, ...args: Value[]): Value => ({ kind: 'call', name, args, type });
export const constant = (text: string | null, type: ColumnType): Value => ({ kind: 'constant', text, type });

/** Reads a column that already has this type. */
export function readOf(column: number, type: ColumnType, name = ''): Read {
  return { kind: 'read', column, name, as: type, type };
}

/** The value in another type. `name` is the column that is blamed if it does not fit. */
export function convert(value: Value, type: ColumnType, name: string): Value {
  if (sameType(value.type, type)) return value;
  if (value.kind === 'constant' && value.text === null) return constant(null, type);
  return { kind: 'convert', value, name, type };
}

/** The value with something else in the place of each column that it reads. */
export function substitute(value: Value, replace: (read: Read) => Value): Value {
  switch (value.kind) {
    case 'read':
      return replace(value);
    case 'call':
      return { ...value, args: value.args.map((arg) => substitute(arg, replace)) };
    case 'convert':
      return convert(substitute(value.value, replace), value.type, value.name);
    default:
      return value;
  }
}
