import { sum } from '../../jobs/collections.ts';
import { removesRepeats, type Selection } from '../../jobs/plan/selection.ts';
import { bucketSql, hashesSql } from '../engine/compare-sql.ts';
import { tableOfSlices } from '../engine/exchange-files.ts';
import { hashBucketSql } from '../engine/operation-sql.ts';
import { PIECE_OF_PLACE, ROW_OF_PLACE } from '../engine/row-places.ts';
import { readInPlace } from './read-in-place.ts';
import { type OperationRows, type Places, rowsOfTable, selectRows, suspectsAmong } from './select-rows.ts';
import { fileStreams } from './streams.ts';
import type { SelectionSink } from './task.ts';
import type { Workbench } from './workbench.ts';
import { type LocalBucket, writeByBucket } from './write-buckets.ts';

// The tasks that find out which rows an operation keeps. `stages/select-stages.ts` says how they work together.

export async function takeSelectionStep(bench: Workbench, sink: SelectionSink): Promise<LocalBucket[]> {
  const { operation } = sink;
  const inPlace = () => readInPlace(bench, fileStreams(bench.task.streams));
  switch (sink.step) {
    case 'hash': {
      const hashes = hashesSql(operation, (await inPlace()).all);
      return writeByBucket(bench, `SELECT *, ${bucketSql('_hash', sink.buckets)} AS _bucket FROM (${hashes})`);
    }
    case 'match': {
      const hashes = { table: await tableOfSlices(bench, sink.files), rows: sum(sink.files, ({ rows }) => rows) };
      return byPiece(bench, await suspectsAmong(bench, hashes));
    }
    case 'exchange':
      return exchange(bench, operation, await inPlace(), sink.buckets);
    case 'compare': {
      const input = sink.files ? rowsOfTable(await tableOfSlices(bench, sink.files)) : await inPlace();
      const places = await selectRows(bench, operation, input);
      if (removesRepeats(operation)) bench.removed += places.rows;
      else bench.removed += (await bench.engine.count(`SELECT count(*) FROM ${input.all}`)) - places.rows;
      return byPiece(bench, places);
    }
  }
}

/**
 * Spreads whole rows. A row that already loses within this task stays behind, so a key that repeats very often does
 * not land on one task. Such losers go into the buckets that follow those of the rows, one for each piece.
 */
async function exchange(bench: Workbench, operation: Selection, input: OperationRows, buckets: number) {
  const select = `SELECT *, ${hashBucketSql(operation, buckets)} AS _bucket FROM ${input.all}`;
  if (!removesRepeats(operation)) return writeByBucket(bench, select);
  const losers = await selectRows(bench, operation, input);
  bench.removed += losers.rows;
  const rows = await writeByBucket(bench, `${select} ANTI JOIN ${losers.table} USING (_at)`);
  return [...rows, ...(await byPiece(bench, losers, buckets))];
}

/** The rows' numbers go into a bucket for each piece. */
const byPiece = (bench: Workbench, { table }: Places, first = 0) =>
  writeByBucket(bench, `SELECT ${ROW_OF_PLACE} AS _row, ${PIECE_OF_PLACE} AS _bucket FROM ${table}`, first);
