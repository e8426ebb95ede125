import pLimit from 'p-limit';
import { digestOf } from '../../infra/catalog/digest.ts';
import { sameSelection, selectionOfBatch, selectsAlike } from '../../infra/catalog/selections.ts';
import { isRemote, nameOf } from '../../infra/store/location.ts';
import type { Job } from '../../jobs/definition/job.ts';
import { batchKindOf, REPEATS_ROWS } from '../../jobs/definition/job-rules.ts';
import { diagnostic, once, say, setting } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Batch } from '../../jobs/records/version.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import { appendFiles } from './append-files.ts';
import { appendWindow } from './append-window.ts';
import { digestContent } from './content-digest.ts';
import { earlierParts } from './earlier-parts.ts';
import { recordsOf } from './input-records.ts';
import { checkAppendToMerged } from './merge-key.ts';
import { isOnlyCompacted } from './table-changes.ts';
import type { WriteMode } from './target.ts';
import { type Batching, type BatchRequest, isDryRun, notByFile } from './target.ts';

/** The target's parts stay, unless they lose rows or no longer fit. The job's rows follow them. */
export const append: WriteMode = {
  chooseBatches,
  chooseParts: (prepared, units) => [...earlierParts(prepared), { action: 'add', units }],
};

/** Keeps the target's batches, and adds those that it lacks: a window, files, or a whole result. */
async function chooseBatches(request: BatchRequest): Promise<Batching> {
  const { job, sources, permissions } = request;
  const readsPublished = sources.some(({ files }) => files.some((file) => file.published));
  const kind = batchKindOf(job, readsPublished);
  if (kind !== 'file' && permissions.reload !== undefined) throw notByFile(job.name);
  checkAppendToMerged(request);
  if (kind !== 'result') checkKind(request, kind);
  if (kind === 'window') return appendWindow(request);
  if (kind === 'result') return appendResult(request);
  noticeOtherJob(request);
  return appendFiles(request);
}

/** The batches of other jobs that were made from files which this run reads. */
function batchesFromSameFiles(request: BatchRequest): Batch[] {
  const names = new Set(recordsOf(request).map(({ file }) => file));
  const others = request.base?.batches.filter((batch) => batch.job !== request.job.name) ?? [];
  return others.filter((batch) => batch.inputs.some(({ file }) => names.has(file)));
}

/** Neither a window nor a file says which rows of the other it holds. */
function checkKind(request: BatchRequest, kind: 'file' | 'window'): void {
  const { job, base, selection } = request;
  if (!base) return;
  const earlier = kind === 'file' ? 'window' : 'file';
  const own = base.batches.filter((batch) => batch.job === job.name);
  const alike = (kind === 'file' && own.length === 0 ? batchesFromSameFiles(request) : []).filter((batch) =>
    selectsAlike(selectionOfBatch(base, batch) ?? selection, selection),
  );
  const clash = [...own, ...alike].find((batch) => batch.kind === earlier);
  if (!clash) return;
  throw new UnionyardError(
    'refused',
    diagnostic(
      'append_kind_changed',
      say`${clash.job} has appended to ${job.target.dataset} by ${earlier}, and this run would append by ${kind}, which could add the same rows again. Choose a new target, or run it once with ${once(setting('target.mode', 'replace'))}.`,
      { fix: setting('target.dataset') },
    ),
  );
}

function noticeOtherJob(request: BatchRequest): void {
  const { job, base, report } = request;
  const [other] = base?.batches.some((batch) => batch.job === job.name) ? [] : batchesFromSameFiles(request);
  if (!other) return;
  report.notices.push(
    diagnostic(
      'same_files_other_job',
      `The job ${other.job} has appended from the same files to ${job.target.dataset}. ${job.name} selects other rows or columns of them, so it counts as another job, and adds its own.`,
    ),
  );
}

async function appendResult(request: BatchRequest): Promise<Batching> {
  const { job, base, sources, moment, catalog, cause, selection } = request;
  const merges = job.target.mode === 'merge';
  if (job.trigger !== undefined && !merges)
    throw new UnionyardError('refused', diagnostic('repeats_rows', REPEATS_ROWS));
  const kept = base?.batches ?? [];
  const results = kept.filter((batch) => batch.kind === 'result');
  const files = sources.flatMap((source) => source.files);
  const digests = await pLimit(8).map(files, async (file) => {
    if (file.published || file.table) return nameOf(file.location);
    return isDryRun(cause) && results.length === 0 ? file.stamp : (await digestContent(catalog.store, file)).digest;
  });
  const isRolling = sources.some(({ definition: { time } }) => time?.last && time.column);
  const time = isRolling && moment.scheduledAt;
  const key = digestOf(['result', selection, time, digests]);
  const keysOf = (batch: Batch) => [key, releasedKey(job, batch.job, time, files, digests)];
  // To a merge, a result that comes again after another one is a newer delivery.
  const known = merges ? results.filter((batch) => batch.job === job.name).slice(-1) : results;
  const last = results.findLast((batch) => batch.selection && sameSelection(batch.selection, selection));
  const isRepeat = !isRolling && last !== undefined && (await isOnlyCompacted(request, last));
  if (isRepeat || known.some((batch) => keysOf(batch).includes(batch.key))) {
    return {
      kept,
      added: [],
      idle: `This result is already in ${job.target.dataset}, so it is not ${merges ? 'merged' : 'appended'} again.`,
    };
  }
  noticeOtherJob(request);
  const batch: Batch = { key, job: job.name, kind: 'result', selection, inputs: recordsOf(request) };
  return { kept: kept.filter((each) => each.key !== key), added: [batch] };
}

/** The key that release 0.1.0 gave a result: of the job's name and whole definition, with ETags for digests. */
function releasedKey(job: Job, name: string, time: string | false, files: ResolvedFile[], digests: string[]): string {
  const { target, parallelism, cores, timeout, retries, checks, ...definition } = job;
  const tags = files.map((file, at) => (isRemote(file.location) && !file.published ? file.stamp : digests[at]));
  return digestOf([name, 'result', digestOf([{ ...definition, name }, time, tags])]);
}
