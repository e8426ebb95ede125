import { diagnostic, permit, say, setting } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { DELIVERED, HELD } from '../../jobs/plan/segments.ts';
import { quoted } from '../../jobs/wording.ts';
import { tableOfSlices } from '../engine/exchange-files.ts';
import { keyHashSql } from '../engine/key-hash.ts';
import { contestSql, segmentsSql } from '../engine/merge-sql.ts';
import { hashBucketSql } from '../engine/operation-sql.ts';
import { collect } from './query-streams.ts';
import type { TaskResult } from './results.ts';
import type { KeyReading, Sink } from './task.ts';
import type { Workbench } from './workbench.ts';
import { type LocalBucket, writeByBucket } from './write-buckets.ts';

// The tasks of a merge that find out which rows lose.

/** Reads the keys of the task's pieces into two tables: the target's, and the delivered ones. */
async function collectKeys(bench: Workbench, reading: KeyReading): Promise<{ held: string; delivered: string }> {
  const { streams, types } = bench.task;
  const ofSide = (side: number) => streams.filter((stream) => stream.side === side);
  const hash = keyHashSql(reading.key.length);
  const delivered = await collect(bench, ofSide(DELIVERED), types);
  const wanted = reading.onlyDelivered ? `${hash} IN (SELECT ${hash} FROM ${delivered})` : 'true';
  const held = await collect(bench, ofSide(HELD), types, wanted);
  if (!reading.onlyDelivered) await refuseNullKeys(bench, held, reading);
  return { held, delivered };
}

/** A row that was published is never set aside, and all rows without a key would count as one. */
async function refuseNullKeys({ engine }: Workbench, held: string, { key, dataset }: KeyReading): Promise<void> {
  const nulls = await engine.numbers(
    `SELECT ${key.map((_, at) => `count(*) - count(c${at})`).join(', ')} FROM ${held}`,
  );
  const column = key.find((_, at) => nulls[at] !== 0);
  if (column === undefined) return;
  const words = say`${dataset} holds rows without a value in ${quoted(column)}, so they have no key to be merged by. Choose another key, or read their files again with ${permit('reload', '*')}.`;
  throw new UnionyardError('refused', diagnostic('held_null_key', words, { column, fix: setting('key') }));
}

/** Spreads keys over buckets, so that all rows of one key meet in one task. */
export async function probe(bench: Workbench, sink: Extract<Sink, { kind: 'probe' }>): Promise<LocalBucket[]> {
  const { held, delivered } = await collectKeys(bench, sink);
  const rows = sink.onlyDelivered ? held : `(FROM ${held} UNION ALL FROM ${delivered})`;
  return writeByBucket(
    bench,
    `SELECT *, ${hashBucketSql({ keys: sink.key.length }, sink.buckets)} AS _bucket FROM ${rows}`,
  );
}

/** Finds the rows that lose. Their numbers go into a bucket for each piece. */
export async function match(
  bench: Workbench,
  sink: Extract<Sink, { kind: 'match' }>,
): Promise<{ buckets: LocalBucket[]; matched: TaskResult['matched'] }> {
  const { engine, task } = bench;
  const { held, delivered } = await collectKeys(bench, sink);
  const probed = sink.probed.length > 0 ? [await tableOfSlices(bench, sink.probed)] : [];
  const input = `(${[held, delivered, ...probed].map((table) => `FROM ${table}`).join(' UNION ALL ')})`;
  const keys = sink.key.length;
  const contest = contestSql(input, segmentsSql(sink.segments), keys, task.types.length > keys);
  const table = bench.newName();
  await engine.rows(`CREATE TEMP TABLE ${table} AS ${contest}`);

  const lost = await engine.rows(`SELECT _segment, count(*) FROM ${table} WHERE _loses GROUP BY ALL`);
  const updated = await engine.count(`SELECT count(*) FROM ${table} WHERE _updates`);
  return {
    buckets: await writeByBucket(bench, `SELECT _row, _piece AS _bucket FROM ${table} WHERE _loses`),
    matched: { updated, lost: Object.fromEntries(lost.map((row) => row.map(Number))) },
  };
}
