import pLimit from 'p-limit';
import { digestOf } from '../../infra/catalog/digest.ts';
import { sameSelection } from '../../infra/catalog/selections.ts';
import { absolute, isRemote } from '../../infra/store/location.ts';
import { diagnostic, mention, permit, say, setting } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Batch, InputRecord, Version } from '../../jobs/records/version.ts';
import { listed } from '../../jobs/wording.ts';
import { recognise } from './deliveries.ts';
import { filledBatches, goneInputs, goneNotice, presentFiles, recordsOf } from './input-records.ts';
import { planFingerprint, withReuse } from './reused-parts.ts';
import {
  type Batching,
  type BatchRequest,
  isDryRun,
  notByFile,
  refuseUnlessSubmitted,
  type WriteMode,
} from './target.ts';

/** The result becomes the whole dataset. A part whose inputs have not changed is used again. */
export const replace: WriteMode = {
  chooseBatches,
  chooseParts: ({ job, base, plan }, units, intact) =>
    withReuse(plan, job, units, base?.job === job.name ? intact : []),
  fingerprint: ({ plan, job, moment }) => planFingerprint(plan, job, moment),
};

/** One batch takes the place of all, unless that would discard data unasked. */
async function chooseBatches(request: BatchRequest): Promise<Batching> {
  const { job, base, moment, selection, permissions, report } = request;
  if (permissions.reload !== undefined) throw notByFile(job.name);
  if (base) {
    checkMode(request, base);
    checkOtherJobs(request, base);
    checkOrder(request, base);
    await checkAppendedFiles(request, base);
    const own = base.batches.filter((batch) => batch.job === job.name && batch.kind === 'replace' && !batch.window);
    report.notices.push(
      ...goneNotice(goneInputs(request, own), 'that the last version was made from', 'rows are left out'),
    );
  }
  const batch: Batch = {
    key: digestOf([job.name, 'replace', '']),
    job: job.name,
    kind: 'replace',
    window: moment.window ?? undefined,
    recurring: job.trigger === undefined ? undefined : true,
    selection,
    inputs: recordsOf(request),
  };
  return { kept: [], added: [batch] };
}

function checkMode({ job }: BatchRequest, base: Version): void {
  const other = base.batches.find((batch) => batch.job !== job.name);
  if (job.target.mode !== undefined || (!other && base.batches.every((batch) => batch.kind === 'replace'))) return;
  const held = other ? `the rows of another job, ${other.job}` : 'appended batches';
  throw new UnionyardError(
    'refused',
    diagnostic(
      'mode_needed',
      say`${job.target.dataset} holds ${held}. Say in the target what should happen to them: ${setting('target.mode', 'replace')} discards them, ${setting('target.mode', 'append')} keeps them.`,
    ),
  );
}

/** Nobody looks at a recurring job's runs, so it must not discard what another job goes on publishing. */
function checkOtherJobs(request: BatchRequest, base: Version): void {
  const { job, selection, permissions } = request;
  if (job.trigger === undefined || permissions.force) return;
  const isRival = (batch: Batch) =>
    batch.kind !== 'replace' || (batch.recurring && !(batch.selection && sameSelection(batch.selection, selection)));
  const rival = base.batches.find((batch) => batch.job !== job.name && isRival(batch));
  if (!rival) return;
  const danger = diagnostic(
    'rival_job',
    say`${job.target.dataset} holds rows that the job ${rival.job} has ${rival.kind === 'replace' ? 'published on its schedule' : 'appended'}, which every run of ${job.name} would discard. Give each job a target of its own, or let both append. To discard them once, run it with ${permit('force')}.`,
    { fix: setting('target.dataset') },
  );
  refuseUnlessSubmitted(request, danger);
}

function checkOrder({ job, moment, permissions, cause }: BatchRequest, base: Version): void {
  const mayGoBack = permissions.force || cause === 'local' || isDryRun(cause);
  if (mayGoBack || base.job !== job.name || base.scheduledAt <= moment.scheduledAt) return;
  throw new UnionyardError(
    'superseded',
    diagnostic(
      'later_result_held',
      say`${job.target.dataset} already holds the result for ${base.scheduledAt}, which is later than ${moment.scheduledAt}. To put the older one in its place, ask with ${permit('force')}.`,
    ),
  );
}

/** Appended rows outlive their files, so the dataset may be the only place that still has them. */
async function checkAppendedFiles(request: BatchRequest, base: Version): Promise<void> {
  const { job, permissions, report } = request;
  if (base.batches.every((batch) => batch.kind === 'replace')) return;
  const filled = filledBatches(base);
  const holding = base.batches.filter((batch) => filled.has(batch.key));
  const gone = listed((await lostInputs(request, holding)).map(({ file }) => file));
  if (!gone) return;
  const danger = diagnostic(
    'appended_files_gone',
    say`${job.target.dataset} holds appended rows of files that are gone (${gone}), so ${mention('target.mode', 'replace')} would lose them. Put the files back, or ask with ${permit('allowMissing')}.`,
  );
  if (permissions.allowMissing)
    report.notices.push(diagnostic('replaced_without_files', `The dataset is replaced without the rows of ${gone}.`));
  else refuseUnlessSubmitted(request, danger);
}

async function lostInputs(request: BatchRequest, batches: Batch[]): Promise<InputRecord[]> {
  const { catalog, sources } = request;
  const exists = async ({ file }: InputRecord) =>
    (await catalog.store.stat(absolute(file, file.startsWith('/') ? '/' : catalog.layout.root))) ??
    (file.startsWith('/') || isRemote(file) ? undefined : await catalog.current(file));
  const absent = goneInputs(request, batches);
  const found = await pLimit(16).map(absent, exists);
  // A later delivery may have taken a file's name.
  const overwritten = batches.flatMap((batch) => batch.inputs).filter((input) => input.gone);
  const candidates = new Set([...absent.filter((_, at) => !found[at]), ...overwritten]);
  if (candidates.size === 0) return [];

  const files = presentFiles(sources).filter((file) => !file.published);
  for (const delivery of await recognise(files, batches, catalog, false)) {
    if (delivery.kind !== 'new' && delivery.kind !== 'changed') candidates.delete(delivery.held.input);
  }
  return [...candidates];
}
