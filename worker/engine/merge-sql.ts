import { DELIVERED, HELD, type Segment } from '../../jobs/plan/segments.ts';
import { keyHashSql } from './key-hash.ts';
import { placeSql } from './row-places.ts';
import { columnsUpTo } from './sql.ts';

// A merge looks only at each row's key, as c0, c1, …, its `latestBy` after those, its place `_at`, and its `_side`.

/** The segments as a table. `_start` is the `_at` of a segment's first row. */
export function segmentsSql(segments: Segment[]): string {
  const column = (values: number[]) => `unnest([${values.join(', ')}]::BIGINT[])`;
  const list = [
    `${column(segments.map((_, at) => at))} AS _segment`,
    `${column(segments.map(({ ordinal }) => ordinal))} AS _piece`,
    `${column(segments.map(({ firstRow }) => firstRow))} AS _first`,
    `${column(segments.map(({ turn }) => turn))} AS _turn`,
  ];
  return `SELECT *, ${placeSql('_piece', '_first + 1')} AS _start FROM (SELECT ${list.join(', ')})`;
}

/**
 * Each row that may share its key with another: its `_segment`, `_piece` and `_row`, whether it `_loses`, and whether
 * it `_updates` a row of the target. Hashes only rule rows out, which spares sorting all of them.
 */
export function contestSql(input: string, segments: string, keys: number, hasLatestBy: boolean): string {
  const hash = keyHashSql(keys);
  const repeated = `SELECT ${hash} FROM ${input} GROUP BY ALL HAVING count(*) > 1`;
  const contenders = `SELECT * FROM ${input} WHERE ${hash} IN (${repeated})`;
  const sameKey = `PARTITION BY ${columnsUpTo(keys).join(', ')}`;
  const bestFirst = [...(hasLatestBy ? [`c${keys} DESC NULLS LAST`] : []), '_turn DESC', '_at DESC'];
  const list = [
    '_segment',
    '_piece',
    '_first + _at - _start AS _row',
    `row_number() OVER (${sameKey} ORDER BY ${bestFirst.join(', ')}) > 1 AS _loses`,
    `NOT _loses AND _side = ${DELIVERED} AND min(_side) OVER (${sameKey}) = ${HELD} AS _updates`,
  ];
  return `SELECT ${list.join(', ')} FROM (${contenders}) ASOF JOIN (${segments}) ON _at >= _start`;
}
