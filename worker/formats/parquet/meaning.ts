import type { ColumnType } from '../../../jobs/types/column-type.ts';

/** How the values that the engine finds in a column become the ones that its writer meant. */
export type Decoding =
  | { kind: 'cast' }
  /** The engine parses Parquet's own geometry type. This gives back the bytes as they are stored. */
  | { kind: 'wkb' }
  | { kind: 'scale'; factor: number }
  | { kind: 'int128'; signed: boolean }
  | { kind: 'period'; of: 'day' | 'month' | 'quarter' | 'year' }
  /** Spark's legacy calendar. `instants` are `local` if they were counted in a zone that is not known to be UTC. */
  | { kind: 'julian'; dates: boolean; instants?: 'utc' | 'local' | undefined };

/** What a column holds. Without a decoding, its values are right as they are stored, and its chunks can be copied. */
export interface Meaning {
  type: ColumnType;
  decoding?: Decoding | undefined;
}

/** A column that is not stored: its value is `start`, plus `step` for each row before it. */
export interface RangeIndex {
  start: number;
  step: number;
}

export const isInt64 = (type: ColumnType): boolean => type.kind === 'integer' && type.bits === 64 && type.signed;

export function leavesOf(type: ColumnType): ColumnType[] {
  if (type.kind === 'list') return leavesOf(type.item);
  if (type.kind === 'map') return [...leavesOf(type.key), ...leavesOf(type.value)];
  return type.kind === 'struct' ? type.fields.flatMap((field) => leavesOf(field.type)) : [type];
}
