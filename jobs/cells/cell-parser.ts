import type { ColumnType } from '../types/column-type.ts';
import type { CellBytes } from './cell-bytes.ts';
import type { DecimalMark } from './profile.ts';
import type { Reading } from './reading.ts';

/** What the cells of a column are to become. */
export interface CellRequest {
  reading: Reading;
  type: ColumnType;
  /** The job declared the type. */
  forced?: boolean | undefined;
  /** The type is still a guess, which even one more trailing zero would have changed. */
  guessed?: boolean | undefined;
  /** When it is written as text, a number keeps the digits that it came with. */
  keepsDigits?: boolean | undefined;
  style?: Style | undefined;
}

/** How values are written as text, where that is not with a decimal point and a T. */
export interface Style {
  decimal?: DecimalMark | undefined;
  beforeTime?: 'T' | ' ' | undefined;
}

/** No value's text is more than this many bytes longer than its cell. */
export const MOST_ADDED_BYTES = 48;

/** The start of a cell that is null. */
export const ABSENT = -1;

/** Some cells of a column, and the values that they have given so far. */
export interface ParsedCells {
  /** For each row, where its cell starts and ends. */
  ranges: Int32Array;
  /** The values that are not null, in words, as Parquet stores them. */
  values: Int32Array;
  present: number;
}

/** Turns cells into the values of one type. It accepts a cell only if nothing of it is lost. */
export interface CellParser {
  /** How many 32-bit words a value has, as Parquet stores it. */
  readonly words: number;
  /** Puts the cell's value at `values[at]`, unless it has none of this type. */
  parse(cells: CellBytes, start: number, end: number, values: Int32Array, at: number): boolean;
  /**
   * Adds the values from row `first` on, as far as the cells are usual ones, and gives the row that it leaves to `parse`.
   * With `onlySpelt` it also stops where `isSpelt` may be false. Each parser has its own loop, since V8 then builds the
   * parsing into it, which takes less than half the time.
   */
  parseUsual?(cells: CellBytes, column: ParsedCells, first: number, rows: number, onlySpelt: boolean): number;
  /** Whether the cell that was last parsed is already written as `spell` would write it. */
  isSpelt(bytes: Uint8Array, start: number, end: number): boolean;
  /** Writes the value that was last parsed as text, and gives the place after it. */
  spell(bytes: Uint8Array, out: Uint8Array, at: number): number;
}

/** Parquet stores 128-bit values with their highest byte first. */
export function putBigEndian(values: Int32Array, at: number, value: bigint): void {
  const view = new DataView(values.buffer, values.byteOffset + 4 * at, 16);
  view.setBigUint64(0, BigInt.asUintN(64, value >> 64n));
  view.setBigUint64(8, BigInt.asUintN(64, value));
}

export function putLittleEndian(values: Int32Array, at: number, words: number, value: bigint): void {
  values[at] = Number(BigInt.asIntN(32, value));
  if (words === 2) values[at + 1] = Number(BigInt.asIntN(32, value >> 32n));
}
