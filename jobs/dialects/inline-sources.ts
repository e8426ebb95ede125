import { literalOfNumber } from '../definition/literal.ts';
import type { Literal, Source } from '../definition/source-schema.ts';
import { must } from '../errors.ts';
import { count, quoted } from '../wording.ts';
import { type Cell, QueryFault, type Step } from './relation.ts';

/** For each type of a datatable, the literals that it takes and the job's name for it. */
const TYPES: Record<string, [Cell['kind'], string?]> = {
  string: ['text', 'text'],
  guid: ['text', 'text'],
  long: ['number', 'integer'],
  int: ['number', 'integer'],
  real: ['number', 'double'],
  double: ['number', 'double'],
  // Its digits follow from its values.
  decimal: ['number'],
  bool: ['boolean', 'boolean'],
  boolean: ['boolean', 'boolean'],
  datetime: ['time', 'timestamptz'],
};

/** An object from pairs, of which no two may have the same name. */
export function recordOf<T>(pairs: readonly (readonly [string, T])[], at: number): Record<string, T> {
  const seen = new Set<string>();
  for (const [name] of pairs) {
    if (seen.has(name)) throw new QueryFault(at, `${quoted(name)} is named twice, and only once is supported`);
    seen.add(name);
  }
  return Object.fromEntries(pairs);
}

function literalOf(cell: Cell): Literal {
  if (cell.kind === 'null') return null;
  return cell.kind === 'number' ? literalOfNumber(cell.value) : cell.value;
}

export const rowsSource = ({ rows, at }: Extract<Step, { kind: 'rows' }>): Source => ({
  rows: rows.map((cells) =>
    recordOf(
      cells.map(([name, cell]) => [name, literalOf(cell)] as const),
      at,
    ),
  ),
});

export function datatableSource({ columns, cells, at }: Extract<Step, { kind: 'datatable' }>): Source {
  if (cells.length % columns.length > 0)
    throw new QueryFault(at, `${count(cells.length, 'value')} do not fill rows of ${count(columns.length, 'column')}`);
  const types = recordOf(
    columns.map(([name, type]) => [name, must(TYPES[type])[1]] as const),
    at,
  );
  const rows: Record<string, Literal>[] = [];
  for (const [index, cell] of cells.entries()) {
    const [name, type] = must(columns[index % columns.length]);
    const [kind, own] = must(TYPES[type]);
    const fits =
      cell.kind === kind
        ? own !== 'integer' || /^-?\d+$/.test(literalTextOf(cell))
        : kind === 'time' && cell.kind === 'text';
    if (cell.kind !== 'null' && !fits) throw new QueryFault(cell.at, `the column ${name} takes values of type ${type}`);
    if (index % columns.length === 0) rows.push({});
    must(rows.at(-1))[name] = kind === 'time' && cell.kind !== 'null' ? inUtc(literalTextOf(cell)) : literalOf(cell);
  }
  const declared = Object.fromEntries(
    Object.entries(types).filter((pair): pair is [string, string] => pair[1] !== undefined),
  );
  // Inline rows have only the columns that some row has, so an empty table is a row of nulls that is left out.
  if (rows.length === 0)
    return { rows: [Object.fromEntries(columns.map(([name]) => [name, null]))], types: declared, where: 'false' };
  return { rows, types: declared };
}

const literalTextOf = (cell: Cell): string => ('value' in cell ? String(cell.value) : '');

const inUtc = (time: string) =>
  /[T ].*(Z|[+-][\d:]+)$/.test(time) ? time : `${time}${/[T ]/.test(time) ? '' : 'T00:00:00'}Z`;
