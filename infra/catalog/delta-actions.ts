import { byText } from '../../jobs/collections.ts';
import { DEFAULTS } from '../../jobs/definition/job.ts';
import type { Part, Version } from '../../jobs/records/version.ts';
import { shifted } from '../../jobs/time/time-range.ts';
import { leavesOfType } from '../../jobs/types/delta-types.ts';
import { type Action, type Add, type MetaData, type Remove, uriOf } from '../delta/actions.ts';
import { protocolFor } from '../delta/features.ts';
import { schemaStringOf } from '../delta/schema.ts';
import type { Snapshot } from '../delta/snapshot.ts';
import { indexedColumns, statisticsOf } from '../delta/statistics.ts';
import { digestOf } from './digest.ts';

// A version in the words of a Delta log.

type ListedPart = Omit<Part, 'batches' | 'origin'>;
type Described = Pick<Version, 'number' | 'job' | 'run' | 'columns' | 'output' | 'keepRemoved'> & {
  parts: ListedPart[];
};

/** Delta's own default. */
const LEAST_LOG_MILLIS = 30 * 86_400_000;

export const removedKeptMillis = ({ keepRemoved }: Pick<Version, 'keepRemoved'>): number =>
  shifted(0, keepRemoved ?? DEFAULTS.keepRemoved, 1);

export const logKeptMillis = (version: Pick<Version, 'keepRemoved'>): number =>
  Math.max(LEAST_LOG_MILLIS, removedKeptMillis(version));

/** Under this name, a table's log says which of the dataset's versions it shows. */
export const appIdOf = (tableId: string): string => `unionyard-${tableId}`;

const partitionColumnsOf = ({ output }: Described): string[] => output.partitionBy ?? [];

/** Ours are spelt as Delta spells them. The one part of a table without rows lies in no folder, and counts as null. */
const partitionValuesOf = (part: ListedPart, version: Described): Add['partitionValues'] =>
  part.partitionValues ?? Object.fromEntries(partitionColumnsOf(version).map((name) => [name, null]));

const indexedIn = (version: Described) => indexedColumns(version.columns, partitionColumnsOf(version));

function metaDataOf(version: Described, tableId: string): MetaData {
  const interval = (millis: number) => `interval ${millis / 1000} seconds`;
  const indexed = indexedIn(version).map(({ name }) => name);
  return {
    id: tableId,
    format: { provider: 'parquet', options: {} },
    schemaString: schemaStringOf(version.columns),
    partitionColumns: partitionColumnsOf(version),
    configuration: {
      ...(indexed.length > 0 && { 'delta.dataSkippingStatsColumns': indexed.join(',') }),
      // Another tool's VACUUM goes by these too.
      'delta.deletedFileRetentionDuration': interval(removedKeptMillis(version)),
      'delta.logRetentionDuration': interval(logKeptMillis(version)),
    },
  };
}

function digestOfState({ id, schemaString, partitionColumns, configuration }: MetaData, paths: string[] = []): string {
  const settings = Object.entries(configuration).sort(([a], [b]) => byText(a, b));
  return digestOf([id, schemaString, partitionColumns, settings, paths.sort(byText)]);
}

/** A digest of what a table holds. A commit that changes nothing, such as that of a VACUUM, leaves it as it is. */
export const stateOfTable = (snapshot: Snapshot): string | undefined =>
  snapshot.exists ? digestOfState(snapshot.metaData, [...snapshot.files.keys()]) : undefined;

/** The same digest, of a table that shows this version. */
export function stateOfVersion(version: Described, tableId: string): string {
  const paths = version.parts.map((part) => part.name);
  return digestOfState(metaDataOf(version, tableId), paths);
}

/** The commit that takes a table from what it holds to this version. */
export function actionsFor(version: Described, tableId: string, snapshot: Snapshot, now: number): Action[] {
  const types = version.columns.flatMap(({ type }) => leavesOfType(type));
  const hasUnzonedTimes = types.some((type) => type.kind === 'timestamp' && !type.zoned);
  const protocol = protocolFor(snapshot, hasUnzonedTimes);
  const before = snapshot.exists ? snapshot.metaData : undefined;
  const metaData = { ...metaDataOf(version, tableId), createdTime: before?.createdTime ?? now };
  const keepsMetaData = before && digestOfState(before) === digestOfState(metaData);

  const names = new Set(version.parts.map((part) => part.name));
  const outgoing = [...snapshot.files].filter(([path]) => !names.has(path));
  const incoming = version.parts.filter((part) => !snapshot.files.has(part.name));
  const commitInfo = {
    timestamp: now,
    operation: 'WRITE',
    operationParameters: { mode: outgoing.length > 0 ? 'Overwrite' : 'Append' },
    engineInfo: 'Unionyard',
    userMetadata: JSON.stringify({ version: version.number, job: version.job, run: version.run }),
  };
  return [
    { commitInfo },
    ...(protocol ? [{ protocol }] : []),
    ...(keepsMetaData ? [] : [{ metaData }]),
    { txn: { appId: appIdOf(tableId), version: version.number } },
    ...outgoing.map(([, add]) => ({ remove: removeOf(add, now) })),
    ...incoming.map((part) => ({ add: addOf(part, version, now) })),
  ];
}

function addOf(part: ListedPart, version: Described, now: number): Add {
  return {
    path: uriOf(part.name),
    partitionValues: partitionValuesOf(part, version),
    size: part.bytes,
    modificationTime: now,
    dataChange: true,
    stats: statisticsOf(part, indexedIn(version)),
  };
}

function removeOf({ path, partitionValues, size }: Add, now: number): Remove {
  return { path, dataChange: true, deletionTimestamp: now, extendedFileMetadata: true, partitionValues, size };
}
