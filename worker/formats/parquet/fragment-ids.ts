import { must } from '../../../jobs/errors.ts';
import { type Engine, EngineError } from '../../engine/engine.ts';
import { literal } from '../../engine/sql.ts';
import { PLAIN_OPTIONS } from './engine-writer.ts';
import { localFooter } from './local-files.ts';
import { REQUIRED } from './schema.ts';
import type { ColumnSource } from './writing/plain-column.ts';

const OUT_OF_ORDER = 'out of order';

/** Writes each row's `_id` to a file in the order of `_row`, and gives that column. */
export async function writeIds(engine: Engine, numbered: string, path: string): Promise<ColumnSource[]> {
  const write = (select: string) => engine.rows(`COPY (${select}) TO ${literal(path)} (${PLAIN_OPTIONS})`);
  // The engine mostly keeps that order without promising to, and checking it is far cheaper than sorting.
  const checked = `CASE WHEN _row = row_number() OVER () - 1 THEN _id ELSE error(${literal(OUT_OF_ORDER)}) END`;
  try {
    await write(`SELECT ${checked} AS _id FROM (${numbered})`);
  } catch (error) {
    if (!(error instanceof EngineError) || error.raisedWith(OUT_OF_ORDER) === undefined) throw error;
    await write(`SELECT _id FROM (${numbered}) ORDER BY _row`);
  }
  const { columns, groups } = (await localFooter(path)).footer;
  const required = columns[0]?.repetition === REQUIRED;
  return groups.map(({ rows, chunks }) => ({ rows, path, chunk: must(chunks[0]), required }));
}
