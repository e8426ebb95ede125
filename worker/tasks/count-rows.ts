import { rendered } from '../engine/render-sql.ts';
import { columnsUpTo } from '../engine/sql.ts';
import { askStreams } from './query-streams.ts';
import { MOST_EXAMPLES, type TaskResult } from './results.ts';
import type { Workbench } from './workbench.ts';

const LONGEST_SHOWN = 200;

/** For each stream, in how many rows each column is true. */
export async function countRows(bench: Workbench): Promise<TaskResult['counts']> {
  const counters = columnsUpTo(bench.task.types.length).map((column) => `count_if(${column})`);
  const countIn = (select: string) => bench.engine.numbers(`SELECT ${counters.join(', ')} FROM (${select})`);
  const counts: number[][] = [];
  for (const stream of bench.task.streams) {
    counts.push(await askStreams(bench, [stream], false, countIn));
  }
  return counts;
}

/** The first rows of each stream whose first column is true, with their other columns as text. */
export async function exampleRows(bench: Workbench): Promise<TaskResult['examples']> {
  const cells = bench.task.types.map((type, at) => `left(${rendered(`c${at}`, type)}, ${LONGEST_SHOWN})`).slice(1);
  const findIn = (select: string) =>
    bench.engine.rows(
      `SELECT _row, ${cells.join(', ')} FROM (SELECT *, row_number() OVER () AS _row FROM (${select})) WHERE c0 LIMIT ${MOST_EXAMPLES}`,
    );
  const examples: TaskResult['examples'] = [];
  for (const [at, stream] of bench.task.streams.entries()) {
    for (const [row, ...texts] of await askStreams(bench, [stream], false, findIn))
      examples.push({ stream: at, row: Number(row), cells: texts as (string | null)[] });
  }
  return examples;
}
