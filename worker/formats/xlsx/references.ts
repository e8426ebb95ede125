export const SHEET = { rows: 1_048_576, columns: 16_384, cellCharacters: 32_767 } as const;

const [LETTER_A, LETTERS] = [0x41, 26];

/** Columns are counted from 0. */
export function lettersOf(column: number): string {
  const last = String.fromCharCode(LETTER_A + (column % LETTERS));
  return column < LETTERS ? last : lettersOf(Math.floor(column / LETTERS) - 1) + last;
}

/** The column of a reference such as `AB12`, or -1. */
export function columnOf(reference: string): number {
  let number = 0;
  for (let at = 0; at < reference.length; at++) {
    const letter = reference.charCodeAt(at) - LETTER_A;
    if (letter < 0 || letter >= LETTERS) break;
    number = number * LETTERS + letter + 1;
  }
  return number - 1;
}

/** A cell as a spreadsheet's name box takes it: `cell Orders!C5`, or `cell 'New orders'!C5`. */
export function cellPlace(sheet: string, line: number, column: number): string {
  const name = /^[\p{L}_][\p{L}\d_]*$/u.test(sheet) ? sheet : `'${sheet.replaceAll("'", "''")}'`;
  return `cell ${name}!${lettersOf(column)}${line}`;
}
