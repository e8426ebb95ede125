export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;
export const OPEN_LIST = 0x5b;
export const CLOSE_LIST = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
export const LETTER_U = 0x75;

/** The kinds of values. Each is a bit, so that those of a key add up to one number. */
export const NULL = 0;
export const STRING = 1;
export const NUMBER = 2;
export const BOOLEAN = 4;
export const OBJECT = 8;
export const LIST = 16;

/** For the byte after a backslash, the byte that both stand for. It is 0 for `u`, and for one that may not stand there. */
export const ESCAPES = new Uint8Array(256);
for (const letter of '"\\/bfnrt') ESCAPES[letter.charCodeAt(0)] = JSON.parse(`"\\${letter}"`).charCodeAt(0);

/** -1 for a byte that is no digit. */
export const HEX_DIGITS = Int8Array.from({ length: 256 }, (_, byte) =>
  '0123456789abcdef'.indexOf(String.fromCharCode(byte).toLowerCase()),
);

/** The length of `\u00e9`. */
export const UNIT_BYTES = 6;

/** The UTF-16 unit of the `\u` escape at a place; a negative number if none stands there. */
export function unitAt(bytes: Uint8Array, at: number): number {
  if (bytes[at] !== BACKSLASH || bytes[at + 1] !== LETTER_U) return -1;
  let unit = 0;
  for (let next = at + 2; next < at + UNIT_BYTES; next++) unit = (unit << 4) | (HEX_DIGITS[bytes[next] ?? 0] ?? -1);
  return unit;
}

export const isHighSurrogate = (unit: number): boolean => unit >> 10 === 0x36;
export const isLowSurrogate = (unit: number): boolean => unit >> 10 === 0x37;
