import type { AggregateName } from '../expressions/functions.ts';
import type { Read, Value } from '../expressions/value.ts';
import { readsIn } from '../expressions/value.ts';
import type { TimeRange } from '../time/time-range.ts';
import type { ColumnType } from '../types/column-type.ts';
import type { Compare, Latest } from './nodes.ts';

/** A column of a key. */
export interface KeyValue {
  kind: 'key';
  name: string;
  value: Value;
}

/** What to make of each row of an origin. */
export interface Projection {
  values: Value[];
  /** A row is kept when all are true. */
  filters: Value[];
  /** Read for every row, even one that a filter drops. */
  checks: Read[];
  /** A row that is kept is a bad row if one of these is null. */
  keys?: KeyValue[] | undefined;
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
  | { kind: 'compare'; name: Compare['operation']; sides: number }
  /** `by` has places among the input's columns. */
  | { kind: 'latest'; by: number[]; ties: Latest['ties'] }
  | { kind: 'diff'; sides: 2; compared: { input: number; name: string }[]; keyNames: string[]; sideNames: string[] }
  /** `countsRareKeys`: it only counts, and a key is expected to have one row, so no task summarizes its own first. */
  | { kind: 'summarize'; aggregates: Aggregate[]; countsRareKeys?: boolean | undefined }
  | { kind: 'sort'; order: { input: number; descending: boolean }[] }
);

const DIFF_PARTS = ['change', 'changed', 'before', 'after', 'either'] as const;
const PARTS_PER_INPUT = 3;
export type DiffPart = (typeof DIFF_PARTS)[number];

/**
 * The result of a diff has `change` and `changed`, and then each column of its input three times: as it was before, as
 * it is after, and from either side that has the key.
 */
export const placeInDiff = (part: DiffPart, input = 0): number => DIFF_PARTS.indexOf(part) + PARTS_PER_INPUT * input;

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

export const readsOf = ({ values, filters, checks, keys = [] }: Projection): Read[] => [
  ...checks,
  ...readsIn([...filters, ...values, ...keys.map(({ value }) => value)]),
];

export type Sort = Extract<Operation, { kind: 'sort' }>;
