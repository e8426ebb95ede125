import { type Operation, placeInDiff } from '../../jobs/plan/flow.ts';
import { keyList, sideOf } from './compare-sql.ts';
import { rendered } from './render-sql.ts';
import { columnsUpTo, literal } from './sql.ts';

// The operation `diff`. Its input is as operation-sql.ts describes it. `b` is the side before, and `a` the one after.

export type Diff = Extract<Operation, { kind: 'diff' }>;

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
  const differs = [isOneSided, ...differences.map(({ test }) => test)].join(' OR ');
  return `SELECT ${list.join(', ')} FROM ${sideOf(input, 0)} AS b FULL JOIN ${sideOf(input, 1)} AS a ON ${sameKey.join(' AND ')} WHERE ${differs}`;
}
