import type { Union } from '../../jobs/definition/job.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import type { Attempt } from '../attempts.ts';
import { inAttempts, plansInMemory } from '../attempts.ts';
import { Inspections } from '../planning/inspections.ts';
import type { PlanRequest } from '../planning/plan.ts';
import type { Destination } from '../run.ts';
import { runSteps } from '../run.ts';
import type { RunServices } from '../services.ts';
import { expandTables } from '../sources/expand-tables.ts';
import { resolve } from '../sources/resolve.ts';
import { Progress } from '../stages/progress.ts';

/** The files of a union that has no target. `file` will be written, and is therefore not read. */
export async function selectUnion(
  given: Union,
  moment: Moment,
  { catalog, roots, report }: Attempt,
  { file, labelFrom }: { file?: string | undefined; labelFrom?: string | undefined } = {},
): Promise<Pick<PlanRequest, 'union' | 'moment' | 'sources'>> {
  const union = await expandTables(given, catalog, roots, report, file);
  const sources = await resolve(union, catalog, { moment, roots, labelFrom, writes: file ? [file] : [] }, report);
  return { union, moment, sources };
}

export interface LookOptions {
  at: number;
  /** Up to this much CSV is read through, so that the types are certain. */
  surveyBytes: number;
  signal: AbortSignal;
  cause?: 'plan' | 'submission' | undefined;
}

/** Takes a destination that writes nothing through the steps of a run. */
export function look<Result>(
  budget: Union,
  services: RunServices,
  { signal, inspections = new Inspections(services.catalog.store) }: { signal: AbortSignal; inspections?: Inspections },
  destinationOf: (attempt: Attempt) => Destination<Result>,
): Promise<Result> {
  const course = {
    origin: { run: 'plan', job: 'plan' },
    budget,
    plans: plansInMemory<Result>(),
    inspections,
    progress: new Progress(services.now),
    signal,
    retries: 0,
  };
  return inAttempts(course, services, (attempt) => runSteps(destinationOf(attempt), attempt));
}
