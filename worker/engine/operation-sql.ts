import type { Aggregate, Operation } from '../../jobs/plan/flow.ts';
import { isFloating, isTextual, TEXT } from '../../jobs/types/column-type.ts';
import { diffSql, latestSql } from './keyed-sql.ts';
import { columnsUpTo, literal } from './sql.ts';

// An operation's input has the columns c0, c1, …, and: `_at`, the row's place in the order of all inputs; `_side`, the
// source that it counts for in a comparison; `_n`, how many equal rows it stands for.

type Compare = Extract<Operation, { kind: 'compare' }>;
type Summarize = Extract<Operation, { kind: 'summarize' }>;
type Sort = Extract<Operation, { kind: 'sort' }>;

const keysOf = (operation: Operation) => columnsUpTo(operation.keys);
const carriedBy = (operation: Operation) => columnsUpTo(operation.inputs.length).slice(operation.keys);
const grouped = (keys: string[]) => (keys.length > 0 ? ` GROUP BY ${keys.join(', ')}` : '');

/** Whether it matters only that a row occurs, and not how often or where. */
const isBare = (operation: Operation) =>
  operation.kind === 'compare' && !operation.name.endsWith('All') && carriedBy(operation).length === 0;

/** What a task sends into the exchange. */
export function exchangedSql(operation: Operation, input: string): string {
  return isBare(operation) ? `SELECT * EXCLUDE (_at, _n) FROM ${input}` : partialSql(operation, input);
}

/** Equal rows of one side as a single row with their count. */
export function foldedSql(operation: Compare, input: string): string {
  if (isBare(operation)) return `SELECT DISTINCT * FROM ${input}`;
  const columns = columnsUpTo(operation.inputs.length);
  return `SELECT ${columns.join(', ')}, min(_at) AS _at, _side, sum(_n)::BIGINT AS _n FROM ${input}${grouped([...columns, '_side'])}`;
}

function comparedSql(operation: Compare, input: string, ordered: boolean): string {
  const { name } = operation;
  const [keys, carried] = [keysOf(operation), carriedBy(operation)];
  const sides = Array.from({ length: operation.sides }, (_, side) => `_side = ${side}`);
  if (!name.endsWith('All')) {
    const firsts = carried.map((column) => `arg_min_null(${column}, _at) AS ${column}`);
    const having =
      name === 'distinct'
        ? 'true'
        : name === 'except'
          ? 'max(_side) = 0'
          : sides.map((side) => `bool_or(${side})`).join(' AND ');
    return `SELECT ${[...keys, ...firsts, ...(ordered ? ['min(_at) AS _at'] : [])].join(', ')} FROM ${input}${grouped(keys)} HAVING ${having}`;
  }
  // The first side's earliest rows stay, each with what it carries, until the count that the other sides allow is met.
  const counted = (side: string, over = '') => `coalesce(sum(_n) FILTER (${side})${over}, 0)`;
  const allowed = (over: string) =>
    name === 'exceptAll'
      ? `${counted('_side = 0', over)} - ${counted('_side > 0', over)}`
      : `least(${sides.map((side) => counted(side, over)).join(', ')})`;
  const partition = `PARTITION BY ${keys.join(', ')}`;
  const earlier = `sum(_n) OVER (${partition} ORDER BY _at ROWS UNBOUNDED PRECEDING) - _n`;
  const copies =
    carried.length === 0
      ? `SELECT ${keys.join(', ')}, min(_at) AS _at, ${allowed('')} AS _copies FROM ${input}${grouped(keys)}`
      : `SELECT * FROM (SELECT *, least(_n, ${allowed(` OVER (${partition})`)} - (${earlier})) AS _copies FROM (${foldedSql(operation, input)})) WHERE _side = 0`;
  // Copies are made in lists of bounded length, however often one row repeats.
  const blocks = `SELECT *, unnest(range(0, _copies::BIGINT, 65536)) AS _made FROM (${copies}) WHERE _copies > 0`;
  return `SELECT *, unnest(range(least(65536, _copies::BIGINT - _made))) AS _copy FROM (${blocks})`;
}

