import { sum } from '../../jobs/collections.ts';
import { toOutput, toUnion, type Union } from '../../jobs/definition/job.ts';
import { validJob } from '../../jobs/definition/job-rules.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { withSources } from '../../jobs/definition/query.ts';
import { toTrigger } from '../../jobs/definition/trigger.ts';
import { type Diagnostic, withoutRepeats } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { printPlan } from '../../jobs/plan/print.ts';
import type { PlanReport } from '../../jobs/records/reports.ts';
import { momentAt } from '../../jobs/time/moment.ts';
import { typeName } from '../../jobs/types/column-type.ts';
import { failureOf } from '../checks/results.ts';
import { checkColumns } from '../checks/totals.ts';
import { headersIn } from '../planning/file-headers.ts';
import { Inspections } from '../planning/inspections.ts';
import { pack, partitionsFor } from '../planning/partition.ts';
import type { Plan } from '../planning/plan.ts';
import type { Destination } from '../run.ts';
import type { RunServices } from '../services.ts';
import { withSourceNames } from '../sources/name-source.ts';
import type { Report, ResolvedSource } from '../sources/resolve.ts';
import { outlineInFolders } from '../stages/partition-by/outline.ts';
import type { Stages } from '../stages/stages.ts';
import { allRowsOf, outlineOf, stagesOf } from '../stages/stages.ts';
import { bytesOf } from '../stages/units.ts';
import { mergeOutline } from '../targets/merge.ts';
import { modeOf, planRequestOf, selectInputs, withPlan } from '../targets/prepare.ts';
import type { Cause, Prepared, Selected } from '../targets/target.ts';
import type { LookOptions } from './unpublished.ts';
import { look, selectUnion } from './unpublished.ts';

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
  { at, surveyBytes, signal, cause = 'plan' }: LookOptions,
): Promise<Planned> {
  const { layout } = services.catalog;
  const { target = {} } = withSources(definition);
  const job = target.dataset === undefined ? undefined : validJob(definition);
  const given = job ?? { ...toUnion(definition), trigger: toTrigger(definition.schedule) };
  const moment = momentAt(given, at);
  const inspections = new Inspections(services, job && layout.inspections(job.target.dataset));

  return look(given, services, { signal, inspections, badFiles: given.badFiles }, (attempt): Destination<Planned> => {
    const { report } = attempt;
    let selected: Selected | undefined;
    let union: Union = given;
    let resolved: ResolvedSource[] = [];
    return {
      async select() {
        selected = job && (await selectInputs({ job, moment, cause, permissions: {} }, attempt));
        const request = selected
          ? planRequestOf(selected)
          : { ...(await selectUnion(given, moment, attempt)), output: toOutput(target) };
        union = request.union;
        resolved = request.sources;
        return { ...request, surveyBytes };
      },

      async arrange(plan) {
        const prepared = selected && withPlan(selected, plan, report);
        const request = allRowsOf(plan, union);
        if (prepared)
          request.chooseParts = (units) =>
            modeOf(prepared.job).chooseParts(prepared, units, prepared.base?.parts ?? []);
        const isSound = report.problems.length + plan.findings.conflicts.length === 0;
        if (prepared && isSound) foreseeColumnsCheck(prepared, cause, report);
        return { result: { union, plan, report, resolved, stages: isSound ? stagesOf(request) : undefined } };
      },

      deliver: () => Promise.reject(new UnionyardError('internal', 'A plan has no rows to deliver.')),
    };
  });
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

export function planReport(definition: Definition, { union, plan, report, resolved, stages }: Planned): PlanReport {
  const pieces = plan.sources.flatMap((source) => source.pieces);
  const matches = new Map(plan.matches.map((match) => [match.name, match]));
  const row = (name: string, type: string) => {
    const match = matches.get(name);
    return {
      name,
      type,
      sources: match?.places.map((place) => place >= 0) ?? [],
      default: match?.default ?? null,
      kept: match?.kept ?? true,
    };
  };
  const clashing = new Set(
    plan.findings.conflicts.flatMap(({ code, column }) =>
      ['type_clash', 'unfit_default'].includes(code) ? [column] : [],
    ),
  );
  const dropped = plan.matches.flatMap(({ name, type }) => (type ? [row(name, typeName(type))] : []));
  const { conflicts, guessed } = plan.findings;
  const problems = [...new Map(report.problems.map((problem) => [problem.message, problem])).values()];
  const named = (found: Diagnostic[]) => withSourceNames(found, resolved);
  const notices = named([...plan.findings.notices, ...withoutRepeats(report.notices)]);
  const outline = stages ? outlineOf(stages) : [];
  const { in: _, ...rest } = withSources(definition);
  return {
    definition: { ...rest, sources: union.sources },
    members: plan.members,
    columns: [
      ...plan.columns.map(({ name, type }) => row(name, clashing.has(name) ? 'conflict' : typeName(type))),
      ...dropped,
    ],
    sources: plan.sources.map(({ name, files }) => ({
      name,
      files: files.map((file) => file.label),
      bytes: sum(files, (file) => file.size),
      headers: headersIn(files),
    })),
    partitions: Math.max(1, pack(pieces, partitionsFor(bytesOf(pieces), plan.sizing)).length),
    tree: printPlan(plan.tree),
    stages: outlineInFolders(rest.target?.mode === 'merge' ? mergeOutline(outline) : outline, plan.output),
    certain: plan.certain,
    conflicts: named([
      ...problems.flatMap(({ code, diagnostics }) => diagnostics.map((found) => ({ ...found, code }))),
      ...conflicts.map((found) => ({ ...found, code: guessed.has(found) ? 'guessed' : 'conflict' })),
    ]),
    notices,
    diagnostics: named([...problems.flatMap(({ diagnostics }) => diagnostics), ...conflicts, ...notices]),
  };
}
