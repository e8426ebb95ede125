import type { Catalog } from '../../infra/catalog/catalog.ts';
import { relativeTo } from '../../infra/store/location.ts';
import { sum } from '../../jobs/collections.ts';
import { keepsRows } from '../../jobs/definition/job.ts';
import type { Outcome } from '../../jobs/records/run-record.ts';
import {
  type Batch,
  COMPRESSION_FEATURE,
  type FileTimes,
  KEY_FEATURE,
  PARTITION_FEATURE,
  VERSION_FORMAT,
  type Version,
} from '../../jobs/records/version.ts';
import type { Made } from '../stages/made.ts';
import { partsFit } from '../targets/earlier-parts.ts';
import { mergeKeyOf } from '../targets/merge-key.ts';
import type { Prepared } from '../targets/target.ts';

export interface Publication {
  run: string;
  plan: number;

  createdAt: string;
  made: Made[];
  batches: Batch[];
  outcome: Outcome;
  fingerprint: string | undefined;
  checked: string[];
  times?: FileTimes[] | undefined;
}

/** The next version of the target; or nothing, if it would hold exactly what the last one does. */
export function nextVersion(
  { job, selection, moment, base, batching, plan }: Prepared,
  publication: Publication,
  catalog: Catalog,
): Version | undefined {
  const { run, made, batches, outcome } = publication;
  const filled = made.filter(({ part }) => part.rows > 0);
  // An empty result keeps one part, for its columns.
  const shown = filled.length > 0 ? filled : made.slice(0, 1);
  const parts = shown.map(({ part }) => part);
  const sameRows =
    base &&
    partsFit(base, plan.columns, plan.output) &&
    (filled.length === 0
      ? base.rows === 0
      : parts.map((part) => part.name).join() === base.parts.map((part) => part.name).join());
  const keepRemoved = job.target.followsDataset ? base?.keepRemoved : job.target.keepRemoved;
  const identity = (list: typeof batches) =>
    JSON.stringify(list.map(({ key, window, inputs }) => [key, window, inputs.map((input) => input.file)]));
  if (
    sameRows &&
    !batching.revised &&
    identity(batches) === identity(base.batches) &&
    base.keepVersions === job.target.keepVersions &&
    base.keepRemoved === keepRemoved
  )
    return undefined;

  const names = new Set(parts.map((part) => part.name));
  const folder = relativeTo(catalog.layout.root, catalog.layout.staging(run, publication.plan));
  const others = <T extends { job: string }>(entries: T[] | undefined) =>
    keepsRows(job.target) ? (entries?.filter((entry) => entry.job !== job.name) ?? []) : [];
  const number = (base?.number ?? 0) + 1;
  const carried = keepsRows(job.target) ? base : undefined;
  const key = job.target.mode === 'merge' ? mergeKeyOf(job) : undefined;
  const requires = featuresRequired(carried, key, plan.output);
  return {
    // Fields that a later release has added describe the rows that stay.
    ...carried,
    restoredFrom: undefined,
    requires: requires.length > 0 ? requires : undefined,
    key,
    format: VERSION_FORMAT,
    number,
    run,
    plan: publication.plan,
    job: job.name,
    createdAt: publication.createdAt,
    scheduledAt: moment.scheduledAt,
    rows: sum(parts, (part) => part.rows),
    outcome: { ...outcome, version: number },
    output: plan.output,
    columns: plan.columns,
    parts,
    batches,
    memory: [
      ...others(base?.memory),
      ...plan.sources
        .filter(({ memory }) => memory.columns.length > 0)
        .map(({ name, memory }) => ({ job: job.name, source: name, ...memory })),
    ],
    selections: [...others(base?.selections), { job: job.name, ...selection }],
    checked: [...others(base?.checked), { job: job.name, files: publication.checked, times: publication.times }],
    fingerprint: publication.fingerprint,
    keepVersions: job.target.keepVersions,
    keepRemoved,
    incoming: shown.flatMap(({ part, staged }) => (staged ? [{ name: part.name, staged: { folder, ...staged } }] : [])),
    outgoing: base?.parts.map((part) => part.name).filter((name) => !names.has(name)) ?? [],
  };
}

/** What a reader must know to get the version right. Features that a run does not decide on come with the rows that stay. */
function featuresRequired(carried: Version | undefined, key: Version['key'], output: Version['output']): string[] {
  const features: Record<string, unknown> = {
    [KEY_FEATURE]: key,
    [PARTITION_FEATURE]: output.partitionBy,
    [COMPRESSION_FEATURE]: output.compression,
  };
  return [
    ...(carried?.requires ?? []).filter((name) => !(name in features)),
    ...Object.keys(features).filter((name) => features[name]),
  ];
}
