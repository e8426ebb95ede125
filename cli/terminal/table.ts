import Table from 'cli-table3';
import { withCommas } from '../../jobs/wording.ts';
import { printable } from './output.ts';

export type Cell = string | number | null | undefined;

const NO_LINES = Object.fromEntries(
  [
    'top',
    'top-mid',
    'top-left',
    'top-right',
    'bottom',
    'bottom-mid',
    'bottom-left',
    'bottom-right',
    'left',
    'left-mid',
    'mid',
    'mid-mid',
    'right',
    'right-mid',
    'middle',
  ].map((part) => [part, '']),
);

const textOf = (cell: Cell) =>
  typeof cell === 'number'
    ? withCommas(cell)
    : printable(cell ?? '-')
        .replaceAll('\n', '\\n')
        .replaceAll('\t', '\\t');

/** Columns of numbers are aligned to the right. */
export function table(head: string[], rows: Cell[][]): string {
  const colAligns = head.map((_, at) => (rows.some((row) => typeof row[at] === 'number') ? 'right' : 'left'));
  const drawn = new Table({
    head: head.map(textOf),
    colAligns,
    chars: NO_LINES,
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 2 },
  });
  for (const row of rows) drawn.push(row.map(textOf));
  return drawn.toString().replace(/ +$/gm, '');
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
