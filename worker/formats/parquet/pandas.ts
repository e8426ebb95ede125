import { diagnostic } from '../../../jobs/diagnostics.ts';
import type { FileNotice } from '../../../jobs/file-findings.ts';
import { type ColumnType, TEXT } from '../../../jobs/types/column-type.ts';
import { quoted } from '../../../jobs/wording.ts';
import { isInt64, type Meaning, type RangeIndex } from './meaning.ts';
import { UnreadableColumn } from './schema.ts';

interface PandasRange extends RangeIndex {
  kind: string;
  name: string | number | null;
  stop: number;
}

export interface PandasMetadata {
  index_columns?: (string | PandasRange)[];
  columns?: { name: unknown; field_name?: string; numpy_type?: string }[];
}

/** The periods whose usual text, such as 2024-03 or 2024Q1, leaves no doubt about where they start and end. */
const PERIODS = new Map<string, 'day' | 'month' | 'quarter' | 'year'>([
  ['D', 'day'],
  ['M', 'month'],
  ['Q-DEC', 'quarter'],
  ['Y-DEC', 'year'],
  ['A-DEC', 'year'],
]);

/** Python writes NaN and Infinity into JSON, where a frame's attributes hold them. */
export const parsePandas = (text: string): PandasMetadata =>
  JSON.parse(text.replace(/("(?:[^"\\]|\\.)*")|NaN|-?Infinity/g, (_, string) => string ?? 'null'));

export function periodMeaning(frequency: string): Meaning {
  const of = PERIODS.get(frequency);
  if (!of)
    throw new UnreadableColumn(
      `holds pandas periods of the frequency ${frequency}, which would turn into bare numbers`,
    );
  return { type: TEXT, decoding: { kind: 'period', of } };
}

/** What pandas' own types add, in a file without Arrow's schema. */
export function pandasMeaning({ columns = [] }: PandasMetadata, name: string, stored: ColumnType): Meaning | undefined {
  const type = columns.find((column) => (column.field_name ?? column.name) === name)?.numpy_type ?? '';
  const [, frequency] = /^period\[(.+)\]$/.exec(type) ?? [];
  if (frequency && isInt64(stored)) return periodMeaning(frequency);
  if (type.startsWith('timedelta64') && stored.kind !== 'interval')
    throw new UnreadableColumn('holds pandas durations that would turn into bare numbers or times of day');
  return undefined;
}

/** A range index with a name is a column. One without only numbers the rows. */
export function rangeIndexOf(
  { index_columns: levels = [] }: PandasMetadata,
  names: string[],
  rows: number,
): { index?: RangeIndex & { name: string }; notice?: FileNotice } {
  const range = levels.find((level) => typeof level === 'object');
  if (range?.kind !== 'range' || (range.name ?? '') === '') return {};
  const { start, stop, step } = range;
  const name = String(range.name);
  const leftOut = (why: string) => ({
    notice: diagnostic('range_index', `has a pandas range index ${quoted(name)}, which is left out: ${why}.`, {
      value: name,
    }),
  });
  if (names.includes(name)) return leftOut('a column has the same name');
  if (![start, stop, step].every(Number.isSafeInteger)) return leftOut('its numbers are too large to be read exactly');
  // A table that was filtered or split after it left pandas keeps the range of the whole.
  if (Math.max(0, Math.ceil((stop - start) / step)) !== rows) return leftOut('it was made for another number of rows');
  return { index: { name, start, step } };
}
