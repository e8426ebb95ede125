import { digestOf } from '../../../infra/catalog/digest.ts';
import type { Style } from '../../../jobs/cells/cell-parser.ts';
import { sum } from '../../../jobs/collections.ts';
import { must } from '../../../jobs/errors.ts';
import type { Read } from '../../../jobs/expressions/value.ts';
import { wrongGuess } from '../../../jobs/guesses.ts';
import { isNested, TEXT } from '../../../jobs/types/column-type.ts';
import { cellBranches } from '../../engine/cell-sql.ts';
import { fileScope, keepSql } from '../../engine/scan-sql.ts';
import { ALWAYS, branch, cast, literal } from '../../engine/sql.ts';
import { newPath } from '../../engine/task-context.ts';
import type { Scope } from '../../engine/value-sql.ts';
import { handleBadRows } from '../../tasks/bad-rows.ts';
import type { FileStream, Piece } from '../../tasks/streams.ts';
import { type RowCounts, tallyOf } from '../../tasks/tallies.ts';
import type { PartSink } from '../../tasks/task.ts';
import type { Workbench } from '../../tasks/workbench.ts';
import { compressPart } from '../csv/compress-part.ts';
import { csvTarget } from '../csv/writing.ts';
import type { PartRows, Scan, TypedRows } from '../format.ts';
import { parquetScan } from '../parquet/scan-sql.ts';
import { writableAs } from '../parquet/writing/elements.ts';
import { onThread } from '../threads.ts';
import { type CellFormat, firstLineOf, localOf, unobstructed } from './cell-format.ts';
import { cellsForEngine, cellsForPart, isSameRead, type PlannedCells } from './cell-plan.ts';
import type { Orders } from './conversion.ts';
import type { Conversion } from './jobs.ts';
import { countedFrom } from './row-profiler.ts';
import { TRACE_COLUMNS } from './row-trace.ts';

/** A piece, and how its cells are to be read. `reads` has the read of each column that comes from one. */
interface Planned {
  piece: Piece;
  stream: FileStream;
  traced?: boolean | undefined;
  cells: PlannedCells & { reads: (Read | undefined)[] };
}

type Counts = RowCounts & { written: number };

/** Converts each list of pieces into one file, and deals with their bad rows. */
async function convert(
  format: CellFormat,
  bench: Workbench,
  outputs: (Omit<Conversion, 'inputs'> & { pieces: Planned[] })[],
): Promise<Counts[]> {
  const inputOf = ({ piece, stream, cells, traced }: Planned) => {
    const { drop, take, guesses } = piece;
    const badPath = newPath(bench);
    const orders = {
      plan: cells.plan,
      constants: cells.constantsOf(piece),
      drop,
      take,
      sample: guesses?.sample,
      badRows: stream.badRows,
      badPath,
      traced,
    };
    return { source: localOf(bench, piece).source, orders };
  };
  const conversions = outputs.map(({ pieces, ...output }) => ({ ...output, inputs: pieces.map(inputOf) }));
  const inputs = conversions.flatMap((conversion) => conversion.inputs);
  const pieces = outputs.flatMap((output) => output.pieces);
  const bytes = sum(pieces, ({ piece }) => localOf(bench, piece).bytes);
  const results = await onThread('convertCells', conversions, bytes, bench.signal);

  const counts: Counts[] = [];
  for (const [at, planned] of pieces.entries()) {
    const { file, range } = planned.piece;
    const { read, written, dropped, bad, surprise, notices } = await unobstructed(
      format,
      bench.store,
      planned.piece,
      must(results[at]),
    );
    if (surprise)
      throw wrongGuess({
        about: 'types',
        file: file.location,
        format: digestOf(file.format),
        profiles: countedFrom(range?.start ?? 0, surprise),
      });
    const rejected = bad > 0 ? await judgeBadRows(format, bench, planned, must(inputs[at]).orders) : 0;
    bench.notices.push(...notices);
    counts.push({ read, written, filtered: dropped + bad - rejected, rejected });
  }
  return counts;
}

/** Of the rows that were set aside, those count as bad that the filters would keep. Gives their number. */
async function judgeBadRows(
  format: CellFormat,
  bench: Workbench,
  { piece, stream, cells }: Planned,
  { badPath }: Orders,
): Promise<number> {
  const { columns, witnesses } = cells.plan;
  const witnessed = witnesses.map((column) => must(cells.reads[column]));
  const inFile = fileScope([piece]);
  const scope: Scope = {
    ...inFile,
    read(read) {
      const at = witnessed.findIndex((each) => isSameRead(each, read));
      const column = columns[witnesses[at] ?? -1];
      if (!column) return inFile.read(read);
      // A filter can only ask whether a nested value is null, which its text tells.
      const request = isNested(column.request.type) ? { ...column.request, type: TEXT } : column.request;
      return cellBranches(`f${at}`, request, column.asText);
    },
  };
  const firstLine = await firstLineOf(format, bench.store, piece);
  const all = `SELECT * REPLACE (${firstLine} + _line::BIGINT AS _line, _read::INTEGER AS _read, _sure::BOOLEAN AS _sure), 0 AS _file FROM read_parquet(${literal(badPath)}, hive_partitioning = false)`;
  const sql = `SELECT * FROM (${all}) WHERE CASE WHEN _sure THEN true ELSE ${keepSql(stream.projection, scope)} END`;
  const rejected = await bench.engine.count(`SELECT count(*) FROM (${sql})`);
  // After a cut in the wrong place, sound rows look bad. The piece before it will say so, unless this one fails first.
  if (rejected > 0 && stream.badRows === 'fail' && piece.guesses?.cuts && piece.range?.start)
    throw wrongGuess({ about: 'cuts' });
  const { place, placeIn, badRowNotice } = format;
  await handleBadRows(bench, stream, piece, {
    sql,
    reads: cells.reads,
    place,
    placeIn,
    badRowNotice,
    isPartial: false,
  });
  return rejected;
}

