import { must } from '../../jobs/errors.ts';
import type { Sort } from '../../jobs/plan/flow.ts';
import type { Row } from '../engine/engine.ts';
import { keyRangeSql, sortKeySql } from '../engine/operation-sql.ts';
import { queryStreams } from './query-streams.ts';
import type { KeyRange, TaskResult } from './results.ts';
import { type FileStream, fileStreams } from './streams.ts';
import type { Sink } from './task.ts';
import type { Workbench } from './workbench.ts';

/** Most rows that are out of order show it within so many. */
const FIRST_ROWS = 4096;
const SAMPLED_KEYS = 32;

/** With one place for all rows, those that tie have the same key. */
const keysSql = (sort: Sort, select: string) =>
  `SELECT ${sortKeySql(sort)} AS _key FROM (SELECT *, 0 AS _at FROM (${select}))`;

/** The first and last sort key of each piece. Nothing, as soon as one is not in order. */
export async function keyRanges(bench: Workbench, sort: Sort): Promise<KeyRange[] | undefined> {
  const ranges: KeyRange[] = [];
  for (const stream of fileStreams(bench.task.streams)) {
    for (const piece of stream.pieces) {
      const { descents, ...range } = await lookThrough(bench, { ...stream, pieces: [piece] }, sort);
      if (descents > 0) return undefined;
      ranges.push({ ordinal: piece.ordinal, ...range });
    }
  }
  return ranges;
}

type Finding = Omit<KeyRange, 'ordinal'> & { descents: number };

async function lookThrough(bench: Workbench, stream: FileStream, sort: Sort): Promise<Finding> {
  const step = Math.ceil(must(stream.pieces[0]?.groups).rows / SAMPLED_KEYS) || 1;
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
  let found: Finding | undefined;
  await queryStreams(bench, [stream], bench.task.types, false, async (select) => {
    found = await look(`SELECT * FROM (${select}) LIMIT ${FIRST_ROWS}`);
    if (found.descents === 0) found = await look(select);
    return undefined;
  });
  return must(found);
}

/** How many rows of each piece lie in each of the ranges between the bounds. */
export async function rankKeys(
  bench: Workbench,
  { operation, bounds }: Extract<Sink, { kind: 'rank' }>,
): Promise<TaskResult['ranks']> {
  const ranks: TaskResult['ranks'] = [];
  for (const stream of fileStreams(bench.task.streams)) {
    for (const piece of stream.pieces) {
      let counts: Row[] = [];
      await queryStreams(bench, [{ ...stream, pieces: [piece] }], bench.task.types, false, async (select) => {
        const range = keyRangeSql('_key', bounds);
        counts = await bench.engine.rows(`SELECT ${range}, count(*) FROM (${keysSql(operation, select)}) GROUP BY 1`);
        return undefined;
      });
      for (const [range, rows] of counts) ranks.push([piece.ordinal, Number(range), Number(rows)]);
    }
  }
  return ranks;
}
