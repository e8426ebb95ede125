import type { Reading } from '../cells/reading.ts';
import type { Read, Value } from '../expressions/value.ts';
import type { TimeRange } from '../time/time-range.ts';
import type { Operation } from './flow.ts';

/** A reading that inspection gave, and the one that takes its place because of the type that is asked for. */
export type Amendment = readonly [inspected: Reading, amended: Reading];

export interface PrunedScan {
  readonly kind: 'scan';
  readonly source: number;
  readonly values: readonly Value[];
  readonly amendments: readonly Amendment[];
}

export interface PrunedProject {
  readonly kind: 'project';
  readonly input: PrunedNode;
  readonly values: readonly Value[];
  /** Columns with a declared type. A value that does not fit is a bad row, even if nothing else uses the column. */
  readonly checks: readonly Read[];
}

export interface PrunedFilter {
  readonly kind: 'filter';
  readonly input: PrunedNode;
  readonly values: readonly Value[];
  readonly predicates: readonly Value[];
  readonly window: (TimeRange & { readonly column: number; readonly period: boolean }) | undefined;
}

export interface PrunedUnion {
  readonly kind: 'union';
  readonly inputs: readonly PrunedNode[];
}

/** Any step that must see related rows together. Its values read the operation's result. */
export interface PrunedOperation {
  readonly kind: 'operation';
  readonly input: PrunedNode;
  readonly operation: Operation;
  /** The input's values that must not be null, each with its column's name. */
  readonly required?: readonly Read[] | undefined;
  readonly values: readonly Value[];
}

/**
 * A job as `prune` leaves it. Each node gives just the values that the one above asked for, in that order and in those
 * types, and reads the values of the one below by their place.
 */
export type PrunedNode = PrunedScan | PrunedProject | PrunedFilter | PrunedUnion | PrunedOperation;
