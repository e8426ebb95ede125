// Bytes are tested four at a time, as a 32-bit word with the first of them lowest. A test marks a byte with its top bit.

export const WORD_BYTES = 4;
/** Bytes are read and copied in words, so this many may be touched past the last one that counts. */
export const OVERHANG = 16;

export const TOP_BITS = 0x80808080 | 0;

const LOW_BYTES = Int32Array.of(0, 0xff, 0xffff, 0xffffff, -1);

export const repeated = (byte: number): number => Math.imul(byte, 0x01010101);

/** A mask for the first bytes of a word. */
export const lowBytes = (amount: number): number => LOW_BYTES[Math.min(4, Math.max(0, amount))] ?? 0;

/** The next four bytes, with those from `end` on as zeros. */
export const wordAt = (view: DataView, at: number, end: number): number => view.getInt32(at, true) & lowBytes(end - at);

/** Marks the first byte of the word that equals those of `pattern`, if one does. Later bytes may be marked too. */
export function equalBytes(word: number, pattern: number): number {
  const difference = word ^ pattern;
  return (difference - 0x01010101) & ~difference & 0x80808080;
}

/** The same for a byte that is below those of `pattern`, which are ASCII. */
export const lowerBytes = (word: number, pattern: number): number => (word - pattern) & ~word & 0x80808080;

/** The place of the lowest bit that is set, or 32. */
export const lowestBit = (bits: number): number => 32 - Math.clz32(~bits & (bits - 1));

/** Which byte of a word is the first that is marked, or 4. */
export const firstMarked = (marks: number): number => lowestBit(marks) >> 3;

/** Each digit as its value. Any other byte becomes one above 9. */
export const digitValues = (word: number): number => word ^ 0x30303030;

/** Has a top bit set if any byte is above 9, among other bits. */
export const aboveNine = (word: number): number => word | (word + 0x76767676);

/** Marks the first byte of the word that is no digit, if one is. Later bytes may be marked too. */
export const otherThanDigits = (word: number): number => aboveNine(digitValues(word)) & TOP_BITS;

/** The number that four digits make, each given as its value. Neighbours are joined to pairs, and then the pairs. */
export const valueOfDigits = (digits: number): number =>
  Math.imul((Math.imul(digits, 0x0a01) >> 8) & 0x00ff00ff, 0x00640001) >> 16;
