import { groupBy } from '../../jobs/collections.ts';
import { type Diagnostic, diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { type Column, type ColumnType, TEXT, type TimeUnit, typeName } from '../../jobs/types/column-type.ts';
import { listed, quoted } from '../../jobs/wording.ts';
import { caveat, type Table } from './table.ts';

// Athena, Trino and Spark keep their tables in a catalog of Hive's kind, and share its limits.

export interface HiveEngine {
  name: string;
  identifier(name: string): string;
  /** The engine's name for a type, or nothing if it lacks it. */
  typeOf(type: ColumnType): string | undefined;
  takesName(name: string): boolean;
  /** Whether it reads this type as a CSV dataset spells it. */
  readsCell(type: ColumnType, table: Table): boolean;
}

export const backquoted = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

export const hiveLiteral = (text: string): string => `'${text.replace(/['\\]/g, '\\$&').replaceAll('\t', '\\t')}'`;

/** The catalog allows a table no other characters. */
export const tableNameOf = ({ name }: Table): string => name.toLowerCase().replace(/\W/g, '_');

/** The catalog keeps names and types in lists with commas, and reads a field's name back only if it is one word. */
export const fitsCatalog = (name: string): boolean => !/[,:;\p{Cc}]|^ | $/u.test(name);
export const isWord = (name: string): boolean => /^\w+$/.test(name);

/** For a nested type, which is lacking if any of its parts is. */
export const ifAllKnown = (parts: (string | undefined)[], join: (list: string) => string): string | undefined =>
  parts.includes(undefined) ? undefined : join(parts.join(', '));

/** A type in the words of Hive, with `inner` for the types within it. Unsigned integers take the next wider type. */
export function hiveType(
  type: ColumnType,
  inner: HiveEngine['typeOf'],
  field: HiveEngine['identifier'],
): string | undefined {
  switch (type.kind) {
    case 'null':
    case 'text':
    case 'json':
      return 'string';
    case 'integer':
      return { 8: 'tinyint', 16: 'smallint', 32: 'int', 64: 'bigint' }[type.signed ? type.bits : type.bits * 2];
    case 'duration':
      return 'bigint';
    case 'geometry':
      return 'binary';
    case 'timestamp':
      return 'timestamp';
    case 'time':
    case 'uuid':
    case 'interval':
      return undefined;
    case 'list':
      return ifAllKnown([inner(type.item)], (list) => `array<${list}>`);
    case 'map':
      return ifAllKnown([inner(type.key), inner(type.value)], (list) => `map<${list}>`);
    case 'struct':
      return ifAllKnown(
        type.fields.map((each) => inner(each.type)?.replace(/^/, () => `${field(each.name)}:`)),
        (list) => `struct<${list}>`,
      );
    default:
      return typeName(type);
  }
}

/** The definitions of the parts' columns and of the partitions'. */
export function definitionsOf(table: Table, engine: HiveEngine, notices: Diagnostic[]) {
  const all = [...table.columns, ...table.partitions];
  const spellings = groupBy(all, ({ name }) => name.toLowerCase());
  const isUsable = (name: string) => engine.takesName(name) && spellings.get(name.toLowerCase())?.length === 1;
  const unusable = table.partitions.find(({ name }) => !isUsable(name));
  if (unusable) throw noTable(`${engine.name} cannot take the name of the partition column ${quoted(unusable.name)}.`);

  const define = table.format === 'csv' ? cellDefinitions : parquetDefinitions;
  const columns = define(table, engine, isUsable, notices);
  if (columns.length === 0) throw noTable(`${engine.name} can read none of the columns. ${notices[0]?.message}`);
  const partitions = table.partitions.map(({ name, type }) => {
    // A folder spells a time as ISO does, and not as Hive would.
    const own = type.kind === 'timestamp' ? undefined : engine.typeOf(type);
    if (!own) notices.push(caveat(`${engine.name} has ${described({ name, type })} of the folders as text.`, name));
    return `${engine.identifier(name)} ${own ?? engine.typeOf(TEXT)}`;
  });
  return { columns, partitions };
}

export const noTable = (why: string): UnionyardError => new UnionyardError('refused', diagnostic('no_table', why));
const described = ({ name, type }: Column) => `${quoted(name)} (${typeName(type)})`;
type IsUsable = (name: string) => boolean;

/** Parquet is read by name, so a column can be left out. */
function parquetDefinitions(table: Table, engine: HiveEngine, isUsable: IsUsable, notices: Diagnostic[]): string[] {
  return table.columns.flatMap(({ name, type }) => {
    const own = engine.typeOf(type);
    const notice = (words: string) => notices.push(caveat(`${engine.name} ${words}`, name));
    if (!isUsable(name))
      notice(
        `cannot take the name ${quoted(name)}, or tell it from another, so that column is left out. Rename it in the job.`,
      );
    else if (!own)
      notice(
        `lacks the type ${typeName(type)}, so ${quoted(name)} is left out. Give it another with "types" in the job.`,
      );
    else if (type.kind === 'duration' || type.kind === 'geometry')
      notice(`lacks the type ${typeName(type)}, so ${quoted(name)} is the ${own} that the files store.`);
    return own && isUsable(name) ? `${engine.identifier(name)} ${own}` : [];
  });
}

/** CSV is read by place, so every column stays: as text, or under another name. */
function cellDefinitions(table: Table, engine: HiveEngine, isUsable: IsUsable, notices: Diagnostic[]): string[] {
  const typeOf = (type: ColumnType) => (engine.readsCell(type, table) ? engine.typeOf(type) : undefined);
  const asText = table.columns.filter(({ type }) => !typeOf(type) && type.kind !== 'text' && type.kind !== 'null');
  if (asText.length > 0) {
    const names = listed(asText.map(described), asText.length);
    notices.push(caveat(`${engine.name} reads ${names} from this CSV only as text. Cast in your queries.`));
  }
  const taken = new Set([...table.columns, ...table.partitions].map(({ name }) => name.toLowerCase()));
  return table.columns.map(({ name, type }, at) => {
    const own = typeOf(type) ?? engine.typeOf(TEXT);
    if (isUsable(name)) return `${engine.identifier(name)} ${own}`;
    let other = `column_${at + 1}`;
    while (taken.has(other)) other += '_';
    const words = `${engine.name} cannot take the name ${quoted(name)}, or tell it from another, so that column is ${other}.`;
    notices.push(caveat(words, name));
    return `${engine.identifier(other)} ${own}`;
  });
}

/** Of all timestamps within a type. */
export function timeUnitsIn(type: ColumnType): TimeUnit[] {
  if (type.kind === 'list') return timeUnitsIn(type.item);
  if (type.kind === 'map') return [type.key, type.value].flatMap(timeUnitsIn);
  if (type.kind === 'struct') return type.fields.flatMap((field) => timeUnitsIn(field.type));
  return type.kind === 'timestamp' ? [type.unit] : [];
}

/** What Hive's reader of CSV, which Athena and Trino use, does otherwise than RFC 4180. */
export const openCsvCaveat = (engine: string): Diagnostic =>
  caveat(
    `${engine} misreads a CSV cell that holds a line break, and reads null as empty text. Publish Parquet if that matters.`,
  );

/** Those two may read the larger half of these as negative numbers. */
export const isWideUnsigned = (type: ColumnType): boolean => type.kind === 'integer' && !type.signed && type.bits >= 32;
