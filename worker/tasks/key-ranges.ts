import { must } from '../../jobs/errors.ts';
import type { Operation } from '../../jobs/plan/flow.ts';
import { sortKeySql } from '../engine/operation-sql.ts';
import { queryStreams } from './query-streams.ts';
import { fileStreams, type KeyRange, type Stream } from './task.ts';
import type { Workbench } from './workbench.ts';

type Sort = Extract<Operation, { kind: 'sort' }>;

/** Most rows that are out of order show it within so many. */
const FIRST_ROWS = 4096;

/** The first and last sort key of each piece. Nothing, as soon as one is not in order. */
export async function keyRanges(bench: Workbench, sort: Sort): Promise<KeyRange[] | undefined> {
  const ranges: KeyRange[] = [];
  for (const stream of fileStreams(bench.task.streams)) {
    for (const piece of stream.pieces) {
      const { descents, first, last } = await lookThrough(bench, { ...stream, pieces: [piece] }, sort);
      if (descents > 0) return undefined;
      ranges.push({ ordinal: piece.ordinal, first, last });
    }
  }
  return ranges;
}

type Finding = Omit<KeyRange, 'ordinal'> & { descents: number };

async function lookThrough(bench: Workbench, stream: Stream, sort: Sort): Promise<Finding> {
  const look = async (select: string): Promise<Finding> => {
    // With one place for all rows, those that tie have the same key.
    const pairs = `SELECT _key, lag(_key) OVER () AS _before FROM (SELECT ${sortKeySql(sort)} AS _key FROM (SELECT *, 0 AS _at FROM (${select})))`;
    const [[descents, first, last] = []] = await bench.engine.rows(
      `SELECT count_if(_before > _key), hex(min(_key)), hex(max(_key)) FROM (${pairs})`,
    );
    return { descents: Number(descents), first: String(first ?? ''), last: String(last ?? '') };
  };
  let found: Finding | undefined;
  await queryStreams(bench, [stream], bench.task.types, false, async (select) => {
    found = await look(`SELECT * FROM (${select}) LIMIT ${FIRST_ROWS}`);
    if (found.descents === 0) found = await look(select);
    return undefined;
  });
  return must(found);
}
