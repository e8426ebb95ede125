import type { CellRequest } from '../../../jobs/cells/cell-parser.ts';
import type { CellOptions, Profile } from '../../../jobs/cells/profile.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { quoted } from '../../../jobs/wording.ts';
import { ByteBuffer } from '../cells/byte-buffer.ts';
import type { Vector } from '../cells/column-reader.ts';
import { type Fault, type KeyedRows, Obstructed, type RowsProfiler } from '../cells/rows.ts';
import { type ByteSource, type Ending, readInto } from '../cells/text.ts';
import { JsonColumn } from './column.ts';
import { Keys, NO_ROOM } from './keys.ts';
import { ObjectProfiler } from './profiler.ts';
import { type Collector, type Framing, Records } from './records.ts';
import { NULL } from './syntax.ts';
import { MISSING, Tape } from './tape.ts';

const BLOCK_BYTES = 256 * 1024;
/** A row need not name every key, so its bytes do not limit the cells that it stands for. */
const MOST_CELLS = 2 ** 20;
const MOST_ROWS = 4096;

/** What is kept of a row, before the value of each of its columns. */
const ROW = { object: 0, line: 1, newKey: 2, cells: 3 };

/** The objects of JSON text as rows, a block at a time. Its columns are the keys that it is told of. */
export class JsonRows implements KeyedRows, Collector {
  readonly block: ByteBuffer;
  count = 0;
  faults: Fault[] = [];

  readonly #source: ByteSource;
  readonly #ends: Ending;
  readonly #tape: Tape;
  readonly #records: Records;
  readonly #keys: Keys;
  readonly #width: number;
  readonly #stride: number;
  readonly #mostRows: number;
  readonly #rows: Int32Array;
  /** For each key that is no column, the last value that it had in this block. */
  readonly #lastValues: number[] = [];
  readonly #columns = new Map<CellRequest, JsonColumn>();
  /** How much of the block is text, and how much of that has been dealt with. */
  #filled = 0;
  #taken = 0;
  /** The rows of the block, before any were left out. */
  #found = 0;
  #isRead = false;
  #isDone = false;
  #wasFull = false;

  constructor(source: ByteSource, framing: Framing, keys: string[], ends: Ending, block = new ByteBuffer(0)) {
    this.block = block;
    this.#source = source;
    this.#ends = ends;
    this.#tape = new Tape(block);
    this.#records = new Records(this.#tape, framing, this);
    this.#keys = new Keys(keys, LIMITS.columns);
    this.#width = keys.length;
    this.#stride = ROW.cells + keys.length;
    this.#mostRows = Math.min(MOST_ROWS, Math.ceil(MOST_CELLS / this.#stride));
    this.#rows = new Int32Array(this.#mostRows * this.#stride).fill(MISSING);
  }

  async next(): Promise<boolean> {
    if (this.#isDone) return false;
    await this.#fill();
    this.#rows.fill(MISSING, 0, this.#found * this.#stride);
    this.#lastValues.fill(MISSING);
    this.count = 0;
    this.faults = [];
    this.#taken = this.#records.find(this.#isRead ? this.#ends : 'anywhere');
    this.#found = this.count;
    this.#wasFull = this.isFull;
    this.#isDone = this.#isRead && !this.#wasFull;
    return true;
  }

  /** Moves what is left of the last block to the front, and reads on. A long row makes the block grow. */
  async #fill(): Promise<void> {
    const { block } = this;
    block.bytes.copyWithin(0, this.#taken, this.#filled);
    block.length = this.#filled - this.#taken;
    const size = this.#wasFull ? BLOCK_BYTES : Math.max(BLOCK_BYTES, 2 * block.length);
    this.#isRead ||= await readInto(block, this.#source, size);
    this.#filled = block.length;
  }

  get isFull(): boolean {
    return this.count + this.faults.length >= this.#mostRows;
  }

  addFault(fault: Fault): void {
    this.faults.push(fault);
  }

  addObject(object: number, line: number): void {
    const tape = this.#tape;
    const rows = this.#rows;
    const row = Math.imul(this.count, this.#stride);
    const end = tape.after(object);
    rows[row + ROW.object] = object;
    rows[row + ROW.line] = line;
    for (let value = tape.firstIn(object); value < end; value = tape.after(value)) {
      value = this.#keys.placeKnown(tape, value, end, rows, row + ROW.cells);
      if (value === end) break;
      if (!this.#addUnusual(value, row)) return;
    }
    this.count++;
  }

  /** For a key that is new, is no column, or stands twice. False if the object is no row. */
  #addUnusual(value: number, row: number): boolean {
    const tape = this.#tape;
    const rows = this.#rows;
    const object = rows[row + ROW.object] ?? 0;
    const line = rows[row + ROW.line] ?? 0;
    const column = this.#keys.placeOf(tape, value);
    if (column === NO_ROOM) throw new Obstructed('keys', line);
    const isColumn = column < this.#width;
    const last = (isColumn ? rows[row + ROW.cells + column] : this.#lastValues[column - this.#width]) ?? MISSING;
    if (last > object && !tape.areSame(last, value)) {
      const reason = `the key ${quoted(tape.keyOf(value))} stands twice, with different values`;
      this.addFault({ line, code: 'duplicate_key', reason, text: tape.textOf(object) });
      rows.fill(MISSING, row, row + this.#stride);
      return false;
    }
    rows[row + (isColumn ? ROW.cells + column : ROW.newKey)] = value;
    if (!isColumn) this.#lastValues[column - this.#width] = value;
    return true;
  }

  read(column: number, request: CellRequest, asText: boolean, vector: Vector, known: Profile | undefined): number[] {
    const reader = this.#columns.get(request) ?? new JsonColumn(this.#tape, request, asText, known);
    this.#columns.set(request, reader);
    return reader.read(this.#rows.subarray(ROW.cells + column), this.#stride, this.count, vector);
  }

  get isUnforeseen(): boolean {
    for (let row = 0; row < this.count; row++) if (this.#at(row, ROW.newKey) !== MISSING) return true;
    return [...this.#columns.values()].some((column) => column.isUnforeseen);
  }

  newProfiler(options: CellOptions): RowsProfiler {
    const profiler = new ObjectProfiler(this.#tape, options);
    return {
      observe: (enough = Infinity) => {
        for (let row = 0; row < this.count; row++)
          profiler.observe(this.#at(row, ROW.object), this.lineOf(row) + 1, enough);
      },
      profiles: () => profiler.profiles(),
    };
  }

  retain(test: (row: number) => boolean): void {
    const stride = this.#stride;
    let kept = 0;
    for (let row = 0; row < this.count; row++)
      if (test(row)) this.#rows.copyWithin(stride * kept++, stride * row, stride * (row + 1));
    this.count = kept;
  }

  lineOf(row: number): number {
    return this.#at(row, ROW.line);
  }

  textOf(row: number): string {
    return this.#tape.textOf(this.#at(row, ROW.object));
  }

  cellOf(row: number, column: number): string | null {
    const tape = this.#tape;
    const value = this.#at(row, ROW.cells + column);
    return tape.kindOf(value) === NULL ? null : tape.cellOf(value);
  }

  #at(row: number, word: number): number {
    return this.#rows[row * this.#stride + word] ?? MISSING;
  }
}
