import { NULL_WORDS, otherMark, PADDING } from '../../jobs/csv/number-formats.ts';
import type { Form } from '../../jobs/csv/proof.ts';
import type { Reading } from '../../jobs/csv/reading.ts';
import { type ColumnType, isNumeric, isTemporal, isTextual } from '../../jobs/types/column-type.ts';
import { dateWays } from './date-cell-sql.ts';
import { numberWays } from './number-cell-sql.ts';
import { rendered } from './render-sql.ts';
import { ALWAYS, type Branches, branch, cast, isOneOf, literal, matches } from './sql.ts';

// The engine's own casts round, drop offsets and read 0x10 as 16, so no cell is cast before a pattern has passed it.

export interface CellRequest {
  reading: Reading;
  type: ColumnType;
  /** Give text, as CSV output has it: a number keeps its digits, with a decimal point and no separators. */
  written?: boolean | undefined;
  /** The job declared the type. */
  forced?: boolean | undefined;
  /** The type is still a guess, which even one more trailing zero would have changed. */
  guessed?: boolean | undefined;
}

/** One way in which a cell can be written. `text` spares casting it to and fro when text is wanted. */
export interface Way {
  when: string;
  value: string;
  text?: string | undefined;
}

/** `usual` takes what a clean file holds, and is all that such a file pays for. */
export interface Ways {
  usual: Way[];
  others: Way[];
  /** For a column of which it is proven that every cell has this form, or is null. */
  sure?: (Form & Omit<Way, 'when'>) | undefined;
}

export const trimmed = (cell: string): string => `trim(${cell}, ${literal(PADDING)})`;

function waysOf(cell: string, request: CellRequest): Ways {
  const { reading, type } = request;
  const text = trimmed(cell);
  if (!isNumeric(type) && !isTemporal(type)) return wordWays(cell, text, request);
  const ways = (isNumeric(type) ? numberWays : dateWays)(cell, text, request);
  if (!reading.open?.length && !reading.eitherMark) return ways;

  const all = [...ways.usual, ...ways.others];
  if (isNumeric(type) && reading.eitherMark && reading.mark) {
    const other = numberWays(cell, text, { ...request, reading: { ...reading, mark: otherMark(reading.mark) } });
    all.push(...other.usual, ...other.others);
  }
  const isSettled = reading.open?.length ? `NOT ${matches(text, reading.open.join('|'))}` : ALWAYS;
  return { usual: [], others: all.map((way) => ({ ...way, when: `${isSettled} AND (${way.when})` })) };
}

export const formOf = (request: CellRequest): Form | undefined => waysOf('', request).sure;

export function cellBranches(raw: string, request: CellRequest, proven?: string): Branches {
  const { reading, type, written } = request;
  const cell = reading.nulls?.length ? `(CASE WHEN ${isOneOf(raw, reading.nulls)} THEN NULL ELSE ${raw} END)` : raw;
  if (isTextual(type)) return [branch(ALWAYS, cell)];
  const absent = (when: string): Way => ({ when, value: cast('NULL', type), text: 'NULL::VARCHAR' });
  const { usual, others, sure } = waysOf(cell, request);
  const nullWords = type.kind === 'null' ? [] : [absent(isOneOf(trimmed(cell), ['', ...NULL_WORDS]))];
  const ways =
    sure && sure.pattern === proven
      ? [{ ...sure, when: ALWAYS }]
      : [...usual, absent(`${cell} IS NULL`), ...nullWords, ...others];
  return ways.map((way) => branch(way.when, written ? (way.text ?? rendered(way.value, type)) : way.value));
}

function wordWays(cell: string, text: string, { type, forced }: CellRequest): Ways {
  const only = (pattern: string): Ways => ({
    usual: [{ when: matches(cell, pattern), value: cast(cell, type) }],
    others: [],
  });
  if (type.kind === 'uuid') return only('[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}');
  if (type.kind === 'time' && !type.zoned)
    return only(`([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,${type.unit === 'ns' ? 9 : 6}})?)?`);
  if (type.kind !== 'boolean') return { usual: [], others: [] };
  const words = forced ? { true: 'true|t|yes|y|1', false: 'false|f|no|n|0' } : { true: 'true', false: 'false' };
  return {
    sure: { pattern: 'true|false|True|False|TRUE|FALSE', marks: '', value: cast(cell, type) },
    usual: Object.keys(words).map((value) => ({ when: `${cell} = '${value}'`, value })),
    others: Object.entries(words).map(([value, pattern]) => ({ when: matches(text, `(?i)${pattern}`), value })),
  };
}
