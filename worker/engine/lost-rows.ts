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

/** The rows that lose in a merge, `of` all that a file has. The files hold their numbers. */
export interface Losses {
  files: Pinned[];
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

/** The rows that a piece has lost in a merge, within the engine's reach. */
export interface LostRows {
  /** Their numbers from 0, as `_row`. */
  table: string;
  /** A test of a row's number. */
  includes(row: string): string;
}

export async function loadLostRows(bench: Bench, { files, of }: Losses): Promise<LostRows> {
  const table = await tableOfFiles(bench, files);
  const name = bench.newName();
  // One bit for each row. A join could change the order of the rows that stay.
  await bench.engine.rows(`SET VARIABLE ${name} = (SELECT bitstring_agg(_row, 0, ${of - 1}) FROM ${table})`);
  return { table, includes: (row) => `get_bit(getvariable(${literal(name)}), (${row})::INTEGER) = 1` };
}
