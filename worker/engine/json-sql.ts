import { type ColumnType, isExact, isFloating, TEXT } from '../../jobs/types/column-type.ts';
import { cast, literal } from './sql.ts';

// The engine's own to_json takes a decimal through a double, and writes NaN bare, which no parser of JSON accepts.

/** Gives a value that is not nested as text. */
type Render = (sql: string, type: ColumnType) => string;

const STRINGS = String.raw`"([^"\\]|\\.)*"`;
/** Outside strings, what the engine accepts as JSON although it is none. */
const LENIENCIES = String.raw`(?i)nan|inf|,\s*[\]}]`;

const toJson = (sql: string) => cast(`to_json(${sql})`, TEXT);

/** Whether `to_json` writes it rightly, which is also faster. */
function isPlain(type: ColumnType): boolean {
  if (type.kind === 'list') return isPlain(type.item);
  if (type.kind === 'struct') return type.fields.every((field) => isPlain(field.type));
  return ['null', 'text', 'integer', 'boolean'].includes(type.kind);
}

/** A value as JSON on one line. It is SQL's null for a null. */
export function jsonSql(sql: string, type: ColumnType, render: Render, depth = 0): string {
  if (isPlain(type)) return toJson(sql);
  const item = `j${depth}`;
  const inner = (value: string, own: ColumnType) => jsonSql(value, own, render, depth + 1);
  // array_to_string is a macro that repeats its argument, and so would double the work with each level.
  const joined = (open: string, list: string, each: string, close: string) =>
    `(CASE WHEN ${sql} IS NOT NULL THEN concat('${open}', list_aggregate(list_transform(${list}, lambda ${item}: ${each}), 'string_agg', ','), '${close}') END)`;
  switch (type.kind) {
    case 'list':
      return joined('[', sql, orNull(inner(item, type.item)), ']');
    case 'map': {
      const key = toJson(render(`struct_extract(${item}, 'key')`, type.key));
      const value = orNull(inner(`struct_extract(${item}, 'value')`, type.value));
      return joined('{', `map_entries(${sql})`, `${key} || ':' || ${value}`, '}');
    }
    case 'struct': {
      const members = type.fields.map(({ name, type }) => ({
        name,
        json: inner(`struct_extract(${sql}, ${literal(name)})`, type),
      }));
      return `(CASE WHEN ${sql} IS NOT NULL THEN ${objectSql(members)} END)`;
    }
    case 'json':
      return ownJsonSql(cast(sql, TEXT));
    default:
      if (isFloating(type)) return floatingSql(sql);
      return isExact(type) ? render(sql, type) : toJson(render(sql, type));
  }
}

const orNull = (json: string) => `coalesce(${json}, 'null')`;

export function objectSql(members: { name: string; json: string }[]): string {
  const pairs = members.map(
    ({ name, json }, at) => `${literal(`${at === 0 ? '' : ','}${JSON.stringify(name)}:`)}, ${orNull(json)}`,
  );
  return `concat('{', ${[...pairs, "'}'"].join(', ')})`;
}

/** JSON has no number for NaN and the infinities. As strings they are neither lost nor taken for null. */
function floatingSql(sql: string): string {
  const infinite = `CASE WHEN ${sql} > 0 THEN '"Infinity"' WHEN ${sql} < 0 THEN '"-Infinity"' END`;
  return `(CASE WHEN isfinite(${sql}) THEN ${cast(sql, TEXT)} WHEN isnan(${sql}) THEN '"NaN"' ELSE ${infinite} END)`;
}

/** Text that is said to be JSON stands as it is. If it is none, it becomes a string. */
function ownJsonSql(text: string): string {
  const isLenient = `regexp_matches(regexp_replace(${text}, ${literal(STRINGS)}, '', 'g'), ${literal(LENIENCIES)})`;
  const onOneLine = `regexp_replace(${text}, '[\\r\\n]', '', 'g')`;
  return `(CASE WHEN json_valid(${text}) AND NOT ${isLenient} THEN ${onOneLine} ELSE ${toJson(text)} END)`;
}
