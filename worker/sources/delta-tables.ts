import { type Add, logOf } from '../../infra/delta/actions.ts';
import { unreadableFeatures } from '../../infra/delta/features.ts';
import { damagedLog, lackedFeatures, readSnapshot } from '../../infra/delta/read-log.ts';
import { columnsOfSchema } from '../../infra/delta/schema.ts';
import type { Snapshot } from '../../infra/delta/snapshot.ts';
import { rowsOfFile } from '../../infra/delta/statistics.ts';
import { absolute, isWithin } from '../../infra/store/location.ts';
import type { Store } from '../../infra/store/store.ts';
import { explain } from '../../jobs/errors.ts';
import type { Column } from '../../jobs/types/column-type.ts';
import { listed } from '../../jobs/wording.ts';
import type { CheckReach } from './reach.ts';
import type { DeltaTable, Found } from './resolved-file.ts';

/** The files that hold a table's current rows, the oldest first. A table without any stands for itself, as an empty file. */
export async function filesOfDeltaTable(store: Store, folder: string, guard: CheckReach): Promise<Found[]> {
  await guard(logOf(folder));
  const snapshot = await readSnapshot(store, folder);
  if (!snapshot.exists) throw damagedLog(folder, 'it holds no commit');
  const lacked = unreadableFeatures(snapshot);
  if (lacked.length > 0) throw lackedFeatures(folder, listed(lacked, Infinity));

  const { commit, files, metaData } = snapshot;
  const locations = new Set([...files.keys()].map((path) => locationOf(folder, path)));
  const adds = new Map([...files].map(([path, add]) => [addressedIn(folder, path), add]));
  const rowsOf = (location: string) => rowsOfFile(adds.get(location)?.stats);
  const table: DeltaTable = { folder, commit, columns: columnsOf(folder, snapshot), locations, rowsOf };
  if (files.size === 0) return [{ location: folder, size: 0, stamp: '', table, partition: [] }];
  // A checkpoint lists files in any order.
  const byAge = [...files].sort(([, a], [, b]) => a.modificationTime - b.modificationTime);
  return byAge.map(([path, add]) => ({
    location: addressedIn(folder, path),
    size: add.size,
    stamp: '',
    table,
    partition: partitionOf(add, metaData.partitionColumns),
  }));
}

function columnsOf(folder: string, { metaData }: Snapshot): Column[] {
  try {
    return columnsOfSchema(metaData.schemaString);
  } catch (error) {
    throw damagedLog(folder, explain(error).message);
  }
}

/** Where a path of the log leads. It may be a whole address. */
export function addressedIn(folder: string, path: string): string {
  if (/^(\/|file:\/|s3a?:\/\/)/.test(path)) return absolute(path.replace(/^file:/, '').replace(/^s3a:/, 's3:'));
  const isOnAnotherService = /^\w+:\//.test(path);
  return isOnAnotherService ? path : absolute(path, folder);
}

function locationOf(folder: string, path: string): string {
  const location = addressedIn(folder, path);
  if (isWithin(location, folder)) return location;
  throw lackedFeatures(folder, 'files outside its folder, as a shallow clone does');
}

/** To Delta, empty text as a partition value is null. */
const partitionOf = ({ partitionValues }: Add, columns: string[]): Found['partition'] =>
  columns.map((name) => [name, (Object.hasOwn(partitionValues, name) && partitionValues[name]) || null]);
