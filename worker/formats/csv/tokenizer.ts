import { startsWith } from '../../../jobs/cells/cell-bytes.ts';
import { type ByteBuffer, withRoom } from '../cells/byte-buffer.ts';
import { CR, LF, Marks, nextMark, QUOTE } from './marks.ts';

export interface Dialect {
  delimiter: string;
  /** False when quotes are ordinary characters. */
  quotes: boolean;
  /** One space follows every delimiter and is no part of the cell. */
  spaced: boolean;
  /** Within quotes, a backslash stands before a quote or another backslash. */
  escape?: 'backslash' | undefined;
  /** A line that starts with it is a comment. */
  comment?: string | undefined;
  /** `="0042"` is a value of its own, and not a spreadsheet's way to keep 0042. */
  literal?: boolean | undefined;
}

/** What can be amiss with a record, or special about it. */
export const SOUND = 0;
export const UNCLOSED = 1;
export const AFTER_QUOTE = 2;
export const COMMENT = 3;

/** How a cell starts. */
const BARE = 0;
const QUOTED = 1;
const UNUSUAL = 2;

export const HASH = 0x23;
export const CTRL_Z = 0x1a;
const SPACE = 0x20;
const EQUALS = 0x3d;
const BACKSLASH = 0x5c;

/**
 * Finds the records and cells of a block. It takes these liberties: one space may precede an opening quote, spaces may
 * follow a closing one, and a quote inside a cell is text. A cell with escapes is written anew at the end of the block.
 */
export class Tokenizer {
  /** Each cell's start and end. A cell that is empty and has no quotes starts at -1. */
  cells: Int32Array = new Int32Array(1024);
  /** For each record, and for the place after the last: its first entry in `cells`, its first byte and its line. */
  firsts: Int32Array = new Int32Array(256);
  starts: Int32Array = new Int32Array(256);
  lines: Int32Array = new Int32Array(256);
  states: Int32Array = new Int32Array(256);
  count = 0;
  /** Whether any cell so far was written as `="0042"`. */
  sawFormula = false;

  readonly #block: ByteBuffer;
  readonly #dialect: Dialect;
  readonly #delimiter: number;
  readonly #comment: Buffer | undefined;
  /** For each byte, the kind of cell that starts with it. */
  readonly #openers = new Uint8Array(256);
  readonly #finder = new Marks();
  #marks: DataView = new DataView(new ArrayBuffer(0));
  #end = 0;
  #line = 0;
  #state = SOUND;
  #cellStart = 0;
  #cellEnd = 0;
  #hasEnded = false;

  constructor(block: ByteBuffer, dialect: Dialect) {
    this.#block = block;
    this.#dialect = dialect;
    this.#delimiter = dialect.delimiter.charCodeAt(0);
    this.#comment = dialect.comment ? Buffer.from(dialect.comment) : undefined;
    const openers = [...(dialect.quotes ? [QUOTE, SPACE, EQUALS] : []), ...(dialect.spaced ? [SPACE] : [])];
    for (const byte of openers) this.#openers[byte] = UNUSUAL;
    if (dialect.quotes && !dialect.escape) this.#openers[QUOTE] = QUOTED;
    this.#openers[this.#delimiter] = BARE;
  }

  /** Takes the records that surely end within the block; all of them, if it is the `last`. Lines count from `firstLine`. */
  tokenize(firstLine: number, last: boolean, limit = Infinity): void {
    const end = this.#block.length;
    // A line end after the data stops every search.
    this.#block.append(Uint8Array.of(LF));
    this.#marks = this.#finder.find(this.#block, this.#delimiter);
    this.#end = end;
    this.#line = firstLine;
    let at = 0;
    let entries = 0;
    let count = 0;
    for (; ; count++) {
      if (count === this.firsts.length) this.#growRecords();
      this.firsts[count] = entries;
      this.starts[count] = at;
      this.lines[count] = this.#line;
      if (at >= end || count >= limit) break;
      this.#state = SOUND;
      entries = this.#isComment(at) ? this.#commentLine(at, entries) : this.#record(at, entries);
      const { bytes } = this.#block;
      at = this.#cellEnd;
      // A carriage return at the very end may be half of a line end.
      if (!last && at + Number(bytes[at] === CR) >= end) break;
      at = Math.min(end, bytes[at] === CR && bytes[at + 1] === LF ? at + 2 : at + 1);
      this.states[count] = this.#state;
      this.#line++;
    }
    this.count = count;
  }

