import { groupBy } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import type { Operation } from '../../jobs/plan/flow.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { sortKeySql } from '../engine/operation-sql.ts';
import { rendered } from '../engine/render-sql.ts';
import { literal, rankAmong } from '../engine/sql.ts';
import { formatOf } from '../formats/registry.ts';
import { collect, inOrder, queryStreams } from './query-streams.ts';
import type { TaskResult } from './results.ts';
import { ROW_BITS } from './scan-files.ts';
import { piecesIn } from './task.ts';
import type { Workbench } from './workbench.ts';

// Tasks that look at rows without writing any.

const SAMPLE_SIZE = 256;
const LONGEST_SHOWN = 1000;

/** Sort keys from all over the task's rows, the same ones on every attempt. */
export async function sample(bench: Workbench, operation: Operation): Promise<TaskResult['sample']> {
  if (operation.kind !== 'sort') return undefined;
  let result: TaskResult['sample'];
  await queryStreams(bench, bench.task.streams, bench.task.types, true, async (select) => {
    const keys = `array_to_string(list_transform(arg_min(${sortKeySql(operation)}, hash(_at), ${SAMPLE_SIZE}), lambda k: hex(k)), ',')`;
    const [[rows, joined] = []] = await bench.engine.rows(`SELECT count(*), ${keys} FROM (${select})`);
    result = { rows: Number(rows), keys: joined ? String(joined).split(',') : [] };
    return result.rows;
  });
  return result;
}

/** Without the mark, a list that is cut within a number would seem to end in another number. */
function markedIfCut(cell: unknown): string | null {
  if (cell === null) return null;
  const letters = [...String(cell)];
  return letters.length > LONGEST_SHOWN ? `${letters.slice(0, LONGEST_SHOWN).join('')}…` : String(cell);
}

export async function firstRows(bench: Workbench, limit: number): Promise<TaskResult['rows']> {
  const { streams, types } = bench.task;
  const cells = types.map((type, at) => `left(${rendered(`c${at}`, type)}, ${LONGEST_SHOWN + 1})`);
  // A limit on the scan itself would end it early, and the rows after it would be neither checked nor counted.
  const all = inOrder(streams, await collect(bench, streams, types), types.length);
  const found = await bench.engine.rows(`SELECT ${cells.join(', ')} FROM (${all}) LIMIT ${limit}`);
  return found.map((row) => row.map(markedIfCut));
}

/** An infinite time has no number, and stands for the furthest that a date can be. */
const millisOf = (time: string, furthest: number) => `coalesce(floor(epoch_us(${time}) / 1000), ${furthest})::BIGINT`;
const FURTHEST = 8.64e15;

/** For each piece, how many of its times lie after each number of the bounds, and from when to when. */
export async function census(bench: Workbench, bounds: number[]): Promise<TaskResult['census']> {
  const counts: NonNullable<TaskResult['census']> = {};
  await queryStreams(bench, bench.task.streams, bench.task.types, true, async (select) => {
    const ranking = rankAmong(
      'c0',
      bounds.map((bound) => `TIMESTAMP ${literal(iso(bound))}`),
    );
    const range = `${millisOf('min(c0)', -FURTHEST)}, ${millisOf('max(c0)', FURTHEST)}`;
    const groups = await bench.engine.rows(
      `SELECT _at >> ${ROW_BITS}, CASE WHEN c0 IS NULL THEN -1 ELSE ${ranking} END, count(*), ${range} FROM (${select}) GROUP BY 1, 2`,
    );
    for (const [ordinal = 0, rank = 0, rows = 0, earliest = 0, latest = 0] of groups.map((row) => row.map(Number))) {
      counts[ordinal] ??= [];
      counts[ordinal].push({ rank, rows, earliest, latest });
    }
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
