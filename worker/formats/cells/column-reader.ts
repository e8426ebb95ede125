import { type CellParser, type CellRequest, MOST_ADDED_BYTES } from '../../../jobs/cells/cell-parser.ts';
import { meansNull, parserFor } from '../../../jobs/cells/parsers.ts';
import { type ByteBuffer, withRoom } from './byte-buffer.ts';

/** The start of a cell that is null. */
export const ABSENT = -1;

/** For each cell of a nested column's leaf, Parquet's levels. The definition counts only what is above the cell. */
export class Levels {
  count = 0;
  definitions: Int32Array = new Int32Array(0);
  repetitions: Int32Array = new Int32Array(0);
}

/** One column of a block of rows. */
export class Vector {
  /** For each row, where its cell starts and ends in the block. */
  ranges: Int32Array = new Int32Array(0);
  /** Of a column that is not text: the values that are not null, in words, as Parquet stores them. */
  values: Int32Array = new Int32Array(0);
  present = 0;
  /** Of a nested column, in the place of all the above, unless it is all null. */
  leaves: Vector[] | undefined;
  /** Of a leaf, which may have several cells for a row. */
  levels: Levels | undefined;
}

/** Turns a column's cells into values of its type, or into those values' standard spelling. */
export class ColumnReader {
  readonly #request: CellRequest;
  readonly #parser: CellParser | undefined;
  readonly #asText: boolean;

  constructor(request: CellRequest, asText: boolean) {
    this.#request = request;
    this.#parser = parserFor(request);
    this.#asText = asText;
  }

  /** Gives the rows whose cells do not fit. They are left null. */
  read(block: ByteBuffer, vector: Vector, rows: number): number[] {
    const parser = this.#parser;
    const misfits: number[] = [];
    if (!parser) return misfits;
    vector.values = withRoom(vector.values, (this.#asText ? 1 : rows) * parser.words);
    if (this.#asText) this.#spell(parser, block, vector, rows, misfits);
    else this.#parse(parser, block.bytes, vector, rows, misfits);
    return misfits;
  }

  #parse(parser: CellParser, bytes: Uint8Array, vector: Vector, rows: number, misfits: number[]): void {
    const { ranges, values } = vector;
    const { words } = parser;
    let present = 0;
    for (let row = 0; row < rows; row++) {
      const start = ranges[2 * row] ?? ABSENT;
      if (start === ABSENT) continue;
      if (parser.parse(bytes, start, ranges[2 * row + 1] ?? 0, values, present * words)) present++;
      else this.#refuse(bytes, ranges, row, misfits);
    }
    vector.present = present;
  }

  /** A cell that is spelt otherwise is written anew at the end of the block, and its range then leads there. */
  #spell(parser: CellParser, block: ByteBuffer, { ranges, values }: Vector, rows: number, misfits: number[]): void {
    for (let row = 0; row < rows; row++) {
      const start = ranges[2 * row] ?? ABSENT;
      if (start === ABSENT) continue;
      const end = ranges[2 * row + 1] ?? 0;
      if (!parser.parse(block.bytes, start, end, values, 0)) this.#refuse(block.bytes, ranges, row, misfits);
      else if (!parser.isSpelt(block.bytes, start, end)) {
        block.reserve(end - start + MOST_ADDED_BYTES);
        ranges[2 * row] = block.length;
        block.length = parser.spell(block.bytes, block.bytes, block.length);
        ranges[2 * row + 1] = block.length;
      }
    }
  }

  #refuse(bytes: Uint8Array, ranges: Int32Array, row: number, misfits: number[]): void {
    if (!meansNull(this.#request, bytes, ranges[2 * row] ?? 0, ranges[2 * row + 1] ?? 0)) misfits.push(row);
    ranges[2 * row] = ABSENT;
  }
}

/** Gives every row the same cell. */
export function fillWith(text: string | null, block: ByteBuffer, vector: Vector, rows: number): void {
  vector.ranges = withRoom(vector.ranges, 2 * rows);
  const { ranges } = vector;
  if (text === null) {
    ranges.fill(ABSENT, 0, 2 * rows);
    return;
  }
  const start = block.length;
  block.append(Buffer.from(text));
  for (let row = 0; row < rows; row++) {
    ranges[2 * row] = start;
    ranges[2 * row + 1] = block.length;
  }
}

export function sizeOfCells(ranges: Int32Array, rows: number): number {
  let size = 0;
  for (let entry = 0; entry < 2 * rows; entry += 2) {
    const start = ranges[entry] ?? ABSENT;
    if (start !== ABSENT) size += (ranges[entry + 1] ?? 0) - start;
  }
  return size;
}
