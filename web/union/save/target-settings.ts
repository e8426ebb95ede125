import { datasetNameOf } from '../../../jobs/definition/dataset-name.ts';
import { keepsRows, suitsFormat } from '../../../jobs/definition/job.ts';
import type { Definition } from '../../../jobs/definition/job-schema.ts';
import type { Held } from '../../../jobs/records/target-view.ts';
import { listed } from '../../../jobs/wording.ts';
import type { Settings } from '../draft.ts';
import { isKeyed } from '../mapping/operations.ts';

export type Target = NonNullable<Definition['target']> & { workspace: string; collection: string; dataset: string };
export type Mode = NonNullable<Target['mode']>;
export type Format = NonNullable<Target['format']>;

/** A draft's settings, with the dialog's defaults for the target filled in. */
export type Targeted = Settings & { target: Target };

export const FORMAT_NAMES: Record<Format, string> = { parquet: 'Parquet', csv: 'CSV', delta: 'Delta Lake' };

/** Replace is left unstated where it can be, so that the server refuses to discard rows that nobody was asked about. */
export function withMode(settings: Targeted, mode: Mode, windowed: boolean): Targeted {
  const { target, key, latestBy, operation } = settings;
  const merges = mode === 'merge';
  return {
    ...settings,
    key: merges || isKeyed(operation) ? key : undefined,
    latestBy: merges || operation === 'latest' ? latestBy : undefined,
    target: {
      ...target,
      mode: mode === 'replace' && !windowed ? undefined : mode,
      changedFiles: mode === 'append' ? target.changedFiles : undefined,
    },
  };
}

/** Without the options that belong to another format. */
export function withFormat(target: Target, format: Format): Target {
  const { csv, keepRemoved, compression } = target;
  const partFormat = format === 'delta' ? 'parquet' : format;
  return {
    ...target,
    format,
    csv: format === 'csv' ? csv : undefined,
    keepRemoved: format === 'delta' ? keepRemoved : undefined,
    compression: compression && suitsFormat(compression, partFormat) ? compression : undefined,
  };
}

/** Leave to discard rows was given for one dataset, and does not pass to the next. */
export function movedTo(target: Target, place: Partial<Target>): Target {
  return { ...target, ...place, mode: keepsRows(target) ? target.mode : undefined };
}

/** The settings that write a dataset as it is written now. */
export function following(settings: Targeted, held: Held): Targeted {
  const { workspace, collection, dataset, mode, changedFiles } = settings.target;
  const followed = { ...settings, target: { workspace, collection, dataset, ...held.target, mode, changedFiles } };
  if (held.key) {
    const keyed = isKeyed(settings.operation) ? {} : { key: held.key, latestBy: held.latestBy };
    return withMode({ ...followed, ...keyed }, 'merge', false);
  }
  const startsToAppend = held.target.mode === 'append' && !keepsRows(settings.target);
  return startsToAppend ? withMode(followed, 'append', false) : followed;
}

/** What the server takes for the keys that a target leaves out. */
export function storageOf({ name, target }: Targeted, held: Held | undefined) {
  const kept = keepsRows(target) ? held : undefined;
  const shared = kept?.jobs.some((job) => job !== name) ? kept : undefined;
  return {
    format: target.format ?? kept?.target.format ?? 'parquet',
    partitionBy: target.partitionBy ?? shared?.target.partitionBy ?? [],
  };
}

const partitionsInWords = (columns: string[]) =>
  columns.length > 0 ? `partitioned by ${listed(columns, columns.length)}` : 'not partitioned';

function keyInWords({ key, latestBy }: Pick<Settings, 'key' | 'latestBy'>): string {
  if (!key) return 'not merged';
  const latest = latestBy === undefined ? '' : ` with the latest by ${latestBy}`;
  return `merged by ${listed(key.toSorted(), key.length)}${latest}`;
}

/** How the job would write the dataset otherwise than it is written now, if it would. */
export function departureInWords(settings: Targeted, held: Held): string | undefined {
  const { format, partitionBy } = storageOf(settings, held);
  const aspects: [now: string, then: string][] = [
    [FORMAT_NAMES[held.target.format ?? 'parquet'], FORMAT_NAMES[format]],
    [partitionsInWords(held.target.partitionBy ?? []), partitionsInWords(partitionBy)],
  ];
  if (held.key && keepsRows(settings.target))
    aspects.push([keyInWords(held), keyInWords(settings.target.mode === 'merge' ? settings : {})]);
  const changed = aspects.filter(([now, then]) => now !== then);
  if (changed.length === 0) return undefined;
  const now = listed(changed.map(([words]) => words));
  const then = listed(changed.map(([, words]) => words));
  return `${datasetNameOf(settings.target)} is ${now}. After this job it would be ${then}.`;
}
