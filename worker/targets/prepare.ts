import type { Catalog } from '../../infra/catalog/catalog.ts';
import { checkStaysDelta, checkTable } from '../../infra/catalog/delta-checks.ts';
import { checkPartsAreThere } from '../../infra/catalog/lost-parts.ts';
import { selectionOf } from '../../infra/catalog/selections.ts';
import { groupBy } from '../../jobs/collections.ts';
import { type Job, keepsRows } from '../../jobs/definition/job.ts';
import { batchKindOf } from '../../jobs/definition/job-rules.ts';
import { waitOf } from '../../jobs/definition/trigger.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { sparkNotices } from '../../jobs/plan/spark-limits.ts';
import type { Permissions } from '../../jobs/records/run-record.ts';
import type { Selection, Version } from '../../jobs/records/version.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import { listed } from '../../jobs/wording.ts';
import type { Attempt } from '../attempts.ts';
import type { Plan, PlanRequest } from '../planning/plan.ts';
import { expandTables } from '../sources/expand-tables.ts';
import { type Report, reporting, resolve } from '../sources/resolve.ts';
import { withStableFiles } from '../sources/stable-files.ts';
import { append } from './append.ts';
import { publishedPeriods, withZones } from './append-window.ts';
import { checkTargetWithout } from './bad-file-guards.ts';
import { withoutBadFiles } from './bad-files.ts';
import { merge } from './merge.ts';
import { absenceOf } from './missing-window.ts';
import { outputOf, suitsOutput } from './output.ts';
import { formerNames, renamed } from './renamed-jobs.ts';
import { replace } from './replace.ts';
import { changesColumns, schemaChanges } from './schema-changes.ts';
import {
  type Batching,
  type Cause,
  foldersWrittenBy,
  isDryRun,
  isUnattended,
  type Prepared,
  type Selected,
  type WriteMode,
} from './target.ts';

export interface JobRequest {
  job: Job;
  moment: Moment;
  cause: Cause;
  permissions: Permissions;
}

const WRITE_MODES: Record<NonNullable<Job['target']['mode']>, WriteMode> = { replace, append, merge };

export const modeOf = ({ target }: Job): WriteMode => WRITE_MODES[target.mode ?? 'replace'];

/** Resolves a job against its sources and its target as they are now. It writes nothing. */
export async function selectInputs(request: JobRequest, attempt: Attempt): Promise<Selected> {
  const { catalog, report, roots, signal, progress } = attempt;
  const { cause, permissions } = request;
  const selection = selectionOf(request.job, catalog.layout.root);
  const job = await expandTables(request.job, catalog, roots, report);
  const base = await baseOf(job, selection, catalog, report);
  const published = publishedPeriods(base, job);
  // A plan cannot know which window the job's inputs will pass on, and one that it makes up could overlap those that are there.
  const standIn = isDryRun(cause) && job.trigger?.kind === 'after' && request.moment.window && published.at(-1)?.window;
  const moment = { ...request.moment, window: standIn || request.moment.window, published };

  const mayBeEmpty =
    keepsRows(job.target) &&
    batchKindOf(job) === 'file' &&
    Boolean(base?.batches.some((batch) => batch.job === job.name));
  const writes = foldersWrittenBy(job, catalog);
  const found = await resolve(job, catalog, { moment, roots, writes, mayBeEmpty, marker: waitOf(job)?.marker }, report);
  const waiting = (reason: string | null) => progress.update({ reason });
  const stable = isDryRun(cause)
    ? found
    : await withStableFiles(catalog.store, found, { allFiles: isUnattended(cause), signal, waiting });
  const sources = await withoutBadFiles(job, stable, base, attempt);

  const batchRequest = { job, selection, base, sources, moment, cause, permissions, catalog, report };
  const batching = await reporting<Batching>(report, { kept: [], added: [] }, () =>
    modeOf(job).chooseBatches(batchRequest),
  );
  if (report.problems.length === 0) report.problems.push(...checkTargetWithout(batchRequest, batching));
  return {
    job,
    selection,
    moment,
    base,
    sources: batching.sources ?? sources,
    batching,
    absence: (ofOtherWindows) => absenceOf(batchRequest, ofOtherWindows),
  };
}

/** The target's current version, in which the batches of a renamed job bear its present name. */
async function baseOf(job: Job, selection: Selection, catalog: Catalog, report: Report): Promise<Version | undefined> {
  const { errorsInto, target } = job;
  const stored = await reporting(report, undefined, () => catalog.baseFor(target.dataset));
  // A plain folder can be replaced without its parts.
  if (stored && (keepsRows(target) || stored.delta)) await checkPartsAreThere(catalog, target.dataset, stored);
  if (report.problems.length === 0) await reporting(report, undefined, () => checkLayout(job, stored, catalog));
  if (errorsInto) await reporting(report, undefined, () => catalog.baseFor(errorsInto));
  const former = stored && keepsRows(job.target) ? formerNames(job, selection, stored) : [];
  if (former.length > 0) {
    report.notices.push(
      diagnostic(
        'job_renamed',
        `${job.name} selects the same rows as ${listed(former)}, so it carries on from what that has appended to ${target.dataset}.`,
      ),
    );
  }
  return stored && withZones(renamed(stored, former, job.name), job);
}

/** The commit checks this too. Here it saves the work, and stops a run that would find nothing new. */
async function checkLayout({ target }: Job, base: Version | undefined, catalog: Catalog): Promise<void> {
  const output = outputOf(target, keepsRows(target) ? base : undefined);
  checkStaysDelta(target.dataset, base, output);
  if (output.layout === 'delta') await checkTable(catalog, target.dataset, base);
}

export function planRequestOf({ job, moment, base, sources, batching }: Selected): PlanRequest {
  const { dataset } = job.target;
  const current = base && { dataset, version: base, job: job.name };
  const earlier = keepsRows(job.target) ? current : undefined;
  const output = outputOf(job.target, earlier?.version);
  // Sources that share a name cannot be told apart between runs, so nothing is remembered of them.
  const shared = groupBy(sources, (source) => source.name);
  const memoryOf = (source: string) =>
    shared.get(source)?.length === 1
      ? base?.memory.find((each) => each.job === job.name && each.source === source)
      : undefined;
  const merges = job.target.mode === 'merge';
  return { union: job, moment, output, sources, earlier, base: current, merges, memoryOf, byFile: batching.byFile };
}

/** Says how the plan changes the dataset's columns. A changed name, type or format is worth a version even without new rows. */
export function withPlan(selected: Selected, plan: Plan, report: Report): Prepared {
  const { job, base, batching } = selected;
  const rewrites = base && (changesColumns(base, plan) || !suitsOutput(base.output, plan.output));
  if (rewrites && batching.added.length === 0) batching.idle = undefined;
  if (base && !batching.idle && report.problems.length + plan.findings.conflicts.length === 0)
    report.notices.push(...schemaChanges(job.target.dataset, base, plan, keepsRows(job.target)));
  if (base && !base.delta && plan.output.layout === 'delta') {
    const words = `${job.target.dataset} becomes a Delta table. From now on its folder also holds removed parts, so other tools must read it as Delta, and no longer as a folder of files.`;
    report.notices.push(diagnostic('becomes_delta', words));
  }
  // A Delta table has none of the types that Spark refuses.
  if (!batching.idle && plan.output.format === 'parquet' && !plan.output.layout)
    report.notices.push(...sparkNotices(plan.columns, job));
  return { ...selected, plan };
}
