import { sum, unique } from '../../jobs/collections.ts';
import { formatName } from '../../jobs/definition/job.ts';
import { type DatasetView, namedTypes } from '../../jobs/records/reports.ts';
import { listed } from '../../jobs/wording.ts';
import { statedRows } from '../formats/inspection.ts';
import type { RunServices } from '../services.ts';
import { planOnly } from './plan-only.ts';
import type { DryRunOptions } from './unpublished.ts';

export async function describeDataset(
  name: string,
  services: RunServices,
  options: DryRunOptions,
): Promise<DatasetView> {
  const { catalog } = services;
  const version = await catalog.current(name);
  const location = `${catalog.layout.dataset(name)}/`;
  if (version) {
    const { parts, rows, output, number, job, columns } = version;
    return {
      name,
      kind: 'published',
      location,
      files: parts.length,
      bytes: sum(parts, (part) => part.bytes),
      rows,
      format: formatName(output),
      partitionBy: output.partitionBy ?? [],
      version: number,
      job,
      columns: namedTypes(columns),
      problems: [],
      diagnostics: [],
    };
  }
  const { plan, report } = await planOnly({ sources: [{ dataset: name }] }, services, options);
  const missing = report.problems.find((problem) => problem.code === 'not_found');
  if (missing) throw missing;
  const files = plan.sources.flatMap((source) => source.files);
  const formats = unique(files.flatMap((file) => (file.table ? 'delta' : (file.format?.kind ?? []))));
  return {
    name,
    kind: 'plain',
    location,
    files: files.length,
    bytes: sum(files, (file) => file.size),
    rows: report.problems.length > 0 ? null : (statedRows(files) ?? null),
    format: listed(formats.sort()),
    partitionBy: [],
    version: null,
    job: null,
    columns: namedTypes(plan.columns),
    problems: [...report.problems, ...plan.findings.conflicts].map(({ message }) => message),
    diagnostics: [...report.problems.flatMap((problem) => problem.diagnostics), ...plan.findings.conflicts],
  };
}
