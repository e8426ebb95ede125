import { must } from '../../../jobs/errors.ts';
import { TEXT } from '../../../jobs/types/column-type.ts';
import { fileScope } from '../../engine/scan-sql.ts';
import { ALWAYS, branch, cast } from '../../engine/sql.ts';
import { newPath } from '../../engine/task-context.ts';
import type { Scope } from '../../engine/value-sql.ts';
import type { Workbench } from '../../tasks/workbench.ts';
import type { Scan, TypedRows } from '../format.ts';
import { parquetScan } from '../parquet/scan-sql.ts';
import { writableAs } from '../parquet/writing/elements.ts';
import { type CellFormat, firstLineOf, localOf } from './cell-format.ts';
import { cellsForEngine } from './cell-plan.ts';
import { convertPieces, type PlannedPiece } from './convert-pieces.ts';
import { TRACE_COLUMNS } from './row-trace.ts';
import type { Conversion } from './thread-work.ts';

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
  const counts = await convertPieces(format, bench, outputs);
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
  planned: PlannedPiece,
  typed: TypedFile,
): Promise<Pick<TypedRows, 'from' | 'trace'>> {
  const path = newPath(bench);
  const file = { ...typed, columns: [...typed.columns, ...TRACE_COLUMNS] };
  const again: PlannedPiece = { ...planned, stream: { ...planned.stream, badRows: 'skip' }, traced: true };
  await convertPieces(format, { ...bench, notices: [] }, [{ path, file, pieces: [again] }]);
  const width = typed.columns.length;
  const line = `${await firstLineOf(format, bench.store, planned.piece)} + f${width}::BIGINT`;
  return { from: scanOf([{ path }], file), trace: { line, text: `f${width + 1}` } };
}
