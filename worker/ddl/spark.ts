import { type ColumnType, isNumeric, isTemporal } from '../../jobs/types/column-type.ts';
import {
  backquoted,
  definitionsOf,
  type HiveEngine,
  hiveLiteral,
  hiveType,
  noTable,
  tableNameOf,
} from './hive-columns.ts';
import { block, caveat, type Dialect, type Table } from './table.ts';

/** Spark puts a variable's value in place of `${name}` anywhere in a statement, also within quotes. */
const takesName = (name: string) => !name.includes('${');

function typeOf(type: ColumnType): string | undefined {
  if (type.kind === 'timestamp' && type.unit === 'ns') return undefined;
  if (type.kind === 'timestamp' && !type.zoned) return 'timestamp_ntz';
  if (type.kind === 'integer' && !type.signed && type.bits === 64) return 'decimal(20,0)';
  if (type.kind === 'struct' && !type.fields.every(({ name }) => takesName(name))) return undefined;
  return hiveType(type, typeOf, backquoted);
}

const SPARK: HiveEngine = {
  name: 'Spark',
  identifier: backquoted,
  typeOf,
  takesName,
  readsCell: (type, { csv }) => !(isNumeric(type) && csv.decimal === ',') && !(isTemporal(type) && csv.dateFormat),
};

export const spark: Dialect = (table, notices) => {
  if (/[*?[\]{}\\]/.test(table.location))
    throw noTable(
      `Spark would take ${table.location} for a pattern. Move the store to a path without * ? [ ] { } or \\.`,
    );
  const name = backquoted(tableNameOf(table));
  const location = `LOCATION ${hiveLiteral(table.location.replace(/^s3:/, 's3a:'))}`;
  if (table.format === 'delta') return [`CREATE TABLE ${name}\nUSING DELTA\n${location}`];

  const { columns, partitions } = definitionsOf(table, SPARK, notices);
  const lines = [`CREATE TABLE ${name} ${block([...columns, ...partitions])}`, `USING ${table.format.toUpperCase()}`];
  if (table.format === 'csv') {
    lines.push(`OPTIONS ${block(csvOptions(table))}`);
    notices.push(caveat('Spark reads empty text in CSV as null. Publish Parquet if that matters.'));
  }
  if (partitions.length === 0) return [[...lines, location].join('\n')];

  lines.push(`PARTITIONED BY (${table.partitions.map((column) => backquoted(column.name)).join(', ')})`, location);
  return [lines.join('\n'), `MSCK REPAIR TABLE ${name} SYNC PARTITIONS`];
};

/** It knows gzip by a file's name. By default it would make nulls of a row that it cannot read. */
const csvOptions = ({ csv }: Table) => [
  "header 'true'",
  `sep ${hiveLiteral(csv.delimiter)}`,
  `escape '"'`,
  "multiLine 'true'",
  "mode 'FAILFAST'",
];
