import { toOutput, type Union } from '../../jobs/definition/job.ts';
import { validJob } from '../../jobs/definition/job-rules.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { withSources } from '../../jobs/definition/query.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { momentAt } from '../../jobs/time/moment.ts';
import { failureOf } from '../checks/results.ts';
import { checkColumns } from '../checks/totals.ts';
import { Inspections } from '../planning/inspections.ts';
import type { Plan } from '../planning/plan.ts';
import type { RunServices } from '../services.ts';
import type { Report, ResolvedSource } from '../sources/resolve.ts';
import { allRowsOf, type Stages, type StagesRequest, stagesOf } from '../stages/stages.ts';
import { modeOf, planRequestOf, selectInputs, withPlan } from '../targets/prepare.ts';
import type { Cause, Prepared } from '../targets/target.ts';
import { type DryRunOptions, dryRun, selectUnion, triggeredUnionOf } from './unpublished.ts';

/** What planning has found, whether or not a run could go on. */
export interface Planned {
  union: Union;
  plan: Plan;
  report: Report;
  /** With the files that could not be read too, which the plan lacks. */
  resolved: ResolvedSource[];
  /** Absent while something stands in the plan's way. */
  stages: Stages | undefined;
}

/** Plans a job, or a union that has no target yet, as a run would. It writes nothing. */
export function planOnly(
  definition: Definition,
  services: RunServices,
  { at, surveyBytes, signal, cause = 'plan' }: DryRunOptions,
): Promise<Planned> {
  const { layout } = services.catalog;
  const { target = {} } = withSources(definition);
  const job = target.dataset === undefined ? undefined : validJob(definition);
  const given = job ?? triggeredUnionOf(definition);
  const moment = momentAt(given, at);
  const inspections = new Inspections(services, job && layout.inspections(job.target.dataset));

  return dryRun<Planned>({ union: given, inspections, signal }, services, async (attempt) => {
    const selected = job && (await selectInputs({ job, moment, cause, permissions: {} }, attempt));
    const request = selected
      ? planRequestOf(selected)
      : { ...(await selectUnion(given, moment, attempt)), output: toOutput(target) };
    const { union, sources: resolved } = request;
    const { report } = attempt;
    return {
      request: { ...request, surveyBytes },
      async arrange(plan) {
        const prepared = selected && withPlan(selected, plan, report);
        const isSound = report.problems.length + plan.findings.conflicts.length === 0;
        if (prepared && isSound) foreseeColumnsCheck(prepared, cause, report);
        const stages = isSound ? foreseeStages(allRowsOf(plan, union), prepared) : undefined;
        return { result: { union, plan, report, resolved, stages } };
      },
    };
  });
}

/** It takes all of the target's parts to be intact. */
function foreseeStages(request: StagesRequest, prepared: Prepared | undefined): Stages {
  if (!prepared) return stagesOf(request);
  const { job, base } = prepared;
  return stagesOf({ ...request, chooseParts: (units) => modeOf(job).chooseParts(prepared, units, base?.parts ?? []) });
}

/** A job that is submitted is accepted all the same, so that its run records the failure. */
function foreseeColumnsCheck({ job, base, plan }: Prepared, cause: Cause, report: Report): void {
  const result = job.checks?.columns && checkColumns(base, plan.columns);
  if (result?.status !== 'failed') return;
  const namesOf = (columns: { name: string }[] = []) => JSON.stringify(columns.map(({ name }) => name).sort());
  // A value that no sample has shown may still give a column its published type.
  const isSure = plan.certain || namesOf(plan.columns) !== namesOf(base?.columns);
  const failure = failureOf(result, isSure ? 'would fail' : 'may fail');
  if (isSure && cause === 'plan') report.problems.push(new UnionyardError('check_failed', failure));
  else report.notices.push(failure);
}
