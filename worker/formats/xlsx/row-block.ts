import { bytesOfText, equals, isNullWord } from '../../../jobs/cells/cell-bytes.ts';
import { ABSENT } from '../../../jobs/cells/cell-parser.ts';
import { must } from '../../../jobs/errors.ts';
import { type ByteBuffer, withRoom } from '../cells/byte-buffer.ts';
import type { Vector } from '../cells/column-reader.ts';
import { isFilled } from '../cells/header/records.ts';
import type { Fault, Flaw, Rows } from '../cells/rows.ts';
import { writeCell } from '../csv/writing.ts';
import type { XlsxFormat } from '../inspection.ts';
import { flawOf, outsideTable } from './messages.ts';
import { SAFE_DIGITS } from './number-formats.ts';
import { cellPlace } from './references.ts';
import type { SheetRow } from './sheet-reader.ts';

const PLAIN_NUMBER = /^(?!-0$)-?(0|[1-9]\d*)(\.\d+)?$/;
const ISO_TIME = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?Z?)?$/;
/** `1.10` is likely a version or a section, and would become the same number as `1.1`. */
const TRAILING_ZERO = /\.\d*0$/;
const LONGEST_NULL_WORD = 4;

/**
 * Whether a cell of text may count as a number, a date or a null, as in CSV. It may if that cannot change what it says:
 * `42` and `2026-03-14`, and the long numbers that a spreadsheet can only hold as text, but not `1,5`, `1e3` or `3/4/2026`.
 */
function isSpeltAsValue(text: string): boolean {
  if (PLAIN_NUMBER.test(text)) return text.length > SAFE_DIGITS || !TRAILING_ZERO.test(text);
  if (text.trim().length > LONGEST_NULL_WORD) return ISO_TIME.test(text);
  const bytes = bytesOfText(text);
  return isNullWord(bytes, 0, bytes.length);
}

const isFlawed = ({ kinds }: SheetRow, at: number) => kinds[at] === 'error' || kinds[at] === 'uncomputed';

/** Gives a sheet's rows to the converter, a block at a time. */
export class RowBlock implements Rows {
  readonly block: ByteBuffer;
  faults: Fault[] = [];

  readonly #format: XlsxFormat;
  readonly #nextRows: () => Promise<SheetRow[] | undefined>;
  #rows: SheetRow[] = [];

  constructor(format: XlsxFormat, block: ByteBuffer, nextRows: () => Promise<SheetRow[] | undefined>) {
    this.block = block;
    this.#format = format;
    this.#nextRows = nextRows;
  }

  get count(): number {
    return this.#rows.length;
  }

  async next(): Promise<boolean> {
    this.#rows = [];
    this.faults = [];
    this.block.length = 0;
    const rows = await this.#nextRows();
    for (const row of rows ?? []) {
      const stray = this.#strayColumnOf(row);
      if (stray < 0) this.#rows.push(row);
      else this.faults.push({ line: row.line - 1, text: textOf(row, 0), ...outsideTable(this.#format, row, stray) });
    }
    return rows !== undefined;
  }

  #strayColumnOf({ cells }: SheetRow): number {
    const { left, width } = this.#format;
    if (left === 0 && cells.length <= width) return -1;
    return cells.findIndex((cell, at) => (at < left || at >= left + width) && isFilled(cell));
  }

  gather(column: number, vector: Vector, nulls: Uint8Array[]): void {
    vector.ranges = withRoom(vector.ranges, 2 * this.count);
    const { ranges } = vector;
    const { block } = this;
    const at = this.#format.left + column;
    let entry = 0;
    for (const row of this.#rows) {
      const cell = isFlawed(row, at) ? undefined : row.cells[at];
      const start = block.length;
      if (cell) block.appendText(cell);
      const isNull = cell === undefined || nulls.some((word) => equals(block.bytes, start, block.length, word));
      ranges[entry++] = isNull ? ABSENT : start;
      ranges[entry++] = block.length;
    }
  }

  retain(test: (row: number) => boolean): void {
    this.#rows = this.#rows.filter((_, row) => test(row));
  }

  lineOf(row: number): number {
    return this.#at(row).line - 1;
  }

  textOf(row: number): string {
    return textOf(this.#at(row), this.#format.left);
  }

  cellOf(row: number, column: number): string | null {
    return this.#at(row).cells[this.#format.left + column] ?? null;
  }

  isText(row: number, column: number): boolean {
    const { kinds, cells } = this.#at(row);
    const at = this.#format.left + column;
    return kinds[at] === 'text' && !isSpeltAsValue(cells[at] ?? '');
  }

  flawedRows(column: number, nulls: string[]): number[] {
    const at = this.#format.left + column;
    const flawed: number[] = [];
    for (let row = 0; row < this.count; row++)
      if (isFlawed(this.#at(row), at) && !nulls.includes(this.cellOf(row, column) ?? '')) flawed.push(row);
    return flawed;
  }

  flawOf(row: number, column: number): Flaw | undefined {
    return flawOf(this.#format.sheet, this.#at(row), this.#format.left + column);
  }

  placeOf(line: number, column: number): string {
    return cellPlace(this.#format.sheet, line + 1, this.#format.left + column);
  }

  #at(row: number): SheetRow {
    return must(this.#rows[row]);
  }
}

/** A row as a line of CSV, for the record of a bad one. */
function textOf({ cells }: SheetRow, left: number): string {
  return Array.from(cells.slice(left), (cell) => writeCell(cell ?? null, ',')).join(',');
}
