import type { ColumnType } from '../../../jobs/types/column-type.ts';
import { jsonSql, objectSql } from '../../engine/json-sql.ts';
import { rendered } from '../../engine/render-sql.ts';
import { literal } from '../../engine/sql.ts';
import type { PartSink } from '../../tasks/task.ts';
import type { Workbench, Write } from '../../tasks/workbench.ts';
import { compressPart } from '../csv/compress-part.ts';

/** A row is one cell of CSV that is never quoted. Unless it is told to keep their order, the engine writes rows as they come. */
const AS_LINES = `FORMAT csv, HEADER false, QUOTE '', ESCAPE '', COMPRESSION none, USE_TMP_FILE false, PRESERVE_ORDER true`;

/** Readers of JSON expect bytes as Base64. */
const asString = (sql: string, type: ColumnType) =>
  type.kind === 'binary' || type.kind === 'geometry' ? `to_base64(${sql})` : rendered(sql, type);

export function jsonlWriter(bench: Workbench, { columns, output }: PartSink, path: string): Write {
  const line = objectSql(columns.map(({ name, type }, at) => ({ name, json: jsonSql(`c${at}`, type, asString) })));
  return async (select) => {
    const rows = await bench.engine.count(`COPY (SELECT ${line} FROM (${select})) TO ${literal(path)} (${AS_LINES})`);
    await compressPart(path, output, bench.signal);
    return rows;
  };
}
