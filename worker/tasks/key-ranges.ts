import { must } from '../../jobs/errors.ts';
import type { Operation, Sort } from '../../jobs/plan/flow.ts';
import { keyRangeSql, sortKeySql } from '../engine/operation-sql.ts';
import { askStreams, queryStreams } from './query-streams.ts';
import type { KeyRange, TaskResult } from './results.ts';
import { type FileStream, fileStreams, pieceByPiece } from './streams.ts';
import type { Sink } from './task.ts';
import type { Workbench } from './workbench.ts';

/** Most rows that are out of order show it within so many. */
const FIRST_ROWS = 4096;
const KEYS_OF_A_PIECE = 32;
const KEYS_OF_A_TASK = 256;

/** A sort key ends with the row's place. That is 0 for all rows here, so those that tie have the same key. */
const keysSql = (sort: Sort, select: string) =>
  `SELECT ${sortKeySql(sort)} AS _key FROM (SELECT *, 0 AS _at FROM (${select}))`;

/** The first and last sort key of each piece. Nothing, as soon as one is not in order. */
export async function keyRanges(bench: Workbench, sort: Sort): Promise<KeyRange[] | undefined> {
  const ranges: KeyRange[] = [];
  for (const stream of fileStreams(bench.task.streams).flatMap(pieceByPiece)) {
    const { descents, ...range } = await lookThrough(bench, stream, sort);
    if (descents > 0) return undefined;
    ranges.push({ ordinal: stream.pieces[0].ordinal, ...range });
  }
  return ranges;
}

/** `descents` counts the rows whose key is less than the one before. */
type Finding = Omit<KeyRange, 'ordinal'> & { descents: number };

async function lookThrough(bench: Workbench, stream: FileStream, sort: Sort): Promise<Finding> {
  const step = Math.ceil(must(stream.pieces[0]?.groups).rows / KEYS_OF_A_PIECE) || 1;
  const look = async (select: string): Promise<Finding> => {
    const pairs = `SELECT _key, lag(_key) OVER () AS _before, row_number() OVER () AS _row FROM (${keysSql(sort, select)})`;
    const sampled = `string_agg(CASE WHEN _row % ${step} = 0 THEN hex(_key) END, ',')`;
    const [[descents, rows, first, last, sample] = []] = await bench.engine.rows(
      `SELECT count_if(_before > _key), count(*), hex(min(_key)), hex(max(_key)), ${sampled} FROM (${pairs})`,
    );
    return {
      descents: Number(descents),
      rows: Number(rows),
      first: String(first ?? ''),
      last: String(last ?? ''),
      keys: sample ? String(sample).split(',') : [],
    };
  };
  return askStreams(bench, [stream], false, async (select) => {
    const start = await look(`SELECT * FROM (${select}) LIMIT ${FIRST_ROWS}`);
    return start.descents > 0 ? start : look(select);
  });
}

/** How many rows of each piece lie in each of the ranges between the bounds. */
export async function rankKeys(
  bench: Workbench,
  { operation, bounds }: Extract<Sink, { kind: 'rank' }>,
): Promise<TaskResult['ranks']> {
  const ranks: TaskResult['ranks'] = [];
  const countIn = (select: string) =>
    bench.engine.rows(
      `SELECT ${keyRangeSql('_key', bounds)}, count(*) FROM (${keysSql(operation, select)}) GROUP BY 1`,
    );
  for (const stream of fileStreams(bench.task.streams).flatMap(pieceByPiece)) {
    const counts = await askStreams(bench, [stream], false, countIn);
    for (const [range, rows] of counts) ranks.push([stream.pieces[0].ordinal, Number(range), Number(rows)]);
  }
  return ranks;
}

/** Sort keys from all over the task's rows, the same ones on every attempt. */
export async function sampleKeys(bench: Workbench, operation: Operation): Promise<TaskResult['sample']> {
  if (operation.kind !== 'sort') return undefined;
  let result: TaskResult['sample'];
  await queryStreams(bench, bench.task.streams, true, async (select) => {
    const keys = `array_to_string(list_transform(arg_min(${sortKeySql(operation)}, hash(_at), ${KEYS_OF_A_TASK}), lambda k: hex(k)), ',')`;
    const [[rows, joined] = []] = await bench.engine.rows(`SELECT count(*), ${keys} FROM (${select})`);
    result = { rows: Number(rows), keys: joined ? String(joined).split(',') : [] };
    return result.rows;
  });
  return result;
}
