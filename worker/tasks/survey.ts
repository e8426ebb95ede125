import { groupBy } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import type { Operation } from '../../jobs/plan/flow.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { sortKeySql } from '../engine/operation-sql.ts';
import { rendered } from '../engine/render-sql.ts';
import { literal, rankAmong } from '../engine/sql.ts';
import { formatOf } from '../formats/registry.ts';
import { pour } from './pour.ts';
import { ROW_BITS } from './scan-files.ts';
import type { TaskResult } from './task.ts';
import { piecesIn } from './task.ts';
import type { Workbench } from './workbench.ts';

// Tasks that look at rows without writing any.

const SAMPLE_SIZE = 256;
const LONGEST_SHOWN = 1000;

/** Sort keys from all over the task's rows, the same ones on every attempt. */
export async function sample(bench: Workbench, operation: Operation): Promise<TaskResult['sample']> {
  if (operation.kind !== 'sort') return undefined;
  let result: TaskResult['sample'];
  await pour(bench, bench.task.streams, bench.task.types, true, async (select) => {
    const keys = `array_to_string(list_transform(arg_min(${sortKeySql(operation)}, hash(_at), ${SAMPLE_SIZE}), lambda k: hex(k)), ',')`;
    const [[rows, joined] = []] = await bench.engine.rows(`SELECT count(*), ${keys} FROM (${select})`);
    result = { rows: Number(rows), keys: joined ? String(joined).split(',') : [] };
    return result.rows;
  });
  return result;
}

export async function firstRows(bench: Workbench, limit: number): Promise<TaskResult['rows']> {
  const { streams, types } = bench.task;
  const cells = types.map((type, at) => `left(${rendered(`c${at}`, type)}, ${LONGEST_SHOWN})`);
  let rows: TaskResult['rows'];
  await pour(bench, streams, types, false, async (select) => {
    rows = (await bench.engine.rows(`SELECT ${cells.join(', ')} FROM (${select}) LIMIT ${limit}`)) as (
      | string
      | null
    )[][];
    return undefined;
  });
  return rows;
}

/** For each piece, how many of its times lie after each number of the bounds. Nulls count under -1. */
export async function census(bench: Workbench, bounds: number[]): Promise<TaskResult['census']> {
  const counts: NonNullable<TaskResult['census']> = {};
  await pour(bench, bench.task.streams, bench.task.types, true, async (select) => {
    const rank = rankAmong(
      'c0',
      bounds.map((bound) => `TIMESTAMP ${literal(iso(bound))}`),
    );
    const rows = await bench.engine.rows(
      `SELECT _at >> ${ROW_BITS}, CASE WHEN c0 IS NULL THEN -1 ELSE ${rank} END, count(*) FROM (${select}) GROUP BY ALL`,
    );
    for (const [ordinal = 0, after = 0, amount = 0] of rows.map((row) => row.map(Number)))
      counts[ordinal] = { ...counts[ordinal], [after]: amount };
    return undefined;
  });
  return counts;
}

export async function surveyPieces(bench: Workbench): Promise<TaskResult['surveys']> {
  const surveys: NonNullable<TaskResult['surveys']> = {};
  for (const [format, pieces] of groupBy(piecesIn(bench.task), (piece) => formatOf(piece.file))) {
    const found = await format.survey(bench, pieces);
    for (const [at, { ordinal }] of pieces.entries()) surveys[ordinal] = must(found[at]);
  }
  return surveys;
}
