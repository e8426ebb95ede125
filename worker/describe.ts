import { sum, unique } from '../jobs/collections.ts';
import { toOutput, toUnion, type Union } from '../jobs/definition/job.ts';
import { validJob } from '../jobs/definition/job-rules.ts';
import type { Definition } from '../jobs/definition/job-schema.ts';
import { withSources } from '../jobs/definition/query.ts';
import type { Guess } from '../jobs/guesses.ts';
import { verdictOf } from '../jobs/plan/mapping-table.ts';
import type { DatasetView, PlanReport } from '../jobs/records/reports.ts';
import { momentAt } from '../jobs/time/moment.ts';
import { typeName } from '../jobs/types/column-type.ts';
import { Progress } from './execution/progress.ts';
import { type RunStage, stagesOf } from './execution/stages.ts';
import { bytesOf } from './execution/units.ts';
import { statedRows } from './formats/inspection.ts';
import { Inspections } from './planning/inspections.ts';
import { pack, partitionsFor } from './planning/partition.ts';
import { makePlan, type Plan } from './planning/plan.ts';
import { prepare } from './planning/prepare.ts';
import type { RunServices } from './services.ts';
import { expandTables } from './sources/expand-tables.ts';
import { type Report, resolve } from './sources/resolve.ts';

export interface RehearsalOptions {
  at: number;
  /** Up to this much CSV is read through, so that the types are certain. */
  surveyBytes: number;
  signal: AbortSignal;
  cause?: 'plan' | 'submission' | undefined;
}

export interface Rehearsal {
  union: Union;
  plan: Plan;
  report: Report;
  stage: RunStage;
}

/** Plans a job, or a union that has no target yet, as a run would. It writes nothing. */
export async function rehearse(
  definition: Definition,
  services: RunServices,
  { at, surveyBytes, signal, cause = 'plan' }: RehearsalOptions,
): Promise<Rehearsal> {
  const { catalog, roots, now } = services;
  const complete = withSources(definition);
  const job = complete.target?.dataset === undefined ? undefined : validJob(definition);
  const given = job ?? { ...toUnion(definition), cron: definition.schedule?.cron };
  const moment = momentAt(given, at);
  const report: Report = { notices: [], problems: [] };
  const origin = { run: 'plan', job: 'plan', sources: [] };
  const stage = stagesOf(given, {
    ...services,
    run: 'plan',
    plan: 0,
    folder: '',
    origin,
    progress: new Progress(now),
    signal,
    prepare: async () => {},
  });
  const planning = {
    ...services,
    stage,
    report,
    signal,
    inspections: new Inspections(catalog.store, job && catalog.layout.inspections(job.target.dataset)),
  };
  const thorough = { moment, surveyBytes };
  const attempt = async (wrong: Guess[]): Promise<Pick<Rehearsal, 'union' | 'plan'>> => {
    if (job)
      return prepare({ ...thorough, wrong, job, cause, permissions: {} }, planning).then(({ job: union, plan }) => ({
        union,
        plan,
      }));
    const union = await expandTables(given, catalog, roots, report);
    const sources = await resolve(union, catalog, { moment, roots }, report);
    return {
      union,
      plan: await makePlan({ ...thorough, wrong, union, output: toOutput(complete.target ?? {}), sources }, planning),
    };
  };
  const planned = await attempt(['types']).catch((error) =>
    error.code === 'wrong_guess' ? attempt(['types', 'cuts']) : Promise.reject(error),
  );
  return { ...planned, report, stage };
}

export function planReport(definition: Definition, { union, plan, report }: Rehearsal): PlanReport {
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
    plan.findings.conflicts.flatMap(({ fix, column }) => (fix?.kind === 'type' ? [column] : [])),
  );
  const dropped = plan.matches
    .filter((match) => !match.kept)
    .map(({ name, places }) =>
      row(
        name,
        typeName(
          verdictOf({
            name,
            claims: places.flatMap((place, at) => plan.members[at]?.shape.fields[place]?.claims ?? []),
          }).type,
        ),
      ),
    );
  const { in: _, ...rest } = withSources(definition);
  return {
    definition: { ...rest, sources: union.sources },
    members: plan.members.map((member) => member.name),
    columns: [
      ...plan.columns.map(({ name, type }) => row(name, clashing.has(name) ? 'conflict' : typeName(type))),
      ...dropped,
    ],
    sources: plan.sources.map(({ name, files }) => ({
      name,
      files: files.map((file) => file.label),
      bytes: sum(files, (file) => file.size),
    })),
    partitions: Math.max(1, pack(pieces, partitionsFor(bytesOf(pieces), plan.sizing)).length),
    certain: plan.certain,
    conflicts: [
      ...[...new Map(report.problems.map((problem) => [problem.message, problem.toJSON()])).values()],
      ...plan.findings.conflicts,
    ],
    notices: [...plan.findings.notices, ...unique(report.notices).map((message) => ({ message }))],
  };
}

export async function describeDataset(
  name: string,
  services: RunServices,
  options: RehearsalOptions,
): Promise<DatasetView> {
  const { catalog } = services;
  const version = await catalog.current(name);
  const location = `${catalog.layout.dataset(name)}/`;
  const named = (columns: Plan['columns']) =>
    columns.map((column) => ({ name: column.name, type: typeName(column.type) }));
  if (version) {
    const { parts, rows, output, number, job, columns } = version;
    return {
      name,
      kind: 'published',
      location,
      files: parts.length,
      bytes: sum(parts, (part) => part.bytes),
      rows,
      format: output.format,
      version: number,
      job,
      columns: named(columns),
      problems: [],
    };
  }
  const { plan, report } = await rehearse({ sources: [{ dataset: name }] }, services, options);
  const missing = report.problems.find((problem) => problem.code === 'not_found');
  if (missing) throw missing;
  const files = plan.sources.flatMap((source) => source.files);
  const formats = unique(files.flatMap((file) => file.format?.kind ?? []));
  return {
    name,
    kind: 'plain',
    location,
    files: files.length,
    bytes: sum(files, (file) => file.size),
    rows: report.problems.length > 0 ? null : (statedRows(files) ?? null),
    format: formats.sort().join(' and '),
    version: null,
    job: null,
    columns: named(plan.columns),
    problems: [...report.problems, ...plan.findings.conflicts].map(({ message }) => message),
  };
}
