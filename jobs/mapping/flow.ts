import type { Reading } from '../cells/reading.ts';
import type { OPERATIONS } from '../definition/source-schema.ts';
import type { AggregateName } from '../expressions/functions.ts';
import type { TimeRange } from '../time/time-range.ts';
import type { ColumnType } from '../types/column-type.ts';

/** How a column is to be read from each file of a source, or from the result of an operation. */
export interface Read {
  kind: 'read';
  /** The place in the origin's columns. */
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

/** What to make of each row of an origin. */
export interface Projection {
  values: Value[];
  /** A row is kept when all are true. */
  filters: Value[];
  /** Read for every row, even one that a filter drops. */
  checks: Read[];
}

export interface Aggregate {
  name: AggregateName;
  /** The place of its argument among the operation's input columns; none for `count()`. */
  input?: number | undefined;
  column: string;
  type: ColumnType;
}

/** A step that must see related rows together. The first `keys` of its input columns say which are related. */
export type Operation = { inputs: ColumnType[]; keys: number } & (
  | { kind: 'compare'; name: Exclude<(typeof OPERATIONS)[number], 'union'>; sides: number }
  | { kind: 'summarize'; aggregates: Aggregate[] }
  | { kind: 'sort'; order: { input: number; descending: boolean }[] }
);

export type Origin =
  | { kind: 'source'; index: number; window?: (TimeRange & { read: Read; period: boolean }) | undefined }
  /** `sides` has one entry, except for an operation that compares sources. */
  | { kind: 'operation'; operation: Operation; sides: Feed[][] };

/** A stream of rows. A union is a list of feeds that give the same columns. */
export interface Feed extends Projection {
  origin: Origin;
}

export function outputsOf(operation: Operation): ColumnType[] {
  if (operation.kind !== 'summarize') return operation.inputs;
  return [...operation.inputs.slice(0, operation.keys), ...operation.aggregates.map((aggregate) => aggregate.type)];
}

export function readsIn(values: readonly Value[]): Read[] {
  return values.flatMap((value) => {
    if (value.kind === 'read') return value;
    return readsIn(value.kind === 'call' ? value.args : value.kind === 'convert' ? [value.value] : []);
  });
}

/** Every feed that reads a source, also those below operations. */
export function sourceFeeds(feeds: readonly Feed[]): (Feed & { origin: { kind: 'source' } })[] {
  return feeds.flatMap(({ origin, ...feed }) =>
    origin.kind === 'source' ? [{ ...feed, origin }] : sourceFeeds(origin.sides.flat()),
  );
}

export const readsOf = ({ values, filters, checks }: Projection): Read[] => [
  ...checks,
  ...readsIn([...filters, ...values]),
];