/** An aggregate in two steps, so that each task can summarize its own rows before the exchange. */
function stepsOf({ name, input }: Aggregate, at: number, operation: Summarize): { partial: string[]; final: string } {
  const argument = input === undefined ? '*' : `c${input}`;
  const type = operation.inputs[input ?? -1] ?? TEXT;
  const [a, b] = [`a${at}`, `b${at}`];
  const total = (sql: string) => (isFloating(type) ? `fsum(${sql})` : `sum(${sql})`);
  // The engine sums integers in 128 bits, which it would write to Parquet as a double.
  const summed =
    type.kind === 'null' || isTextual(type)
      ? 'NULL::INTEGER'
      : `${total(argument)}${type.kind === 'integer' ? '::DECIMAL(38,0)' : ''}`;
  switch (name) {
    case 'count':
      return { partial: [`count(${argument}) AS ${a}`], final: `coalesce(sum(${a}), 0)` };
    case 'sum':
      return { partial: [`${summed} AS ${a}`], final: total(a) };
    case 'avg':
      return {
        partial: [`${summed} AS ${a}`, `count(${argument}) AS ${b}`],
        final: `${total(a)}::DOUBLE / nullif(sum(${b}), 0)`,
      };
    default:
      return { partial: [`${name}(${argument}) AS ${a}`], final: `${name}(${a})` };
  }
}

/** The first of an operation's two steps, which needs only a task's own rows. */
export function partialSql(operation: Operation, input: string): string {
  if (operation.kind !== 'summarize') return `SELECT * FROM ${input}`;
  if (operation.countsRareKeys)
    return `SELECT ${keysOf(operation).join(', ')}, 1::INTEGER AS a0, 0 AS _at FROM ${input}`;
  const partials = operation.aggregates.flatMap((aggregate, at) => stepsOf(aggregate, at, operation).partial);
  return `SELECT ${[...keysOf(operation), ...partials].join(', ')}, min(_at) AS _at FROM ${input}${grouped(keysOf(operation))}`;
}

/** One value that sorts as the rows should. It ends with the row's place, so no two are equal and ties keep their order. */
export function sortKeySql({ order }: Sort): string {
  const keys = order.map(
    ({ input, descending }) => `c${input}, ${literal(`${descending ? 'desc' : 'asc'} nulls last`)}`,
  );
  return `create_sort_key(${keys.join(', ')}, _at, 'asc nulls last')`;
}

/** The operation's result from what `partialSql` gave. `ordered` keeps rows in the order of their first occurrence. */
export function finalSql(operation: Operation, input: string, ordered: boolean): string {
  const order = ordered ? ' ORDER BY _at' : '';
  switch (operation.kind) {
    case 'sort':
      return `SELECT * FROM ${input} ORDER BY ${operation.order.map((key) => `c${key.input} ${key.descending ? 'DESC' : 'ASC'} NULLS LAST`).join(', ')}, _at`;
    case 'compare':
      return `SELECT * FROM (${comparedSql(operation, input, ordered)})${order}`;
    case 'latest':
      return `SELECT * FROM (${latestSql(operation, input)})${order}`;
    case 'diff':
      return `SELECT * FROM (${diffSql(operation, input)})${order}`;
    case 'summarize': {
      const finals = operation.aggregates.map(
        (aggregate, at) => `${stepsOf(aggregate, at, operation).final} AS c${operation.keys + at}`,
      );
      return `SELECT * FROM (SELECT ${[...keysOf(operation), ...finals].join(', ')}, min(_at) AS _at FROM ${input}${grouped(keysOf(operation))})${order}`;
    }
  }
}

/**
 * Equal keys have equal hashes, because every input was cast to the same type first. The hash is hashed again: the rows
 * of a bucket would otherwise crowd into a few slots of the engine's own hash table, which made it seven times slower.
 */
export const hashBucketSql = (operation: Operation, buckets: number): string =>
  operation.keys === 0 ? '0' : `hash(hash(${keysOf(operation).join(', ')})) % ${buckets}`;
