import { commit, type Ending } from '../../infra/catalog/decisions.ts';
import { removeExpiredParts } from '../../infra/catalog/delta-settle.ts';
import { ownerOf } from '../../infra/catalog/sweep-store.ts';
import { overtaken } from '../../infra/catalog/version-files.ts';
import { sum } from '../../jobs/collections.ts';
import { type Diagnostic, diagnostic } from '../../jobs/diagnostics.ts';
import type { CheckResult } from '../../jobs/records/check-result.ts';
import { type News, NO_NEWS, NO_OUTCOME, NOTHING_MERGED, type Outcome } from '../../jobs/records/run-record.ts';
import type { Version } from '../../jobs/records/version.ts';
import { iso } from '../../jobs/time/time-range.ts';
import type { Attempt } from '../attempts.ts';
import { type Candidate, runChecks } from '../checks/run-checks.ts';
import type { BadFile } from '../sources/resolve.ts';
import type { Counts } from '../stages/balance.ts';
import type { Executed } from '../stages/execute.ts';
import { noticeFields } from '../stages/notices.ts';
import { receiptsOf } from '../stages/receipts.ts';
import { badFilesInRecord, badFilesOf } from '../targets/bad-files.ts';
import { refuseEmptyExport } from '../targets/empty-export.ts';
import { loadedBy, nextBatches } from '../targets/loaded-files.ts';
import { modeOf } from '../targets/prepare.ts';
import type { Prepared, Selected } from '../targets/target.ts';
import { nextVersion } from './next-version.ts';
import type { Reviewed } from './review-target.ts';
import type { StoredPlans } from './stored-plans.ts';

// The two ways in which a run into a dataset succeeds: with a new version, or without one.

/** What is published: a job's rows, or the bad rows that it has set aside. */
export interface Payload {
  select(attempt: Attempt): Promise<Selected>;
  beforeCommit?(prepared: Prepared, read: FilesRead, attempt: Pick<Attempt, 'number' | 'folder'>): Promise<News>;
}

type FilesRead = Pick<Executed, 'results' | 'reusedFiles'>;

/** An attempt of a run that publishes. */
export interface Publishing {
  run: string;
  plans: StoredPlans;
  payload: Payload;
  attempt: Attempt;
  now(): number;
}

/** What a run has to report. */
interface Findings {
  counts: Partial<Outcome>;
  checks: CheckResult[];
  news: News;
  notices: Diagnostic[];
}

/** Checks the rows that were written, and commits them as the next version unless that would equal the last. */
export async function publish(
  reviewed: Reviewed,
  { executed, counts, notices }: Pick<Findings, 'notices'> & { executed: Executed; counts: Counts },
  publishing: Publishing,
): Promise<Ending> {
  const { run, attempt, now } = publishing;
  const { job, base, late } = reviewed;
  const checks = await check(reviewed, { ...executed, counts }, attempt);
  refuseEmptyExport(job, counts, (base?.rows ?? 0) - sum(executed.made, ({ part }) => part.rows));

  attempt.progress.stage('publish');
  const news = await beforeCommit(reviewed, executed, publishing);
  const findings = { counts, checks, news, notices };
  const createdAt = iso(now());
  const next = nextBatches(reviewed, executed, { run: ownerOf(run), at: createdAt }, attempt.catalog);
  const { loaded, newRows } = loadedBy(next, executed, base, counts);
  const publication = {
    run,
    plan: attempt.number,
    createdAt,
    made: executed.made,
    batches: next.batches,
    outcome: { ...outcomeOf(reviewed, findings, attempt), loaded, news: { ...news, rows: newRows } },
    fingerprint: reviewed.fingerprint,
    checked: late?.checked ?? [],
    times: late?.times.recordedAfter(executed),
  };
  const version = nextVersion(reviewed, publication, attempt.catalog);
  attempt.signal.throwIfAborted();
  if (!version) return endWithoutVersion(reviewed, findings, publishing);
  const state = await commit(attempt.catalog, job.target.dataset, version);
  if ('open' in state) throw overtaken(job.target.dataset);
  return state;
}