/** Gives the engine the pieces' cells as typed columns, in files that last as long as the task. */
export async function readCells(
  format: CellFormat,
  bench: Workbench,
  { stream, pieces, traced }: Scan,
): Promise<TypedRows> {
  const cells = cellsForEngine(stream.projection, pieces[0]);
  const columns = cells.plan.columns.map(({ request, asText }, at) => ({
    name: `f${at}`,
    type: asText ? TEXT : writableAs(request.type),
  }));
  const file = { kind: 'parquet', columns, passing: true, memory: bench.memory } as const;
  const pending = pieces.filter((piece) => !localOf(bench, piece).typed);
  const outputs = pending.map((piece) => ({
    path: newPath(bench),
    file,
    pieces: [{ piece, stream, cells }],
  }));
  const counts = await convert(format, bench, outputs);
  for (const [at, piece] of pending.entries())
    localOf(bench, piece).typed = { path: must(outputs[at]).path, counts: must(counts[at]) };

  const typed = pieces.map((piece) => must(localOf(bench, piece).typed));
  const inFiles = fileScope(pieces);
  const scope: Scope = {
    ...inFiles,
    shown: () => 'NULL',
    read(read) {
      const at = cells.placeOf(read);
      return at === undefined ? inFiles.read(read) : [branch(ALWAYS, cast(`f${at}`, read.type))];
    },
  };
  const rows = traced
    ? await withTrace(format, bench, { piece: pieces[0], stream, cells }, file)
    : { from: scanOf(typed, file) };
  const byPiece = pieces.map(({ file }, at) => ({ ...must(typed[at]).counts, location: file.location }));
  return { ...rows, scope, counts: byPiece };
}

type TypedFile = Extract<Conversion['file'], { kind: 'parquet' }>;

function scanOf(files: { path: string }[], { columns }: TypedFile): string {
  const groups = files.map(({ path }) => ({ path, format: { kind: 'parquet' } as const, firstRow: 0 }));
  return parquetScan(groups, columns.length);
}

/** Converts a piece again, with each row's trace. Its bad cells and its notices were dealt with the first time. */
async function withTrace(
  format: CellFormat,
  bench: Workbench,
  planned: Planned,
  typed: TypedFile,
): Promise<Pick<TypedRows, 'from' | 'trace'>> {
  const path = newPath(bench);
  const file = { ...typed, columns: [...typed.columns, ...TRACE_COLUMNS] };
  const again: Planned = { ...planned, stream: { ...planned.stream, badRows: 'skip' }, traced: true };
  await convert(format, { ...bench, notices: [] }, [{ path, file, pieces: [again] }]);
  const width = typed.columns.length;
  const line = `${await firstLineOf(format, bench.store, planned.piece)} + f${width}::BIGINT`;
  return { from: scanOf([{ path }], file), trace: { line, text: `f${width + 1}` } };
}

/** Writes a part straight from cells, unless the engine has to compute something. */
export async function convertToPart(
  format: CellFormat,
  bench: Workbench,
  sink: PartSink,
  path: string,
): Promise<PartRows | undefined> {
  const target = directTarget(sink, bench.memory);
  const pieces: Planned[] = [];
  for (const stream of bench.task.streams) {
    if (!target || stream.kind !== 'files') return undefined;
    const plans = new Map<string, Planned['cells'] | undefined>();
    for (const piece of stream.pieces) {
      const { scanKey } = piece.file;
      const cells = plans.get(scanKey) ?? cellsForPart(stream.projection, piece, sink.columns, target.style);
      if (!cells) return undefined;
      plans.set(scanKey, cells);
      pieces.push({ piece, stream, cells });
    }
  }
  const counts = await convert(format, bench, [{ path, file: must(target).file, pieces }]);
  await compressPart(path, sink.output, bench.signal);
  const pieceRows: Record<number, number> = {};
  for (const [at, { piece, stream }] of pieces.entries()) {
    const { written, ...tally } = must(counts[at]);
    bench.tallies.push(tallyOf(stream.source, [{ ...tally, location: piece.file.location }]));
    pieceRows[piece.ordinal] = written;
  }
  return { rows: sum(Object.values(pieceRows), (rows) => rows), pieceRows };
}

function directTarget(sink: PartSink, memory: number): { file: Conversion['file']; style?: Style } | undefined {
  if (sink.output.format === 'csv') return csvTarget(sink);
  if (sink.output.format === 'jsonl') return undefined;
  const { columns, output, plain = false } = sink;
  return { file: { kind: 'parquet', columns, passing: plain, compression: output.compression, memory } };
}
