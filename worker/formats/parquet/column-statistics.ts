import type { Store } from '../../../infra/store/store.ts';
import type { ColumnStatistics } from '../../../jobs/expressions/proof.ts';
import type { ColumnType } from '../../../jobs/types/column-type.ts';
import { whereNow } from '../../sources/resolved-file.ts';
import type { Piece } from '../../tasks/task.ts';
import type { StatisticsAt } from '../format.ts';
import { type Chunk, chunkPlaces, FAULTY_WRITERS, readFooter } from './footer.ts';
import { parquetFormatOf } from './reading.ts';
import { REPEATED, REQUIRED, storageOf } from './schema.ts';
import { boundsOf, isStoredSigned } from './statistics.ts';

const DOUBLE_BYTES = 8;

function valueBounds(chunk: Chunk, type: ColumnType, storage: string): Pick<ColumnStatistics, 'min' | 'max'> {
  const [min, max] = [chunk.statistics?.min, chunk.statistics?.max].map((bytes) => bytes && Buffer.from(bytes));
  if (type.kind === 'text') return { min: min?.toString('latin1'), max: max?.toString('latin1') };
  // Bounds leave NaN out, which the engine takes for the greatest of all numbers.
  if (type.kind === 'double') return { min: min?.length === DOUBLE_BYTES ? min.readDoubleLE() : undefined };
  // Some times are read in a finer unit than they are stored in.
  const hasOtherUnit = type.kind === 'timestamp' && (/_(ms|ns)$/.exec(storage)?.[1] ?? 'us') !== type.unit;
  const [least, greatest] = (isStoredSigned(type) && !hasOtherUnit && boundsOf(chunk)) || [];
  return { min: least, max: greatest };
}

/** What the footer says of each row group of a piece. */
export async function columnStatistics(store: Store, piece: Piece): Promise<StatisticsAt[]> {
  const footer = await readFooter(store, await whereNow(store, piece.file), piece.file.label);
  const { decoded } = parquetFormatOf(piece.file);
  const places = chunkPlaces(footer.columns);
  const isTrusted = !FAULTY_WRITERS.test(footer.createdBy);
  return footer.groups.slice(piece.groups?.from, piece.groups?.before).map(({ chunks }) => (at, type) => {
    const element = footer.columns[at];
    const chunk = chunks[places[at]?.[0] ?? -1];
    // Statistics are of the stored leaves, and say nothing about nested or decoded values.
    if (!isTrusted || !element || !chunk || decoded?.[at]) return {};
    if (element.children.length > 0 || element.repetition === REPEATED) return {};
    const nulls = element.repetition === REQUIRED ? 0n : chunk.statistics?.nulls;
    return {
      hasNull: nulls === undefined ? undefined : nulls !== 0n,
      isAllNull: nulls === chunk.values,
      ...valueBounds(chunk, type, storageOf(element)),
    };
  });
}
