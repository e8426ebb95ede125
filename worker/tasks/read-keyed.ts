import { readsOf } from '../../jobs/plan/flow.ts';
import type { Diff, Latest } from '../engine/keyed-sql.ts';
import { diffSql, latestSql } from '../engine/keyed-sql.ts';
import { answerFor, freshCounts, MOST_SCANS } from './read-share.ts';
import { refuseRepeatedKeys } from './repeated-keys.ts';
import type { PlacedScan } from './scan-files.ts';
import { ROW_BITS, scanQuickly, scansOf } from './scan-files.ts';
import type { FileStream, Piece, Share } from './task.ts';
import type { Workbench } from './workbench.ts';

// Local Parquet can be read again at little cost, and a column at a time. So an operation on keys needs no exchange:
// it reads the keys of all rows, and the other columns only where it gives them.

interface KeyedReading {
  streams: FileStream[];
  /** The slower way: gathers all rows in a table, with the bad ones set aside. */
  collect(bench: Workbench): Promise<string>;
  /** Takes the result, and the query that counts the rows which it was made from. */
  deliver(result: string, counting: string): Promise<void>;
}

/** Queries for all rows, and for those of the task's own pieces. */
interface Input {
  all: string;
  own: string;
}

/** A task gives the winners among its own run of pieces, so the result keeps the order of the input. */
export async function readKeyed(
  bench: Workbench,
  operation: Latest | Diff,
  share: Share,
  { streams, collect, deliver }: KeyedReading,
): Promise<void> {
  const pieces = streams.flatMap((stream) => stream.pieces);
  const own = new Set(pieces.filter((_, at) => Math.floor((at * share.of) / pieces.length) === share.index));

  let reading = freshCounts(bench);
  let input = await inPlace(reading, streams, own, operation.kind === 'latest');
  if (!input) {
    reading = freshCounts(bench);
    const table = await collect(reading);
    const ordinals = [...own].map(({ ordinal }) => ordinal);
    input = { all: table, own: `(SELECT * FROM ${table} WHERE _at >> ${ROW_BITS} IN (${ordinals.join(', ')}))` };
  }
  answerFor(bench, reading, share);

  if (operation.kind === 'diff') await refuseRepeatedKeys(bench.engine, operation, input.all);
  const result = operation.kind === 'diff' ? diffSql(operation, input.all) : latestSql(operation, input.all, input.own);
  await deliver(result, `SELECT count(*) FROM ${input.own}`);
}

/** Counts the rows, and gives queries that read them where they lie. Nothing, if a row may be bad. */
async function inPlace(
  bench: Workbench,
  streams: FileStream[],
  own: Set<Piece>,
  placed: boolean,
): Promise<Input | undefined> {
  const scansAmong = (isWanted: (piece: Piece) => boolean) =>
    streams.flatMap((stream) => scansOf({ ...checkingAll(stream), pieces: stream.pieces.filter(isWanted) }, placed));
  const ownScans = scansAmong((piece) => own.has(piece));
  const scans = [...ownScans, ...scansAmong((piece) => !own.has(piece))];
  if (scans.length > MOST_SCANS) return undefined;

  const selects: string[] = [];
  for (const scan of scans) {
    const isSound = await scanQuickly(bench, scan, (select) => {
      selects.push(withSide(select, scan));
      return bench.engine.count(`SELECT count(*) FROM (${select})`);
    });
    if (!isSound) return undefined;
  }
  return { all: `(${selects.join(' UNION ALL ')})`, own: `(${selects.slice(0, ownScans.length).join(' UNION ALL ')})` };
}

/** Every task must know of a bad row, also one that never reads its values: it would otherwise let that row win. */
const checkingAll = (stream: FileStream): FileStream => ({
  ...stream,
  projection: { ...stream.projection, checks: readsOf(stream.projection) },
});

/** Numbering the rows would keep the engine to one thread, so it is left out where their order does not count. */
const withSide = (select: string, { placed, stream }: PlacedScan) =>
  placed ? `(${select})` : `(SELECT *, 0 AS _at, ${stream.side} AS _side FROM (${select}))`;
