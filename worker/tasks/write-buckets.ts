import { sum } from '../../jobs/collections.ts';
import { tableOfSlices } from '../engine/exchange-files.ts';
import { hashBucketSql, keyRangeSql, partialSql, sortKeySql } from '../engine/operation-sql.ts';
import { literal } from '../engine/sql.ts';
import { newPath } from '../engine/task-context.ts';
import { collect, queryStreams } from './query-streams.ts';
import type { Bucket } from './streams.ts';
import type { Sink } from './task.ts';
import type { Workbench, Write } from './workbench.ts';

export interface LocalBucket {
  bucket: number;
  rows: number;
  path: string;
}

/** These files are read once, so they are written for speed. */
const EXCHANGE_OPTIONS = 'FORMAT parquet, COMPRESSION snappy, DICTIONARY_SIZE_LIMIT 256, WRITE_BLOOM_FILTER false';

/**
 * Writes rows to local files by their `_bucket`, which counts from `first`. A task that sends groups of buckets leaves
 * that column in the rows.
 */
export async function writeByBucket(bench: Workbench, select: string, first = 0): Promise<LocalBucket[]> {
  const folder = newPath(bench);
  const { groups } = bench.task;
  const placed = groups
    ? `SELECT * REPLACE (${first} + _bucket::INTEGER AS _bucket), _bucket % ${groups} AS _slice FROM (${select})`
    : `SELECT * EXCLUDE (_bucket), _bucket AS _slice FROM (${select})`;
  const files = await bench.engine.rows(
    `COPY (${placed}) TO ${literal(folder)} (${EXCHANGE_OPTIONS}, PARTITION_BY _slice, RETURN_STATS)`,
  );
  return files.map(([path, count]) => ({
    path: String(path),
    rows: Number(count),
    bucket: first + Number(/_slice=(\d+)\/[^/]*$/.exec(String(path))?.[1]),
  }));
}

/** Takes a group apart into its buckets. */
export const regroup = async (bench: Workbench, files: Bucket[]): Promise<LocalBucket[]> =>
  writeByBucket(bench, `FROM ${await tableOfSlices(bench, files)}`);

/** Spreads the task's rows over local files, so that related rows of all tasks land in the same bucket. */
export async function writeBuckets(
  bench: Workbench,
  { operation, buckets, bounds = [] }: Extract<Sink, { kind: 'buckets' }>,
): Promise<LocalBucket[]> {
  const { engine, task } = bench;
  let written: LocalBucket[] = [];
  const write: Write = async (select) => {
    const rows = partialSql(operation, `(${select})`);
    const placed =
      operation.kind === 'sort'
        ? `SELECT * EXCLUDE (_key), ${keyRangeSql('_key', bounds)} AS _bucket FROM (SELECT *, ${sortKeySql(operation)} AS _key FROM (${rows}))`
        : `SELECT *, ${hashBucketSql(operation, buckets)} AS _bucket FROM (${rows})`;
    written = await writeByBucket(bench, placed);
    return sum(written, (file) => file.rows);
  };

  if (operation.kind === 'summarize' && !operation.countsRareKeys) {
    const table = await collect(bench, task.streams, task.types);
    bench.removed +=
      (await engine.count(`SELECT count(*) FROM ${table}`)) - ((await write(`SELECT * FROM ${table}`)) ?? 0);
    return written;
  }
  await queryStreams(bench, task.streams, true, write);
  return written;
}
