import pLimit from 'p-limit';
import type { Store } from '../../../infra/store/store.ts';
import type { Bound, ColumnStatistics } from '../../../jobs/expressions/proof.ts';
import type { ColumnType } from '../../../jobs/types/column-type.ts';
import type { Piece } from '../../tasks/streams.ts';
import type { StatisticsAt } from '../format.ts';
import { dictionaryValues } from './dictionary-values.ts';
import { type Chunk, chunkPlaces, type Element, FAULTY_WRITERS, type RowGroup } from './footer.ts';
import { openPiece } from './open-piece.ts';
import { parquetFormatOf } from './reading.ts';
import { PHYSICAL, REPEATED, REQUIRED, storageOf } from './schema.ts';
import { isStoredSigned, signedOf } from './statistics.ts';

const DOUBLE_BYTES = 8;
/** Before Arrow 4, the bytes of decimals were compared in the wrong order. */
const MISORDERS_DECIMALS = /^parquet-cpp version /;
/** A text of this many bytes may have been shortened by a writer that does not say so. */
const MAY_BE_SHORTENED = 16;
/** No byte of UTF-8 is as great. */
const ABOVE_ALL_TEXT = '\xff';

/** A stored value as a proof compares it, if its type has a known order. */
function boundOf(bytes: Uint8Array | undefined, type: ColumnType, element: Element): Bound | undefined {
  if (!bytes) return undefined;
  if (type.kind === 'text') return Buffer.from(bytes).toString('latin1');
  if (type.kind === 'double') return bytes.length === DOUBLE_BYTES ? Buffer.from(bytes).readDoubleLE() : undefined;
  // Some times are read in a finer unit than they are stored in.
  const hasOtherUnit = type.kind === 'timestamp' && (/_(ms|ns)$/.exec(storageOf(element))?.[1] ?? 'us') !== type.unit;
  return isStoredSigned(type) && !hasOtherUnit ? signedOf(bytes, element.physical ?? -1) : undefined;
}

function boundsOf({ statistics }: Chunk, type: ColumnType, element: Element): Pick<ColumnStatistics, 'min' | 'max'> {
  const min = boundOf(statistics?.min, type, element);
  const max = boundOf(statistics?.max, type, element);
  // The writer has compared in another order than ours, or has met a NaN.
  if (min !== undefined && max !== undefined && !(min <= max)) return {};
  // Bounds leave NaN out, which the engine takes for the greatest of all numbers.
  if (type.kind === 'double') return { min };
  if (typeof max !== 'string') return { min, max };
  // Whoever shortens a greatest text must also round it up. This holds even if they did not.
  const isExact = statistics?.maxExact ?? max.length < MAY_BE_SHORTENED;
  return { min, max: isExact ? max : max + ABOVE_ALL_TEXT };
}

function statisticsOf(
  chunk: Chunk,
  type: ColumnType,
  element: Element,
  dictionary: Buffer[] | undefined,
): ColumnStatistics {
  const nulls = element.repetition === REQUIRED ? 0n : chunk.statistics?.nulls;
  const values = dictionary?.map((bytes) => boundOf(bytes, type, element));
  return {
    hasNull: nulls === undefined ? undefined : nulls !== 0n,
    isAllNull: nulls === chunk.values,
    ...boundsOf(chunk, type, element),
    values: values?.every((value) => value !== undefined) ? values : undefined,
  };
}

/** What the footer says of each row group of a piece, and the dictionaries of the columns in `listed`. */
export async function columnStatistics(store: Store, piece: Piece, listed: number[]): Promise<StatisticsAt[]> {
  const { file, footer, groups } = await openPiece(store, piece);
  const { decoded } = parquetFormatOf(file);
  const places = chunkPlaces(footer.columns);
  const types = new Map(piece.slots.flatMap((slot) => (slot?.kind === 'typed' ? [[slot.at, slot.type] as const] : [])));
  const columnAt = (at: number, { chunks }: RowGroup) => {
    const [element, type, chunk] = [footer.columns[at], types.get(at), chunks[places[at]?.[0] ?? -1]];
    if (!element || !type || !chunk || FAULTY_WRITERS.test(footer.createdBy)) return undefined;
    if (element.physical === PHYSICAL.fixedBytes && MISORDERS_DECIMALS.test(footer.createdBy)) return undefined;
    // Statistics are of the stored leaves, and say nothing about nested or decoded values.
    const isPlain = element.children.length === 0 && element.repetition !== REPEATED && !decoded?.[at];
    return isPlain ? { element, type, chunk } : undefined;
  };

  return pLimit(8).map(groups, async (group): Promise<StatisticsAt> => {
    const dictionaries = new Map<number, Buffer[] | undefined>();
    for (const at of listed) {
      const column = columnAt(at, group);
      if (column?.type.kind === 'text' || column?.type.kind === 'integer')
        dictionaries.set(at, await dictionaryValues(store, file, column.chunk));
    }
    return (at) => {
      const column = columnAt(at, group);
      return column ? statisticsOf(column.chunk, column.type, column.element, dictionaries.get(at)) : {};
    };
  });
}
