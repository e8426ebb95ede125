import {
  bytesOfText,
  COLON,
  COMMA,
  isDigit,
  lowerCase,
  MINUS,
  PLUS,
  POINT,
  SPACE,
  ZERO,
} from '../../../jobs/cells/cell-bytes.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { equalBytes, lowerBytes, repeated, withRoom } from '../cells/byte-buffer.ts';
import { MOST_SPELLINGS, Spellings, UNLISTED } from './spellings.ts';
import {
  BACKSLASH,
  BOOLEAN,
  CLOSE_LIST,
  CLOSE_OBJECT,
  CR,
  ESCAPES,
  HEX_DIGITS,
  isHighSurrogate,
  isLowSurrogate,
  LETTER_U,
  LF,
  LIST,
  NULL,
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
import { END, ENTRY_WORDS, ESCAPED, KEY_START, KIND, NEXT, SPELLING, START, type Tape } from './tape.ts';

const QUOTES = repeated(QUOTE);
const BACKSLASHES = repeated(BACKSLASH);
const SPACES = repeated(SPACE);
const LETTER_E = 0x65;
const CAPITAL_I = 0x49;

/** By their first byte. The last two are no JSON, but Python writes them for doubles. */
const WORDS: ({ spelling: Uint8Array; kind: number } | undefined)[] = Array.from({ length: 256 });
for (const [word, kind] of Object.entries({
  true: BOOLEAN,
  false: BOOLEAN,
  null: NULL,
  NaN: NUMBER,
  Infinity: NUMBER,
}))
  WORDS[word.charCodeAt(0)] = { spelling: bytesOfText(word), kind };

/** In the place of a position, for text that is no JSON. */
export const FAILED = -1;

/** Checks JSON and puts its values on a tape. A NUL must follow the text, which spares all checks of bounds. */
export class Tokenizer {
  /** The line ends that it has passed. */
  lines = 0;
  /** The first byte that is no JSON. */
  failedAt = 0;
  isTooDeep = false;
  /** The value has an escape for half a character, which UTF-8 cannot hold. */
  hasLoneSurrogate = false;

  readonly #tape: Tape;
  readonly #spansLines: boolean;
  #bytes: Uint8Array;
  #view: DataView;
  #escaped = 0;
  readonly #spellings = new Spellings();
  /** For a spelling's number plus one, the spelling that came after it the last time. */
  readonly #successors = new Int16Array(MOST_SPELLINGS + 1).fill(UNLISTED);
  #lastKey = 0;
  #linesAtKey = 0;

  constructor(tape: Tape, spansLines: boolean) {
    this.#tape = tape;
    this.#spansLines = spansLines;
    this.#bytes = tape.block.bytes;
    this.#view = tape.block.view;
  }

  /** Reads the value that starts at a place, and gives the place after it. */
  read(at: number): number {
    this.#bytes = this.#tape.block.bytes;
    this.#view = this.#tape.block.view;
    this.hasLoneSurrogate = false;
    return this.#value(at, 0, 0, 0);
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

  #next(at: number): number {
    return (this.#bytes[at] ?? 0) > SPACE ? at : this.skip(at, this.#spansLines);
  }

  #fail(at: number): number {
    this.failedAt = at;
    return FAILED;
  }

  #value(start: number, keyStart: number, spelling: number, depth: number): number {
    const tape = this.#tape;
    const value = tape.length;
    tape.length += ENTRY_WORDS;
    if (tape.length > tape.words.length) tape.words = withRoom(tape.words, tape.length);
    const byte = this.#bytes[start] ?? 0;
    let kind: number;
    let end: number;
    if (byte === QUOTE) {
      end = this.#string(start);
      kind = STRING | this.#escaped;
    } else if (isDigit(byte) || byte === MINUS) {
      end = this.#number(start);
      kind = NUMBER;
    } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      this.isTooDeep = depth > LIMITS.nesting;
      if (this.isTooDeep) return this.#fail(start);
      end = byte === OPEN_OBJECT ? this.#object(start, depth + 1) : this.#list(start, depth + 1);
      kind = byte === OPEN_OBJECT ? OBJECT : LIST;
    } else {
      end = this.#word(start);
      kind = WORDS[byte]?.kind ?? NULL;
    }
    const { words } = tape;
    words[value + KIND] = kind;
    words[value + START] = start;
    words[value + END] = end;
    words[value + KEY_START] = keyStart;
    words[value + SPELLING] = spelling;
    words[value + NEXT] = tape.length;
    return end;
  }

  #object(start: number, depth: number): number {
    const bytes = this.#bytes;
    let at = this.#next(start + 1);
    if (bytes[at] === CLOSE_OBJECT) return at + 1;
    const spellings = this.#spellings;
    for (;;) {
      let spelling = this.#successors[this.#lastKey] ?? UNLISTED;
      const isForeseen = spelling !== UNLISTED && spellings.standsAt(spelling, this.#view, at);
      const afterColon = isForeseen ? at + spellings.lengthOf(spelling) : this.#key(at);
      if (afterColon === FAILED) return FAILED;
      if (!isForeseen) spelling = this.#learn(at, afterColon);
      this.#lastKey = spelling + 1;
      const end = this.#value(this.#next(afterColon), at, spelling, depth);
      if (end === FAILED) return FAILED;
      at = this.#next(end);
      if (bytes[at] !== COMMA) return bytes[at] === CLOSE_OBJECT ? at + 1 : this.#fail(at);
      at = this.#next(at + 1);
    }
  }

  /** Gives the place after its colon. */
  #key(start: number): number {
    this.#linesAtKey = this.lines;
    const end = this.#bytes[start] === QUOTE ? this.#string(start) : this.#fail(start);
    if (end === FAILED) return FAILED;
    const colon = this.#next(end);
    return this.#bytes[colon] === COLON ? colon + 1 : this.#fail(colon);
  }

  #learn(start: number, end: number): number {
    // A foreseen key is not looked into, so it must hold nothing to count or to refuse.
    const isPlain = !this.hasLoneSurrogate && this.lines === this.#linesAtKey;
    const spelling = isPlain ? this.#spellings.numberOf(this.#tape.block, start, end) : UNLISTED;
    this.#successors[this.#lastKey] = spelling;
    return spelling;
  }

  #list(start: number, depth: number): number {
    const bytes = this.#bytes;
    let at = this.#next(start + 1);
    if (bytes[at] === CLOSE_LIST) return at + 1;
    for (;;) {
      const end = this.#value(at, 0, 0, depth);
      if (end === FAILED) return FAILED;
      at = this.#next(end);
      if (bytes[at] !== COMMA) return bytes[at] === CLOSE_LIST ? at + 1 : this.#fail(at);
      at = this.#next(at + 1);
    }
  }

  #string(start: number): number {
    const view = this.#view;
    this.#escaped = 0;
    for (let at = start + 1; at !== FAILED; ) {
      const word = view.getInt32(at, true);
      const found = equalBytes(word, QUOTES) | equalBytes(word, BACKSLASHES) | lowerBytes(word, SPACES);
      if (found === 0) {
        at += 4;
        continue;
      }
      at += (31 - Math.clz32(found & -found)) >> 3;
      if (this.#bytes[at] === QUOTE) return at + 1;
      at = this.#bytes[at] === BACKSLASH ? this.#escape(at) : this.#fail(at);
    }
    return FAILED;
  }

  #escape(start: number): number {
    const bytes = this.#bytes;
    const end = start + UNIT_BYTES;
    this.#escaped = ESCAPED;
    if (ESCAPES[bytes[start + 1] ?? 0]) return start + 2;
    if (bytes[start + 1] !== LETTER_U) return this.#fail(start + 1);
    for (let at = start + 2; at < end; at++) if (HEX_DIGITS[bytes[at] ?? 0] === -1) return this.#fail(at);
    const unit = unitAt(bytes, start);
    if (isHighSurrogate(unit) && isLowSurrogate(unitAt(bytes, end))) return end + UNIT_BYTES;
    this.hasLoneSurrogate ||= isHighSurrogate(unit) || isLowSurrogate(unit);
    return end;
  }

  #number(start: number): number {
    const bytes = this.#bytes;
    let at = bytes[start] === MINUS ? start + 1 : start;
    if (bytes[at] === CAPITAL_I) return this.#word(at);
    at = bytes[at] === ZERO ? at + 1 : this.#digits(at);
    if (at !== FAILED && bytes[at] === POINT) at = this.#digits(at + 1);
    if (at === FAILED || lowerCase(bytes[at]) !== LETTER_E) return at;
    return this.#digits(bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? at + 2 : at + 1);
  }

  #digits(start: number): number {
    const bytes = this.#bytes;
    let at = start;
    while (isDigit(bytes[at])) at++;
    return at > start ? at : this.#fail(at);
  }

  #word(start: number): number {
    const bytes = this.#bytes;
    const spelling = WORDS[bytes[start] ?? 0]?.spelling;
    if (!spelling) return this.#fail(start);
    for (let at = 1; at < spelling.length; at++) if (bytes[start + at] !== spelling[at]) return this.#fail(start + at);
    return start + spelling.length;
  }
}
