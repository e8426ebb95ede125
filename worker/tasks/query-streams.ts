import { must, UnionyardError } from '../../jobs/errors.ts';
import type { Projection } from '../../jobs/plan/flow.ts';
import { isSelection } from '../../jobs/plan/selection.ts';
import type { ColumnType } from '../../jobs/types/column-type.ts';
import { isOutOfMemory } from '../engine/engine-errors.ts';
import { tableOfFiles } from '../engine/exchange-files.ts';
import { finalSql, partialSql } from '../engine/operation-sql.ts';
import { placedSql } from '../engine/row-places.ts';
import { keepSql, nullKeyBranches, resultScope, selectList } from '../engine/scan-sql.ts';
import { branch, caseOf, columnsUpTo, noRowsSql, sqlType } from '../engine/sql.ts';
import { readInPlace } from './read-in-place.ts';
import { refuseRepeatedKeys } from './repeated-keys.ts';
import { scanCarefully, scanEach, scanQuickly, scansOf } from './scan-files.ts';
import { scanTogether } from './scan-together.ts';
import { selectedSql } from './select-rows.ts';
import { fileStreams, type OperationStream, type Stream } from './streams.ts';
import type { Workbench, Write } from './workbench.ts';

/** Gathers the streams' rows in a table, with `_at` and `_side`. The engine spills it to disk if it must. */
export async function collect(
  bench: Workbench,
  streams: Stream[],
  types: ColumnType[],
  only = 'true',
): Promise<string> {
  const table = bench.newName();
  const columns = [...types.map((type, at) => `c${at} ${sqlType(type)}`), '_at BIGINT', '_side INTEGER'];
  await bench.engine.rows(`CREATE TEMP TABLE ${table} (${columns.join(', ')})`);
  const insert: Write = async (select) => {
    const rows = await bench.engine.count(`INSERT INTO ${table} SELECT * FROM (${select}) WHERE ${only}`);
    return only === 'true' ? rows : undefined;
  };
  for (const stream of streams) {
    if (stream.kind === 'operation') await operate(bench, stream, true, insert);
    else await scanEach(bench, stream, true, insert);
  }
  return table;
}

/** The order of the scans is that of the rows, unless files of different layouts alternate. */
function areScansInOrder(streams: Stream[]): boolean {
  const ordinals = streams.flatMap((stream) =>
    stream.kind === 'files' ? scansOf(stream, true).flatMap((scan) => scan.pieces.map((piece) => piece.ordinal)) : [],
  );
  return ordinals.every((ordinal, at) => ordinal > (ordinals[at - 1] ?? -1));
}

export const inOrder = (streams: Stream[], table: string, width: number): string =>
  `SELECT ${columnsUpTo(width).join(', ')} FROM ${table}${areScansInOrder(streams) ? '' : ' ORDER BY _at'}`;

/**
 * Gives `write` the rows of all streams in one query. Where they can, they pass straight through, and else through a
 * table. If they are `placed`, they carry `_at` and `_side`.
 */
export async function queryStreams(bench: Workbench, streams: Stream[], placed: boolean, write: Write): Promise<void> {
  const { types } = bench.task;
  const [stream, ...others] = streams;
  if (!stream && !placed) {
    await write(noRowsSql(types));
    return;
  }
  if (stream?.kind === 'operation' && others.length === 0) return operate(bench, stream, placed, write);
  const scans = streams.every((each) => each.kind === 'files') ? streams.flatMap((each) => scansOf(each, placed)) : [];
  const [scan, ...more] = scans;
  if (more.length > 0 && !placed && areScansInOrder(streams) && (await scanTogether(bench, scans, write))) return;
  if (scan && more.length === 0) {
    if (await scanQuickly(bench, scan, write)) return;
    if (scan.pieces.length === 1) return scanCarefully(bench, scan, write);
  }
  const table = await collect(bench, streams, types);
  await write(placed ? `SELECT * FROM ${table}` : inOrder(streams, table, types.length));
}

/** What `ask` makes of the query of these streams' rows. It is asked again if a bad row ends its first query. */
export async function askStreams<T>(
  bench: Workbench,
  streams: Stream[],
  placed: boolean,
  ask: (select: string) => Promise<T>,
): Promise<T> {
  let answer: T | undefined;
  await queryStreams(bench, streams, placed, async (select) => {
    answer = await ask(select);
    return undefined;
  });
  return must(answer);
}

function resultFilter(projection: Projection): string {
  const keep = keepSql(projection, resultScope);
  const nullKeys = nullKeyBranches(projection, resultScope);
  return nullKeys.length > 0 ? caseOf([branch(`NOT coalesce(${keep}, false)`, 'false'), ...nullKeys], 'true') : keep;
}

async function operate(bench: Workbench, stream: OperationStream, placed: boolean, write: Write): Promise<void> {
  const { operation, input, projection, ordinal, side } = stream;
  const deliver = async (result: string, counting: string) => {
    const list = [...selectList(projection, resultScope), ...(placed ? placedSql(String(ordinal), side) : [])];
    const rowsOut = await write(`SELECT ${list.join(', ')} FROM (${result}) WHERE ${resultFilter(projection)}`);
    if (rowsOut === undefined) return;
    const rowsIn = await bench.engine.count(counting);
    if (operation.kind === 'sort' && projection.filters.length === 0 && rowsOut !== rowsIn)
      throw new UnionyardError('unbalanced', `Sorting ${rowsIn} rows gave ${rowsOut}. Nothing was published.`);
    bench.removed += rowsIn - rowsOut;
  };
  const finish = async (partial: string, counting: string, ordered = false) => {
    if (isSelection(operation)) return deliver(await selectedSql(bench, operation, partial), counting);
    if (operation.kind === 'diff') await refuseRepeatedKeys(bench, operation, partial);
    await deliver(finalSql(operation, partial, ordered), counting);
  };

  if ('buckets' in input) {
    const paths = input.buckets.map((bucket) => must(bench.fetched.buckets.get(bucket)));
    const table = tableOfFiles(paths);
    return finish(table, `SELECT count(*) FROM ${table}`);
  }
  if (input.inPlace && input.streams.length > 0) {
    const { all } = await readInPlace(bench, fileStreams(input.streams));
    const from = (rows: string) => finish(rows, `SELECT count(*) FROM ${rows}`);
    return operation.kind === 'sort' ? withTableAsFallback(bench, all, from) : from(all);
  }
  const table = await collect(bench, input.streams, operation.inputs);
  return finish(`(${partialSql(operation, table)})`, `SELECT count(*) FROM ${table}`, true);
}

/** A sort of several scans can run out of memory before it starts to spill. A sort of one table spills in time. */
async function withTableAsFallback(
  bench: Workbench,
  rows: string,
  use: (rows: string) => Promise<void>,
): Promise<void> {
  try {
    await use(rows);
  } catch (error) {
    if (!isOutOfMemory(error)) throw error;
    const table = bench.newName();
    await bench.engine.rows(`CREATE TEMP TABLE ${table} AS SELECT * FROM ${rows}`);
    await use(table);
  }
}
