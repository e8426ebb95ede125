import { OVERHANG } from './words.ts';

// A cell is a range of UTF-8 bytes. It becomes a string only for a message, or where it is rare enough not to matter.

export const ZERO = 0x30;
export const SPACE = 0x20;
export const MINUS = 0x2d;
export const PLUS = 0x2b;
export const POINT = 0x2e;
export const COMMA = 0x2c;
export const COLON = 0x3a;
const LETTER_A = 0x61;
const TAB = 0x09;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export const bytesOfText = (text: string): Uint8Array => encoder.encode(text);
export const textOf = (bytes: Uint8Array, start: number, end: number): string =>
  decoder.decode(bytes.subarray(start, end));

/** Bytes that hold cells, with an `OVERHANG` after the last. */
export interface CellBytes {
  readonly bytes: Uint8Array;
  readonly view: DataView;
}

/** A text as the only cell, from 0 to `length`. */
export function cellOfText(text: string): CellBytes & { length: number } {
  const bytes = bytesOfText(text + '\0'.repeat(OVERHANG));
  return { bytes, view: new DataView(bytes.buffer), length: bytes.length - OVERHANG };
}

export const isDigit = (byte: number | undefined): boolean => ((byte ?? 0) - ZERO) >>> 0 <= 9;

/** For an ASCII letter. */
export const lowerCase = (byte: number | undefined): number => (byte ?? 0) | 0x20;

export const isLetter = (byte: number | undefined): boolean => (lowerCase(byte) - LETTER_A) >>> 0 < 26;

export function startsWith(bytes: Uint8Array, start: number, end: number, word: Uint8Array): boolean {
  if (end - start < word.length) return false;
  for (let at = 0; at < word.length; at++) if (bytes[start + at] !== word[at]) return false;
  return true;
}

export const equals = (bytes: Uint8Array, start: number, end: number, word: Uint8Array): boolean =>
  end - start === word.length && startsWith(bytes, start, end, word);

/** `word` is of lower-case ASCII letters. */
export function startsWithLetters(bytes: Uint8Array, start: number, end: number, word: string): boolean {
  if (end - start < word.length) return false;
  for (let at = 0; at < word.length; at++) if (lowerCase(bytes[start + at]) !== word.charCodeAt(at)) return false;
  return true;
}

export const equalsLetters = (bytes: Uint8Array, start: number, end: number, word: string): boolean =>
  end - start === word.length && startsWithLetters(bytes, start, end, word);

const isNoBreakSpace = (bytes: Uint8Array, at: number) => bytes[at] === 0xc2 && bytes[at + 1] === 0xa0;

/** Spaces, tabs and no-break spaces may stand around a number or a date without counting. */
export function afterPadding(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end) {
    if (bytes[at] === SPACE || bytes[at] === TAB) at++;
    else if (isNoBreakSpace(bytes, at)) at += 2;
    else break;
  }
  return at;
}

export function beforePadding(bytes: Uint8Array, start: number, end: number): number {
  let at = end;
  while (at > start) {
    if (bytes[at - 1] === SPACE || bytes[at - 1] === TAB) at--;
    else if (at - start >= 2 && isNoBreakSpace(bytes, at - 2)) at -= 2;
    else break;
  }
  return at;
}

const NULL_WORDS = ['', 'null', 'NULL', 'NA', 'N/A', '\\N'].map(bytesOfText);
const LONGEST_NULL_WORD = 4;

/** Whether a cell means null among numbers or dates. */
export function isNullWord(bytes: Uint8Array, start: number, end: number): boolean {
  const from = afterPadding(bytes, start, end);
  const to = beforePadding(bytes, from, end);
  return to - from <= LONGEST_NULL_WORD && NULL_WORDS.some((word) => equals(bytes, from, to, word));
}

/** Writes ASCII text, and gives the place after it. */
export function putText(out: Uint8Array, at: number, text: string): number {
  for (let next = 0; next < text.length; next++) out[at + next] = text.charCodeAt(next);
  return at + text.length;
}
