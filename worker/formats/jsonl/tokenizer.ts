import { COLON, COMMA, isDigit, MINUS, SPACE } from '../../../jobs/cells/cell-bytes.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { withRoom } from '../cells/byte-buffer.ts';
import { afterEscape, afterNumber, afterPlainText, afterWord, failure, WORD_KINDS } from './scalars.ts';
import { MOST_SPELLINGS, Spellings, UNLISTED } from './spellings.ts';
import {
  BACKSLASH,
  CLOSE_LIST,
  CLOSE_OBJECT,
  CR,
  isHighSurrogate,
  isLowSurrogate,
  LF,
  LIST,
  NUMBER,
  OBJECT,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  STRING,
  TAB,
  UNIT_BYTES,
  unitAt,
} from './syntax.ts';
import { END, ENTRY_WORDS, ESCAPED, KEY_START, KIND, MISSING, NEXT, SPELLING, START, type Tape } from './tape.ts';

/** Added to a key once its object or list has ended, since another key follows then than at its start. */
const CLOSED = MOST_SPELLINGS + 1;

const closerOf = (kind: number) => (kind === OBJECT ? CLOSE_OBJECT : CLOSE_LIST);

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
  /** For a spelling's number plus one, the spelling that came after it the last time. */
  readonly #successors = new Int16Array(2 * CLOSED).fill(UNLISTED);

  constructor(tape: Tape, spansLines: boolean) {
    this.#tape = tape;
    this.#spansLines = spansLines;
  }

  /**
   * Reads the value that starts at a place, and gives the place after it or a `failure`. It is one loop, since a call
   * for each value would take as long as all the rest. While an object or a list is open, its NEXT is the one around it.
   */
  read(start: number): number {
    const tape = this.#tape;
    const { bytes, view } = tape.block;
    const spellings = this.#spellings;
    const successors = this.#successors;
    let { words, length } = tape;
    let key = UNLISTED;
    let open = MISSING;
    let closer = 0;
    let depth = 0;
    let at = start;
    this.hasLoneSurrogate = false;
    for (;;) {
      const value = length;
      length += ENTRY_WORDS;
      if (length > words.length) {
        tape.words = withRoom(words, length);
        words = tape.words;
      }

      if (closer === CLOSE_OBJECT) {
        const foreseen = successors[key + 1] ?? UNLISTED;
        words[value + KEY_START] = at;
        const afterKey = foreseen === UNLISTED ? 0 : spellings.after(foreseen, view, at);
        if (afterKey !== 0) {
          at = afterKey;
          key = foreseen;
        } else {
          at = this.#afterNewKey(at, key);
          if (at < 0) return at;
          key = successors[key + 1] ?? UNLISTED;
        }
        if ((bytes[at] ?? 0) <= SPACE) at = this.skip(at, this.#spansLines);
      } else if (open !== MISSING) key = words[open + SPELLING] ?? UNLISTED;
      words[value + SPELLING] = key;

      const byte = bytes[at] ?? 0;
      let kind = STRING;
      words[value + START] = at;
      if (byte === QUOTE) {
        at = afterPlainText(view, at + 1);
        if (bytes[at] === QUOTE) at++;
        else {
          kind |= ESCAPED;
          at = this.#afterString(at);
        }
      } else if (isDigit(byte) || byte === MINUS) {
        kind = NUMBER;
        at = afterNumber(bytes, view, at);
      } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
        this.isTooDeep = depth++ > LIMITS.nesting;
        if (this.isTooDeep) return failure(at);
        kind = byte === OPEN_OBJECT ? OBJECT : LIST;
        closer = closerOf(kind);
        words[value + NEXT] = open;
        open = value;
        at++;
      } else {
        kind = WORD_KINDS[byte] ?? 0;
        at = afterWord(bytes, at);
      }
      if (at < 0) return at;
      words[value + KIND] = kind;
      if (open !== value) {
        words[value + END] = at;
        words[value + NEXT] = length;
      }

      let isFirst = open === value;
      for (; open !== MISSING; at++, depth--) {
        if ((bytes[at] ?? 0) <= SPACE) at = this.skip(at, this.#spansLines);
        if (bytes[at] !== closer) break;
        const around = words[open + NEXT] ?? MISSING;
        words[open + END] = at + 1;
        words[open + NEXT] = length;
        key = (words[open + SPELLING] ?? UNLISTED) + CLOSED;
        open = around;
        if (open !== MISSING) closer = closerOf(words[open + KIND] ?? 0);
        isFirst = false;
      }
      if (open === MISSING) break;
      if (isFirst) continue;
      if (bytes[at] !== COMMA) return failure(at);
      at++;
      if ((bytes[at] ?? 0) <= SPACE) at = this.skip(at, this.#spansLines);
    }
    tape.length = length;
    return at;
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

  /** Reads a key and its colon, and notes its spelling as the successor of the key before. */
  #afterNewKey(start: number, before: number): number {
    const { block } = this.#tape;
    const { lines } = this;
    const end = block.bytes[start] === QUOTE ? this.#afterString(start + 1) : failure(start);
    if (end < 0) return end;
    const colon = this.skip(end, this.#spansLines);
    if (block.bytes[colon] !== COLON) return failure(colon);
    // A foreseen key is not looked into, so it must hold nothing to count or to refuse.
    const isPlain = !this.hasLoneSurrogate && this.lines === lines;
    this.#successors[before + 1] = isPlain ? this.#spellings.numberOf(block, start, colon + 1) : UNLISTED;
    return colon + 1;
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
