import type { CellRequest } from '../../../jobs/cells/cell-parser.ts';
import type { CellOptions, Profile } from '../../../jobs/cells/profile.ts';
import type { CountedNotice } from '../../../jobs/file-findings.ts';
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

/** Why a cell has no value to give. */
export type Flaw = Pick<Fault, 'code' | 'reason'>;

/** Nothing after this line can be trusted. Lines are counted from 0. */
export class Obstructed<Obstacle extends string = string> extends Error {
  readonly obstacle: Obstacle;
  readonly line: number;

  constructor(obstacle: Obstacle, line: number) {
    super(obstacle);
    this.obstacle = obstacle;
    this.line = line;
  }
}

/** The rows of a format that holds text, a block at a time. Lines are counted from 0. */
interface RowBlocks {
  /** Holds the cells of the present rows. Others may add to it until the next block. */
  readonly block: ByteBuffer;
  readonly count: number;
  readonly faults: Fault[];
  /** False at the end. */
  next(): Promise<boolean>;
  /** Keeps only the rows for which the test is true. */
  retain(test: (row: number) => boolean): void;
  lineOf(row: number): number;
  textOf(row: number): string;
  cellOf(row: number, column: number): string | null;
}

/** Rows with a cell of text for each column. */
export interface Rows extends RowBlocks {
  /** Puts the ranges of one column's cells into the vector. `nulls` are cells that mean null. */
  gather(column: number, vector: Vector, nulls: Uint8Array[]): void;
  /** Whether the file marks a cell as text, so that it shows no other type, whatever it looks like. */
  isText?(row: number, column: number): boolean;
  /** The rows whose cell has a flaw, and is not among `nulls`. Each is a bad row, and `gather` gives null for it. */
  flawedRows?(column: number, nulls: string[]): number[];
  flawOf?(row: number, column: number): Flaw | undefined;
  /** What a message calls a cell, where its line is not enough. */
  placeOf?(line: number, column: number): string;
}

/** Rows that each name their columns, and whose values have kinds of their own and may be nested. */
export interface KeyedRows extends RowBlocks {
  /** Fills the vector, and gives the rows that do not fit. `known` is the sample, where the type is a guess. */
  read(column: number, request: CellRequest, asText: boolean, vector: Vector, known: Profile | undefined): number[];
  /** The rows that were just read have a key or a value that the sample may lack. */
  readonly isUnforeseen: boolean;
  newProfiler(options: CellOptions): RowsProfiler;
}

export type AnyRows = Rows | KeyedRows;

/** Gathers what the rows of one reader show, block after block. Its examples count lines from 1. */
export interface RowsProfiler {
  /** A column is left alone once it has shown `enough` values. */
  observe(enough?: number): void;
  profiles(): Profile[];
}

/** The rows of one piece, while it is being read. */
export interface OpenRows<Kind = AnyRows> {
  rows: Kind;
  /** What has been read otherwise than it stands. */
  notices(): CountedNotice[];
  close(): unknown;
}

/** Where rows go. */
export interface RowWriter {
  write(block: ByteBuffer, vectors: Vector[], rows: number): void;
  /** Ends the file. */
  finish(): void;
  /** Releases the file, whole or not. */
  close(): void;
}
