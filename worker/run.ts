import { commit, type Standing } from '../infra/catalog/decisions.ts';
import { rejectsRunOf } from '../infra/catalog/sweep-store.ts';
import { sum } from '../jobs/collections.ts';
import type { Union } from '../jobs/definition/job.ts';
import { fromFailure } from '../jobs/errors.ts';
import { inWords } from '../jobs/file-findings.ts';
import { NO_OUTCOME, type Outcome } from '../jobs/records/run-record.ts';
import { iso } from '../jobs/time/time-range.ts';
import { type Attempt, type RunRequest, withAttempts } from './attempts.ts';
import { balance, bounded, receiptsOf, rejectsNotice } from './execution/balance.ts';
import { checkRows } from './execution/checks.ts';
import { type Executed, type ExecuteRequest, execute } from './execution/execute.ts';
import { Progress } from './execution/progress.ts';
import { stagesOf } from './execution/stages.ts';
import { partsFit, sectionsOf } from './planning/earlier-rows.ts';
import { assertSound } from './planning/plan.ts';
import { type Prepared, prepare } from './planning/prepare.ts';
import { planFingerprint } from './planning/reuse.ts';
import { lookAtTarget, nextVersion } from './publish.ts';
import { type RejectsFound, rejectsRequest } from './rejects.ts';
import type { RunServices } from './services.ts';
import type { Report } from './sources/resolve.ts';
import type { ResolvedFile } from './sources/resolved-file.ts';
import { presentFiles } from './targets/input-records.ts';
import { findLateData } from './targets/late-data.ts';
import { boundsTaken, checkLoads } from './targets/window-rows.ts';

/** Runs a job to its end, which it returns. It throws only when it cannot tell or record how the run ended. */
export const run = (request: RunRequest, services: RunServices) =>
  withAttempts(request, services, (attempt) => runPlan(request, services, attempt));

/** One attempt at a run, from its sources to its commit. */
async function runPlan(
  request: RunRequest,
  services: RunServices,
  attempt: Attempt,
): Promise<Standing | { unchanged: Outcome }> {
  const { id, moment, progress } = request;
  const { catalog, now } = services;
  const report: Report = { notices: [], problems: [] };
  const origin = { run: id, job: request.job.name, sources: [] as string[] };
  const stage = stagesOf(request.job, {
    ...services,
    ...attempt,
    run: id,
    folder: `${catalog.layout.plan(id, attempt.plan)}/files`,
    origin,
    progress,
  });

  progress.stage('plan');
  const waiting = (reason: string | null) => progress.update({ reason });
  const prepared = await prepare(
    { ...request, wrong: attempt.wrong },
    { ...services, ...attempt, stage, report, waiting },
  );
  const { job, base, batching, plan } = prepared;
  assertSound(report, plan);
  origin.sources = plan.sources.map((source) => source.name);
  const target = await lookAtTarget(prepared, catalog);
  await checkLoads(prepared, stage);
  const late = moment.window ? await findLateData(prepared, catalog, stage) : undefined;
  if (late)
    batching.added = batching.added.map((batch) => ({
      ...batch,
      inputs: late.inputs,
      timezone: job.timezone,
      bounds: boundsTaken(prepared),
    }));
  const notices = [
    ...(late?.notices ?? []),
    ...plan.findings.notices.map((notice) => notice.message),
    ...target.notices,
    ...report.notices,
  ];
  const known = {
    ...NO_OUTCOME,
    location: `${catalog.layout.dataset(job.target.dataset)}/`,
    version: base?.number ?? null,
  };
  progress.update({ notices: bounded(notices), sources: receiptsOf(plan, []) });

  const unchanged = (outcome: Partial<Outcome>, why: string) => ({
    unchanged: { ...known, ...outcome, notices: bounded([why, ...notices]) },
  });
  const nothingNew = `Nothing has changed since version ${base?.number}, so no new version is written.`;
  if (batching.idle) return unchanged({ rows: 0, sources: receiptsOf(plan, []) }, batching.idle);
  const fingerprint = job.target.mode === 'append' ? undefined : planFingerprint(plan, job, moment);
  if (base && fingerprint && base.fingerprint === fingerprint && target.intact.length === base.parts.length) {
    const total = base.parts.length;
    return unchanged(
      {
        ...base.outcome,
        location: known.location,
        version: base.number,
        partitions: { total, done: total, reused: total, spliced: 0 },
      },
      nothingNew,
    );
  }

  const to = { dataset: catalog.layout.dataset(job.target.dataset), staging: catalog.layout.staging(id, attempt.plan) };
  const executed = await execute(
    plan,
    { union: job, to, batch: batching.added[0]?.key, ...earlierRows(prepared, target.intact) },
    stage,
    progress,
  );
  const counts = balance(plan, executed);
  if (!request.given) checkRows(job, counts, (base?.rows ?? 0) - sum(executed.made, ({ part }) => part.rows));
  notices.push(...inWords(executed.results.flatMap((result) => result.notices)));
  notices.unshift(...rejectsNotice(counts.sources, job.errorsInto));

  progress.stage('publish');
  await attempt.prepare();
  await request.beforeCommit?.();
  await publishRejects(
    { ...request, job, signal: attempt.signal },
    services,
    attempt.plan,
    rejectsFound(prepared, executed),
  );
  const outcome = { ...known, ...counts, notices: bounded(notices) };
  const publication = {
    run: id,
    plan: attempt.plan,
    moment,
    createdAt: iso(now()),
    made: executed.made,
    outcome,
    fingerprint,
    checked: late?.checked ?? [],
  };
  const version = nextVersion(prepared, publication, catalog);
  attempt.signal.throwIfAborted();
  return version ? commit(catalog, job.target.dataset, version) : unchanged(counts, nothingNew);
}

