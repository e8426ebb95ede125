import type { Aggregate, Operation, Sort } from '../../jobs/plan/flow.ts';
import type { Selection } from '../../jobs/plan/selection.ts';
import { isFloating, isTextual, TEXT } from '../../jobs/types/column-type.ts';
import { bucketSql } from './compare-sql.ts';
import { diffSql } from './diff-sql.ts';
import { keyHashSql } from './key-hash.ts';
import { columnsUpTo, literal, rankAmong } from './sql.ts';

// An operation's input has the columns c0, c1, …, and: `_at`, the row's place in the order of all inputs; `_side`, the
// source that it counts for in a comparison.

type Summarize = Extract<Operation, { kind: 'summarize' }>;

const keysOf = (operation: Operation) => columnsUpTo(operation.keys);
const grouped = (keys: string[]) => (keys.length > 0 ? ` GROUP BY ${keys.join(', ')}` : '');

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

/** Which of the ranges between the ascending `bounds`, in hex, a sort key lies in. */
export function keyRangeSql(key: string, bounds: string[]): string {
  const blobs = bounds.map((bound) => `from_hex(${literal(bound)})`);
  return rankAmong(key, blobs);
}

/** The operation's result from what `partialSql` gave. `ordered` keeps rows in the order of their first occurrence. */
export function finalSql(operation: Exclude<Operation, Selection>, input: string, ordered: boolean): string {
  const order = ordered ? ' ORDER BY _at' : '';
  switch (operation.kind) {
    case 'sort':
      return `SELECT * FROM ${input} ORDER BY ${operation.order.map((key) => `c${key.input} ${key.descending ? 'DESC' : 'ASC'} NULLS LAST`).join(', ')}, _at`;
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

export const hashBucketSql = ({ keys }: Pick<Operation, 'keys'>, buckets: number): string =>
  bucketSql(keyHashSql(keys), buckets);
