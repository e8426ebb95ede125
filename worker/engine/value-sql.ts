import type { Read, Value } from '../../jobs/expressions/value.ts';
import {
  type ColumnType,
  INTEGER,
  isNumeric,
  isTemporal,
  sameType,
  TEXT,
  typeName,
} from '../../jobs/types/column-type.ts';
import { cellBranches } from './cell-sql.ts';
import { convertBranches } from './convert-sql.ts';
import { rendered, unzoned } from './render-sql.ts';
import { type Branches, branch, caseOf, cast, identifier, letIn, literal } from './sql.ts';

/** Ends the query at a value of a file that does not fit. A second, careful reading says where it is. */
export const RAISE_MISFIT = "error('unionyard misfit')";
/** Starts the engine's error for a computed value that does not fit. The rest is the message. */
export const UNCONVERTIBLE = 'unionyard cannot convert: ';
/** The same for a stored value that cannot be decoded. */
export const UNDECODABLE = 'unionyard cannot decode: ';
/** The same for a null in a key. The rest is the column's name. */
export const NULL_KEY = 'unionyard null key: ';

/** What the values of a row are made from. */
export interface Scope {
  read(read: Read): Branches;
  /** The value as it stands in the input, for a message. */
  shown(read: Read): string;
  file: string;
}

const INFIX = [
  '=',
  '<>',
  '<',
  '<=',
  '>',
  '>=',
  'is distinct from',
  'and',
  'or',
  'like',
  'ilike',
  '+',
  '-',
  '*',
  '/',
  '//',
  '%',
  '||',
];

/** Converts a typed input to what a read asks for. */
export function typedBranches(sql: string, from: Read['as'], { as, type, forced, reading }: Read): Branches {
  const branches = reading ? cellBranches(sql, { reading, type: as, forced }) : convertBranches(sql, from, as, forced);
  return sameType(as, type) ? branches : branches.map((each) => branch(each.when, rendered(each.then, as)));
}

export function valueSql(value: Value, scope: Scope): string {
  switch (value.kind) {
    case 'read':
      return caseOf(scope.read(value), RAISE_MISFIT);
    case 'file':
      return scope.file;
    case 'constant':
      return cast(literal(value.text), value.type);
    case 'convert': {
      const inner = `(${valueSql(value.value, scope)})`;
      const message = [
        literal(`${UNCONVERTIBLE}${value.name} holds `),
        rendered(inner, value.value.type),
        literal(`, which is not a value of type ${typeName(value.type)}`),
      ];
      return caseOf(convertBranches(inner, value.value.type, value.type), `error(${message.join(' || ')})`);
    }
    case 'call':
      return cast(callSql(value, scope), value.type);
  }
}

/** The value as `types` would convert it. `otherwise` is the SQL for one that does not fit, and may call it `given`. */
function fitted(sql: string, from: ColumnType, to: ColumnType, otherwise: string): string {
  if (from.kind === 'null' || sameType(from, to)) return sql;
  return letIn('given', sql, caseOf(convertBranches('given', from, to, true), otherwise));
}

function castError(from: ColumnType, to: ColumnType): string {
  const message = [
    literal(`${UNCONVERTIBLE}A cast never changes a value, and `),
    `to_json(left(${rendered('given', from)}, 80))`,
    literal(` does not fit ${typeName(to)}. try_cast gives null for such a value; round() and date() shorten one`),
  ];
  return `error(${message.join(' || ')})`;
}

/** A cast would round 23:59:59.9999999 into the next day, and so into the next window. */
function inMicroseconds(sql: string, type: ColumnType): string {
  if (!('unit' in type) || type.unit !== 'ns') return sql;
  return `make_timestamp((epoch_ns(${sql}) - (epoch_ns(${sql}) % 1000 + 1000) % 1000) // 1000)`;
}

/** The value that a row has in any of these columns. Two that differ cannot both be kept. */
function oneOf(name: string, values: string[]): string {
  const any = `coalesce(${values.join(', ')})`;
  const differs = values.map((value) => `${value} <> ${any}`).join(' OR ');
  const message = [
    literal(`${UNCONVERTIBLE}rename leads several published columns to `),
    name,
    literal(', and a row has different values in two of them. Give one another name'),
  ];
  return `CASE WHEN ${differs} THEN error(${message.join(' || ')}) ELSE ${any} END`;
}

/** The arguments are pairs of a condition and its result, and last the result for all other rows. */
function caseSql(args: string[]): string {
  const pairs = args.slice(0, -1).map((each, at) => `${at % 2 === 0 ? 'WHEN' : 'THEN'} ${each}`);
  return `CASE ${pairs.join(' ')} ELSE ${args.at(-1)} END`;
}

function callSql({ name, args, type }: Extract<Value, { kind: 'call' }>, scope: Scope): string {
  // A column with no values has no type to compute with; its cells are still checked, apart from the expression.
  const sql = args.map((arg) => (arg.type.kind === 'null' ? 'NULL' : `(${valueSql(arg, scope)})`));
  const [first = 'NULL', ...rest] = sql;
  const from = args[0]?.type ?? TEXT;
  if (type.kind === 'null') return 'NULL';
  if (INFIX.includes(name)) return sql.join(` ${name} `);
  switch (name) {
    case 'not':
      return `NOT ${first}`;
    case 'negate':
      return `-${first}`;
    case 'is null':
      return `${first} IS NULL`;
    case 'in':
      return `${first} IN (${rest.join(', ')})`;
    case 'between':
      return `${first} BETWEEN ${rest.join(' AND ')}`;
    case 'case':
      return caseSql(sql);
    // `cast` is the binder's own, between types that it has checked. The casts that users write are `fit` and `try_fit`.
    case 'cast':
      return type.kind === 'text' ? rendered(first, from) : unzoned(first, from);
    case 'fit':
      return fitted(first, from, type, castError(from, type));
    case 'try_fit':
      return fitted(first, from, type, 'NULL');
    case 'instant':
      return inMicroseconds(first, from);
    case 'date_trunc':
      return `date_trunc(${rest.join()}, ${inMicroseconds(unzoned(first, from), from)})`;
    case 'one_of':
      return oneOf(first, rest);
    case 'round':
      return `round(${[first, ...rest.map((digits) => `CAST(${digits} AS INTEGER)`)].join(', ')})`;
    case 'left':
    case 'right':
    case 'substring':
    case 'substr':
    case 'split_part':
      return `${identifier(name)}(${sql.map((each, at) => (isNumeric(args[at]?.type ?? TEXT) ? cast(each, INTEGER) : each)).join(', ')})`;
    case 'coalesce':
    case 'ifnull':
      return `coalesce(${sql.join(', ')})`;
    default:
      return `${identifier(name)}(${(isTemporal(from) && !isTemporal(type) ? [unzoned(first, from), ...rest] : sql).join(', ')})`;
  }
}
