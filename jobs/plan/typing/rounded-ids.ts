import { ROUNDED_ID } from '../../cells/number-reader.ts';
import type { Example } from '../../cells/profile.ts';
import { most } from '../../collections.ts';
import type { Cells } from './observations.ts';

const ID_WORD =
  /^(id|ids|key|no|nr|ref|code|barcode|ean|gtin|upc|isbn|sku|imei|iccid|account|card|phone|tracking|serial)\d*$/i;
/** Those of 64 bits have at most this many digits. */
const LONGEST_USUAL_ID = 20;

const namesIds = (column: string) =>
  column.split(/[^\p{L}\d]+|(?<=\p{Ll})(?=\p{Lu})/u).some((word) => ID_WORD.test(word));

/** The digits before the point of a whole number, with or without an exponent. */
function lengthOf(value: string): number {
  const [digits = '', exponent] = value.trim().split(/e/i);
  return exponent === undefined ? digits.length : Number(exponent) + 1;
}

/** A cell such as `4.21E+16`, which stands for more digits than it has. */
export function roundedExample({ profile }: Cells): Example | undefined {
  const example = profile.signs.exponent;
  if (!example) return undefined;
  const value = example.value.trim();
  return ROUNDED_ID.test(value) && value.replace(/e.*|\D/gi, '').length < lengthOf(value) ? example : undefined;
}

/**
 * A rounded cell, if the column is one of ids: its numbers are all whole, and it is named like one or they are of one
 * length. Measurements have fractions, or span many powers of ten.
 */
export function roundedId(cells: readonly Cells[]): { observation: Cells; example: Example } | undefined {
  const observation = cells.find(roundedExample);
  const example = observation && roundedExample(observation);
  if (!observation || !example) return undefined;
  const numbers = cells.flatMap(({ profile, reading }) => profile.numbers[reading.mark ?? '.'] ?? []);
  if (numbers.some(({ scale }) => scale > 0) || cells.some(({ profile }) => profile.signs.notFinite)) return undefined;
  if (namesIds(observation.column ?? '')) return { observation, example };

  const firsts = cells.flatMap(({ profile }) => profile.signs.number?.value.trim() ?? []);
  const longest = most(numbers, ({ whole }) => whole);
  const hasFullId = firsts.some((value) => /^\d{11,}(?<!000)$/.test(value));
  const isEven =
    longest <= LONGEST_USUAL_ID && [example.value, ...firsts].every((value) => lengthOf(value) === longest);
  // Spreadsheets write a capital E; most programs that print measurements do not.
  return hasFullId || (isEven && example.value.includes('E')) ? { observation, example } : undefined;
}
