import { sum } from '../../jobs/collections.ts';

/** A partition is not made larger than about this, however low `parallelism` is. */
export const MOST_PARTITION_BYTES = 256 * 2 ** 20;
/** Opening a file costs about as much as reading this much of it. */
export const FILE_BYTES = 4096;

export interface Sizing {
  parallelism: number;
  cores: number;
  /** The least input that is worth a partition of its own. */
  leastBytes: number;
}

/** For an exchange, in which more buckets than can be worked on at once would only add slices. */
export const withinCores = (sizing: Sizing): Sizing => ({
  ...sizing,
  parallelism: Math.min(sizing.parallelism, sizing.cores),
});

export function partitionsFor(bytes: number, { parallelism, leastBytes }: Sizing): number {
  return Math.max(
    1,
    Math.min(parallelism, Math.floor(bytes / leastBytes)),
    Math.ceil(bytes / Math.max(leastBytes, MOST_PARTITION_BYTES)),
  );
}

/**
 * The size of the pieces to cut a file into, if it is so large that the run would end up waiting for it. The size is a
 * power of two, so that a little more input does not move every cut and spoil the parts that could be used again.
 */
export function pieceSizeFor(fileBytes: number, totalBytes: number, sizing: Sizing): number | undefined {
  const lanes = Math.min(sizing.parallelism, sizing.cores);
  const tolerated = Math.max(2 * sizing.leastBytes, Math.min(MOST_PARTITION_BYTES, (1.5 * totalBytes) / lanes));
  return fileBytes > tolerated ? 2 ** Math.ceil(Math.log2(totalBytes / partitionsFor(totalBytes, sizing))) : undefined;
}

/** Packs items, in order, into up to `amount` partitions of about equal size. One that is `alone` shares with none. */
export function pack<T extends { bytes: number; alone?: boolean }>(items: readonly T[], amount: number): T[][] {
  const share = sum(items, (item) => item.bytes) / amount;
  const partitions: T[][] = [];
  let before = 0;
  let open = -1;
  for (const item of items) {
    const place = item.alone ? -1 : Math.floor((before + item.bytes / 2) / share);
    if (place < 0 || place !== open) partitions.push([]);
    partitions.at(-1)?.push(item);
    before += item.bytes;
    open = place;
  }
  return partitions;
}
