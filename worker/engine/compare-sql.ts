import type { Operation } from '../../jobs/plan/flow.ts';
import type { Selection } from '../../jobs/plan/selection.ts';
import { keyHashSql } from './key-hash.ts';
import { columnsUpTo } from './sql.ts';

// Operations that only choose among their input's rows. These queries give places, as `_at`, and never hold a row for
// longer than it takes to compare it. The input is as operation-sql.ts describes it.

export type Compare = Extract<Operation, { kind: 'compare' }>;

export const keyList = ({ keys }: Operation): string => columnsUpTo(keys).join(', ') || 'NULL::INTEGER';
export const sideOf = (input: string, side: number): string => `(SELECT * FROM ${input} WHERE _side = ${side})`;

export const hashesSql = ({ keys }: Operation, input: string): string =>
  `SELECT ${keyHashSql(keys)} AS _hash, _at FROM ${input}`;

// The engine's own hash tables go by the lowest and the highest bits. Rows that were chosen by those would crowd into
// a few of their slots, which makes them seven times slower. So buckets, portions and passes each go by other bits in
// the middle.
export const bucketSql = (hash: string, buckets: number): string => `(${hash} >> 24) % ${buckets}`;

/** One of the portions into which an input is cut by its keys. */
export const portionSql = ({ keys }: Operation, input: string, portion: number, portions: number): string =>
  `(SELECT * FROM ${input} WHERE (${keyHashSql(keys)} >> 28) % ${portions} = ${portion})`;

/** The hashes that repeat, among those that one of several passes looks at. */
export const repeatedSql = (hashes: string, pass: number, passes: number): string =>
  `SELECT _hash FROM ${hashes} WHERE (_hash >> 34) % ${passes} = ${pass} GROUP BY ALL HAVING count(*) > 1`;

/** Of the rows at the places in `suspects`, those that give way to another with the same key. */
export function losersSql(operation: Selection, input: string, suspects: string): string {
  const rows = `(SELECT * FROM ${input} SEMI JOIN ${suspects} USING (_at))`;
  if (operation.kind === 'compare') {
    const firsts = `SELECT min(_at) AS _at FROM ${rows} GROUP BY ${keyList(operation)}`;
    return `SELECT _at FROM ${suspects} ANTI JOIN (${firsts}) USING (_at)`;
  }
  const tieBreak = operation.ties === 'last' ? '_at DESC' : '_at';
  const bestFirst = [...operation.by.map((at) => `c${at} DESC NULLS LAST`), tieBreak].join(', ');
  return `SELECT _at FROM ${rows} QUALIFY row_number() OVER (PARTITION BY ${keyList(operation)} ORDER BY ${bestFirst}) > 1`;
}

/** The first side's rows that no other side has, or that every other side has. They may repeat. */
export function candidatesSql(operation: Compare, input: string): string {
  const join = operation.name === 'except' ? 'ANTI JOIN' : 'SEMI JOIN';
  const joins = Array.from({ length: operation.sides - 1 }, (_, at) => {
    const isSame = columnsUpTo(operation.keys).map((key) => `a.${key} IS NOT DISTINCT FROM b${at}.${key}`);
    return `${join} ${sideOf(input, at + 1)} AS b${at} ON ${isSame.join(' AND ') || 'true'}`;
  });
  return `(SELECT a.* FROM ${sideOf(input, 0)} AS a ${joins.join(' ')})`;
}

/** For each row that `exceptAll` or `intersectAll` gives: its `_first` place, its `_hash` and how many `_copies`. */
export function copiesSql(operation: Compare, input: string): string {
  const counts = Array.from({ length: operation.sides }, (_, side) => `count_if(_side = ${side})`);
  const copies = operation.name === 'exceptAll' ? counts.join(' - ') : `least(${counts.join(', ')})`;
  const list = `min(_at) AS _first, ${keyHashSql(operation.keys)} AS _hash, (${copies})::BIGINT AS _copies`;
  return `SELECT ${list} FROM ${input} GROUP BY ${keyList(operation)} HAVING _copies > 0`;
}

/** The first side's earliest rows stay. These are the ones after the first. */
export function laterCopiesSql(operation: Compare, input: string, copies: string): string {
  const several = `(SELECT * FROM ${copies} WHERE _copies > 1)`;
  const rows = `${sideOf(input, 0)} WHERE ${keyHashSql(operation.keys)} IN (SELECT _hash FROM ${several})`;
  const ranked = `SELECT _at, first(_at) OVER equal AS _first, row_number() OVER equal AS _rank FROM ${rows} WINDOW equal AS (PARTITION BY ${keyList(operation)} ORDER BY _at)`;
  return `SELECT _at FROM (${ranked}) JOIN ${several} USING (_first) WHERE _rank BETWEEN 2 AND _copies`;
}
