import { removesRepeats, type Selection } from '../../jobs/plan/selection.ts';
import {
  type Compare,
  candidatesSql,
  copiesSql,
  hashesSql,
  laterCopiesSql,
  losersSql,
  portionSql,
  repeatedSql,
} from '../engine/compare-sql.ts';
import { isOutOfMemory } from '../engine/engine-errors.ts';
import type { Workbench } from './workbench.ts';

/** An operation's input as a query that may be run again and again. */
export interface OperationRows {
  all: string;
  /** At least the rows at the places in this table. */
  around(places: Places): Promise<string>;
}

export const rowsOfTable = (table: string): OperationRows => ({ all: table, around: async () => table });

/** A table of places, as `_at`. */
export interface Places {
  table: string;
  rows: number;
}

/** A table of this many hashes takes about 50 MB. A larger one is also slower for each row. */
const HASHES_AT_ONCE = 1_000_000;
/** Each pass reads all hashes, so beyond this the engine had better spill. */
const MOST_PASSES = 32;
const PORTIONS_GROWTH = 4;
const MOST_PORTIONS = 16;

async function tableOf({ engine, newName }: Workbench, select: string): Promise<Places> {
  const table = newName();
  return { table, rows: await engine.count(`CREATE TEMP TABLE ${table} AS ${select}`) };
}

/** The rows that share their `_hash` with another. */
export async function suspectsAmong(bench: Workbench, hashes: Places): Promise<Places> {
  const passes = Math.min(MOST_PASSES, 1 + Math.floor(hashes.rows / HASHES_AT_ONCE));
  const repeated = await tableOf(bench, repeatedSql(hashes.table, 0, passes));
  for (let pass = 1; pass < passes; pass++)
    await bench.engine.rows(`INSERT INTO ${repeated.table} ${repeatedSql(hashes.table, pass, passes)}`);
  return tableOf(bench, `SELECT _at FROM ${hashes.table} SEMI JOIN ${repeated.table} USING (_hash)`);
}

/** The rows of a query that share the hash of their key with another. */
export async function suspectsIn(bench: Workbench, hashing: string): Promise<Places> {
  const hashes = await tableOf(bench, hashing);
  const suspects = await suspectsAmong(bench, hashes);
  await bench.engine.rows(`DROP TABLE ${hashes.table}`);
  return suspects;
}

/** Hashes only rule rows out. Those that are left are compared in full. */
async function losersAmong(
  bench: Workbench,
  operation: Selection,
  input: OperationRows,
  suspects: Places,
): Promise<Places> {
  if (suspects.rows === 0) return suspects;
  return tableOf(bench, losersSql(operation, await input.around(suspects), suspects.table));
}

/** The join compares in full, and costs no more than hashing both sides would. */
async function firstCandidates(bench: Workbench, operation: Compare, input: OperationRows): Promise<Places> {
  const candidates = await tableOf(bench, hashesSql(operation, candidatesSql(operation, input.all)));
  const losers = await losersAmong(bench, operation, input, await suspectsAmong(bench, candidates));
  if (losers.rows === 0) return candidates;
  return tableOf(bench, `SELECT _at FROM ${candidates.table} ANTI JOIN ${losers.table} USING (_at)`);
}

async function allowedCopies(bench: Workbench, operation: Compare, input: OperationRows): Promise<Places> {
  const { table } = await tableOf(bench, copiesSql(operation, input.all));
  const hasSeveral = (await bench.engine.count(`SELECT count(*) FROM ${table} WHERE _copies > 1`)) > 0;
  const later = hasSeveral ? ` UNION ALL ${laterCopiesSql(operation, input.all, table)}` : '';
  return tableOf(bench, `SELECT _first AS _at FROM ${table}${later}`);
}

async function selectAtOnce(bench: Workbench, operation: Selection, input: OperationRows): Promise<Places> {
  if (operation.kind === 'latest' || removesRepeats(operation))
    return losersAmong(bench, operation, input, await suspectsIn(bench, hashesSql(operation, input.all)));
  if (operation.name.endsWith('All')) return allowedCopies(bench, operation, input);
  return firstCandidates(bench, operation, input);
}

/** The rows that lose, if the operation only removes repeats. For the others, the rows that stay. */
export async function selectRows(
  bench: Workbench,
  operation: Selection,
  input: OperationRows,
  portions = 1,
): Promise<Places> {
  try {
    if (portions === 1) return await selectAtOnce(bench, operation, input);
    const tables: string[] = [];
    for (let portion = 0; portion < portions; portion++) {
      const cut = (rows: string) => portionSql(operation, rows, portion, portions);
      const own = { all: cut(input.all), around: async (places: Places) => cut(await input.around(places)) };
      tables.push((await selectAtOnce(bench, operation, own)).table);
    }
    return await tableOf(bench, tables.map((table) => `SELECT _at FROM ${table}`).join(' UNION ALL '));
  } catch (error) {
    // The engine spills, but under a small budget not always in time. Rows of different keys need not meet.
    if (!isOutOfMemory(error) || portions >= MOST_PORTIONS) throw error;
    return selectRows(bench, operation, input, portions * PORTIONS_GROWTH);
  }
}

/** The operation's result, in the order of its input. */
export async function selectedSql(bench: Workbench, operation: Selection, table: string): Promise<string> {
  const places = await selectRows(bench, operation, rowsOfTable(table));
  const join = removesRepeats(operation) ? 'ANTI JOIN' : 'SEMI JOIN';
  return `SELECT * FROM ${table} ${join} ${places.table} USING (_at) ORDER BY _at`;
}
