import { rendered } from '../engine/render-sql.ts';
import { columnsUpTo } from '../engine/sql.ts';
import { queryStreams } from './query-streams.ts';
import { MOST_EXAMPLES, type TaskResult } from './results.ts';
import type { Stream } from './streams.ts';
import type { Workbench } from './workbench.ts';

const LONGEST_SHOWN = 200;

async function ask(bench: Workbench, stream: Stream, questionOf: (select: string) => string): Promise<unknown[][]> {
  let answer: unknown[][] = [];
  await queryStreams(bench, [stream], bench.task.types, false, async (select) => {
    answer = await bench.engine.rows(questionOf(select));
    return undefined;
  });
  return answer;
}

/** For each stream, in how many rows each column is true. */
export async function countRows(bench: Workbench): Promise<TaskResult['counts']> {
  const counters = columnsUpTo(bench.task.types.length).map((column) => `count_if(${column})`);
  const counts: number[][] = [];
  for (const stream of bench.task.streams) {
    const [row = []] = await ask(bench, stream, (select) => `SELECT ${counters.join(', ')} FROM (${select})`);
    counts.push(row.map(Number));
  }
  return counts;
}

/** The first rows of each stream whose first column is true, with their other columns as text. */
export async function exampleRows(bench: Workbench): Promise<TaskResult['examples']> {
  const cells = bench.task.types.map((type, at) => `left(${rendered(`c${at}`, type)}, ${LONGEST_SHOWN})`).slice(1);
  const questionOf = (select: string) =>
    `SELECT _row, ${cells.join(', ')} FROM (SELECT *, row_number() OVER () AS _row FROM (${select})) WHERE c0 LIMIT ${MOST_EXAMPLES}`;
  const examples: TaskResult['examples'] = [];
  for (const [at, stream] of bench.task.streams.entries()) {
    for (const [row, ...texts] of await ask(bench, stream, questionOf))
      examples.push({ stream: at, row: Number(row), cells: texts as (string | null)[] });
  }
  return examples;
}
