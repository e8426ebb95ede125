import { closeSync, openSync, writeFileSync } from 'node:fs';
import { ABSENT } from '../../../jobs/cells/cell-parser.ts';
import { equalBytes, lowBytes, lowerBytes, repeated } from '../../../jobs/cells/words.ts';
import { sum } from '../../../jobs/collections.ts';
import { ByteBuffer, copyBytes } from '../cells/byte-buffer.ts';
import { sizeOfCells, type Vector } from '../cells/column-reader.ts';
import type { RowWriter } from '../cells/rows.ts';
import { CR, LF, QUOTE } from './marks.ts';
import { HASH } from './tokenizer.ts';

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

const QUOTES_OR_HASHES = repeated(HASH);
/** Both line ends are below this. So is the tab, and little else that text holds. */
const ABOVE_LINE_ENDS = repeated(0x0e);
const LOWEST_BITS = repeated(1);
/** Small enough to be written while it is still in a core's cache. */
const WRITE_BYTES = 128 * 1024;

/** Copies a range, and says whether it may hold a byte that calls for quotes. It can err towards yes. */
function copyAndSuspect(
  from: DataView,
  start: number,
  end: number,
  to: DataView,
  at: number,
  delimiters: number,
): boolean {
  let found = 0;
  for (let done = 0; done < end - start; done += 4) {
    const word = from.getInt32(start + done, true);
    to.setInt32(at + done, word, true);
    // A quote and a hash differ only in their lowest bit.
    const bytes =
      equalBytes(word, delimiters) |
      equalBytes(word | LOWEST_BITS, QUOTES_OR_HASHES) |
      lowerBytes(word, ABOVE_LINE_ENDS);
    found |= bytes & lowBytes(end - start - done);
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
    // At worst every byte is a quote, and every cell has two more and a line end.
    this.#out.reserve(sum(columns, (ranges) => 2 * sizeOfCells(ranges, rows) + 4 * rows));
    for (let row = 0; row < rows; row++) this.#writeRow(block, columns, row);
    if (this.#out.length >= WRITE_BYTES) this.finish();
  }

  #writeRow(block: ByteBuffer, columns: Int32Array[], row: number): void {
    const { bytes, view } = this.#out;
    const { mayNeedQuotes, quotesNull, newline } = this.#file;
    const delimiter = this.#delimiter | 0;
    const from = block.view;
    let at = this.#out.length;
    for (let column = 0; column < columns.length; column++) {
      const ranges = columns[column] as Int32Array;
      const start = ranges[2 * row] ?? ABSENT;
      const end = ranges[2 * row + 1] ?? 0;
      if (start === ABSENT) {
        if (quotesNull) at = this.#quoted(block.bytes, 0, 0, at);
      } else if (!mayNeedQuotes[column]) {
        copyBytes(from, start, end, view, at);
        at += end - start;
      } else if (start === end || copyAndSuspect(from, start, end, view, at, repeated(delimiter))) {
        at = this.#quoted(block.bytes, start, end, at);
      } else at += end - start;
      bytes[at++] = delimiter;
    }
    // The line end takes the place of the last delimiter.
    bytes[at - 1] = newline.length > 1 ? CR : LF;
    if (newline.length > 1) bytes[at++] = LF;
    this.#out.length = at;
  }

  /** Writes a cell in quotes, if it does need them, and gives the place after it. */
  #quoted(from: Uint8Array, start: number, end: number, at: number): number {
    const { bytes } = this.#out;
    let isNeeded = start === end;
    let to = at;
    bytes[to++] = QUOTE;
    for (let next = start; next < end; next++) {
      const byte = from[next] ?? 0;
      if (byte === QUOTE) bytes[to++] = QUOTE;
      bytes[to++] = byte;
      isNeeded ||= byte === this.#delimiter || byte === QUOTE || byte === HASH || byte === LF || byte === CR;
    }
    bytes[to++] = QUOTE;
    if (isNeeded) return to;
    bytes.copyWithin(at, at + 1, to - 1);
    return to - 2;
  }

  finish(): void {
    writeFileSync(this.#descriptor, this.#out.filled);
    this.#out.length = 0;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
