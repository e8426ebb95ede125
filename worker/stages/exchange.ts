import { groupBy, sum } from '../../jobs/collections.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import { withCommas } from '../../jobs/wording.ts';
import { MOST_PARTITION_BYTES, pack } from '../planning/partition.ts';
import type { SizedPiece } from '../planning/pieces.ts';
import type { BucketFile, TaskResult } from '../tasks/results.ts';
import type { Bucket } from '../tasks/streams.ts';
import type { Task } from '../tasks/task.ts';

// If every task sent a slice to every bucket, records and requests would grow with the square of the input. So many
// tasks send their buckets in a few groups, and a stage `regroup` takes each group apart.

/** With no more tasks than this, or no more buckets, the slices cost less than a second pass over the rows. */
const MOST_DIRECT = 100;

type Regrouping = Pick<Task, 'streams' | 'types' | 'sink'>;

/** In how many groups a stage's tasks send their buckets. Nothing, if they send each by itself. */
export function groupsFor(work: Pick<Task, 'sink'>[]): number | undefined {
  const hasFewBuckets = work.every(({ sink }) => 'buckets' in sink && sink.buckets <= MOST_DIRECT);
  return work.length <= MOST_DIRECT || hasFewBuckets ? undefined : Math.ceil(Math.sqrt(work.length));
}

function slicesOf({ file, index }: BucketFile): Bucket[] {
  let end = 0;
  return index.map(([bucket, rows, bytes]) => {
    const start = end;
    end += bytes;
    return { bucket, rows, file, start, end };
  });
}

/** What these tasks have sent. */
export const sentBy = (results: TaskResult[]): Bucket[] =>
  results.flatMap((result) => result.buckets ?? []).flatMap(slicesOf);

export const byBucket = (slices: Bucket[]): Map<number, Bucket[]> => groupBy(slices, ({ bucket }) => bucket);

export const rowsIn = (slices: Bucket[]): number => sum(slices, ({ rows }) => rows);

/** What a piece of `of` rows loses, by slices that list the places of the rows that go, or of those that stay. */
export function listedLosses(files: Bucket[], listed: 'lost' | 'kept', of: number): NonNullable<SizedPiece['lost']> {
  return { files, listed, rows: listed === 'lost' ? rowsIn(files) : of - rowsIn(files), of };
}

const known = new WeakMap<TaskResult[], Map<number, Bucket[]>>();

/** What a stage's tasks have sent, by bucket. It is worked out once, however many tasks look their bucket up. */
export function bucketsOf(results: TaskResult[]): Map<number, Bucket[]> {
  const buckets = known.get(results) ?? byBucket(sentBy(results));
  known.set(results, buckets);
  return buckets;
}

/** The results of tasks that have sent groups, with buckets in their place. Those no longer belong to one task, so the first sender has them all. */
export async function regrouped(
  results: TaskResult[],
  run: (work: Regrouping[]) => Promise<TaskResult[]>,
): Promise<TaskResult[]> {
  const work = [...bucketsOf(results).values()].flatMap((slices) => {
    const sized = slices.map((slice) => ({ slice, bytes: slice.end - slice.start }));
    const amount = Math.ceil(sum(sized, ({ bytes }) => bytes) / MOST_PARTITION_BYTES);
    return pack(sized, amount).map(
      (own): Regrouping => ({
        streams: [],
        types: [],
        sink: { kind: 'regroup', files: own.map(({ slice }) => slice) },
      }),
    );
  });
  if (work.length === 0) return results;
  const done = await run(work);
  const [given, arrived] = [rowsIn(sentBy(results)), rowsIn(sentBy(done))];
  if (given !== arrived) {
    const words = `Regrouping ${withCommas(given)} rows gave ${withCommas(arrived)}. Nothing was published.`;
    throw new UnionyardError('unbalanced', words);
  }
  const first = must(results.find(({ buckets }) => buckets?.length));
  const buckets = done.flatMap((result) => result.buckets ?? []);
  return results.map((result) => ({ ...result, buckets: result === first ? buckets : [] }));
}
