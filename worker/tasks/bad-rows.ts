import { spellingAdvice } from '../../jobs/csv/reading.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import { type Column, INTEGER, TEXT, typeName } from '../../jobs/types/column-type.ts';
import { jobLine, quoted } from '../../jobs/wording.ts';
import type { Engine } from '../engine/engine.ts';
import type { Checks } from '../engine/scan-sql.ts';
import { cast, listOf, literal } from '../engine/sql.ts';
import type { Scope } from '../engine/value-sql.ts';
import { QUOTES_ADVICE } from '../inputs/csv-records.ts';
import { nameColumns } from '../parquet/assemble.ts';
import type { Piece, Task } from './task.ts';

const REJECT_COLUMNS: Column[] = ['run', 'job', 'source', 'file', 'line', 'column', 'value', 'reason', 'raw'].map(
  (name) => ({ name, type: name === 'line' ? INTEGER : TEXT }),
);

/** The bad rows of a careful scan, each with `_read`, the first of `checks.reads` that it fails, and that `_value`. */
export function badRowsSql(scan: string, isBad: string, { reads }: Checks, scope: Scope): string {
  const first = (give: (at: number) => string) =>
    reads.length === 0
      ? 'NULL'
      : `CASE WHEN _fault IS NOT NULL THEN NULL ${reads.map(({ fits }, at) => `WHEN NOT (${fits}) THEN ${give(at)}`).join(' ')} END`;
  return `SELECT _line, _fault, _text, (${first(String)})::INTEGER AS _read, ${cast(
    first((at) => scope.shown(must(reads[at]).read)),
    TEXT,
  )} AS _value FROM (${scan}) WHERE ${isBad}`;
}

export function faultMessage(label: string, line: number, fault: string): string {
  const advice = fault.includes('quote')
    ? QUOTES_ADVICE
    : 'Mend the row, or set the source\'s "csv: {delimiter: ...}" or "csv: {header: N}" if the delimiter or the header\'s line was not found.';
  return `${label} line ${line}: ${fault}. ${advice}${fault.includes('never closed') ? '' : ' "errorsInto" sets bad rows aside.'}`;
}

export async function firstBadRow(
  engine: Engine,
  badRows: string,
  { reads }: Checks,
  { file }: Piece,
): Promise<UnionyardError | undefined> {
  const [row] = await engine.rows(`SELECT _line, _fault, _read, _value FROM (${badRows}) LIMIT 1`);
  if (!row) return undefined;
  const [line, fault, at, value] = row;
  if (fault !== null) return new UnionyardError('bad_data', faultMessage(file.label, Number(line), String(fault)));
  const { name, as, forced, published } = must(reads[Number(at)]).read;
  const finer =
    as.kind === 'timestamp' &&
    /[.,]\d{7}/.test(String(value)) &&
    ` (${typeName({ ...as, unit: 'ns' })} keeps nanoseconds)`;
  const advice = forced
    ? `Mend it, declare another type${finer || ''},`
    : `Add "${jobLine('types', name, 'text')}" to keep every value,`;
  const place = `${file.label} ${file.format.kind === 'csv' ? 'line' : 'row'} ${line}, column ${name}`;
  const misfit = `${place}: ${quoted(String(value))} does not fit ${typeName(as)}.`;
  const spelling = file.format.kind === 'csv' || published ? spellingAdvice(String(value), as) : undefined;
  const waysOn = published
    ? `It is among the dataset's earlier rows, so the column cannot take that type, and nothing was changed. Choose another in "types", or name the value in the source's "csv: {nulls: [...]}" if it stands for none.`
    : `${advice} or set bad rows aside with "errorsInto".`;
  return new UnionyardError('bad_data', [misfit, spelling, waysOn].filter(Boolean).join(' '));
}

/** Writes the bad rows as the errors dataset holds them, and returns how many there are. */
export async function writeRejects(
  engine: Engine,
  badRows: string,
  { reads }: Checks,
  task: Task,
  source: number,
  piece: Piece,
  path: string,
): Promise<number> {
  const pick = (texts: string[]) => `(${listOf(texts)}::VARCHAR[])[_read + 1]`;
  const { run, job, sources } = task.origin;
  const values = [
    ...[run, job, sources[source] ?? '', piece.file.label].map(literal),
    '_line',
    pick(reads.map(({ read }) => read.name)),
    '_value',
    `coalesce(_fault, ${pick(reads.map(({ read }) => `the value does not fit ${typeName(read.as)}`))})`,
    '_text',
  ];
  await engine.rows(
    `COPY (SELECT ${values.map((value, at) => `${cast(value, must(REJECT_COLUMNS[at]).type)} AS c${at}`).join(', ')} FROM (${badRows})) TO ${literal(path)} (FORMAT parquet)`,
  );
  return nameColumns(path, REJECT_COLUMNS);
}
