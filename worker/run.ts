import type { Attempt } from './attempts.ts';
import { makePlan, type Plan, type PlanRequest } from './planning/plan.ts';
import { withSourcesNamed } from './sources/name-source.ts';
import { unitsInOrder } from './stages/already-sorted.ts';
import { type Executed, execute, type Writing } from './stages/execute.ts';
import { type StagesRequest, stagesOf } from './stages/stages.ts';

/** Where a union's rows go: a dataset, a file, a preview, or only a report of its plan. One serves one attempt. */
export interface Destination<Result> {
  /** The files to read, and what is already there. */
  request: PlanRequest;
  /** Says which parts to keep, rewrite and add; or gives the result, if nothing has to be computed. */
  arrange(plan: Plan): Promise<Arrangement<Result> | { result: Result }>;
}

export interface Arrangement<Result> extends StagesRequest, Writing {
  /** Accounts for the rows, and hands them over. */
  deliver(executed: Executed): Promise<Result>;
}

/** Finds the files for an attempt, and gives the destination of their rows. */
export type Select<Result> = (attempt: Attempt) => Promise<Destination<Result>>;

/** One attempt at a run. `attempts.ts` repeats it when a guess proves wrong, an input changes or the store fails. */
export async function runSteps<Result>(select: Select<Result>, attempt: Attempt): Promise<Result> {
  attempt.progress.stage('plan');
  const destination = await select(attempt);
  try {
    const plan = await makePlan(destination.request, attempt);
    const arrangement = await destination.arrange(plan);
    if ('result' in arrangement) return arrangement.result;
    const stages = stagesOf(arrangement, await unitsInOrder(plan, arrangement, attempt.runStage));
    const executed = await execute(plan, stages, arrangement, attempt);
    return await arrangement.deliver(executed);
  } catch (error) {
    throw withSourcesNamed(error, destination.request.sources);
  }
}
