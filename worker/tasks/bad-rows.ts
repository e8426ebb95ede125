import { spellingAdvice } from '../../jobs/cells/reading.ts';
import { diagnostic, ofSource, say, setting, typed } from '../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import type { Read } from '../../jobs/expressions/value.ts';
import { type FileNotice, inFile } from '../../jobs/file-findings.ts';
import type { KeyValue } from '../../jobs/plan/flow.ts';
import { REJECT_COLUMNS } from '../../jobs/records/reject-columns.ts';
import { typeName } from '../../jobs/types/column-type.ts';
import { quoted } from '../../jobs/wording.ts';
import type { Engine } from '../engine/engine.ts';
import { cast, listOf, literal } from '../engine/sql.ts';
import { newPath } from '../engine/task-context.ts';
import type { InputFormat } from '../formats/format.ts';
import { renameColumns } from '../formats/parquet/local-files.ts';
import type { FileStream, Piece } from './streams.ts';
import type { Workbench } from './workbench.ts';

const NULL_KEY_REASON = 'the key is null';
const reasonFor = (read: Read | KeyValue) =>
  read.kind === 'key' ? NULL_KEY_REASON : `the value does not fit ${typeName(read.as)}`;

/** The bad rows of one piece. */
export interface BadRows {
  /**
   * Gives `_line` and `_text`; a `_fault` with its `_code`, or else the place among `reads` that a `_value` does not
   * fit, as `_read`; and `_sure`, true where the row is bad whatever the filters say.
   */
  sql: string;
  reads: (Read | KeyValue | undefined)[];
  place: InputFormat['place'];
  placeIn?: InputFormat['placeIn'];
  badRowNotice?: (fault: { line: number; code: string; reason: string }) => FileNotice;
  /** Under another time filter, other rows of the file would have been looked at. */
  isPartial: boolean;
}

/** Fails at the first of them, or writes them for the errors dataset, as the stream asks. */
export async function handleBadRows(
  bench: Workbench,
  stream: FileStream,
  piece: Piece,
  badRows: BadRows,
): Promise<void> {
  if (stream.badRows === 'fail') {
    const failure = await firstBadRow(bench.engine, badRows, piece);
    if (failure) throw failure;
  }
  if (stream.badRows !== 'collect') return;
  // Rows that are bad only because the filters keep them get a file of their own: another filter would find others.
  for (const isSure of [true, false]) {
    const path = newPath(bench);
    const some = { ...badRows, sql: `SELECT * FROM (${badRows.sql}) WHERE _sure = ${isSure}` };
    const written = await writeRejects(bench, some, stream.source, piece, path);
    if (written > 0) bench.rejects.push({ piece, path, filtered: !isSure || badRows.isPartial });
  }
}

async function firstBadRow(
  engine: Engine,
  badRows: BadRows,
  { file, slots }: Piece,
): Promise<UnionyardError | undefined> {
  const [row] = await engine.rows(`SELECT _line, _fault, _code, _read, _value FROM (${badRows.sql}) LIMIT 1`);
  if (!row) return undefined;
  const [line, reason, code, at, value] = row;
  if (reason !== null) {
    const notice = must(badRows.badRowNotice)({ line: Number(line), code: String(code), reason: String(reason) });
    return new UnionyardError('bad_data', inFile(file.label, notice));
  }
  const read = must(badRows.reads[Number(at)]);
  const slot = read.kind === 'key' ? undefined : slots[read.column];
  const inFileAt = badRows.placeIn?.(file, Number(line), slot?.kind === 'cell' ? slot.at : undefined);
  const place = `${file.label} ${inFileAt ?? `${badRows.place} ${line}`}, column ${read.name}`;
  if (read.kind === 'key') {
    const words = say`${place}: ${NULL_KEY_REASON}. Mend it, leave such rows out with ${setting('where')}, or keep them apart with ${setting('errorsInto')}.`;
    const about = { file: file.label, line: Number(line), column: read.name, fix: setting('errorsInto') };
    return new UnionyardError('bad_data', diagnostic('null_key', words, about));
  }
  const { name, as, forced, published } = read;
  const finer =
    as.kind === 'timestamp' &&
    /[.,]\d{7}/.test(String(value)) &&
    ` (${typeName({ ...as, unit: 'ns' })} keeps nanoseconds)`;
  const advice = forced
    ? `Mend it, declare another type${finer || ''},`
    : say`Add ${typed(name, 'text')} to keep every value,`;
  const misfit = `${place}: ${quoted(String(value))} does not fit ${typeName(as)}.`;
  const spelling = badRows.place === 'line' || published ? spellingAdvice(String(value), as) : undefined;
  const waysOn = published
    ? say`It is among the dataset's earlier rows, so the column cannot take that type, and nothing was changed. Choose another in ${setting('types')}, or name the value in ${ofSource('csv.nulls')} if it stands for none.`
    : say`${advice} or keep such rows apart with ${setting('errorsInto')}.`;
  const words = say`${misfit} ${spelling ? say`${spelling} ` : ''}${waysOn}`;
  return new UnionyardError(
    'bad_data',
    diagnostic('unfit_value', words, { file: file.label, line: Number(line), column: name, value: String(value) }),
  );
}

/** Writes the bad rows as the errors dataset holds them, and returns how many there are. */
async function writeRejects(
  { engine, task }: Workbench,
  { sql, reads }: BadRows,
  source: number,
  piece: Piece,
  path: string,
): Promise<number> {
  const pick = (texts: (string | null)[]) => `(${listOf(texts)}::VARCHAR[])[_read + 1]`;
  const { run, job } = task.origin;
  const values = [
    ...[run, job, task.sources?.[source] ?? '', piece.file.label].map(literal),
    '_line',
    pick(reads.map((read) => read?.name ?? null)),
    '_value',
    `coalesce(_fault, ${pick(reads.map((read) => (read ? reasonFor(read) : null)))})`,
    '_text',
  ];
  await engine.rows(
    `COPY (SELECT ${values.map((value, at) => `${cast(value, must(REJECT_COLUMNS[at]).type)} AS c${at}`).join(', ')} FROM (${sql})) TO ${literal(path)} (FORMAT parquet)`,
  );
  return renameColumns(path, REJECT_COLUMNS);
}
