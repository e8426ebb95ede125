import { writeFile } from 'node:fs/promises';
import type { Output } from '../../../jobs/definition/job.ts';
import { must } from '../../../jobs/errors.ts';
import type { ColumnType } from '../../../jobs/types/column-type.ts';
import { isNumeric, isTemporal, isZoned, TEXT } from '../../../jobs/types/column-type.ts';
import { rendered, unzoned } from '../../engine/render-sql.ts';
import { cast, literal } from '../../engine/sql.ts';
import type { PartSink } from '../../tasks/task.ts';
import type { Workbench, Write } from '../../tasks/workbench.ts';
import { compressPart } from './compress-part.ts';
import { csvFileOf, FORMULA_START } from './writing.ts';

/** A value as a cell. `given` is its type so far: text, for a number that keeps the digits it was written with. */
function cellSql(column: string, type: ColumnType, given: ColumnType, { csv = {}, escapesFormulas }: Output): string {
  let text = rendered(column, given);
  if (escapesFormulas && type.kind === 'text') text = `regexp_replace(${text}, ${literal(FORMULA_START)}, '''\\0')`;
  if (isNumeric(type) && csv.decimal === ',') text = `replace(${text}, '.', ',')`;
  // Spreadsheets take a time with a T in it for text.
  if (type.kind === 'timestamp' && (csv.bom || csv.dateFormat))
    text = `${cast(unzoned(column, type), TEXT)}${isZoned(type) ? " || 'Z'" : ''}`;
  if (isTemporal(type) && csv.dateFormat)
    text = `strftime(${unzoned(column, type)}, ${literal(csv.dateFormat)}) || substr(${text}, 11)`;
  return text;
}

export function csvWriter(bench: Workbench, sink: PartSink, path: string): Write {
  const { columns, output } = sink;
  const { header, newline, delimiter, quotesNull } = csvFileOf(sink);
  const cells = columns.map(({ type }, at) => cellSql(`c${at}`, type, must(bench.task.types[at]), output));
  // The engine would rename a column that differs from another only in letter case, so the header is a prefix of ours.
  const framing = header ? `, PREFIX ${literal(header)}, SUFFIX ${literal(newline)}` : '';
  // Unless it is told to keep their order, the engine writes the rows of a CSV file as they happen to come.
  const options = `FORMAT csv, HEADER false, DELIMITER ${literal(delimiter)}, NEW_LINE ${literal(newline)}, COMPRESSION none, USE_TMP_FILE false, PRESERVE_ORDER true${framing}`;
  return async (select) => {
    const rows = await bench.engine.count(
      `COPY (SELECT ${quotesNull ? `coalesce(${cells[0]}, '')` : cells.join(', ')} FROM (${select})) TO ${literal(path)} (${options})`,
    );
    if (rows === 0) await writeFile(path, header);
    await compressPart(path, output, bench.signal);
    return rows;
  };
}