  #growRecords(): void {
    const length = this.firsts.length + 1;
    this.firsts = withRoom(this.firsts, length);
    this.starts = withRoom(this.starts, length);
    this.lines = withRoom(this.lines, length);
    this.states = withRoom(this.states, length);
  }

  #isComment(at: number): boolean {
    return this.#comment !== undefined && startsWith(this.#block.bytes, at, this.#end, this.#comment);
  }

  /** Adds a record's cells, and gives the number of entries. `#cellEnd` is then where its line end stands. */
  #record(from: number, firstEntry: number): number {
    let entries = firstEntry;
    for (let at = from; ; at++) {
      entries = this.#usualCells(at, entries);
      at = this.#cellEnd;
      if (this.#hasEnded) return entries;
      at = this.#unusualCell(at, at > from);
      this.cells = withRoom(this.cells, entries + 2);
      this.cells[entries++] = this.#cellStart;
      this.cells[entries++] = this.#cellEnd;
      this.#cellEnd = at;
      if (this.#block.bytes[at] !== this.#delimiter) return entries;
    }
  }

  /**
   * Adds the cells that are only their bytes, bare or in quotes, and gives the number of entries. It stops at the
   * record's end or at any other cell, and leaves that place in `#cellEnd`. V8 builds all that it calls into it.
   */
  #usualCells(from: number, firstEntry: number): number {
    const delimiter = this.#delimiter | 0;
    const marks = this.#marks;
    const { view } = this.#block;
    const { cells } = this;
    const openers = this.#openers;
    let entries = firstEntry | 0;
    let at = from | 0;
    this.#hasEnded = false;
    while (entries < cells.length) {
      const opener = openers[view.getUint8(at)];
      let start = at;
      let end = 0;
      let stop = 0;
      if (opener === BARE) {
        end = nextMark(marks, at);
        stop = end;
        // All bits are set if the cell is empty. That cannot be foreseen, so it takes no branch.
        start |= (end - at - 1) >> 31;
      } else {
        if (opener !== QUOTED) break;
        start = (at + 1) | 0;
        end = nextMark(marks, start);
        while (view.getUint8(end) === delimiter) end = nextMark(marks, (end + 1) | 0);
        stop = (end + 1) | 0;
        if (view.getUint8(end) !== QUOTE || view.getUint8(start) === EQUALS) break;
      }
      const next = view.getUint8(stop);
      if (next !== delimiter && next !== LF && next !== CR) break;
      cells[entries] = start;
      cells[entries | 1] = end;
      entries = (entries + 2) | 0;
      if (next !== delimiter) {
        this.#hasEnded = true;
        at = stop;
        break;
      }
      at = (stop + 1) | 0;
    }
    this.#cellEnd = at;
    return entries;
  }

  #commentLine(from: number, entries: number): number {
    this.#state = COMMENT;
    this.#cellEnd = this.#plainEnd(from, LF);
    return entries;
  }

  /** The next delimiter or line end. */
  #plainEnd(from: number, delimiter = this.#delimiter): number {
    const { bytes } = this.#block;
    for (let at = from; ; at++) {
      at = nextMark(this.#marks, at);
      if (bytes[at] === delimiter || bytes[at] === LF || bytes[at] === CR) return at;
    }
  }

  /** Any cell at all. It sets `#cellStart` and `#cellEnd`, and gives the place of the delimiter or line end after it. */
  #unusualCell(from: number, followsDelimiter: boolean): number {
    const { bytes } = this.#block;
    const { quotes, spaced } = this.#dialect;
    const isSpace = bytes[from] === SPACE && this.#delimiter !== SPACE;
    const at = isSpace && ((quotes && bytes[from + 1] === QUOTE) || (spaced && followsDelimiter)) ? from + 1 : from;
    const stop = quotes && bytes[at] === QUOTE ? this.#quotedCell(at + 1) : this.#plainEnd(at);
    if (!quotes || bytes[at] !== QUOTE) {
      this.#cellStart = stop === at ? -1 : at;
      this.#cellEnd = stop;
    }
    if (quotes && !this.#dialect.literal) this.#unwrapFormula();
    return stop;
  }

  #quotedCell(start: number): number {
    const { bytes } = this.#block;
    const backslashes = this.#dialect.escape === 'backslash';
    let escapes = false;
    let at = start;
    for (; ; at++) {
      if (!backslashes) at = nextMark(this.#marks, at);
      if (at >= this.#end) break;
      const byte = bytes[at];
      if (isEscape(bytes, at, backslashes)) {
        escapes = true;
        at++;
      } else if (byte === QUOTE) break;
      else if (byte === LF || (byte === CR && (bytes[at + 1] !== LF || at + 1 === this.#end))) this.#line++;
    }
    this.#cellStart = start;
    this.#cellEnd = Math.min(at, this.#end);
    if (at >= this.#end) {
      this.#state = UNCLOSED;
      return this.#end;
    }
    if (escapes) this.#unescape(start, at, backslashes);
    const stop = this.#plainEnd(at + 1);
    for (let after = at + 1; after < stop; after++) if (bytes[after] !== SPACE) this.#state = AFTER_QUOTE;
    return stop;
  }

  #unescape(start: number, end: number, backslashes: boolean): void {
    const block = this.#block;
    block.reserve(end - start);
    const { bytes } = block;
    let to = block.length;
    for (let at = start; at < end; at++) {
      if (isEscape(bytes, at, backslashes)) at++;
      bytes[to++] = bytes[at] ?? 0;
    }
    this.#cellStart = block.length;
    this.#cellEnd = to;
    block.length = to;
  }

  /** `="0042"` is 0042. Any other formula stays as it is. */
  #unwrapFormula(): void {
    const { bytes } = this.#block;
    const start = this.#cellStart;
    const end = this.#cellEnd;
    if (start < 0 || end - start < 3 || bytes[start] !== EQUALS || bytes[start + 1] !== QUOTE) return;
    if (bytes.indexOf(QUOTE, start + 2) !== end - 1) return;
    this.#cellStart = start + 2;
    this.#cellEnd = end - 1;
    this.sawFormula = true;
  }
}

function isEscape(bytes: Uint8Array, at: number, backslashes: boolean): boolean {
  if (bytes[at] === QUOTE) return bytes[at + 1] === QUOTE;
  return backslashes && bytes[at] === BACKSLASH && (bytes[at + 1] === QUOTE || bytes[at + 1] === BACKSLASH);
}