/** Ends a run that has no file to read. The dataset must still pass its checks, which may have changed. */
export async function endIdle(reviewed: Reviewed, publishing: Publishing): Promise<Ending> {
  const { job, plan, batching, notices } = reviewed;
  const checks = await check(reviewed, { ...asItIs(reviewed), counts: undefined }, publishing.attempt);
  const news = await recordBadFiles(reviewed, publishing);
  const counts = { rows: 0, merged: modeOf(job).combine && NOTHING_MERGED, sources: receiptsOf(plan, []) };
  return endWithoutVersion(reviewed, { counts, checks, news, notices }, publishing, batching.idle);
}

/** Ends a run that would only write its target's last version again. It reports that version's counts. */
export async function endAsLastTime(reviewed: Reviewed, base: Version, publishing: Publishing): Promise<Ending> {
  const checks = await check(reviewed, { ...asItIs(reviewed), counts: base.outcome }, publishing.attempt);
  const news = await recordBadFiles(reviewed, publishing);
  const total = base.parts.length;
  const counts = { ...base.outcome, partitions: { total, done: total, reused: total, spliced: 0 } };
  return endWithoutVersion(reviewed, { counts, checks, news, notices: reviewed.notices }, publishing);
}

const asItIs = ({ base }: Prepared): Pick<Executed, 'made' | 'results'> => ({
  made: base?.parts.map((part) => ({ part, action: 'keep' })) ?? [],
  results: [],
});

function check({ job, base, plan }: Prepared, rows: Omit<Candidate, 'plan'>, attempt: Attempt): Promise<CheckResult[]> {
  const target = base && { dataset: job.target.dataset, version: base };
  return runChecks(job.checks, { ...rows, plan, target }, attempt);
}

async function beforeCommit(
  prepared: Prepared,
  read: FilesRead,
  { plans, payload, attempt }: Publishing,
): Promise<News> {
  await plans.beforeWriting();
  return (await payload.beforeCommit?.(prepared, read, attempt)) ?? NO_NEWS;
}

/** For a run that reads nothing, because all that is new to it is set aside. */
async function recordBadFiles(prepared: Prepared, publishing: Publishing): Promise<News> {
  // An earlier attempt may have recorded one, and the run still has to tell of it.
  const isOurs = ({ isNew, recordedBy }: BadFile) => isNew || recordedBy === publishing.run;
  if (!badFilesOf(prepared.sources).some(isOurs)) return NO_NEWS;
  const reusedFiles = new Set(prepared.sources.flatMap(({ files }) => files.map(({ location }) => location)));
  return beforeCommit(prepared, { results: [], reusedFiles }, publishing);
}

async function endWithoutVersion(
  prepared: Prepared,
  findings: Findings,
  { plans, attempt }: Publishing,
  why?: string,
): Promise<Ending> {
  const { job, base } = prepared;
  if (base) await removeExpiredParts(attempt.catalog, job.target.dataset, base);
  const words = why ?? `Nothing has changed since version ${base?.number}, so no new version is written.`;
  const notices = [diagnostic('nothing_new', words), ...findings.notices];
  return plans.end({ outcome: outcomeOf(prepared, { ...findings, notices }, attempt) });
}

function outcomeOf({ job, base, sources }: Prepared, findings: Findings, { catalog }: Attempt): Outcome {
  return {
    ...NO_OUTCOME,
    ...findings.counts,
    location: `${catalog.layout.dataset(job.target.dataset)}/`,
    version: base?.number ?? null,
    checks: findings.checks,
    loaded: { count: 0, files: [] },
    news: findings.news,
    badFiles: badFilesInRecord(sources),
    ...noticeFields(findings.notices),
  };
}
