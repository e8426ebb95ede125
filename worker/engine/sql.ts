import type { ColumnType } from '../../jobs/types/column-type.ts';

// All quoting happens here. Columns are c0, c1, …; only the names of struct fields reach SQL, as identifiers.

export function literal(text: string | null): string {
  if (text === null) return 'NULL';
  const pieces = text.split('\0').map((piece) => `'${piece.replaceAll("'", "''")}'`);
  return pieces.length > 1 ? `(${pieces.join(' || chr(0) || ')})` : pieces.join('');
}

export const identifier = (name: string): string => `"${name.replaceAll('"', '""')}"`;
export const listOf = (texts: readonly (string | null)[]): string => `[${texts.map(literal).join(', ')}]`;
export const columnsUpTo = (amount: number, prefix = 'c'): string[] =>
  Array.from({ length: amount }, (_, at) => `${prefix}${at}`);
export const cast = (sql: string, type: ColumnType): string => `CAST(${sql} AS ${sqlType(type)})`;
export const tryCast = (sql: string, type: ColumnType): string => `TRY_CAST(${sql} AS ${sqlType(type)})`;

/** A query with columns of these types, and no rows. */
export const noRowsSql = (types: ColumnType[]): string =>
  `SELECT ${types.map((type, at) => `${cast('NULL', type)} AS c${at}`).join(', ')} WHERE false`;

/** DuckDB would turn IN, and list_contains too, into a join that every row pays for, even inside a branch that none takes. */
export const isOneOf = (sql: string, texts: readonly string[]): string =>
  `(${texts.map((text) => `${sql} = ${literal(text)}`).join(' OR ') || 'false'})`;

export function sqlType(type: ColumnType): string {
  switch (type.kind) {
    case 'null':
    case 'text':
      return 'VARCHAR';
    case 'binary':
    case 'geometry':
      return 'BLOB';
    case 'duration':
      return 'BIGINT';
    case 'integer':
      return `${type.signed ? '' : 'U'}${{ 8: 'TINYINT', 16: 'SMALLINT', 32: 'INTEGER', 64: 'BIGINT' }[type.bits]}`;
    case 'decimal':
      return `DECIMAL(${type.precision},${type.scale})`;
    case 'timestamp':
    case 'time':
      return `${type.kind}${type.zoned ? 'tz' : ''}${type.unit === 'us' ? '' : `_${type.unit}`}`.toUpperCase();
    case 'list':
      return `${sqlType(type.item)}[]`;
    case 'map':
      return `MAP(${sqlType(type.key)}, ${sqlType(type.value)})`;
    case 'struct':
      return `STRUCT(${type.fields.map((field) => `${identifier(field.name)} ${sqlType(field.type)}`).join(', ')})`;
    default:
      return type.kind.toUpperCase();
  }
}

/** The ways in which a value can be converted, tried in order. A value that meets no `when` does not fit. */
export type Branches = { when: string; then: string }[];

export const ALWAYS = 'true';
export const branch = (when: string, result: string): Branches[number] => ({
  when,
  // biome-ignore lint/suspicious/noThenProperty: SQL's WHEN … THEN, never awaited
  then: result,
});
export const alwaysFits = (branches: Branches): boolean => branches[0]?.when === ALWAYS;

export function caseOf(branches: Branches, otherwise: string): string {
  if (alwaysFits(branches)) return branches[0]?.then ?? otherwise;
  return `CASE ${branches.map((each) => `WHEN ${each.when} THEN ${each.then}`).join(' ')} ELSE ${otherwise} END`;
}

export const fitsOf = (branches: Branches): string =>
  caseOf(
    branches.map((each) => branch(each.when, 'true')),
    'false',
  );

/** Computes `value` once, for a `body` that needs it several times. */
export const letIn = (name: string, value: string, body: string): string =>
  `list_transform([${value}], lambda ${name}: ${body})[1]`;

/** How many of the ascending `bounds` are at most `value`, found by halving. */
export function rankAmong(value: string, bounds: readonly string[], offset = 0): string {
  if (bounds.length === 0) return String(offset);
  const middle = bounds.length >> 1;
  const [lower, upper] = [
    rankAmong(value, bounds.slice(0, middle), offset),
    rankAmong(value, bounds.slice(middle + 1), offset + middle + 1),
  ];
  return `CASE WHEN ${value} < ${bounds[middle]} THEN ${lower} ELSE ${upper} END`;
}
