import type { Target } from '../../jobs/definition/job.ts';
import type { VersionView } from '../../jobs/records/reports.ts';
import type { RunSummary } from '../../jobs/records/run-record.ts';

/** What has come to a target since a run, and would not survive the run's retry. */
export interface Overwrite {
  dataset: string;
  mode: NonNullable<Target['mode']>;
  current: VersionView;
  restore: VersionView | undefined;
}

/** `versions` come newest first. An append loses no later rows, but brings back those that a restore took away. */
export function overwriteBy(
  run: Pick<RunSummary, 'id' | 'createdAt' | 'window'>,
  { dataset, mode = 'replace' }: Pick<Target, 'dataset' | 'mode'>,
  versions: VersionView[],
): Overwrite | undefined {
  const own = versions.find((version) => version.run === run.id);
  const later = versions.filter((version) => (own ? version.number > own.number : version.createdAt > run.createdAt));
  const [current] = later;
  const restore = later.find((version) => version.restoredFrom !== null);
  const mayLoseRows = mode === 'replace' || (mode === 'merge' && run.window !== null);
  return current && (restore || mayLoseRows) ? { dataset, mode, current, restore } : undefined;
}
