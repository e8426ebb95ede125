import { groupBy } from '../../jobs/collections.ts';
import { must } from '../../jobs/errors.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { rendered } from '../engine/render-sql.ts';
import { PIECE_OF_PLACE } from '../engine/row-places.ts';
import { literal, rankAmong } from '../engine/sql.ts';
import { formatOf } from '../formats/registry.ts';
import { askStreams, collect, inOrder } from './query-streams.ts';
import type { TaskResult } from './results.ts';
import { piecesIn } from './task.ts';
import type { Workbench } from './workbench.ts';

// Tasks that look at rows without writing any.

const LONGEST_SHOWN = 1000;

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

/** For each piece and each range between the bounds: how many of its times lie there, and the earliest and latest. */
export async function census(bench: Workbench, bounds: number[]): Promise<TaskResult['census']> {
  const times = bounds.map((bound) => `TIMESTAMP ${literal(iso(bound))}`);
  const ranking = `CASE WHEN c0 IS NULL THEN -1 ELSE ${rankAmong('c0', times)} END`;
  const range = `${millisOf('min(c0)', -FURTHEST)}, ${millisOf('max(c0)', FURTHEST)}`;
  const groups = await askStreams(bench, bench.task.streams, true, (select) =>
    bench.engine.rows(`SELECT ${PIECE_OF_PLACE}, ${ranking}, count(*), ${range} FROM (${select}) GROUP BY 1, 2`),
  );
  const counts: NonNullable<TaskResult['census']> = {};
  for (const [ordinal = 0, rank = 0, rows = 0, earliest = 0, latest = 0] of groups.map((row) => row.map(Number))) {
    counts[ordinal] ??= [];
    counts[ordinal].push({ rank, rows, earliest, latest });
  }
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
