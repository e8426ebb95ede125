import type { Engine } from './engine.ts';
import { type Slice, tableOfSlices } from './exchange-files.ts';
import { literal } from './sql.ts';
import type { TaskContext } from './task-context.ts';

type Bench = TaskContext & { engine: Engine };

/** The rows of a piece that a merge or an operation has taken out. */
export interface Losses {
  /** They hold row numbers: those of the rows that are lost, or of those that are kept, as `listed` says. */
  files: Slice[];
  listed: 'lost' | 'kept';
  /** How many rows are lost, and `of` how many. */
  rows: number;
  of: number;
}

/** The rows that a piece has lost, within the engine's reach. */
export interface LostRows {
  /** The listed numbers from 0, as `_row`. */
  table: string;
  /** A test of a row's number. */
  includes(row: string): string;
}

export async function loadLostRows(bench: Bench, { files, listed, of }: Losses): Promise<LostRows> {
  const table = await tableOfSlices(bench, files);
  const name = bench.newName();
  // One bit for each row. A join could change the order of the rows that stay.
  await bench.engine.rows(`SET VARIABLE ${name} = (SELECT bitstring_agg(_row, 0, ${of - 1}) FROM ${table})`);
  const lostBit = listed === 'lost' ? 1 : 0;
  return { table, includes: (row) => `get_bit(getvariable(${literal(name)}), (${row})::INTEGER) = ${lostBit}` };
}
