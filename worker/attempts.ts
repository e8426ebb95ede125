import { mkdir } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Union } from '../jobs/definition/job.ts';
import { type ErrorCode, explain, UnionyardError } from '../jobs/errors.ts';
import { fileFaultIn } from '../jobs/file-findings.ts';
import { type Guess, type Surprise, surpriseIn } from '../jobs/guesses.ts';
import { durationInWords } from '../jobs/wording.ts';
import type { Inspections } from './planning/inspections.ts';
import type { PlanServices } from './planning/plan.ts';
import type { RunServices } from './services.ts';
import type { Progress } from './stages/progress.ts';
import { stageRunner } from './stages/run-stage.ts';
import type { Task } from './tasks/task.ts';

/** A plan that may still be carried out, and the guesses of earlier plans that were wrong. */
export interface OpenPlan {
  open: number;
  wrong: Guess[];
}

/** Keeps track of a run's plans: in the store for a run that publishes, and otherwise in memory. */
export interface Plans<Result> {
  current(): Promise<OpenPlan | { result: Result }>;
  /** Gives up one plan. The run may turn out to have ended meanwhile. */
  abandon(plan: number, wrong: Guess | undefined): Promise<OpenPlan | { result: Result }>;
  /** Where a plan's tasks leave their files. */
  folderOf(plan: number): string;
  /** Called before anything is written on a plan's behalf. */
  beforeWriting(plan: number): Promise<void>;
}

/** What stays the same over all attempts of a run. */
export interface RunContext<Result> {
  origin: Task['origin'];
  /** With `badFiles`, a file that fails is no reason to end the run. */
  union: Pick<Union, 'parallelism' | 'cores' | 'badFiles'>;
  plans: Plans<Result>;
  inspections: Inspections;
  progress: Progress;
  signal: AbortSignal;
  /** How often to wait and try again when S3 or a disk fails. */
  retries: number;
  retrying?: ((why: string) => void) | undefined;
}

/** What the steps of one attempt work with. */
export interface Attempt extends PlanServices {
  number: number;
  /** For the files that its tasks hand to each other. */
  folder: string;
  roots: string[] | undefined;
  progress: Progress;
}

type State<Result> =
  | { step: 'ask' }
  | { step: 'attempt'; plan: OpenPlan }
  | { step: 'abandon'; plan: number; wrong?: Guess | undefined }
  | { step: 'end'; result: Result };

/** How often a run starts over at once: when an input changes under it, and when another run takes its version. */
const MOST_RESTARTS: Partial<Record<ErrorCode, number>> = { input_changed: 5, overtaken: 100 };
const SURPRISES: Record<Guess, string> = {
  sample: "A value does not fit the type that its column's first rows showed, so the types are settled again.",
  types: 'A second value does not fit its type, so every value is looked at first.',
  cuts: 'A file was cut inside a quoted cell, so it is read through to find where its rows start.',
  splice: 'The files cannot be copied as they are.',
  files: 'A file cannot be read, so all new files are read through to find those to set aside.',
};

/** Makes plan after plan, until one gives a result or an error has to end the run. */
export async function inAttempts<Result>(
  context: RunContext<Result>,
  services: RunServices,
  steps: (attempt: Attempt) => Promise<Result>,
): Promise<Result> {
  const { plans, signal } = context;
  const stateAt = (found: OpenPlan | { result: Result }): State<Result> =>
    'result' in found ? { step: 'end', ...found } : { step: 'attempt', plan: found };
  const failures = new Map<ErrorCode, number>();
  let state: State<Result> = { step: 'ask' };
  while (state.step !== 'end') {
    try {
      signal.throwIfAborted();
      if (state.step === 'ask') state = stateAt(await plans.current());
      else if (state.step === 'abandon') state = stateAt(await plans.abandon(state.plan, state.wrong));
      else state = { step: 'end', result: await steps(attemptAt(state.plan, context, services)) };
    } catch (cause) {
      const error = signal.aborted ? signal.reason : cause;
      const plan: OpenPlan | undefined = state.step === 'attempt' ? state.plan : undefined;
      const wrong: Guess | undefined = plan && wrongGuessIn(error, plan, context);
      if (!wrong) await waitToRetry(error, failures, context);
      // Asking and abandoning are simply done again.
      if (plan) state = { step: 'abandon', plan: plan.open, wrong };
    }
  }
  return state.result;
}

function attemptAt(
  { open, wrong }: OpenPlan,
  context: RunContext<unknown>,
  { catalog, roots, leastBytes, dispatch, now }: RunServices,
): Attempt {
  const { plans, origin, inspections, progress, signal } = context;
  const folder = plans.folderOf(open);
  const beforeWriting = () => plans.beforeWriting(open);
  const runStage = stageRunner(context.union, {
    plan: open,
    folder,
    origin,
    dispatch,
    progress,
    now,
    signal,
    beforeWriting,
  });
  return {
    number: open,
    folder,
    wrong,
    catalog,
    roots,
    leastBytes,
    inspections,
    runStage,
    report: { notices: [], problems: [] },
    progress,
    signal,
  };
}

function wrongGuessIn(
  error: unknown,
  plan: OpenPlan,
  { inspections, union, retrying }: RunContext<unknown>,
): Guess | undefined {
  const mayBeBadFile = union.badFiles && !plan.wrong.includes('files') && fileFaultIn(error);
  const surprise: Surprise | undefined = mayBeBadFile ? { about: 'files' } : surpriseIn(error);
  if (!surprise) return undefined;
  const wrong = inspections.learn(surprise, plan.wrong);
  if (plan.wrong.includes(wrong))
    throw new UnionyardError('internal', `A guess about ${wrong} failed although none was made.`);
  retrying?.(SURPRISES[wrong]);
  return wrong;
}

/** Throws the error again, unless it is transient and has not come too often. */
async function waitToRetry(
  cause: unknown,
  failures: Map<ErrorCode, number>,
  { retries, retrying, progress, signal }: RunContext<unknown>,
): Promise<void> {
  const { code, message, handling } = explain(cause);
  const times = (failures.get(code) ?? 0) + 1;
  failures.set(code, times);
  const restarts = MOST_RESTARTS[code];
  if (!handling.retry || code === 'handed_over' || signal.aborted || times > (restarts ?? retries)) throw cause;
  const usual = restarts ? 50 * Math.min(20, times) : Math.min(300_000, 500 * 4 ** times);
  const pause = usual * (0.75 + Math.random() / 2);
  retrying?.(message);
  progress.update({ reason: `Trying again in ${durationInWords(pause)}: ${message}` });
  await sleep(pause, undefined, { signal }).catch(() => {});
  progress.update({ reason: null });
}

/** For a run that only this process knows of. Its tasks' files go into `folder`, if they write any. */
export function plansInMemory<Result>(folder?: string): Plans<Result> {
  const wrong: Guess[] = [];
  const folderOf = (plan: number) => (folder ? `${folder}/${plan}` : '');
  return {
    current: async () => ({ open: 0, wrong }),
    async abandon(plan, guess) {
      if (guess) wrong.push(guess);
      return { open: plan + 1, wrong };
    },
    folderOf,
    async beforeWriting(plan) {
      if (folder) await mkdir(folderOf(plan), { recursive: true });
    },
  };
}
