import { profileOf } from '../cells/profiler.ts';
import { interpretColumns } from '../cells/reading.ts';
import { unique } from '../collections.ts';
import { literalText } from '../definition/literal.ts';
import type { Literal } from '../definition/source-schema.ts';
import { must } from '../errors.ts';
import { BOOLEAN, NULL, TEXT } from '../types/column-type.ts';
import type { FileColumn } from './inputs.ts';
import { resolveType } from './typing/resolve-type.ts';

type Row = Record<string, Literal>;

/** Inline rows as a table of cells, with the type that each column's values declare. */
export function tableOfRows(rows: Row[]): { columns: FileColumn[]; cells: (string | null)[][] } {
  const names = unique(rows.flatMap((row) => Object.keys(row)));
  const valueIn = (row: Row, name: string) => (Object.hasOwn(row, name) ? (row[name] ?? null) : null);
  return {
    columns: names.map((name) =>
      columnOf(
        name,
        rows.map((row) => valueIn(row, name)),
      ),
    ),
    cells: rows.map((row) => names.map((name) => literalText(valueIn(row, name)))),
  };
}

function columnOf(name: string, values: Literal[]): FileColumn {
  const profile = profileOf(values.map(literalText), { decimal: '.' });
  const { reading } = must(interpretColumns([profile], { delimiter: ',', decimal: '.', dayOrder: undefined })[0]);
  const given = values.filter((value) => value !== null);
  const kinds = unique(given.map((value) => (typeof value === 'object' ? 'number' : typeof value)));
  const known = { kind: 'known', name, reading } as const;
  if (kinds.length === 0) return { ...known, type: NULL };
  // Values of several kinds, such as 23 and "22o", have only text in common.
  if (kinds.length > 1 || kinds[0] === 'string') return { ...known, type: TEXT };
  if (kinds[0] === 'boolean') return { ...known, type: BOOLEAN };
  // 9.5 is neither a double nor a decimal yet: it takes the type of the column that it joins.
  profile.signs.plainNumber ??= { value: '' };
  const { type } = resolveType([{ kind: 'cells', source: '', file: '', profile, reading }]);
  return { ...known, type, inferred: true, isLiteral: true, whole: profile.numbers['.']?.whole };
}
