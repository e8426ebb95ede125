import { closeSync, openSync, writeFileSync } from 'node:fs';
import { ByteBuffer, copyBytes, equalBytes, lowerBytes, repeated } from '../cells/byte-buffer.ts';
import { ABSENT, sizeOfCells, type Vector } from '../cells/column-reader.ts';
import type { RowWriter } from '../cells/rows.ts';
import { CR, LF, QUOTE } from './tokenizer.ts';

export interface CsvOutputFile {
  kind: 'csv';
  /** With its line end, or empty. */
  header: string;
  delimiter: string;
  newline: string;
  /** For each column, whether a value of it could need quotes. */
  mayNeedQuotes: boolean[];
  /** Most readers skip an empty line. Where "" cannot be taken for empty text, it stands for a row's only value, null. */
  quotesNull: boolean;
}

const HASH = 0x23;
const ABOVE_LINE_ENDS = repeated(0x0e);
const QUOTES_OR_HASHES = repeated(HASH);
const LOWEST_BITS = repeated(1);
const WRITE_BYTES = 2 ** 20;

/** Whether any word of the range may hold a byte that calls for quotes. It can err towards yes. */
function isSuspect(view: DataView, start: number, end: number, delimiters: number): boolean {
  let found = 0;
  for (let at = start; at < end; at += 4) {
    const word = view.getInt32(at, true);
    // A quote and a hash differ only in their lowest bit.
    const bytes =
      equalBytes(word, delimiters) |
      equalBytes(word | LOWEST_BITS, QUOTES_OR_HASHES) |
      lowerBytes(word, ABOVE_LINE_ENDS);
    found |= end - at < 4 ? bytes & ((1 << (8 * (end - at))) - 1) : bytes;
  }
  return found !== 0;
}

/** Writes rows whose cells are already spelt, as the engine would write them. */
export class CsvWriter implements RowWriter {
  readonly #file: CsvOutputFile;
  readonly #descriptor: number;
  readonly #delimiter: number;
  readonly #out = new ByteBuffer(2 * WRITE_BYTES);

  constructor(path: string, file: CsvOutputFile) {
    this.#file = file;
    this.#descriptor = openSync(path, 'w');
    this.#delimiter = file.delimiter.charCodeAt(0);
    this.#out.append(Buffer.from(file.header));
  }

  write(block: ByteBuffer, vectors: Vector[], rows: number): void {
    const columns = vectors.map((vector) => vector.ranges);
    let size = rows * (columns.length + 1);
    for (const [at, ranges] of columns.entries()) {
      if (this.#file.mayNeedQuotes[at]) this.#quote(block, ranges, rows);
      if (this.#file.quotesNull) quoteNulls(block, ranges, rows);
      size += sizeOfCells(ranges, rows);
    }
    this.#out.reserve(size);
    this.#join(block.view, columns, rows);
    if (this.#out.length >= WRITE_BYTES) this.finish();
  }

  #join(from: DataView, columns: Int32Array[], rows: number): void {
    const { bytes, view } = this.#out;
    const delimiter = this.#delimiter;
    const hasReturn = this.#file.newline.length > 1;
    let at = this.#out.length;
    for (let entry = 0; entry < 2 * rows; entry += 2) {
      for (const ranges of columns) {
        const start = ranges[entry] ?? ABSENT;
        if (start !== ABSENT) {
          const end = ranges[entry + 1] ?? 0;
          copyBytes(from, start, end, view, at);
          at += end - start;
        }
        bytes[at++] = delimiter;
      }
      // The line end takes the place of the last delimiter.
      bytes[at - 1] = hasReturn ? CR : LF;
      if (hasReturn) bytes[at++] = LF;
    }
    this.#out.length = at;
  }

  /** Leads the range of each cell that needs quotes to a copy that has them. */
  #quote(block: ByteBuffer, ranges: Int32Array, rows: number): void {
    const delimiters = repeated(this.#delimiter);
    for (let entry = 0; entry < 2 * rows; entry += 2) {
      const start = ranges[entry] ?? ABSENT;
      const end = ranges[entry + 1] ?? 0;
      if (start === ABSENT || (start < end && !isSuspect(block.view, start, end, delimiters))) continue;
      const copy = block.length;
      if (!this.#copyInQuotes(block, start, end)) continue;
      ranges[entry] = copy;
      ranges[entry + 1] = block.length;
    }
  }

  /** False if the cell needs none after all. */
  #copyInQuotes(block: ByteBuffer, start: number, end: number): boolean {
    block.reserve(2 * (end - start) + 2);
    const { bytes } = block;
    const delimiter = this.#delimiter;
    let isNeeded = start === end;
    let to = block.length;
    bytes[to++] = QUOTE;
    for (let at = start; at < end; at++) {
      const byte = bytes[at] ?? 0;
      if (byte === QUOTE) bytes[to++] = QUOTE;
      bytes[to++] = byte;
      isNeeded ||= byte === delimiter || byte === QUOTE || byte === HASH || byte === LF || byte === CR;
    }
    bytes[to++] = QUOTE;
    if (isNeeded) block.length = to;
    return isNeeded;
  }

  finish(): void {
    writeFileSync(this.#descriptor, this.#out.filled);
    this.#out.length = 0;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

function quoteNulls(block: ByteBuffer, ranges: Int32Array, rows: number): void {
  const start = block.length;
  block.append(Uint8Array.of(QUOTE, QUOTE));
  for (let entry = 0; entry < 2 * rows; entry += 2) {
    if (ranges[entry] !== ABSENT) continue;
    ranges[entry] = start;
    ranges[entry + 1] = block.length;
  }
}
