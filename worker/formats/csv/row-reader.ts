import { isUtf8 } from 'node:buffer';
import { equals, textOf } from '../../../jobs/cells/cell-bytes.ts';
import { ABSENT } from '../../../jobs/cells/cell-parser.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { ByteBuffer, withRoom } from '../cells/byte-buffer.ts';
import type { Vector } from '../cells/column-reader.ts';
import type { Fault, Rows } from '../cells/rows.ts';
import { type ByteSource, readInto } from '../cells/text.ts';
import { CR, LF } from './marks.ts';
import { CsvObstructed } from './obstacles.ts';
import type { RowRules } from './odd-lines.ts';
import { rawText } from './records.ts';
import { type Extent, type Oddities, RowPicker } from './row-picker.ts';
import { CTRL_Z, Tokenizer, UNCLOSED } from './tokenizer.ts';

/** Small enough for a block and its cells to stay in a core's cache. */
const BLOCK_BYTES = 256 * 1024;
/** Each column is dealt with once a block, which must be worth its while. */
const COLUMN_BYTES = 1024;

/** The rows of CSV text, a block at a time. */
export class RowReader implements Rows {
  readonly block: ByteBuffer;
  readonly oddities: Oddities;
  count = 0;
  faults: Fault[] = [];
  /** The lines and the bytes before the next block. */
  lines = 0;
  offset = 0;

  readonly #source: ByteSource;
  readonly #rules: RowRules;
  readonly #extent: Extent;
  readonly #tokens: Tokenizer;
  readonly #picker: RowPicker;
  /** How much of the block is text, and how much of that has been dealt with. */
  #filled = 0;
  #taken = 0;
  #ended = false;

  /** The block may be one that an earlier reader is done with. */
  constructor(source: ByteSource, rules: RowRules, extent: Extent, block = new ByteBuffer(0)) {
    this.block = block;
    this.#source = source;
    this.#rules = rules;
    this.#extent = extent;
    this.lines = extent.lines ?? 0;
    this.#tokens = new Tokenizer(block, { ...rules, literal: extent.own });
    this.#picker = new RowPicker(this.#tokens, block, rules, extent);
    this.oddities = this.#picker.oddities;
  }

  async next(): Promise<boolean> {
    if (this.#ended) return false;
    await this.#fill();
    const tokens = this.#tokens;
    const { ends } = this.#extent;
    if (this.#ended && ends === 'file') this.#dropPadding();
    const isLast = this.#ended && ends !== 'anywhere';
    tokens.tokenize(this.lines, isLast);
    this.#checkText();
    const tail = this.#picker.pick(isLast);
    this.count = this.#picker.count;
    this.faults = this.#picker.faults;
    if (tokens.sawFormula) this.oddities.formula ??= { count: 1, text: '' };
    this.#taken = tokens.starts[tail] ?? 0;
    this.offset += this.#taken;
    this.lines = tokens.lines[isLast ? tokens.count : tail] ?? 0;
    return true;
  }

  /** Moves what is left of the last block to the front, and reads on. A long row makes the block grow. */
  async #fill(): Promise<void> {
    const { block } = this;
    const left = this.#filled - this.#taken;
    if (left > LIMITS.recordBytes) throw new CsvObstructed('long', this.lines);
    block.bytes.copyWithin(0, this.#taken, this.#filled);
    block.length = left;
    await this.#readOn();
    // Only the end of the file tells padding from a row's own bytes.
    while (!this.#ended && block.length < LIMITS.recordBytes && this.#paddingStart() < block.length)
      await this.#readOn();
    this.#filled = block.length;
  }

  async #readOn(): Promise<void> {
    const { block } = this;
    const more = Math.max(
      block.length,
      this.#extent.blockBytes ?? Math.max(BLOCK_BYTES, COLUMN_BYTES * this.#rules.width),
    );
    this.#ended = await readInto(block, this.#source, block.length + more);
  }

  /** DOS marks the end of a file with Ctrl-Z, and some writers fill their last block with NUL. */
  #paddingStart(): number {
    const { block } = this;
    let start = block.length;
    for (let at = start - 1; at >= 0 && !this.#extent.own; at--) {
      const byte = block.bytes[at];
      if (byte === 0 || byte === CTRL_Z) start = at;
      else if (byte !== LF && byte !== CR) break;
    }
    return start;
  }

  #dropPadding(): void {
    const { block } = this;
    const start = this.#paddingStart();
    if (start < block.length) this.oddities.padding = { count: block.length - start, text: '' };
    block.length = start;
  }

  #checkText(): void {
    const { starts, lines, states, count } = this.#tokens;
    const { bytes } = this.block;
    if (!isUtf8(bytes.subarray(0, starts[count]))) {
      const record = starts.findIndex((start, at) => !isUtf8(bytes.subarray(start, starts[at + 1])));
      throw new CsvObstructed('encoding', lines[record] ?? 0);
    }
    for (let record = 0; this.#filled > LIMITS.recordBytes && record < count; record++) {
      if ((starts[record + 1] ?? 0) - (starts[record] ?? 0) > LIMITS.recordBytes)
        throw new CsvObstructed('long', lines[record] ?? 0);
    }
    if (count === 0 || states[count - 1] !== UNCLOSED) return;
    const hasBackslash = !this.#rules.escape && rawText(this.#tokens, bytes, count - 1).includes('\\"');
    throw new CsvObstructed(hasBackslash ? 'backslash' : 'unclosed', lines[count - 1] ?? 0);
  }

  gather(column: number, vector: Vector, nulls: Uint8Array[]): void {
    vector.ranges = withRoom(vector.ranges, 2 * this.count);
    const { ranges } = vector;
    const { cells } = this.#tokens;
    const entries = this.#picker.entries;
    const { count } = this;
    for (let row = 0; row < count; row++) {
      const entry = (entries[row] ?? 0) + 2 * column;
      ranges[2 * row] = cells[entry] ?? ABSENT;
      ranges[2 * row + 1] = cells[entry + 1] ?? 0;
    }
    for (const word of nulls) {
      for (let at = 0; at < 2 * this.count; at += 2) {
        const start = ranges[at] ?? ABSENT;
        if (start !== ABSENT && equals(this.block.bytes, start, ranges[at + 1] ?? 0, word)) ranges[at] = ABSENT;
      }
    }
  }

  retain(test: (row: number) => boolean): void {
    let kept = 0;
    for (let row = 0; row < this.count; row++) {
      if (!test(row)) continue;
      this.#picker.records[kept] = this.#picker.records[row] ?? 0;
      this.#picker.entries[kept++] = this.#picker.entries[row] ?? 0;
    }
    this.count = kept;
  }

  lineOf(row: number): number {
    return this.#tokens.lines[this.#picker.records[row] ?? 0] ?? 0;
  }

  /** Where a row starts in the block. */
  startOf(row: number): number {
    return this.#tokens.starts[this.#picker.records[row] ?? 0] ?? 0;
  }

  textOf(row: number): string {
    return rawText(this.#tokens, this.block.bytes, this.#picker.records[row] ?? 0);
  }

  cellOf(row: number, column: number): string | null {
    const { cells } = this.#tokens;
    const entry = (this.#picker.entries[row] ?? 0) + 2 * column;
    return cells[entry] === ABSENT ? null : textOf(this.block.bytes, cells[entry] ?? 0, cells[entry + 1] ?? 0);
  }
}
