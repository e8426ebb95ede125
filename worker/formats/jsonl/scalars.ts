import { bytesOfText, lowerCase, MINUS, PLUS, POINT, SPACE, ZERO } from '../../../jobs/cells/cell-bytes.ts';
import { equalBytes, firstMarked, lowerBytes, otherThanDigits, repeated } from '../../../jobs/cells/words.ts';
import { BACKSLASH, BOOLEAN, ESCAPES, HEX_DIGITS, LETTER_U, NULL, NUMBER, QUOTE, UNIT_BYTES } from './syntax.ts';

// Each of these gives the place after what it has read, or else a `failure`.

/** The first place that is no JSON, as a negative number. It is its own inverse. */
export const failure = (at: number): number => ~at;

const QUOTES = repeated(QUOTE);
const BACKSLASHES = repeated(BACKSLASH);
const SPACES = repeated(SPACE);
const LETTER_E = 0x65;
const CAPITAL_I = 0x49;

/** The last two are no JSON, but Python writes them for doubles. */
const WORDS = { true: BOOLEAN, false: BOOLEAN, null: NULL, NaN: NUMBER, Infinity: NUMBER };
/** By their first byte. */
const SPELLINGS: (Uint8Array | undefined)[] = Array.from({ length: 256 });
export const WORD_KINDS = new Uint8Array(256);
for (const [word, kind] of Object.entries(WORDS)) {
  SPELLINGS[word.charCodeAt(0)] = bytesOfText(word);
  WORD_KINDS[word.charCodeAt(0)] = kind;
}

/** Within a string, up to the next quote, backslash or control character. */
export function afterPlainText(view: DataView, start: number): number {
  for (let at = start; ; at += 4) {
    const word = view.getInt32(at, true);
    const found = equalBytes(word, QUOTES) | equalBytes(word, BACKSLASHES) | lowerBytes(word, SPACES);
    if (found !== 0) return at + firstMarked(found);
  }
}

export function afterEscape(bytes: Uint8Array, start: number): number {
  if (ESCAPES[bytes[start + 1] ?? 0]) return start + 2;
  if (bytes[start + 1] !== LETTER_U) return failure(start + 1);
  for (let at = start + 2; at < start + UNIT_BYTES; at++) if (HEX_DIGITS[bytes[at] ?? 0] === -1) return failure(at);
  return start + UNIT_BYTES;
}

export function afterNumber(bytes: Uint8Array, view: DataView, start: number): number {
  let at = bytes[start] === MINUS ? start + 1 : start;
  if (bytes[at] === CAPITAL_I) return afterWord(bytes, at);
  at = bytes[at] === ZERO ? at + 1 : afterDigits(view, at);
  if (at >= 0 && bytes[at] === POINT) at = afterDigits(view, at + 1);
  if (at < 0 || lowerCase(bytes[at]) !== LETTER_E) return at;
  return afterDigits(view, bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? at + 2 : at + 1);
}

function afterDigits(view: DataView, start: number): number {
  for (let at = start; ; at += 4) {
    const found = otherThanDigits(view.getInt32(at, true));
    if (found === 0) continue;
    const end = at + firstMarked(found);
    return end > start ? end : failure(end);
  }
}

export function afterWord(bytes: Uint8Array, start: number): number {
  const spelling = SPELLINGS[bytes[start] ?? 0];
  if (!spelling) return failure(start);
  for (let at = 1; at < spelling.length; at++) if (bytes[start + at] !== spelling[at]) return failure(start + at);
  return start + spelling.length;
}
