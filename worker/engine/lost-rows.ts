import pLimit from 'p-limit';
import { writeLocal } from '../../infra/store/local-file.ts';
import type { Pinned, Store } from '../../infra/store/store.ts';
import type { Engine } from './engine.ts';
import { listOf, literal } from './sql.ts';

interface Bench {
  store: Store;
  engine: Engine;
  folder: string;
  signal: AbortSignal;
  newName(): string;
}

/** A piece loses `rows` `of` all that it has. The files hold the numbers of those, or else of all others. */
export interface Losses {
  files: Pinned[];
  listed: 'lost' | 'kept';
  rows: number;
  of: number;
}

/** Files that earlier tasks of the run have written, as one table. */
export async function tableOfFiles({ store, folder, signal, newName }: Bench, files: Pinned[]): Promise<string> {
  const copy = async (file: Pinned) => {
    const path = `${folder}/${newName()}`;
    await writeLocal(path, store.read(file, undefined, signal), { signal });
    return path;
  };
  const limit = pLimit(8);
  const copies = files.map((file) => limit(copy, file));
  // All are awaited, so that none still writes when the scratch folder is removed.
  await Promise.allSettled(copies);
  return `read_parquet(${listOf(await Promise.all(copies))}, hive_partitioning = false)`;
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
