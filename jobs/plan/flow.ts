import type { OPERATIONS } from '../definition/source-schema.ts';
import type { AggregateName } from '../expressions/functions.ts';
import type { Read, Value } from '../expressions/value.ts';
import { readsIn } from '../expressions/value.ts';
import type { TimeRange } from '../time/time-range.ts';
import type { ColumnType } from '../types/column-type.ts';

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
