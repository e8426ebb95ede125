import { type ColumnType, digitsOf, isExact } from '../../../jobs/types/column-type.ts';
import type { Chunk } from './footer.ts';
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
