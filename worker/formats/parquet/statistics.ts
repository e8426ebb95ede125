import { must } from '../../../jobs/errors.ts';
import type { Part } from '../../../jobs/records/version.ts';
import type { Column } from '../../../jobs/types/column-type.ts';
import { type ColumnType, digitsOf, isExact, isTemporal } from '../../../jobs/types/column-type.ts';
import type { Chunk, Element, RowGroup } from './footer.ts';
import { chunkPlaces } from './footer.ts';
import { PHYSICAL } from './schema.ts';

function signedOf(bytes: Uint8Array | undefined, physical: number): bigint | undefined {
  if (!bytes?.length) return undefined;
  const buffer = Buffer.from(bytes);
  if (physical === PHYSICAL.int32) return bytes.length === 4 ? BigInt(buffer.readInt32LE()) : undefined;
  if (physical === PHYSICAL.int64) return bytes.length === 8 ? buffer.readBigInt64LE() : undefined;
  return physical === PHYSICAL.fixedBytes
    ? BigInt.asIntN(bytes.length * 8, BigInt(`0x${buffer.toString('hex')}`))
    : undefined;
}

export function boundsOf({ statistics, physical }: Chunk): [bigint, bigint] | undefined {
  const [min, max] = [signedOf(statistics?.min, physical), signedOf(statistics?.max, physical)];
  return min === undefined || max === undefined ? undefined : [min, max];
}

/** Milliseconds that surely enclose a chunk's dates or times. `perUnit` is how many of its units make one. */
export function timeBounds(chunk: Chunk, perUnit: bigint | 'days'): [number, number] | undefined {
  const bounds = boundsOf(chunk);
  if (!bounds) return undefined;
  const [min, max] = bounds;
  return perUnit === 'days'
    ? [Number(min) * 86_400_000, Number(max) * 86_400_000]
    : [Number(min / perUnit) - 1, Number(max / perUnit) + 1];
}

/** The most digits before the point in these chunks, if their statistics say. */
export function wholeDigits(chunks: Chunk[], type: ColumnType): number | undefined {
  if (!isExact(type)) return undefined;
  let digits = 0;
  for (const chunk of chunks.filter((each) => each.statistics?.nulls !== each.values)) {
    const bounds = boundsOf(chunk);
    if (!bounds) return undefined;
    digits = Math.max(
      digits,
      ...bounds.map((bound) => String(bound).replace(/^-?0?/, '').length - digitsOf(type).scale),
    );
  }
  return digits;
}

/** A part's record has the bounds of no more columns than this, so that it stays small. */
const MOST_BOUNDED_COLUMNS = 32;

export const isStoredSigned = (type: ColumnType) =>
  isTemporal(type) || type.kind === 'decimal' || (type.kind === 'integer' && type.signed);

/** The bounds of a part's integers, decimals, dates and times, where every row group states them. */
export function partBounds(columns: Column[], elements: Element[], groups: Pick<RowGroup, 'chunks'>[]): Part['bounds'] {
  const places = chunkPlaces(elements);
  const entries = columns.slice(0, MOST_BOUNDED_COLUMNS).flatMap(({ name, type }, at) => {
    const chunks = isStoredSigned(type) ? groups.map((group) => must(group.chunks[must(places[at]?.[0])])) : [];
    const stated = chunks.filter((chunk) => chunk.statistics?.nulls !== chunk.values).map(boundsOf);
    if (stated.length === 0 || stated.includes(undefined)) return [];
    const sorted = stated.flatMap((bounds) => bounds ?? []).sort((a, b) => Number(a - b));
    return [[name, [String(sorted[0]), String(sorted.at(-1))]]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
