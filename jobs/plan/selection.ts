import type { Operation } from './flow.ts';

/** An operation that only chooses among its input's rows, and changes none. */
export type Selection = Extract<Operation, { kind: 'compare' | 'latest' }>;

export const isSelection = (operation: Operation): operation is Selection =>
  operation.kind === 'compare' || operation.kind === 'latest';

/** It only removes repeats, so a row whose hash is alone stays without being compared. */
export const removesRepeats = (operation: Selection): boolean =>
  operation.kind === 'latest' || operation.name === 'distinct';

/** In place of a source's index: an earlier stage has counted these rows, and found none of them bad. */
export const COUNTED = -1;
