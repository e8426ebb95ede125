import type { Engine } from './engine.ts';
import { type Copying, type Slice, tableOfFiles } from './exchange-files.ts';
import { literal } from './sql.ts';

type Bench = Copying & { engine: Engine };

/** A piece loses `rows` `of` all that it has. The files hold the numbers of those, or else of all others. */
export interface Losses {
  files: Slice[];
  listed: 'lost' | 'kept';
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
  const table = await tableOfFiles(bench, files);
  const name = bench.newName();
  // One bit for each row. A join could change the order of the rows that stay.
  await bench.engine.rows(`SET VARIABLE ${name} = (SELECT bitstring_agg(_row, 0, ${of - 1}) FROM ${table})`);
  const lostBit = listed === 'lost' ? 1 : 0;
  return { table, includes: (row) => `get_bit(getvariable(${literal(name)}), (${row})::INTEGER) = ${lostBit}` };
}
