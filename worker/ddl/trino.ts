import { isRemote } from '../../infra/store/location.ts';
import type { ColumnType } from '../../jobs/types/column-type.ts';
import { identifier, literal } from '../engine/sql.ts';
import {
  definitionsOf,
  fitsCatalog,
  type HiveEngine,
  hiveType,
  ifAllKnown,
  isWideUnsigned,
  isWord,
  openCsvCaveat,
  tableNameOf,
  timeUnitsIn,
} from './hive-columns.ts';
import { block, caveat, type Dialect, type Table } from './table.ts';

const PRECISIONS = [
  { unit: 'ns', digits: 9, setting: 'NANOSECONDS' },
  { unit: 'us', digits: 6, setting: 'MICROSECONDS' },
] as const;
const USUAL_DIGITS = 3;

/** Where Trino's name for a type is not Hive's. */
const OWN_NAMES: Record<string, string> = { string: 'varchar', binary: 'varbinary', float: 'real', int: 'integer' };

/** A catalog has one precision for all its times, and refuses a column with another. */
function engineWith(digits: number): HiveEngine {
  const typeOf = (type: ColumnType): string | undefined => {
    switch (type.kind) {
      case 'timestamp':
        return `timestamp(${digits})`;
      case 'list':
        return ifAllKnown([typeOf(type.item)], (list) => `array(${list})`);
      case 'map':
        return ifAllKnown([typeOf(type.key), typeOf(type.value)], (list) => `map(${list})`);
      case 'struct':
        return ifAllKnown(type.fields.map(fieldOf), (list) => `row(${list})`);
      default: {
        const name = isWideUnsigned(type) ? undefined : hiveType(type, typeOf, identifier);
        return name && (OWN_NAMES[name] ?? name);
      }
    }
  };
  const fieldOf = ({ name, type }: { name: string; type: ColumnType }) => {
    const own = typeOf(type);
    return own && isWord(name) ? `${identifier(name)} ${own}` : undefined;
  };
  return { name: 'Trino', identifier, typeOf, takesName: fitsCatalog, readsCell: () => false };
}

/** For the catalog and schema in use: one of the Delta Lake connector for Delta, and else of the Hive connector. */
export const trino: Dialect = (table, notices) => {
  const name = tableNameOf(table);
  const location = literal(isRemote(table.location) ? table.location : `file://${table.location}`);
  const named = `schema_name => CURRENT_SCHEMA, table_name => ${literal(name)}`;
  if (table.format === 'delta') return [`CALL system.register_table(${named}, table_location => ${location})`];

  const units = table.format === 'csv' ? [] : table.columns.flatMap(({ type }) => timeUnitsIn(type));
  const precision = PRECISIONS.find(({ unit }) => units.includes(unit));
  if (precision)
    notices.push(caveat(`For these times, Trino's catalog needs hive.timestamp-precision=${precision.setting}.`));
  const { columns, partitions } = definitionsOf(table, engineWith(precision?.digits ?? USUAL_DIGITS), notices);
  const properties = [`external_location = ${location}`, ...formatOf(table)];
  if (table.format === 'csv') notices.push(openCsvCaveat('Trino'));
  const create = () =>
    `CREATE TABLE ${identifier(name)} ${block([...columns, ...partitions])}\nWITH ${block(properties)}`;
  if (partitions.length === 0) return [create()];

  const keys = table.partitions.map((column) => literal(column.name.toLowerCase()));
  properties.push(`partitioned_by = ARRAY[${keys.join(', ')}]`);
  return [create(), `CALL system.sync_partition_metadata(${named}, mode => 'FULL', case_sensitive => false)`];
};

/** The reader knows gzip by a file's name. It must have an escape character, and would drop every backslash by default. */
function formatOf({ format, csv }: Table): string[] {
  if (format !== 'csv') return ["format = 'PARQUET'"];
  return [
    "format = 'CSV'",
    `csv_separator = ${literal(csv.delimiter)}`,
    "csv_escape = U&'\\0001'",
    'skip_header_line_count = 1',
  ];
}
