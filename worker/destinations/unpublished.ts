import { toUnion, type Union } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { toTrigger } from '../../jobs/definition/trigger.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import { type Attempt, inAttempts, plansInMemory, type RunContext } from '../attempts.ts';
import type { PlanRequest } from '../planning/plan.ts';
import { runSteps, type Select } from '../run.ts';
import type { RunServices } from '../services.ts';
import { expandTables } from '../sources/expand-tables.ts';
import { resolve } from '../sources/resolve.ts';
import { withStableFiles } from '../sources/stable-files.ts';
import { Progress } from '../stages/progress.ts';
import { checkSomeFileIsLeft } from '../targets/bad-file-guards.ts';
import { withoutBadFiles } from '../targets/bad-files.ts';

/** The job's name in the errors dataset of a union that has no target. */
export const UNION_NAME = 'union';

interface UnionOptions {
  /** It will be written, and is therefore not read. */
  file?: string | undefined;
  labelFrom?: string | undefined;
  labels?: Map<string, string> | undefined;
  waitsForWriters?: boolean | undefined;
}

export type SelectedUnion = Pick<PlanRequest, 'union' | 'moment' | 'sources'>;

/** The files of a union that has no target. */
export async function selectUnion(
  given: Union,
  moment: Moment,
  attempt: Attempt,
  { file, labelFrom, labels, waitsForWriters }: UnionOptions = {},
): Promise<SelectedUnion> {
  const { catalog, roots, report, signal, progress } = attempt;
  const union = await expandTables(given, catalog, roots, report, file);
  const found = await resolve(union, catalog, { moment, roots, labelFrom, labels, writes: file ? [file] : [] }, report);
  const waiting = (reason: string | null) => progress.update({ reason });
  const stable = waitsForWriters
    ? await withStableFiles(catalog.store, found, { allFiles: false, signal, waiting })
    : found;
  const sources = await withoutBadFiles({ ...union, name: UNION_NAME }, stable, undefined, attempt);
  report.problems.push(...checkSomeFileIsLeft(sources));
  return { union, moment, sources };
}

export interface DryRunOptions {
  at: number;
  /** Up to this much CSV is read through, so that the types are certain. */
  surveyBytes: number;
  signal: AbortSignal;
  cause?: 'plan' | 'submission' | undefined;
}

/** Takes a destination that writes nothing through the steps of a run. */
export function dryRun<Result>(
  { union, inspections, signal }: Pick<RunContext<Result>, 'union' | 'inspections' | 'signal'>,
  services: RunServices,
  select: Select<Result>,
): Promise<Result> {
  const context = {
    origin: { run: 'plan', job: 'plan' },
    union,
    plans: plansInMemory<Result>(),
    inspections,
    progress: new Progress(services.now),
    signal,
    retries: 0,
  };
  return inAttempts(context, services, (attempt) => runSteps(select, attempt));
}

/** A definition that need not have a target. Its trigger says which window it would run for. */
export const triggeredUnionOf = (definition: Definition) => ({
  ...toUnion(definition),
  trigger: toTrigger(definition.schedule),
});
