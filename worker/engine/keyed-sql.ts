import type { Operation } from '../../jobs/plan/flow.ts';
import { placeInDiff } from '../../jobs/plan/flow.ts';
import { rendered } from './render-sql.ts';
import { columnsUpTo, literal } from './sql.ts';

// The operations on rows that have a key. Their input is as operation-sql.ts describes it.

export type Latest = Extract<Operation, { kind: 'latest' }>;
export type Diff = Extract<Operation, { kind: 'diff' }>;

const keyList = ({ keys }: Operation) => columnsUpTo(keys).join(', ');

/** The rows of `among` that win for their key. The losers are found first, so that whole rows are never held. */
export function latestSql(operation: Latest, input: string, among = input): string {
  const tieBreak = operation.ties === 'last' ? '_at DESC' : '_at';
  const bestFirst = [...operation.by.map((at) => `c${at} DESC NULLS LAST`), tieBreak].join(', ');
  const losers = `SELECT _at FROM ${input} QUALIFY row_number() OVER (PARTITION BY ${keyList(operation)} ORDER BY ${bestFirst}) > 1`;
  return `SELECT * FROM ${among} ANTI JOIN (${losers}) USING (_at)`;
}

/** Gives a row if a side may repeat a key. Sorting the keys costs a fraction of grouping them, which has the last word. */
export function mayRepeatSql(operation: Diff, input: string, side: number): string {
  const hash = `hash(${keyList(operation)})`;
  return `SELECT 1 FROM ${input} WHERE _side = ${side} QUALIFY ${hash} = lag(${hash}) OVER (ORDER BY ${keyList(operation)}) LIMIT 1`;
}

/** The first key that one side has more than once: the side, how often, and the key's values as text. */
export function repeatedKeySql(operation: Diff, input: string): string {
  const shown = operation.inputs.slice(0, operation.keys).map((type, at) => rendered(`c${at}`, type));
  const repeated = `SELECT ${keyList(operation)}, _side, count(*) AS _rows FROM ${input} GROUP BY ALL HAVING count(*) > 1`;
  return `SELECT _side, _rows, ${shown.join(', ')} FROM (${repeated} ORDER BY _side, ${keyList(operation)} LIMIT 1)`;
}

/** A row for each key that differs. Values are equal as in any comparison: null to null, NaN to NaN and -0.0 to 0.0. */
export function diffSql(operation: Diff, input: string): string {
  const sameKey = columnsUpTo(operation.keys).map((key) => `b.${key} IS NOT DISTINCT FROM a.${key}`);
  const differences = operation.compared.map(({ input: at, name }) => ({
    test: `b.c${at} IS DISTINCT FROM a.c${at}`,
    name: literal(name),
  }));
  const names = differences.map(({ test, name }) => `CASE WHEN ${test} THEN ${name} END`);
  const isOneSided = '(b._side IS NULL OR a._side IS NULL)';
  const list = [
    `CASE WHEN b._side IS NULL THEN 'added' WHEN a._side IS NULL THEN 'removed' ELSE 'changed' END AS c${placeInDiff('change')}`,
    `CASE WHEN NOT ${isOneSided} THEN concat_ws(',', ${['NULL', ...names].join(', ')}) END AS c${placeInDiff('changed')}`,
    ...columnsUpTo(operation.inputs.length).flatMap((column, at) => [
      `b.${column} AS c${placeInDiff('before', at)}`,
      `a.${column} AS c${placeInDiff('after', at)}`,
      `CASE WHEN a._side IS NULL THEN b.${column} ELSE a.${column} END AS c${placeInDiff('either', at)}`,
    ]),
    'coalesce(b._at, a._at) AS _at',
  ];
  const side = (at: number) => `(SELECT * FROM ${input} WHERE _side = ${at})`;
  const differs = [isOneSided, ...differences.map(({ test }) => test)].join(' OR ');
  return `SELECT ${list.join(', ')} FROM ${side(0)} AS b FULL JOIN ${side(1)} AS a ON ${sameKey.join(' AND ')} WHERE ${differs}`;
}
