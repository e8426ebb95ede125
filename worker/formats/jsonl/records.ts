import { isUtf8 } from 'node:buffer';
import { COMMA, textOf } from '../../../jobs/cells/cell-bytes.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { quoted } from '../../../jobs/wording.ts';
import { type Fault, Obstructed } from '../cells/rows.ts';
import type { Ending } from '../cells/text.ts';
import type { JsonFormat } from '../inspection.ts';
import { failure } from './scalars.ts';
import { CLOSE_LIST, CR, LF, OBJECT, OPEN_LIST } from './syntax.ts';
import type { Tape } from './tape.ts';
import { Tokenizer } from './tokenizer.ts';

export type Obstacle = 'long' | 'deep' | 'keys' | 'cut' | 'syntax' | 'encoding';
export type FaultCode = 'invalid_json' | 'not_an_object' | 'lone_surrogate' | 'duplicate_key' | 'wrong_encoding';

export type Framing = JsonFormat['framing'];

/** Takes the objects that are found. */
export interface Collector {
  addObject(value: number, line: number): void;
  addFault(fault: Fault): void;
  readonly isFull: boolean;
}

const SHOWN_BYTES = 30;
/** The text so far does not tell. */
const UNDECIDED = -2;

/** Finds the records of JSON text, a block at a time. */
export class Records {
  /** The lines before the next record. */
  lines = 0;
  readonly #tape: Tape;
  readonly #tokens: Tokenizer;
  readonly #framing: Framing;
  readonly #collector: Collector;
  #expected: 'start' | 'first' | 'value' | 'comma' | 'nothing' = 'start';
  #end = 0;
  #ending: Ending = 'anywhere';
  #isText = true;

  constructor(tape: Tape, framing: Framing, collector: Collector) {
    this.#tape = tape;
    this.#tokens = new Tokenizer(tape, framing === 'array');
    this.#framing = framing;
    this.#collector = collector;
  }

  /** Gives how many of the block's bytes it has dealt with. */
  find(ending: Ending): number {
    const { bytes, length } = this.#tape.block;
    const end = ending === 'anywhere' ? this.#endOfWholeText(bytes, length) : length;
    const covered = bytes[end] ?? 0;
    bytes[end] = 0;
    this.#end = end;
    this.#ending = ending;
    this.#isText = isUtf8(bytes.subarray(0, withoutLastLetter(bytes, end)));
    this.#tape.length = 0;
    const taken = this.#findAll();
    bytes[end] = covered;
    const isOpen = this.#framing === 'array' && this.#expected !== 'nothing';
    if (taken === end && ending === 'file' && isOpen) throw this.#obstacle('cut');
    return taken;
  }

  /**
   * Half a line is left for the next block. It could end anywhere, and each new place where the tokenizer meets the end
   * makes V8 compile it again. A CR may be the first half of a line end.
   */
  #endOfWholeText(bytes: Uint8Array, length: number): number {
    const end = bytes[length - 1] === CR ? length - 1 : length;
    if (this.#framing === 'array') return end;
    let at = end;
    while (at > 0 && bytes[at - 1] !== LF && bytes[at - 1] !== CR) at--;
    return at > 0 ? at : end;
  }

  #findAll(): number {
    const tokens = this.#tokens;
    const hasLines = this.#framing === 'lines';
    tokens.lines = this.lines;
    for (let at = 0; ; ) {
      const start = tokens.skip(at, true);
      this.lines = tokens.lines;
      if (start === this.#end || this.#collector.isFull) return start;
      at = hasLines ? this.#line(start) : this.#partOfArray(start);
      if ((at === UNDECIDED ? this.#end : at) - start > LIMITS.recordBytes) throw this.#obstacle('long');
      if (at === UNDECIDED) return start;
    }
  }

  #line(start: number): number {
    const { bytes } = this.#tape.block;
    const value = this.#tape.length;
    const after = this.#read(start);
    if (after >= 0 && bytes[after] === LF) {
      this.#collect(value, start, after);
      return after;
    }
    return this.#unusualLine(value, start, after);
  }

  /** `after` is what came of reading its value. */
  #unusualLine(value: number, start: number, after: number): number {
    const tokens = this.#tokens;
    const { bytes } = this.#tape.block;
    const stop = after < 0 ? failure(after) : tokens.skip(after, false);
    let end = stop;
    while (end < this.#end && bytes[end] !== LF && bytes[end] !== CR) end++;
    if (end === this.#end && this.#ending === 'anywhere') return UNDECIDED;
    if (after < 0 && stop === this.#end) throw this.#obstacle('cut');
    if (after >= 0 && stop === end) this.#collect(value, start, end);
    else {
      const shown = quoted(textOf(bytes, stop, Math.min(end, stop + SHOWN_BYTES)));
      const reason = stop === end ? 'the line ends within a JSON value' : `the line is not JSON from ${shown} on`;
      this.#refuse('invalid_json', reason, start, end);
    }
    return end;
  }

  /** Nothing shows where the next object starts after a fault of syntax in an array, so such a fault ends the file. */
  #partOfArray(start: number): number {
    const byte = this.#tape.block.bytes[start];
    const expected = this.#expected;
    if (expected === 'start' && byte === OPEN_LIST) this.#expected = 'first';
    else if (expected === 'comma' && byte === COMMA) this.#expected = 'value';
    else if ((expected === 'first' || expected === 'comma') && byte === CLOSE_LIST) this.#expected = 'nothing';
    else if (expected === 'first' || expected === 'value') return this.#item(start);
    else throw this.#obstacle('syntax');
    return start + 1;
  }

  #item(start: number): number {
    const value = this.#tape.length;
    const end = this.#read(start);
    if ((end < 0 ? failure(end) : end) === this.#end) {
      if (this.#ending === 'anywhere') return UNDECIDED;
      throw this.#obstacle('cut');
    }
    if (end < 0) throw this.#obstacle('syntax');
    this.#collect(value, start, end);
    this.#expected = 'comma';
    return end;
  }

  #read(start: number): number {
    const end = this.#tokens.read(start);
    if (this.#tokens.isTooDeep) throw this.#obstacle('deep');
    return end;
  }

  #collect(value: number, start: number, end: number): void {
    if (!this.#isText && !isUtf8(this.#tape.block.bytes.subarray(start, end)))
      this.#refuse('wrong_encoding', 'the row is not UTF-8 text', start, end);
    else if (this.#tape.kindOf(value) !== OBJECT)
      this.#refuse('not_an_object', 'the row is not a JSON object', start, end);
    else if (this.#tokens.hasLoneSurrogate)
      this.#refuse('lone_surrogate', 'a string has half of a surrogate pair, which is no character', start, end);
    else this.#collector.addObject(value, this.lines);
  }

  #refuse(code: FaultCode, reason: string, start: number, end: number): void {
    this.#collector.addFault({ line: this.lines, code, reason, text: textOf(this.#tape.block.bytes, start, end) });
  }

  #obstacle(obstacle: Obstacle): Obstructed {
    return new Obstructed(obstacle, obstacle === 'long' ? this.lines : this.#tokens.lines);
  }
}

/** A block may end within a character. No whole record ends in bytes that are not ASCII. */
function withoutLastLetter(bytes: Uint8Array, end: number): number {
  let at = end;
  while (at > 0 && (bytes[at - 1] ?? 0) >= 0x80) at--;
  return at;
}
