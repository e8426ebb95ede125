import { cellOfText } from '../../../jobs/cells/cell-bytes.ts';
import { parserFor } from '../../../jobs/cells/parsers.ts';
import { WORD_BYTES } from '../../../jobs/cells/words.ts';
import type { Value } from '../../../jobs/expressions/value.ts';
import { isExact, isTemporal } from '../../../jobs/types/column-type.ts';
import { PLAIN_READING } from '../../engine/cell-sql.ts';
import { fixedTextOf } from '../../engine/fixed-values.ts';
import type { Piece } from '../../tasks/streams.ts';

/** The value that every row of a piece has, null included, as Parquet stores it, if that is plain to see. */
export function storedConstant(value: Value, piece: Piece): Buffer | null | undefined {
  const { type } = value;
  const text = fixedTextOf(value, piece);
  if (text === null || text === undefined) return text;
  if (type.kind === 'text') return Buffer.from(text);
  // Booleans have no dictionary, and the bounds of doubles have rules of their own.
  const parser = isExact(type) || isTemporal(type) ? parserFor({ reading: PLAIN_READING, type }) : undefined;
  const words = new Int32Array(4);
  const cell = cellOfText(text);
  if (!parser?.parse(cell, 0, cell.length, words, 0)) return undefined;
  return Buffer.from(words.buffer, 0, parser.words * WORD_BYTES);
}
