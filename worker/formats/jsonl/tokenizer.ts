import { COLON, COMMA, SPACE } from '../../../jobs/cells/cell-bytes.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { withRoom } from '../cells/byte-buffer.ts';
import { afterEscape, afterNumber, afterPlainText, afterWord, failure, KINDS } from './scalars.ts';
import { Spelling, Spellings } from './spellings.ts';
import {
  BACKSLASH,
  CLOSE_LIST,
  CLOSE_OBJECT,
  CR,
  isHighSurrogate,
  isLowSurrogate,
  LF,
  NUMBER,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  STRING,
  TAB,
  UNIT_BYTES,
  unitAt,
} from './syntax.ts';
import { END, ENTRY_WORDS, ESCAPED, KEY_START, KIND, NEXT, SPELLING, START, type Tape } from './tape.ts';

/** Checks JSON and puts its values on a tape. A NUL must follow the text, which spares all checks of bounds. */
export class Tokenizer {
  /** The line ends that it has passed. */
  lines = 0;
  isTooDeep = false;
  /** The value has an escape for half a character, which UTF-8 cannot hold. */
  hasLoneSurrogate = false;

  readonly #tape: Tape;
  readonly #spansLines: boolean;
  readonly #spellings = new Spellings();
  /** What a row is the value of. */
  readonly #root = new Spelling();

  constructor(tape: Tape, spansLines: boolean) {
    this.#tape = tape;
    this.#spansLines = spansLines;
  }

  /** Reads the value that starts at a place. Like the private methods, it gives the place after it or a `failure`. */
  read(start: number): number {
    this.hasLoneSurrogate = false;
    return this.#value(this.#tape.block.view, start, start, this.#root, 0);
  }

  /** It is small enough for V8 to build it into the loop over an object's keys. */
  #value(view: DataView, keyStart: number, start: number, key: Spelling, depth: number): number {
    const tape = this.#tape;
    const value = tape.length;
    tape.length = value + ENTRY_WORDS;
    const byte = view.getUint8(start);
    let kind = STRING;
    let end = 0;
    if (byte === QUOTE) {
      end = afterPlainText(view, start + 1);
      if (view.getUint8(end) === QUOTE) end++;
      else {
        kind |= ESCAPED;
        end = this.#afterString(end);
      }
    } else {
      kind = KINDS[byte] ?? 0;
      end = kind === NUMBER ? afterNumber(view, start) : this.#other(view, start, key, depth);
    }
    if (tape.length > tape.words.length) tape.words = withRoom(tape.words, tape.length);
    const { words } = tape;
    words[value + KIND] = kind;
    words[value + START] = start;
    words[value + END] = end;
    words[value + KEY_START] = keyStart;
    words[value + SPELLING] = key.number;
    words[value + NEXT] = tape.length;
    return end;
  }

  #other(view: DataView, start: number, key: Spelling, depth: number): number {
    const byte = view.getUint8(start);
    if (byte !== OPEN_OBJECT && byte !== OPEN_LIST) return afterWord(view, start);
    this.isTooDeep = depth > LIMITS.nesting;
    if (this.isTooDeep) return failure(start);
    return byte === OPEN_OBJECT
      ? this.#members(view, start + 1, key, depth + 1)
      : this.#items(view, start + 1, key, depth + 1);
  }

  #members(view: DataView, first: number, owner: Spelling, depth: number): number {
    owner.within ??= new Spelling();
    let key = owner.within;
    let at = first | 0;
    while (at >= 0) {
      let start = key.next.after(view, at);
      if (start !== 0) this.lines += key.next.lines;
      else {
        const { lines } = this;
        const next = this.#afterSpace(view, at);
        if (view.getUint8(next) === CLOSE_OBJECT) return next + 1;
        start = this.#afterKey(view, next, at === first);
        if (start < 0) return start;
        // A foreseen key is not looked into, so it must hold nothing to refuse.
        const spellings = this.#spellings;
        key.next = this.hasLoneSurrogate ? spellings.unlisted : spellings.of(view, at, start, this.lines - lines);
      }
      key = key.next;
      at = this.#value(view, at, start, key, depth);
    }
    return at;
  }

  #items(view: DataView, first: number, owner: Spelling, depth: number): number {
    let at = this.#afterSpace(view, first);
    if (view.getUint8(at) === CLOSE_LIST) return at + 1;
    for (;;) {
      at = this.#value(view, at, at, owner, depth);
      if (at < 0) return at;
      at = this.#afterSpace(view, at);
      if (view.getUint8(at) !== COMMA) return view.getUint8(at) === CLOSE_LIST ? at + 1 : failure(at);
      at = this.#afterSpace(view, at + 1);
    }
  }

  #afterSpace(view: DataView, at: number): number {
    return view.getUint8(at) > SPACE ? at : this.skip(at, this.#spansLines);
  }

  /** Gives the next place that is no white space. */
  skip(from: number, overLines: boolean): number {
    const { bytes } = this.#tape.block;
    for (let at = from; ; at++) {
      const byte = bytes[at];
      if (byte === SPACE || byte === TAB) continue;
      if (!overLines || (byte !== LF && byte !== CR)) return at;
      if (byte === LF || bytes[at + 1] !== LF) this.lines++;
    }
  }

  /** Reads any comma, the key and its colon, up to the value. */
  #afterKey(view: DataView, from: number, isFirst: boolean): number {
    if (!isFirst && view.getUint8(from) !== COMMA) return failure(from);
    const start = isFirst ? from : this.#afterSpace(view, from + 1);
    const end = view.getUint8(start) === QUOTE ? this.#afterString(start + 1) : failure(start);
    if (end < 0) return end;
    const colon = this.#afterSpace(view, end);
    return view.getUint8(colon) === COLON ? this.#afterSpace(view, colon + 1) : failure(colon);
  }

  /** From a place within a string. */
  #afterString(from: number): number {
    const { bytes, view } = this.#tape.block;
    let at = from;
    while (at >= 0) {
      at = afterPlainText(view, at);
      if (bytes[at] !== BACKSLASH) return bytes[at] === QUOTE ? at + 1 : failure(at);
      const unit = unitAt(bytes, at);
      const isPair = isHighSurrogate(unit) && isLowSurrogate(unitAt(bytes, at + UNIT_BYTES));
      this.hasLoneSurrogate ||= !isPair && (isHighSurrogate(unit) || isLowSurrogate(unit));
      at = isPair ? at + 2 * UNIT_BYTES : afterEscape(bytes, at);
    }
    return at;
  }
}
