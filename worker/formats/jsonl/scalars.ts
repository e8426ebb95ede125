import { bytesOfText, lowerCase, MINUS, PLUS, POINT, SPACE, ZERO } from '../../../jobs/cells/cell-bytes.ts';
import { equalBytes, firstMarked, lowerBytes, otherThanDigits, repeated } from '../../../jobs/cells/words.ts';
import {
  BACKSLASH,
  BOOLEAN,
  ESCAPES,
  HEX_DIGITS,
  LETTER_U,
  LIST,
  NULL,
  NUMBER,
  OBJECT,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  STRING,
  UNIT_BYTES,
} from './syntax.ts';

// Each of these gives the place after what it has read, or else a `failure`.

/** The first place that is no JSON, as a negative number. It is its own inverse. */
export const failure = (at: number): number => ~at;

const BACKSLASHES = repeated(BACKSLASH);
const LETTER_E = 0x65;
const CAPITAL_I = 0x49;
const CAPITAL_N = 0x4e;

/** The last two are no JSON, but Python writes them for doubles. */
const WORDS = { true: BOOLEAN, false: BOOLEAN, null: NULL, NaN: NUMBER, Infinity: NUMBER };
/** By their first byte. */
const SPELLINGS: (Uint8Array | undefined)[] = Array.from({ length: 256 });
/** The kind of a value, by its first byte. */
export const KINDS = new Uint8Array(256);
for (const byte of bytesOfText('-0123456789')) KINDS[byte] = NUMBER;
KINDS[QUOTE] = STRING;
KINDS[OPEN_OBJECT] = OBJECT;
KINDS[OPEN_LIST] = LIST;
for (const [word, kind] of Object.entries(WORDS)) {
  SPELLINGS[word.charCodeAt(0)] = bytesOfText(word);
  KINDS[word.charCodeAt(0)] = kind;
}

/** Flipping this bit makes a quote the byte that follows the control characters, so that one test finds both. */
const SECOND_BITS = repeated(0x02);
const ABOVE_SPACES = repeated(SPACE + 1);
const specialBytes = (word: number) => lowerBytes(word ^ SECOND_BITS, ABOVE_SPACES) | equalBytes(word, BACKSLASHES);

/** Within a string, up to the next quote, backslash or control character. */
export const afterPlainText = (view: DataView, start: number): number => {
  for (let at = start; ; at = (at + 8) | 0) {
    const first = specialBytes(view.getInt32(at, true));
    if (first !== 0) return (at + firstMarked(first)) | 0;
    const second = specialBytes(view.getInt32((at + 4) | 0, true));
    if (second !== 0) return (at + 4 + firstMarked(second)) | 0;
  }
};

export function afterEscape(bytes: Uint8Array, start: number): number {
  if (ESCAPES[bytes[start + 1] ?? 0]) return start + 2;
  if (bytes[start + 1] !== LETTER_U) return failure(start + 1);
  for (let at = start + 2; at < start + UNIT_BYTES; at++) if (HEX_DIGITS[bytes[at] ?? 0] === -1) return failure(at);
  return start + UNIT_BYTES;
}

export function afterNumber(view: DataView, start: number): number {
  const first = view.getUint8(start) === MINUS ? start + 1 : start | 0;
  const byte = view.getUint8(first);
  if (byte === CAPITAL_I || view.getUint8(start) === CAPITAL_N) return afterWord(view, first);
  let at = byte === ZERO ? first + 1 : afterDigits(view, first);
  if (at >= 0 && view.getUint8(at) === POINT) at = afterDigits(view, at + 1);
  if (at < 0 || lowerCase(view.getUint8(at)) !== LETTER_E) return at;
  const sign = view.getUint8(at + 1);
  return afterDigits(view, sign === PLUS || sign === MINUS ? at + 2 : at + 1);
}

function afterDigits(view: DataView, start: number): number {
  for (let at = start | 0; ; at = (at + 4) | 0) {
    const found = otherThanDigits(view.getInt32(at, true));
    if (found === 0) continue;
    const end = at + firstMarked(found);
    return end > start ? end : failure(end);
  }
}

export function afterWord(view: DataView, start: number): number {
  const spelling = SPELLINGS[view.getUint8(start)];
  if (!spelling) return failure(start);
  for (let at = 1; at < spelling.length; at++)
    if (view.getUint8(start + at) !== spelling[at]) return failure(start + at);
  return start + spelling.length;
}
