import type { Ending } from '../../infra/catalog/decisions.ts';
import { noteErrorsDataset } from '../../infra/catalog/errors-datasets.ts';
import { checkPartsAreThere } from '../../infra/catalog/lost-parts.ts';
import { newRejectsRun, ownerOf } from '../../infra/catalog/sweep-store.ts';
import { diagnostic, say, setting } from '../../jobs/diagnostics.ts';
import { explain, fromFailure, UnionyardError } from '../../jobs/errors.ts';
import { isPublishing, type News, NO_NEWS } from '../../jobs/records/run-record.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import { inAttempts } from '../attempts.ts';
import { Inspections } from '../planning/inspections.ts';
import { runSteps } from '../run.ts';
import type { RunServices } from '../services.ts';
import { Progress } from '../stages/progress.ts';
import { writeBadFileRows } from '../targets/bad-file-rows.ts';
import { badFilesOf } from '../targets/bad-files.ts';
import { newsIn } from '../targets/new-rejects.ts';
import { type JobRequest, selectInputs } from '../targets/prepare.ts';
import type { RejectsFound } from '../targets/reject-batches.ts';
import { type Rejecting, rejectsFound, selectRejects } from '../targets/rejects.ts';
import { datasetDestination } from './dataset.ts';
import type { Payload } from './dataset-ending.ts';
import { StoredPlans } from './stored-plans.ts';

export interface RunControl {
  id: string;
  /** Its reason, an error, is how the run ends. With `handed_over` the run is left as it is, for another process. */
  signal: AbortSignal;
  deadline: number;
  progress: Progress;
  /** Another process may have begun the run, so the store is asked where it stands. */
  resumable: boolean;
  /** How often to wait and try again when S3 or a disk fails. */
  retries: number;
  retrying?: ((why: string) => void) | undefined;
}

export interface RunRequest extends JobRequest, RunControl {
  /** Called before the commit is decided. It may throw, to prevent it. */
  beforeCommit?: (() => Promise<void>) | undefined;
}

/** `setTimeout` fires at once for a longer delay. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** Runs a job to its end, which it returns. It throws only when it cannot tell or record how the run ended. */
export async function run(request: RunRequest, services: RunServices): Promise<Ending> {
  const { job, deadline } = request;
  const { catalog, now } = services;
  const limit = new AbortController();
  const timedOut = new UnionyardError(
    'timed_out',
    diagnostic(
      'timed_out',
      say`The run passed its time limit of ${job.timeout}, and nothing was published. Raise ${setting('timeout')} if it needs longer.`,
    ),
  );
  const timer = setTimeout(() => limit.abort(timedOut), Math.min(LONGEST_TIMER, deadline - now()));
  const control = { ...request, signal: AbortSignal.any([request.signal, limit.signal]) };
  const payload: Payload = {
    select: (attempt) => selectInputs(request, attempt),
    async beforeCommit(prepared, executed, { folder }) {
      await request.beforeCommit?.();
      const origin = { run: request.id, job: job.name };
      const badFiles = await writeBadFileRows(badFilesOf(prepared.sources), origin, folder, catalog);
      const { target, errorsInto } = job;
      if (errorsInto && badFiles.length > 0) await noteErrorsDataset(catalog, target.dataset, errorsInto);
      return appendRejects(
        { ...control, id: newRejectsRun(request.id), resumable: false },
        prepared.job,
        request.moment,
        { ...rejectsFound(prepared, executed), badFiles },
        services,
      );
    },
  };
  const inspections = new Inspections(services, catalog.layout.inspections(job.target.dataset));
  return runToEnd(control, job, job.target.dataset, payload, inspections, services).finally(() => clearTimeout(timer));
}

/** Bad rows are committed before the rows that they were taken out of, so that a crash in between loses none. */
export async function appendRejects(
  control: Omit<RunControl, 'progress'>,
  union: Rejecting,
  moment: Moment,
  found: RejectsFound,
  services: RunServices,
): Promise<News> {
  const { id, signal, deadline, resumable, retries } = control;
  if (!union.errorsInto) return NO_NEWS;
  const own = { id, signal, deadline, resumable, retries, progress: new Progress(services.now) };
  const run = ownerOf(id);
  const first = await selectRejects(union, moment, { ...found, run }, services.catalog);
  const { base, batching } = first;
  if (batching.added.length === 0 && batching.kept.length === (base?.batches.length ?? 0)) return newsIn(base, run);
  // Selecting reads the input files for their digests, so only a later attempt does it again.
  const unused = [first];
  const select = async () => {
    const selected = unused.pop() ?? (await selectRejects(union, moment, { ...found, run }, services.catalog));
    if (selected.base) await checkPartsAreThere(services.catalog, selected.job.target.dataset, selected.base);
    return selected;
  };
  const ending = await runToEnd(own, union, union.errorsInto, { select }, new Inspections(services), services);
  if ('error' in ending) throw fromFailure(ending.error);
  return newsIn(await services.catalog.current(union.errorsInto), run);
}

/** Makes attempts until one commits or the run has to end, and leaves nothing of the run in the store. */
async function runToEnd(
  control: RunControl,
  union: Rejecting,
  dataset: string,
  payload: Payload,
  inspections: Inspections,
  services: RunServices,
): Promise<Ending> {
  const { id, progress } = control;
  const plans = new StoredPlans(services.catalog, dataset, control);
  const context = {
    ...control,
    origin: { run: id, job: union.name },
    union,
    plans,
    inspections,
  };
  try {
    const ending = await inAttempts(context, services, (attempt) =>
      runSteps(() => datasetDestination({ run: id, plans, payload, attempt, now: services.now }), attempt),
    );
    if ('outcome' in ending) await inspections.save().catch(() => {});
    await plans.tidy();
    return ending;
  } catch (cause) {
    const error = explain(cause);
    if (error.code === 'handed_over') throw error;
    return await endFailed(plans, progress, error);
  } finally {
    progress.close();
  }
}

/** A run that never came to publish has failed even if the store cannot be told; the sweep tidies up after it. */
async function endFailed(plans: StoredPlans, progress: Progress, error: UnionyardError): Promise<Ending> {
  const ending = { error: error.toJSON() };
  try {
    return await plans.end(ending);
  } catch (cause) {
    if (!isPublishing(progress.snapshot)) return ending;
    throw new UnionyardError(
      'unavailable',
      `${explain(cause).message} The run was publishing, so the dataset is at either its last version or the new one, whole; "unionyard datasets versions" tells which.`,
      { cause },
    );
  }
}
