import type { ByteBuffer } from '../cells/byte-buffer.ts';
import type { OpenRows, Rows } from '../cells/rows.ts';
import { type LocalText, openText } from '../cells/text.ts';
import { oddityNotices } from './messages.ts';
import type { RowRules } from './odd-lines.ts';
import type { Extent } from './row-picker.ts';
import { RowReader } from './row-reader.ts';

/** A piece of a CSV file, within reach. */
export interface CsvText extends LocalText {
  kind: 'csv';
  rules: RowRules;
  extent: Extent;
}

export function openCsvRows(text: CsvText, block: ByteBuffer): OpenRows<Rows> {
  const { source, close } = openText(text);
  const rows = new RowReader(source, text.rules, text.extent, block);
  return { rows, notices: () => oddityNotices(text.label, rows.oddities), close };
}
