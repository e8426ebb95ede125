import { groupBy } from '../../jobs/collections.ts';
import { type Column, isNumeric, isTemporal, typeName } from '../../jobs/types/column-type.ts';
import { listed, quoted } from '../../jobs/wording.ts';
import { cast, identifier, literal, sqlType } from '../engine/sql.ts';
import { block, caveat, type Dialect, type Table } from './table.ts';

/** In a timestamp, what follows the date. */
const CLOCK = ' \\d\\d:\\d\\d:\\d\\d\\S*$';

/** A view, so that it shows each later version too. */
export const duckdb: Dialect = (table, notices) => {
  const columns = [...table.columns, ...table.partitions];
  for (const twins of groupBy(columns, ({ name }) => name.toLowerCase()).values()) {
    if (twins.length === 1) continue;
    const names = listed(twins.map(({ name }) => quoted(name)));
    notices.push(caveat(`DuckDB cannot tell ${names} apart, and numbers all but the first.`, twins[0].name));
  }
  for (const { name, type } of columns.filter((column) => column.type.kind === 'duration'))
    notices.push(caveat(`DuckDB lacks ${typeName(type)}, so ${quoted(name)} is a count of its unit.`, name));
  return [`CREATE OR REPLACE VIEW ${identifier(table.name)} AS\n${selectOf(table)}`];
};

function selectOf(table: Table): string {
  if (table.format === 'delta') return `SELECT * FROM delta_scan(${literal(table.location)})`;
  if (table.format === 'csv') return csvSelect(table);
  return `SELECT * FROM read_parquet${block(filesOf(table))}`;
}

function filesOf({ location, extension, partitions }: Table): string[] {
  // In brackets, a wildcard stands for itself.
  const folder = location.replace(/[*?[]/g, '[$&]');
  if (partitions.length === 0) return [literal(`${folder}/part-*${extension}`), 'hive_partitioning = false'];
  const types = partitions.map(({ name, type }) => `${literal(name)}: ${literal(sqlType(type))}`);
  return [literal(`${folder}/**/part-*${extension}`), 'hive_partitioning = true', `hive_types = {${types.join(', ')}}`];
}

/** Nothing is left to DuckDB's guessing. Cells are read as text and then cast, since it cannot be told all their spellings. */
function csvSelect(table: Table): string {
  const { columns, partitions, csv } = table;
  // No partition column starts with an underscore.
  const cellAt = (at: number) => `_${at + 1}`;
  const values = [
    ...columns.map((column, at) => `${valueOfCell(cellAt(at), column, table)} AS ${identifier(column.name)}`),
    ...partitions.map(({ name }) => identifier(name)),
  ];
  const options = [
    ...filesOf(table),
    `auto_detect = false, header = true, delim = ${literal(csv.delimiter)}, quote = '"', escape = '"'`,
    'allow_quoted_nulls = false',
    `columns = {${columns.map((_, at) => `'${cellAt(at)}': 'VARCHAR'`).join(', ')}}`,
  ];
  return `SELECT\n  ${values.join(',\n  ')}\nFROM read_csv${block(options)}`;
}

function valueOfCell(cell: string, { type }: Column, { csv, columns }: Table): string {
  if (type.kind === 'text' || type.kind === 'null') return cell;
  // A lone null is written in quotes, so that its line is not blank.
  const text = columns.length === 1 ? `nullif(${cell}, '')` : cell;
  if (isNumeric(type) && csv.decimal === ',') return cast(`replace(${text}, ',', '.')`, type);
  if (!isTemporal(type) || !csv.dateFormat) return cast(text, type);
  const day = `strptime(regexp_replace(${text}, ${literal(CLOCK)}, ''), ${literal(csv.dateFormat)})::DATE`;
  return type.kind === 'date' ? day : cast(`${day} || regexp_extract(${text}, ${literal(CLOCK)})`, type);
}
