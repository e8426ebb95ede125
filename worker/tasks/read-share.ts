import type { Operation } from '../../jobs/plan/flow.ts';
import { hashBucketSql } from '../engine/operation-sql.ts';
import type { PlacedScan } from './scan-files.ts';
import { scanQuickly } from './scan-files.ts';
import type { Share } from './task.ts';
import type { Workbench } from './workbench.ts';

/** The engine cannot plan a query that is nested much deeper. */
export const MOST_SCANS = 100;

interface ShareReading {
  scans: PlacedScan[];
  /** The slower way: gathers the rows for which `only` is true in a table. */
  collect(bench: Workbench, only: string): Promise<string>;
  /** Takes the share's rows, and the query that counts them afterwards. */
  finish(rows: string, counting: string): Promise<void>;
}

/** Reads all of an operation's input, and keeps one share of its rows. */
export async function readShare(
  bench: Workbench,
  operation: Operation,
  share: Share,
  { scans, collect, finish }: ShareReading,
): Promise<void> {
  const own = `${hashBucketSql(operation, share.of)} = ${share.index}`;
  const counter = bench.newName();
  const streamed = (select: string) =>
    finish(
      `(SELECT * FROM (${select}) WHERE CASE WHEN ${own} THEN nextval('${counter}') > 0 END)`,
      `SELECT nextval('${counter}') - 1`,
    );
  await bench.engine.rows(`CREATE SEQUENCE ${counter}`);
  let reading = freshCounts(bench);
  if (scans.length > MOST_SCANS || !(await together(reading, scans, streamed))) {
    reading = freshCounts(bench);
    const table = await collect(reading, own);
    await finish(table, `SELECT count(*) FROM ${table}`);
  }
  answerFor(bench, reading, share);
}

/** For a reading that may be given up. */
export const freshCounts = (bench: Workbench): Workbench => ({ ...bench, tallies: [], notices: [], rejects: [] });

/** Every share has read every row, and the first answers for them. */
export function answerFor(bench: Workbench, reading: Workbench, share: Share): void {
  if (share.index > 0) return;
  bench.tallies.push(...reading.tallies);
  bench.notices.push(...reading.notices);
  bench.rejects.push(...reading.rejects);
}

/** Gives `use` one query for all the scans, with nothing gathered first. It is false if one needs a careful reading. */
async function together(
  bench: Workbench,
  [scan, ...rest]: PlacedScan[],
  use: (select: string) => Promise<void>,
  selects: string[] = [],
): Promise<boolean> {
  if (!scan) return use(selects.join(' UNION ALL ')).then(() => true);
  let whole = false;
  const quick = await scanQuickly(bench, scan, async (select) => {
    whole = await together(bench, rest, use, [...selects, `(${select})`]);
    return undefined;
  });
  return quick && whole;
}
