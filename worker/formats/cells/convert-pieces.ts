import { digestOf } from '../../../infra/catalog/digest.ts';
import { sum } from '../../../jobs/collections.ts';
import { must } from '../../../jobs/errors.ts';
import type { Read } from '../../../jobs/expressions/value.ts';
import { wrongGuess } from '../../../jobs/guesses.ts';
import { isNested, TEXT } from '../../../jobs/types/column-type.ts';
import { cellBranches } from '../../engine/cell-sql.ts';
import { fileScope, keepSql } from '../../engine/scan-sql.ts';
import { literal } from '../../engine/sql.ts';
import { newPath } from '../../engine/task-context.ts';
import type { Scope } from '../../engine/value-sql.ts';
import { handleBadRows } from '../../tasks/bad-rows.ts';
import type { FileStream, Piece } from '../../tasks/streams.ts';
import type { RowCounts } from '../../tasks/tallies.ts';
import type { Workbench } from '../../tasks/workbench.ts';
import { onThread } from '../threads.ts';
import { type CellFormat, firstLineOf, localOf, unobstructed } from './cell-format.ts';
import { isSameRead, type PlannedCells } from './cell-plan.ts';
import type { PieceSettings } from './conversion.ts';
import { countedFrom } from './row-profiler.ts';
import type { Conversion } from './thread-work.ts';

/** A piece, and how its cells are to be read. `reads` has the read of each column that comes from one. */
export interface PlannedPiece {
  piece: Piece;
  stream: FileStream;
  traced?: boolean | undefined;
  cells: PlannedCells & { reads: (Read | undefined)[] };
}

type ConvertedCounts = RowCounts & { written: number };

/** Converts each list of pieces into one file, and deals with their bad rows. */
export async function convertPieces(
  format: CellFormat,
  bench: Workbench,
  outputs: (Omit<Conversion, 'inputs'> & { pieces: PlannedPiece[] })[],
): Promise<ConvertedCounts[]> {
  const inputOf = ({ piece, stream, cells, traced }: PlannedPiece) => {
    const { drop, take, guesses } = piece;
    const badPath = newPath(bench);
    const settings = {
      plan: cells.plan,
      constants: cells.constantsOf(piece),
      drop,
      take,
      sample: guesses?.sample,
      badRows: stream.badRows,
      badPath,
      traced,
    };
    return { source: localOf(bench, piece).source, settings };
  };
  const conversions = outputs.map(({ pieces, ...output }) => ({ ...output, inputs: pieces.map(inputOf) }));
  const inputs = conversions.flatMap((conversion) => conversion.inputs);
  const pieces = outputs.flatMap((output) => output.pieces);
  const bytes = sum(pieces, ({ piece }) => localOf(bench, piece).bytes);
  const results = await onThread('convertCells', conversions, bytes, bench.signal);

  const counts: ConvertedCounts[] = [];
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
    const rejected = bad > 0 ? await judgeBadRows(format, bench, planned, must(inputs[at]).settings) : 0;
    bench.notices.push(...notices);
    counts.push({ read, written, filtered: dropped + bad - rejected, rejected });
  }
  return counts;
}

/** Of the rows that were set aside, those count as bad that the filters would keep. Gives their number. */
async function judgeBadRows(
  format: CellFormat,
  bench: Workbench,
  { piece, stream, cells }: PlannedPiece,
  { badPath }: PieceSettings,
): Promise<number> {
  const { columns, filterColumns } = cells.plan;
  const filterReads = filterColumns.map((column) => must(cells.reads[column]));
  const inFile = fileScope([piece]);
  const scope: Scope = {
    ...inFile,
    read(read) {
      const at = filterReads.findIndex((each) => isSameRead(each, read));
      const column = columns[filterColumns[at] ?? -1];
      if (!column) return inFile.read(read);
      // A filter can only ask whether a nested value is null, which its text tells.
      const request = isNested(column.request.type) ? { ...column.request, type: TEXT } : column.request;
      return cellBranches(`f${at}`, request, column.asText);
    },
  };
  // Counting the lines above a piece takes a read, and a row that is skipped is never named.
  const firstLine = stream.badRows === 'skip' ? 1 : await firstLineOf(format, bench.store, piece);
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
