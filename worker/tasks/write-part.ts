import { must } from '../../jobs/errors.ts';
import { PIECE_OF_PLACE } from '../engine/row-places.ts';
import type { PartRows } from '../formats/format.ts';
import { OUTPUT_FORMATS } from '../formats/registry.ts';
import { collect, inOrder, queryStreams } from './query-streams.ts';
import { fileStreams } from './streams.ts';
import type { PartSink } from './task.ts';
import type { Workbench, Write } from './workbench.ts';

/** Writes the task's rows to a local file. */
export async function writePart(bench: Workbench, sink: PartSink, path: string): Promise<PartRows> {
  const { streams, types } = bench.task;
  const writer = OUTPUT_FORMATS[sink.output.format].writer(bench, sink, path);
  let rows = 0;
  const write: Write = async (select) => {
    rows = must(await writer(select));
    return rows;
  };
  const batches = new Set(fileStreams(streams).flatMap((stream) => stream.pieces.map((piece) => piece.batch)));
  if (batches.size <= 1) {
    await queryStreams(bench, streams, false, write);
    return { rows };
  }
  const table = await collect(bench, streams, types);
  await write(inOrder(streams, table, types.length));
  const counts = await bench.engine.rows(`SELECT ${PIECE_OF_PLACE}, count(*) FROM ${table} GROUP BY ALL`);
  return { rows, pieceRows: Object.fromEntries(counts.map((row) => row.map(Number))) };
}
