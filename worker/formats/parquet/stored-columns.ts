import { must } from '../../../jobs/errors.ts';
import type { Value } from '../../../jobs/expressions/value.ts';
import { sameType } from '../../../jobs/types/column-type.ts';
import type { Piece } from '../../tasks/streams.ts';
import { typedSlotOf } from '../piece-statistics.ts';
import { chunkPlaces, type Element, FAULTY_WRITERS, type Footer } from './footer.ts';
import { parquetFormatOf } from './reading.ts';
import { OPTIONAL, REQUIRED, storageOf } from './schema.ts';

/** A column whose pages hold a value just as the result stores it. */
export interface StoredColumn {
  /** The places of its chunks in a row group. */
  leaves: number[];
  /** Its pages have no definition levels. The result's columns are all optional, and need them. */
  required: boolean;
}

/** For each value, the column of the piece's file that stores it as its `wanted` element does, if one does. */
export function storedColumnsOf(
  values: Value[],
  wanted: Element[],
  piece: Piece,
  footer: Footer,
): (StoredColumn | undefined)[] {
  const places = chunkPlaces(footer.columns);
  const { decoded } = parquetFormatOf(piece.file);
  const isTrusted = !FAULTY_WRITERS.test(footer.createdBy);
  return values.map((value, column) => {
    const slot = value.kind === 'read' ? typedSlotOf(piece, value.column) : undefined;
    if (!isTrusted || !slot || !sameType(slot.type, value.type)) return undefined;
    const element = footer.columns[slot.at];
    const decoding = decoded?.[slot.at]?.decoding;
    // `wkb` only undoes the engine's parsing, so the stored bytes are right.
    if (!element || (decoding && decoding.kind !== 'wkb')) return undefined;
    const required = element.repetition === REQUIRED && element.children.length === 0;
    const storage = storageOf(required ? { ...element, repetition: OPTIONAL } : element);
    return storage === storageOf(must(wanted[column])) ? { leaves: must(places[slot.at]), required } : undefined;
  });
}
