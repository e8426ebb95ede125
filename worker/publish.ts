import type { Catalog } from '../infra/catalog/catalog.ts';
import { isPartName } from '../infra/catalog/layout.ts';
import { relativeTo } from '../infra/store/location.ts';
import { sum } from '../jobs/collections.ts';
import { keepsRows } from '../jobs/definition/job.ts';
import type { Diagnostic } from '../jobs/diagnostics.ts';
import { diagnostic } from '../jobs/diagnostics.ts';
import type { Outcome } from '../jobs/records/run-record.ts';
import {
  type Batch,
  COMPRESSION_FEATURE,
  type FileTimes,
  KEY_FEATURE,
  PARTITION_FEATURE,
  type Part,
  VERSION_FORMAT,
  type Version,
} from '../jobs/records/version.ts';
import type { Moment } from '../jobs/time/time-range.ts';
import { listed } from '../jobs/wording.ts';
import type { Made } from './stages/made.ts';
import { partsFit } from './targets/earlier-parts.ts';
import { mergeKeyOf } from './targets/merge-key.ts';
import type { Prepared } from './targets/target.ts';

export interface Publication {
  run: string;
  plan: number;
  moment: Moment;
  createdAt: string;
  made: Made[];
  batches: Batch[];
  outcome: Outcome;
  fingerprint: string | undefined;
  checked: string[];
  times?: FileTimes[] | undefined;
}

/** The last version's parts that are still in the folder as they were written, and a word about any other file there. */
export async function lookAtTarget(
  { job, base }: Prepared,
  catalog: Catalog,
): Promise<{ intact: Part[]; notices: Diagnostic[] }> {
  if (!base) return { intact: [], notices: [] };
  const { dataset } = job.target;
  const sizes = new Map(
    (await catalog.looseFiles(dataset)).map((entry) => [
      relativeTo(catalog.layout.dataset(dataset), entry.location),
      entry.size,
    ]),
  );
  const foreign = [...sizes.keys()].filter((name) => !isPartName(name));
  return {
    intact: base.parts.filter((part) => sizes.get(part.name) === part.bytes),
    notices:
      foreign.length > 0
        ? [
            diagnostic(
              'foreign_files',
              `The folder of ${dataset} also holds ${listed(foreign)}, which no job wrote. It is left alone, but other tools may read it as part of the dataset.`,
            ),
          ]
        : [],
  };
}

/** The next version of the target; or nothing, if it would hold exactly what the last one does. */
export function nextVersion(
  { job, selection, base, batching, plan }: Prepared,
  publication: Publication,
  catalog: Catalog,
): Version | undefined {
  const { run, made, batches, outcome } = publication;
  const filled = made.filter(({ part }) => part.rows > 0);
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
  const features: Record<string, unknown> = {
    [KEY_FEATURE]: key,
    [PARTITION_FEATURE]: plan.output.partitionBy,
    [COMPRESSION_FEATURE]: plan.output.compression,
  };
  const requires = [
    ...(carried?.requires ?? []).filter((name) => !(name in features)),
    ...Object.keys(features).filter((name) => features[name]),
  ];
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
    scheduledAt: publication.moment.scheduledAt,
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
