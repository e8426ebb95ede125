import type { Store } from '../../infra/store/store.ts';
import { must } from '../../jobs/errors.ts';
import type { Value } from '../../jobs/expressions/value.ts';
import { ownRows, ownValues } from '../formats/own-rows.ts';
import { PART_FORMATS } from '../formats/registry.ts';
import type { WrittenPart } from '../tasks/results.ts';
import type { PartSink } from '../tasks/task.ts';
import type { SizedPiece } from './pieces.ts';

/** A piece, and the columns that it gives. Its rows have been counted for their source. */
export interface LeftPiece {
  piece: SizedPiece;
  values: Value[];
}

export async function writtenAside(
  store: Store,
  sink: PartSink & { to: { aside: string } },
  { name, bytes, rows }: WrittenPart,
): Promise<LeftPiece | undefined> {
  if (rows === 0) return undefined;
  const file = { location: `${sink.to.aside}/${name}`, size: bytes, stamp: '', label: 'the input', folders: [] };
  const inspection = await PART_FORMATS.parquet.inspectWritten(store, file, sink);
  const piece = must((await ownRows(store, file, inspection, sink.columns)).pieces[0]);
  return { piece: { ...piece, bytes, weight: bytes }, values: ownValues(sink.columns) };
}
