import { isRemote } from '../../infra/store/location.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import type { ColumnType } from '../../jobs/types/column-type.ts';
import { listed, quoted } from '../../jobs/wording.ts';
import {
  backquoted,
  definitionsOf,
  fitsCatalog,
  type HiveEngine,
  hiveLiteral,
  hiveType,
  isWideUnsigned,
  isWord,
  noTable,
  openCsvCaveat,
  tableNameOf,
  timeUnitsIn,
} from './hive-columns.ts';
import { block, caveat, type Dialect, type Table } from './table.ts';

function typeOf(type: ColumnType): string | undefined {
  if (isWideUnsigned(type)) return undefined;
  if (type.kind === 'struct' && !type.fields.every(({ name }) => isWord(name))) return undefined;
  return hiveType(type, typeOf, backquoted);
}

const ATHENA: HiveEngine = {
  name: 'Athena',
  identifier: backquoted,
  typeOf,
  takesName: (name) => fitsCatalog(name) && !name.includes('`'),
  // An empty cell in a column of numbers fails the query, and dates would have to be counts of days.
  readsCell: () => false,
};

export const athena: Dialect = (table, notices) => {
  if (!isRemote(table.location)) throw noTable(`Athena reads only from S3, and the dataset lies in ${table.location}.`);
  const name = backquoted(tableNameOf(table));
  const location = `LOCATION ${hiveLiteral(`${table.location}/`)}`;
  if (table.format === 'delta')
    return [`CREATE EXTERNAL TABLE ${name}\n${location}\nTBLPROPERTIES ('table_type' = 'DELTA')`];

  const { columns, partitions } = definitionsOf(table, ATHENA, notices);
  const lines = [`CREATE EXTERNAL TABLE ${name} ${block(columns)}`];
  if (partitions.length > 0) lines.push(`PARTITIONED BY ${block(partitions)}`);
  if (table.format === 'csv') {
    lines.push(...csvFormat(table), location, "TBLPROPERTIES ('skip.header.line.count' = '1')");
    notices.push(openCsvCaveat(ATHENA.name));
  } else {
    lines.push('STORED AS PARQUET', location);
    notices.push(...roundedTimes(table));
  }
  return [lines.join('\n'), ...(partitions.length > 0 ? [`MSCK REPAIR TABLE ${name}`] : [])];
};

/** The reader knows gzip by a file's name. It must have an escape character, and would drop every backslash by default. */
const csvFormat = ({ csv }: Table) => [
  "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'",
  `WITH SERDEPROPERTIES ('separatorChar' = ${hiveLiteral(csv.delimiter)}, 'quoteChar' = '"', 'escapeChar' = '\\001')`,
  'STORED AS TEXTFILE',
];

function roundedTimes({ columns }: Table): Diagnostic[] {
  const fine = columns.filter(({ type }) => timeUnitsIn(type).some((unit) => unit !== 'ms'));
  const names = listed(
    fine.map(({ name }) => quoted(name)),
    fine.length,
  );
  return fine.length > 0 ? [caveat(`Athena shows the times of ${names} only to the millisecond.`)] : [];
}
