import {
  ABSENT,
  type CellParser,
  type CellRequest,
  MOST_ADDED_BYTES,
  type ParsedCells,
} from '../../../jobs/cells/cell-parser.ts';
import { meansNull, parserFor } from '../../../jobs/cells/parsers.ts';
import { type ByteBuffer, withRoom } from './byte-buffer.ts';

/** For each cell of a nested column's leaf, Parquet's levels. The definition counts only what is above the cell. */
export class Levels {
  count = 0;
  definitions: Int32Array = new Int32Array(0);
  repetitions: Int32Array = new Int32Array(0);
}

/** One column of a block of rows. */
export class Vector implements ParsedCells {
  ranges: Int32Array = new Int32Array(0);
  /** Only of a column that is not text. */
  values: Int32Array = new Int32Array(0);
  present = 0;
  /** Of text whose `present` cells already follow each other, each behind its length: those bytes. */
  plainTexts: Uint8Array | undefined;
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
    vector.values = withRoom(vector.values, rows * parser.words);
    vector.present = 0;
    for (let row = 0; row < rows; row++) {
      row = parser.parseUsual?.(block, vector, row, rows, this.#asText) ?? row;
      if (row < rows && !this.#parse(parser, block, vector, row))
        this.#refuse(block.bytes, vector.ranges, row, misfits);
    }
    return misfits;
  }

  /** A cell that is wanted as text and spelt otherwise is written anew at the end of the block, and its range then leads there. */
  #parse(parser: CellParser, block: ByteBuffer, vector: Vector, row: number): boolean {
    const { ranges } = vector;
    const start = ranges[2 * row] ?? ABSENT;
    const end = ranges[2 * row + 1] ?? 0;
    if (start === ABSENT) return true;
    if (!parser.parse(block, start, end, vector.values, vector.present * parser.words)) return false;
    vector.present++;
    if (!this.#asText || parser.isSpelt(block.bytes, start, end)) return true;
    block.reserve(end - start + MOST_ADDED_BYTES);
    ranges[2 * row] = block.length;
    block.length = parser.spell(block.bytes, block.bytes, block.length);
    ranges[2 * row + 1] = block.length;
    return true;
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
