import { isUtf8 } from 'node:buffer';
import { sum } from '../../../jobs/collections.ts';
import type { Output } from '../../../jobs/definition/job.ts';
import { must } from '../../../jobs/errors.ts';
import { findField } from '../../../jobs/plan/column-lookup.ts';
import { MOST_BOUNDED_COLUMNS, type Part } from '../../../jobs/records/version.ts';
import type { Column } from '../../../jobs/types/column-type.ts';
import { type ColumnType, digitsOf, isExact, isTemporal } from '../../../jobs/types/column-type.ts';
import type { Chunk, Element, RowGroup } from './footer.ts';
import { chunkPlaces } from './footer.ts';
import { PHYSICAL } from './schema.ts';

export function signedOf(bytes: Uint8Array | undefined, physical: number): bigint | undefined {
  if (!bytes?.length) return undefined;
  const buffer = Buffer.from(bytes);
  if (physical === PHYSICAL.int32) return bytes.length === 4 ? BigInt(buffer.readInt32LE()) : undefined;
  if (physical === PHYSICAL.int64) return bytes.length === 8 ? buffer.readBigInt64LE() : undefined;
  return physical === PHYSICAL.fixedBytes
    ? BigInt.asIntN(bytes.length * 8, BigInt(`0x${buffer.toString('hex')}`))
    : undefined;
}

function boundsOf({ statistics, physical }: Chunk): [bigint, bigint] | undefined {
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

export const isStoredSigned = (type: ColumnType) =>
  isTemporal(type) || type.kind === 'decimal' || (type.kind === 'integer' && type.signed);

/** A longer text is not worth recording. */
const LONGEST_BOUND = 256;

function integerRange(chunks: Chunk[]): string[] | undefined {
  const stated = chunks.map(boundsOf);
  if (stated.includes(undefined)) return undefined;
  return stated
    .flatMap((bounds) => bounds ?? [])
    .sort((a, b) => Number(a - b))
    .map(String);
}

function textRange(chunks: Chunk[]): string[] | undefined {
  const stated = chunks.flatMap(({ statistics }) => [statistics?.min, statistics?.max]);
  // A writer that shortens a bound may cut through a character.
  const sound = stated.flatMap((bytes) =>
    bytes && bytes.length <= LONGEST_BOUND && isUtf8(bytes) ? [Buffer.from(bytes)] : [],
  );
  return sound.length === stated.length ? sound.sort(Buffer.compare).map(String) : undefined;
}

/** Their number of nulls, if each of them says. */
function nullsIn(chunks: Chunk[]): number[] {
  const counts = chunks.map(({ statistics }) => statistics?.nulls);
  return counts.includes(undefined) ? [] : [sum(counts, Number)];
}

/** The bounds of a part's integers, decimals, dates and times, and of the text in its key, where every row group states them. */
export function partBounds(
  { columns, output, key = [] }: { columns: Column[]; output: Output; key?: string[] | undefined },
  elements: Element[],
  groups: Pick<RowGroup, 'chunks'>[],
): Part['bounds'] {
  const places = chunkPlaces(elements);
  const keyPlaces = key.map((name) => findField(columns, name));
  const entries = columns.flatMap(({ name, type }, at) => {
    const isKey = keyPlaces.includes(at);
    const isBounded = type.kind === 'text' ? isKey : isStoredSigned(type) && (isKey || at < MOST_BOUNDED_COLUMNS);
    const chunks = isBounded ? groups.map((group) => must(group.chunks[must(places[at]?.[0])])) : [];
    const filled = chunks.filter((chunk) => chunk.statistics?.nulls !== chunk.values);
    const sorted = type.kind === 'text' ? textRange(filled) : integerRange(filled);
    const nulls = output.layout === 'delta' ? nullsIn(chunks) : [];
    return sorted?.length ? [[name, [sorted[0], sorted.at(-1), ...nulls]]] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
