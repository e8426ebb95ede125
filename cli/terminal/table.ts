import stringWidth from 'string-width';
import { most } from '../../jobs/collections.ts';
import type { Window } from '../../jobs/time/time-range.ts';
import { withCommas } from '../../jobs/wording.ts';
import { printable } from './output.ts';

export type Cell = string | number | null | undefined;

const GAP = '  ';

const textOf = (cell: Cell) =>
  typeof cell === 'number'
    ? withCommas(cell)
    : printable(cell ?? '-')
        .replaceAll('\n', '\\n')
        .replaceAll('\t', '\\t');

/** Measuring is slow, and plain ASCII needs none. */
const widthOf = (text: string) => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text));

/** Columns of numbers are aligned to the right. */
export function table(head: string[], rows: Cell[][]): string {
  const lines = [head, ...rows].map((row) => row.map(textOf));
  const columns = head.map((_, at) => ({
    width: most(lines, (line) => widthOf(line[at] ?? '')),
    isNumeric: rows.some((row) => typeof row[at] === 'number'),
  }));
  const draw = (line: string[]) =>
    columns.map(({ width, isNumeric }, at) => {
      const text = line[at] ?? '';
      const padding = ' '.repeat(width - widthOf(text));
      return isNumeric ? padding + text : text + padding;
    });
  return lines.map((line) => draw(line).join(GAP).trimEnd()).join('\n');
}

/** Labels and their values, leaving out those that have none. */
export function facts(pairs: [string, Cell][]): string {
  const given = pairs.filter(([, value]) => value !== null && value !== undefined);
  const width = Math.max(...given.map(([label]) => label.length)) + 2;
  return given
    .map(
      ([label, value]) =>
        label.padEnd(width) +
        (typeof value === 'string' ? value.replaceAll('\n', `\n${' '.repeat(width)}`) : textOf(value)),
    )
    .join('\n');
}

export const timeInWords = (time: string | null | undefined): string | undefined =>
  time?.replace('T', ' ').replace(/\.\d+Z$/, 'Z');

export const windowInWords = ({ from, before }: Window): string => `${timeInWords(from)} to ${timeInWords(before)}`;
