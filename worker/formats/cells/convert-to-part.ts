import type { Style } from '../../../jobs/cells/cell-parser.ts';
import { sum } from '../../../jobs/collections.ts';
import { must } from '../../../jobs/errors.ts';
import { tallyOf } from '../../tasks/tallies.ts';
import type { PartSink } from '../../tasks/task.ts';
import type { Workbench } from '../../tasks/workbench.ts';
import { compressPart } from '../csv/compress-part.ts';
import { csvTarget } from '../csv/writing.ts';
import type { PartRows } from '../format.ts';
import type { CellFormat } from './cell-format.ts';
import { cellsForPart } from './cell-plan.ts';
import { convertPieces, type PlannedPiece } from './convert-pieces.ts';
import type { Conversion } from './thread-work.ts';

/** Writes a part straight from cells, unless the engine has to compute something. */
export async function convertToPart(
  format: CellFormat,
  bench: Workbench,
  sink: PartSink,
  path: string,
): Promise<PartRows | undefined> {
  const target = directTarget(sink, bench.memory);
  const pieces: PlannedPiece[] = [];
  for (const stream of bench.task.streams) {
    if (!target || stream.kind !== 'files') return undefined;
    const plans = new Map<string, PlannedPiece['cells'] | undefined>();
    for (const piece of stream.pieces) {
      const { scanKey } = piece.file;
      const cells = plans.get(scanKey) ?? cellsForPart(stream.projection, piece, sink.columns, target.style);
      if (!cells) return undefined;
      plans.set(scanKey, cells);
      pieces.push({ piece, stream, cells });
    }
  }
  const counts = await convertPieces(format, bench, [{ path, file: must(target).file, pieces }]);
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
