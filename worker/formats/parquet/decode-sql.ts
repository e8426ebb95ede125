import { type Column, type ColumnType, isZoned, MOST_DIGITS, TIMESTAMP } from '../../../jobs/types/column-type.ts';
import { cast, identifier, literal, tryCast } from '../../engine/sql.ts';
import { UNDECODABLE } from '../../engine/value-sql.ts';
import type { Decoding } from './meaning.ts';
import { CALENDARS_AGREE } from './spark.ts';

/** A column whose stored values are not the ones meant. */
export interface Decoded extends Column {
  decoding: Decoding;
}

const FIRST_GREGORIAN_DAY = "DATE '1582-10-15'";
/** From 1 March of the Julian year 0 to 1970. */
const JULIAN_DAYS_TO_EPOCH = 719_470;
const DAYS_IN_JULIAN_CENTURY = 36_525;

const floored = (sql: string, divisor: number) => `CAST(floor((${sql}) / ${divisor}) AS INTEGER)`;
const refusal = (name: string, what: string) => `error(${literal(`${UNDECODABLE}${name} holds ${what}`)})`;

/** The days that give a date back its Julian year, month and day: that calendar has three more leap days in 400 years. */
function julianShift(date: string): string {
  const centuries = floored(`${date} - DATE '1970-01-01' + ${JULIAN_DAYS_TO_EPOCH}`, DAYS_IN_JULIAN_CENTURY);
  return `CASE WHEN ${date} < ${FIRST_GREGORIAN_DAY} THEN 2 - ${centuries} + ${floored(centuries, 4)} ELSE 0 END`;
}

/** The value with `change` applied to all that is not nested itself. */
function eachLeaf(sql: string, type: ColumnType, change: (sql: string, type: ColumnType) => string, depth = 0): string {
  const items = (list: string, item: ColumnType) =>
    `list_transform(${list}, lambda d${depth}: ${eachLeaf(`d${depth}`, item, change, depth + 1)})`;
  if (type.kind === 'list') return items(sql, type.item);
  if (type.kind === 'map')
    return `map(${items(`map_keys(${sql})`, type.key)}, ${items(`map_values(${sql})`, type.value)})`;
  if (type.kind !== 'struct') return change(sql, type);
  const fields = type.fields.map(
    (field) =>
      `${identifier(field.name)} := ${eachLeaf(`struct_extract(${sql}, ${literal(field.name)})`, field.type, change, depth)}`,
  );
  return `CASE WHEN ${sql} IS NOT NULL THEN struct_pack(${fields.join(', ')}) END`;
}

function rebased(
  sql: string,
  { name, type }: Column,
  { dates, instants }: Extract<Decoding, { kind: 'julian' }>,
): string {
  return eachLeaf(cast(sql, type), type, (value, leaf) => {
    if (leaf.kind === 'date' && dates) return `${value} + ${julianShift(value)}`;
    if (!isZoned(leaf) || !instants) return value;
    const time = cast(value, TIMESTAMP);
    if (instants === 'local') {
      const what =
        "times before 1900 in Spark's legacy calendar, which are exact only if the file says that it was written in UTC";
      return `CASE WHEN ${time} < TIMESTAMP '${CALENDARS_AGREE}' THEN ${refusal(name, what)} ELSE ${value} END`;
    }
    const shifted = cast(`${time} + to_days(${julianShift(`CAST(${time} AS DATE)`)})`, leaf);
    return `CASE WHEN ${time} < ${FIRST_GREGORIAN_DAY} THEN ${shifted} ELSE ${value} END`;
  });
}

/** A period counts from 1970. It becomes the text that pandas shows for it. */
function periodText(sql: string, of: Extract<Decoding, { kind: 'period' }>['of']): string {
  const inYear = (format: string, parts: number) =>
    `printf('${format}', 1970 + ${floored(sql, parts)}, ${sql} - ${parts} * ${floored(sql, parts)} + 1)`;
  switch (of) {
    case 'day':
      return `DATE '1970-01-01' + CAST(${sql} AS INTEGER)`;
    case 'month':
      return inYear('%04d-%02d', 12);
    case 'quarter':
      return inYear('%04dQ%d', 4);
    case 'year':
      return `1970 + ${sql}`;
  }
}

/** Polars stores the lowest byte first, and the engine reads bits from the highest. */
function int128(sql: string, signed: boolean): string {
  const bytes = Array.from({ length: 16 }, (_, at) => `${sql}[${16 - at}:${16 - at}]`);
  return `CAST(CAST(${bytes.join(' || ')} AS BIT) AS ${signed ? 'HUGEINT' : 'UHUGEINT'})`;
}

function decodedValue(sql: string, column: Decoded): string {
  const { name, type, decoding } = column;
  const fitting = (value: string, what: string) =>
    `CASE WHEN ${sql} IS NOT NULL THEN coalesce(${tryCast(value, type)}, ${refusal(name, what)}) END`;
  switch (decoding.kind) {
    case 'cast':
      return sql;
    case 'wkb':
      return `st_aswkb(${sql})`;
    case 'scale':
      return fitting(`CAST(${sql} AS HUGEINT) * ${decoding.factor}`, 'a duration too long to count in microseconds');
    case 'int128':
      return fitting(int128(sql, decoding.signed), `an integer of more than ${MOST_DIGITS} digits`);
    case 'period':
      return periodText(sql, decoding.of);
    case 'julian':
      return rebased(sql, column, decoding);
  }
}

export const decodeSql = (sql: string, column: Decoded): string => cast(decodedValue(sql, column), column.type);
