import { sum } from '../../../jobs/collections.ts';
import { must } from '../../../jobs/errors.ts';
import { readsIn, type Value } from '../../../jobs/expressions/value.ts';
import { newPath } from '../../engine/task-context.ts';
import type { FileStream, Piece } from '../../tasks/streams.ts';
import type { SpliceBench } from '../format.ts';
import { copySparsely } from './byte-ranges.ts';
import { chunkPlaces, type Footer, type RowGroup } from './footer.ts';
import { checkSums } from './page-checks.ts';
import { parquetFormatOf } from './reading.ts';
import { parquetScan } from './scan-sql.ts';

/** A piece with its file's footer, and those of the footer's row groups that it has. */
export interface GroupSource {
  piece: Piece;
  stream: FileStream;
  footer: Footer;
  groups: RowGroup[];
}

export function leavesRead({ piece, footer }: GroupSource, values: Value[]): number[] {
  const places = chunkPlaces(footer.columns);
  return readsIn(values).flatMap(({ column }) => {
    const slot = piece.slots[column];
    // A range index has no chunks. The engine counts the rows of the first column for it.
    return slot?.kind === 'typed' ? must(places[slot.at] ?? places[0]) : [];
  });
}

/** One row group as a table for the engine, with the columns that the values read. The caller removes `path`. */
export async function groupTable(
  bench: SpliceBench,
  source: GroupSource,
  group: RowGroup,
  values: Value[],
): Promise<{ table: string; path: string }> {
  const { footer } = source;
  const { file } = source.piece;
  const path = newPath(bench);
  const leaves = [...new Set(leavesRead(source, values))];
  if (leaves.length === 0) return { table: `range(${group.rows})`, path };
  const alone = { ...footer, groups: [group] };
  await copySparsely(bench.store, file, alone, leaves, path, bench.signal);
  await checkSums(path, file.label, alone, leaves, bench.signal);
  const firstRow = sum(footer.groups.slice(0, footer.groups.indexOf(group)), (before) => before.rows);
  return { table: `(${parquetScan([{ path, format: parquetFormatOf(file), firstRow }], file.width)})`, path };
}
