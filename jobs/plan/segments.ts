// How a merge tells apart the rows whose keys it compares.

/** The side of the target's rows, and of those that a run delivers. */
export const HELD = 0;
export const DELIVERED = 1;

/** Rows of one batch that lie side by side in a piece. */
export interface Segment {
  ordinal: number;
  /** How many rows of the piece come before it. */
  firstRow: number;
  /** Its batch's place in the order of deliveries. */
  turn: number;
}
