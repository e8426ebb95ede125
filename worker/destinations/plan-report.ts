import { sum } from '../../jobs/collections.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { withSources } from '../../jobs/definition/query.ts';
import { type Diagnostic, withoutRepeats } from '../../jobs/diagnostics.ts';
import { printPlan } from '../../jobs/plan/print.ts';
import type { PlanReport } from '../../jobs/records/reports.ts';
import { typeName } from '../../jobs/types/column-type.ts';
import { headersIn } from '../planning/file-headers.ts';
import { pack, partitionsFor } from '../planning/partition.ts';
import { withSourceNames } from '../sources/name-source.ts';
import { mergeOutline, outlineInFolders, outlineOf } from '../stages/outline.ts';
import { bytesOf } from '../stages/units.ts';
import type { Planned } from './plan-only.ts';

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
