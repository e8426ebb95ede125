import type { Attempt } from './attempts.ts';
import type { Plan, PlanRequest } from './planning/plan.ts';
import { makePlan } from './planning/plan.ts';
import { withSourcesNamed } from './sources/name-source.ts';
import { unitsInOrder } from './stages/already-sorted.ts';
import type { Executed, Writing } from './stages/execute.ts';
import { execute } from './stages/execute.ts';
import type { StagesRequest } from './stages/stages.ts';
import { stagesOf } from './stages/stages.ts';

/** Where a union's rows go: a dataset, a file, a preview, or only a report of its plan. One serves one attempt. */
export interface Destination<Result> {
  /** Finds the files to read, and what is already there. */
  select(): Promise<PlanRequest>;
  /** Says which parts to keep, rewrite and add; or gives the result, if nothing has to be computed. */
  arrange(plan: Plan): Promise<Arrangement | { result: Result }>;
  /** Accounts for the rows, and hands them over. */
  deliver(plan: Plan, executed: Executed): Promise<Result>;
}

export type Arrangement = StagesRequest & Writing;

/** One attempt at a run. `attempts.ts` repeats it when a guess proves wrong, an input changes or the store fails. */
export async function runSteps<Result>(destination: Destination<Result>, attempt: Attempt): Promise<Result> {
  attempt.progress.stage('plan');
  const request = await destination.select();
  return carryOut(request, destination, attempt).catch((error) =>
    Promise.reject(withSourcesNamed(error, request.sources)),
  );
}

async function carryOut<Result>(
  request: PlanRequest,
  destination: Destination<Result>,
  attempt: Attempt,
): Promise<Result> {
  const plan = await makePlan(request, attempt);
  const arrangement = await destination.arrange(plan);
  if ('result' in arrangement) return arrangement.result;
  const stages = stagesOf(arrangement, await unitsInOrder(plan, arrangement, attempt.runStage));
  const executed = await execute(plan, stages, arrangement, attempt);
  return destination.deliver(plan, executed);
}
