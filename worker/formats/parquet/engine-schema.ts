import { literal, noRowsSql } from '../../engine/sql.ts';
import { newPath } from '../../engine/task-context.ts';
import type { PartSink } from '../../tasks/task.ts';
import type { SpliceBench } from '../format.ts';
import { parquetOptions } from './engine-writer.ts';
import type { Element } from './footer.ts';
import { localFooter } from './local-files.ts';
import { elementOf, isFlat } from './writing/elements.ts';

const MOST_SCHEMAS = 100;
const schemas = new Map<string, Promise<Element[]>>();

/** How the engine stores these columns. A spliced part does the same, so that all parts of a version agree. */
export function engineSchema(bench: SpliceBench, { columns, output }: PartSink): Promise<Element[]> {
  if (columns.every(({ type }) => isFlat(type))) return Promise.resolve(columns.map(elementOf));
  const select = noRowsSql(columns.map(({ type }) => type));
  const ask = async () => {
    const path = newPath(bench);
    await bench.engine.rows(`COPY (${select}) TO ${literal(path)} (${parquetOptions(output)})`);
    return (await localFooter(path)).footer.columns;
  };
  if (schemas.size > MOST_SCHEMAS) schemas.clear();
  // Another task's failure, such as being cancelled, must not become this one's.
  const schema = schemas.get(select)?.catch(ask) ?? ask();
  schemas.set(select, schema);
  return schema;
}
