import { textOf } from '../../../jobs/cells/cell-bytes.ts';
import { ByteBuffer } from '../cells/byte-buffer.ts';
import type { CellRecord } from '../cells/header/records.ts';
import { CR, LF } from './marks.ts';
import { AFTER_QUOTE, COMMENT, type Dialect, Tokenizer, UNCLOSED } from './tokenizer.ts';

export interface CsvRecord extends CellRecord {
  /** How many lines it spans. */
  lines: number;
  /** Its first byte, and that of the next record. */
  start: number;
  next: number;
  fault?: 'unclosed' | 'afterQuote' | undefined;
}

const FAULTS: Record<number, CsvRecord['fault']> = { [UNCLOSED]: 'unclosed', [AFTER_QUOTE]: 'afterQuote' };

/** A record as it stands in the file, without its line end. */
export function rawText({ starts }: Tokenizer, bytes: Uint8Array, record: number): string {
  const start = starts[record] ?? 0;
  let end = starts[record + 1] ?? 0;
  if (end > start && bytes[end - 1] === LF) end--;
  if (end > start && bytes[end - 1] === CR) end--;
  return textOf(bytes, start, end);
}

export function recordAt(tokens: Tokenizer, bytes: Uint8Array, record: number): CsvRecord {
  const cells: CsvRecord['cells'] = [];
  for (let entry = tokens.firsts[record] ?? 0; entry < (tokens.firsts[record + 1] ?? 0); entry += 2) {
    const start = tokens.cells[entry] ?? -1;
    cells.push(start < 0 ? null : textOf(bytes, start, tokens.cells[entry + 1] ?? 0));
  }
  const line = tokens.lines[record] ?? 0;
  return {
    cells,
    text: rawText(tokens, bytes, record),
    line,
    lines: (tokens.lines[record + 1] ?? 0) - line,
    start: tokens.starts[record] ?? 0,
    next: tokens.starts[record + 1] ?? 0,
    fault: FAULTS[tokens.states[record] ?? 0],
  };
}

/** The first records of some UTF-8 text, apart from comments. Unless it is `whole`, one that reaches its end is left out. */
export function readRecords(
  text: Uint8Array,
  dialect: Dialect,
  whole: boolean,
  limit: number,
  firstLine = 1,
): CsvRecord[] {
  const block = new ByteBuffer(text.length + 1);
  block.append(text);
  const tokens = new Tokenizer(block, dialect);
  tokens.tokenize(firstLine, whole, limit);
  const records = Array.from({ length: tokens.count }, (_, record) => record);
  return records
    .filter((record) => tokens.states[record] !== COMMENT)
    .map((record) => recordAt(tokens, block.bytes, record));
}
