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
  OBJECT,
  QUOTE,
  TAB,
  UNIT_BYTES,
  unitAt,
} from './syntax.ts';
import { END, ENTRY_WORDS, ESCAPED, KIND_BITS, NEXT, START, TAG, type Tape } from './tape.ts';

/** In the place of a closer, for a value that is within no other. */
const ALONE = -1;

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
  #isClosed = false;

  constructor(tape: Tape, spansLines: boolean) {
    this.#tape = tape;
    this.#spansLines = spansLines;
  }

  /** Reads the value that starts at a place. Like the private methods, it gives the place after it or a `failure`. */
  read(start: number): number {
    this.hasLoneSurrogate = false;
    this.isTooDeep = false;
    return this.#values(start, ALONE, this.#root, 0);
  }

  /**
   * Reads the values of an object or a list, which is itself the value of `owner`, up to its `closer`. All that is usual
   * happens within this loop, since a call for each value would take as long as the rest.
   */
  #values(first: number, closer: number, owner: Spelling, depth: number): number {
    const tape = this.#tape;
    const { view } = tape.block;
    const isObject = closer === CLOSE_OBJECT;
    let key = isObject ? owner.beforeFirstKey() : owner;
    let at = first | 0;
    do {
      let start = isObject ? key.next.after(view, at) : 0;
      if (start !== 0) this.lines += key.next.lines;
      else if (closer === ALONE) start = at;
      else if (view.getUint8(at) === closer) return at + 1;
      else {
        start = this.#toValue(at, at === first, closer, key);
        if (start < 0 || this.#isClosed) return start;
      }
      if (isObject) key = key.next;

      const value = tape.length | 0;
      const byte = view.getUint8(start);
      let kind = KINDS[byte] ?? 0;
      let end = 0;
      tape.length = (value + ENTRY_WORDS) | 0;
      if (byte === QUOTE) {
        end = afterPlainText(view, (start + 1) | 0);
        if (view.getUint8(end) === QUOTE) end = (end + 1) | 0;
        else {
          kind |= ESCAPED;
          end = this.#afterString(end) | 0;
        }
      } else if (kind === NUMBER) end = afterNumber(view, start) | 0;
      else if (kind < OBJECT) end = afterWord(view, start) | 0;
      else if (depth > LIMITS.nesting) return this.#tooDeep(start);
      else end = this.#values(start + 1, kind === OBJECT ? CLOSE_OBJECT : CLOSE_LIST, key, depth + 1) | 0;

      const next = tape.length;
      if (next > tape.words.length) tape.words = withRoom(tape.words, next);
      const { words } = tape;
      words[value | TAG] = kind | (key.number << KIND_BITS);
      words[value | START] = start;
      words[value | END] = end;
      words[value | NEXT] = next;
      at = end;
    } while (at >= 0 && closer !== ALONE);
    return at;
  }

  #tooDeep(at: number): number {
    this.isTooDeep = true;
    return failure(at);
  }

  /** Goes on to the next value, or else past the closer, and sets `#isClosed`. A key is noted as the next after `key`. */
  #toValue(from: number, isFirst: boolean, closer: number, key: Spelling): number {
    const { view } = this.#tape.block;
    const { lines } = this;
    let at = this.#afterSpace(view, from);
    this.#isClosed = view.getUint8(at) === closer;
    if (this.#isClosed) return at + 1;
    if (!isFirst && view.getUint8(at) !== COMMA) return failure(at);
    if (!isFirst) at = this.#afterSpace(view, at + 1);
    if (closer === CLOSE_LIST) return at;
    at = this.#afterKey(view, at);
    // A foreseen key is not looked into, so it must hold nothing to refuse.
    const spellings = this.#spellings;
    key.next = at < 0 || this.hasLoneSurrogate ? spellings.unlisted : spellings.of(view, from, at, this.lines - lines);
    return at;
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

  /** Reads a key and its colon, up to the value. */
  #afterKey(view: DataView, start: number): number {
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
