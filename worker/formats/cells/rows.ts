import type { ByteBuffer } from './byte-buffer.ts';
import type { Vector } from './column-reader.ts';

/** A line that is no row, and cannot be passed over either. */
export interface Fault {
  line: number;
  /** What kind it is, for the format's advice. */
  code: string;
  reason: string;
  text: string;
}

/** The rows of a format that holds text, a block at a time. Lines are counted from 0. */
export interface Rows {
  /** Holds the cells of the present rows. Others may add to it until the next block. */
  readonly block: ByteBuffer;
  readonly count: number;
  readonly faults: Fault[];
  /** False at the end. */
  next(): Promise<boolean>;
  /** Puts the ranges of one column's cells into the vector. `nulls` are cells that mean null. */
  gather(column: number, vector: Vector, nulls: Uint8Array[]): void;
  /** Keeps only the rows for which the test is true. */
  retain(test: (row: number) => boolean): void;
  lineOf(row: number): number;
  textOf(row: number): string;
  cellOf(row: number, column: number): string | null;
}

/** Where rows go. */
export interface RowWriter {
  write(block: ByteBuffer, vectors: Vector[], rows: number): void;
  /** Ends the file. */
  finish(): void;
  /** Releases the file, whole or not. */
  close(): void;
}
