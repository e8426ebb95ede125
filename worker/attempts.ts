import { setTimeout as sleep } from 'node:timers/promises';
import {
  abandon,
  type Ending,
  end,
  removeRunFolder,
  type Standing,
  standingOf,
  takeLease,
} from '../infra/catalog/decisions.ts';
import { explain, hasCode, UnionyardError } from '../jobs/errors.ts';
import type { Guess } from '../jobs/guesses.ts';
import { surpriseIn } from '../jobs/guesses.ts';
import { isPublishing, type Outcome } from '../jobs/records/run-record.ts';
import { durationInWords } from '../jobs/wording.ts';
import type { Progress } from './execution/progress.ts';
import { Inspections } from './planning/inspections.ts';
import type { JobRequest } from './planning/prepare.ts';
import type { RunServices } from './services.ts';

export interface RunRequest extends JobRequest {
  id: string;
  /** Its reason, an error, is how the run ends. With `handed_over` the run is left as it is, for another process. */
  signal: AbortSignal;
  deadline: number;
  progress: Progress;
  /** Another process may have begun the run, so the store is asked where it stands. */
  resumable: boolean;
  /** How often to wait and try again when S3 or a disk fails. */
  retries: number;
  /** Called before the commit is decided. It may throw, to prevent it. */
  beforeCommit?: (() => Promise<void>) | undefined;
  retrying?: ((why: string) => void) | undefined;
}

export interface Attempt {
  plan: number;
  wrong: Guess[];
  inspections: Inspections;
  signal: AbortSignal;
  prepare(): Promise<void>;
}

/** How often a run starts over at once: when an input changes under it, and when another run takes its version. */
const MOST_RESTARTS = { input_changed: 5, overtaken: 100 };
const SURPRISES: Record<Guess, string> = {
  sample: "A value does not fit the type that its column's first rows showed, so the types are settled again.",
  types: 'A second value does not fit its type, so every value is looked at first.',
  cuts: 'A file was cut inside a quoted cell, so it is read through to find where its rows start.',
  splice: 'The files cannot be copied as they are.',
};
const LONGEST_TIMER = 2 ** 31 - 1;

/** Makes plan after plan until one commits or the run has to end, and leaves nothing of the run in the store. */
export async function withAttempts(
  request: RunRequest,
  { catalog, now }: RunServices,
  attempt: (attempt: Attempt) => Promise<Standing | { unchanged: Outcome }>,
): Promise<Ending> {
  const { id, job, progress } = request;
  const limit = new AbortController();
  const timedOut = new UnionyardError(
    'timed_out',
    `The run passed its time limit of ${job.timeout}, and nothing was published. Raise "timeout" if it needs longer.`,
  );
  const timer = setTimeout(() => limit.abort(timedOut), Math.min(LONGEST_TIMER, request.deadline - now()));
  const signal = AbortSignal.any([request.signal, limit.signal]);
  const inspections = new Inspections(
    catalog.store,
    request.given ? undefined : catalog.layout.inspections(job.target.dataset),
  );
  let leased: Promise<void> | undefined;
  let touched = request.resumable;
  const prepare = () => {
    touched = true;
    leased ??= takeLease(catalog, id, request.deadline);
    return leased;
  };

  const faults = { input_changed: 0, overtaken: 0, unavailable: 0 };
  const recover = async (error: UnionyardError) => {
    if (!hasCode(error, 'input_changed', 'overtaken', 'unavailable')) throw error;
    const code = error.code as keyof typeof faults;
    if (++faults[code] > (code === 'unavailable' ? request.retries : MOST_RESTARTS[code])) throw error;
    const pause =
      (code === 'unavailable' ? Math.min(300_000, 500 * 4 ** faults[code]) : 50 * Math.min(20, faults[code])) *
      (0.75 + Math.random() / 2);
    request.retrying?.(error.message);
    progress.update({ reason: `Trying again in ${durationInWords(pause)}: ${error.message}` });
    await sleep(pause, undefined, { signal }).catch(() => {});
    progress.update({ reason: null });
    leased = undefined;
  };

  let ending: Ending | undefined;
  let failed: { plan: number; wrong: Guess | undefined } | undefined;
  try {
    while (!ending) {
      let open: Extract<Standing, { open: number }> | undefined;
      try {
        signal.throwIfAborted();
        const standing = !touched
          ? { open: 0, wrong: [] }
          : await (failed ? abandon(catalog, id, failed.plan, failed.wrong) : standingOf(catalog, id));
        open = 'open' in standing ? standing : undefined;
        const result = open
          ? await attempt({ plan: open.open, wrong: open.wrong, inspections, signal, prepare })
          : standing;
        if ('open' in result)
          throw new UnionyardError('overtaken', `Other runs keep publishing ${job.target.dataset} first.`);
        if ('outcome' in result) await inspections.save().catch(() => {});
        if ('unchanged' in result)
          ending = touched ? await end(catalog, id, { outcome: result.unchanged }) : { outcome: result.unchanged };
        else
          ending = await removeRunFolder(catalog, id).then(
            () => result,
            () => result,
          );
      } catch (cause) {
        const error = explain(signal.aborted ? signal.reason : cause);
        const surprise = surpriseIn(error);
        const wrong = surprise && inspections.learn(surprise, open?.wrong ?? []);
        if (wrong && open?.wrong.includes(wrong))
          throw new UnionyardError('internal', `A guess about ${wrong} failed although none was made.`);
        if (open) failed = { plan: open.open, wrong };
        if (wrong) request.retrying?.(SURPRISES[wrong]);
        else await recover(error);
      }
    }
    return ending;
  } catch (cause) {
    const error = explain(cause);
    if (error.code === 'handed_over') throw error;
    return touched ? await endFailed(request, catalog, error) : { error: error.toJSON() };
  } finally {
    clearTimeout(timer);
    progress.close();
  }
}

/** A run that never came to publish has failed even if the store cannot be told; the sweep tidies up after it. */
async function endFailed(
  { id, progress }: RunRequest,
  catalog: RunServices['catalog'],
  error: UnionyardError,
): Promise<Ending> {
  const ending = { error: error.toJSON() };
  try {
    return await end(catalog, id, ending);
  } catch (cause) {
    if (!isPublishing(progress.snapshot)) return ending;
    throw new UnionyardError(
      'unavailable',
      `${explain(cause).message} The run was publishing, so the dataset is at either its last version or the new one, whole; "unionyard datasets versions" tells which.`,
      { cause },
    );
  }
}
