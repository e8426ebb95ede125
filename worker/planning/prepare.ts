import { selectionOf } from '../../infra/catalog/selections.ts';
import { groupBy } from '../../jobs/collections.ts';
import type { Job, Output } from '../../jobs/definition/job.ts';
import { batchKindOf } from '../../jobs/definition/job-rules.ts';
import type { Guess } from '../../jobs/guesses.ts';
import type { Permissions } from '../../jobs/records/run-record.ts';
import type { Batch, Selection, Version } from '../../jobs/records/version.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import { listed } from '../../jobs/wording.ts';
import { expandTables } from '../sources/expand-tables.ts';
import { type ResolvedSource, reporting, resolve } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import { type Patience, withStableFiles } from '../sources/stable-files.ts';
import { append } from '../targets/append.ts';
import { publishedPeriods, withZones } from '../targets/append-window.ts';
import { formerNames, renamed } from '../targets/lineage.ts';
import { replace } from '../targets/replace.ts';
import { type Batching, type Cause, isDryRun } from '../targets/target.ts';
import { changesTypes, schemaChanges } from './earlier-rows.ts';
import { makePlan, type Plan, type PlanServices } from './plan.ts';

export interface JobRequest {
  job: Job;
  moment: Moment;
  cause: Cause;
  permissions: Permissions;
  /** Files to append in place of the job's sources, their batches, and the keys of those that they replace. */
  given?: { files: { file: ResolvedFile; key: string }[]; added: Batch[]; replaced: string[] } | undefined;
}

export interface Prepared {
  /** The job with its tables looked up. */
  job: Job;
  selection: Selection;
  moment: Moment;
  base: Version | undefined;
  sources: ResolvedSource[];
  batching: Batching;
  plan: Plan;
}

/** Resolves a job against its sources and its target as they are now, and plans it. It writes nothing. */
export async function prepare(
  request: JobRequest & { wrong: Guess[]; surveyBytes?: number },
  services: PlanServices & { roots?: string[] | undefined; waiting?: Patience['waiting'] },
): Promise<Prepared> {
  const { catalog, report, roots, signal, waiting = () => {} } = services;
  const { cause, permissions, given } = request;
  const selection = selectionOf(request.job, catalog.layout.root);
  const job = await expandTables(request.job, catalog, roots, report);
  const { dataset, mode } = job.target;
  const appending = mode === 'append';
  const stored = await reporting(report, undefined, () => catalog.baseFor(dataset));
  if (job.errorsInto) await reporting(report, undefined, () => catalog.baseFor(job.errorsInto ?? ''));
  const former = stored && appending && !given ? formerNames(job, selection, stored) : [];
  if (former.length > 0) {
    report.notices.push(
      `${job.name} selects the same rows as ${listed(former)}, so it carries on from what that has appended to ${dataset}.`,
    );
  }
  const base = given ? stored : stored && withZones(renamed(stored, former, job.name), job);
  const moment = { ...request.moment, published: publishedPeriods(base, job) };

  const mayBeEmpty =
    appending && batchKindOf(job) === 'file' && Boolean(base?.batches.some((batch) => batch.job === job.name));
  const writes = [dataset, job.errorsInto].flatMap((name) => (name ? [catalog.layout.dataset(name)] : []));
  const found: ResolvedSource[] = given
    ? [{ definition: job.sources[0] ?? {}, name: 'bad rows', files: given.files.map(({ file }) => file), others: [] }]
    : await resolve(job, catalog, { moment, roots, writes, mayBeEmpty }, report);
  const patience = { allFiles: cause === 'schedule', signal, waiting };
  const stable = isDryRun(cause) ? found : await withStableFiles(catalog.store, found, patience);
  const batchRequest = { job, selection, base, sources: stable, moment, cause, permissions, catalog, report };
  const batching = given
    ? givenBatches(base, given)
    : await reporting<Batching>(report, { kept: [], added: [] }, () => (appending ? append : replace)(batchRequest));
  const sources = batching.sources ?? stable;

  const earlier = appending && base ? { dataset, version: base } : undefined;
  const { format, csv, followsDataset } = job.target;
  const output: Output = followsDataset && earlier ? earlier.version.output : { format, csv };
  // Sources that share a name cannot be told apart between runs, so nothing is remembered of them.
  const shared = groupBy(sources, (source) => source.name);
  const memoryOf = (source: string) =>
    shared.get(source)?.length === 1
      ? base?.memory.find((each) => each.job === job.name && each.source === source)
      : undefined;
  const plan = await makePlan(
    {
      ...request,
      moment,
      union: job,
      output,
      sources,
      earlier,
      base: base && { dataset, version: base },
      memoryOf,
      byFile: batching.byFile,
    },
    services,
  );
  if (base && batching.added.length === 0 && changesTypes(base, plan.columns)) batching.idle = undefined;
  if (base && !batching.idle && report.problems.length + plan.findings.conflicts.length === 0)
    report.notices.push(...schemaChanges(dataset, base, plan.columns, appending));
  return { job, selection, moment, base, sources, batching, plan };
}

function givenBatches(
  base: Version | undefined,
  { files, added, replaced }: NonNullable<JobRequest['given']>,
): Batching {
  const keys = new Set([...replaced, ...added.map(({ key }) => key)]);
  return {
    kept: base?.batches.filter(({ key }) => !keys.has(key)) ?? [],
    added,
    byFile: new Map(files.map(({ file, key }) => [file.location, key])),
  };
}