/** What the new version takes over from the last: its rows when appending, otherwise the parts that would come out the same. */
function earlierRows(
  { job, base, batching, plan }: Prepared,
  intact: NonNullable<ExecuteRequest['reusable']>,
): Pick<ExecuteRequest, 'sections' | 'reusable'> {
  if (job.target.mode !== 'append') return { reusable: base?.job === job.name ? intact : [] };
  if (!base || !plan.earlier) return {};
  const pieces = new Map(plan.earlier.pieces.map((piece) => [piece.file.location.split('/').at(-1), piece]));
  return {
    sections: sectionsOf(
      base,
      base.parts.map((part) => pieces.get(part.name)),
      batching.kept,
      partsFit(base, plan.columns, plan.output),
      plan.sizing.leastBytes / 2,
    ),
  };
}

/** A file of which a part was used again is as it was when its bad rows were recorded. */
function rejectsFound({ sources, plan }: Prepared, { results, reusedFiles }: Executed): RejectsFound {
  const planned = new Set(plan.sources.flatMap((source) => source.files.map((file) => file.location)));
  const wasRead = ({ location }: ResolvedFile) => planned.has(location) && !reusedFiles.has(location);
  const files = presentFiles(sources);
  return { read: files.filter(wasRead), unread: files.filter((file) => !wasRead(file)), results };
}

/** Bad rows are committed before the rows that they were taken out of, so that a crash in between loses none. */
export async function publishRejects(
  request: Pick<RunRequest, 'id' | 'moment' | 'signal' | 'deadline' | 'resumable' | 'retries'> & {
    job: Union & { name: string };
  },
  services: RunServices,
  plan: number,
  found: RejectsFound,
): Promise<void> {
  const rejects = await rejectsRequest(request.job, request.moment, found, services.catalog);
  if (!rejects) return;
  const { signal, deadline, resumable, retries } = request;
  const ending = await run(
    {
      ...rejects,
      id: rejectsRunOf(request.id, plan),
      signal,
      deadline,
      resumable,
      retries,
      progress: new Progress(services.now),
    },
    services,
  );
  if ('error' in ending) throw fromFailure(ending.error);
}
