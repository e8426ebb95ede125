import type { Catalog } from '../../infra/catalog/catalog.ts';
import type { Union } from '../../jobs/definition/job.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { inFile } from '../../jobs/file-findings.ts';
import type { SourceMemory } from '../../jobs/plan/inputs.ts';
import { missingHeaders } from '../../jobs/plan/missing-headers.ts';
import type { Version } from '../../jobs/records/version.ts';
import type { InspectedFile } from '../formats/inspection.ts';
import type { Report, ResolvedSource } from '../sources/resolve.ts';
import { publishedAs, type ResolvedFile } from '../sources/resolved-file.ts';
import type { RunStage } from '../stages/run-stage.ts';
import { FileReport, inspectEach } from './file-report.ts';
import { inspectInTasks } from './inspect-in-tasks.ts';
import type { Inspections } from './inspections.ts';

export interface InspectRequest {
  union: Union;
  sources: ResolvedSource[];
  /** The version that the result is appended to. */
  earlier?: { dataset: string; version: Version } | undefined;
  memoryOf?: ((source: string) => SourceMemory | undefined) | undefined;
  /** The files to read, with their batches, for a job that appends by file. */
  byFile?: Map<string, string> | undefined;
}

export interface InspectServices {
  catalog: Catalog;
  inspections: Inspections;
  runStage: RunStage;
  report: Report;
  signal: AbortSignal;
}

export interface Inspected {
  name: string;
  /** None for the target's earlier rows. */
  definition?: Source | undefined;
  files: InspectedFile[];
  others: ResolvedFile[];
  /** A file that is not read, and only shows which columns the source has. */
  models: InspectedFile[];
}

/** The job's sources, and after them the target's earlier rows. Faults and notices go into the report. */
export async function inspectSources(
  { sources, earlier, byFile, memoryOf, union }: InspectRequest,
  { inspections, runStage, report, catalog, signal }: InspectServices,
): Promise<Inspected[]> {
  const toRead = sources.map((source) => ({
    ...source,
    files: source.files.filter((file) => byFile?.has(file.location) ?? true),
    csv: source.definition.csv ?? {},
  }));
  await inspectInTasks(toRead, { inspections, runStage });
  const fileReport = new FileReport();
  const inspected: Inspected[] = await Promise.all(
    toRead.map(async ({ definition, name, files: wanted, others, csv }) => {
      const files = await inspectEach(wanted, csv, { inspections, signal }, fileReport);
      const remembered = (earlier && memoryOf?.(name)?.columns) ?? [];
      for (const { file, fault } of missingHeaders(union, definition, files, remembered)) fileReport.fault(file, fault);
      const needsModel = files.every((file) => !file.format) && !memoryOf?.(name);
      const models = needsModel
        ? await inspections.of(
            others.filter((file) => file.size > 0).slice(-1),
            csv,
            { notices: [], problems: [] },
            signal,
          )
        : [];
      return { definition, name, files, others, models };
    }),
  );
  for (const { label, notices, badRow } of inspected.flatMap((source) => source.files)) {
    for (const notice of notices) fileReport.notice(label, notice);
    if (badRow && !union.errorsInto) fileReport.fault(label, new UnionyardError('bad_data', inFile(label, badRow)));
  }
  fileReport.addTo(report);
  if (!earlier) return inspected;
  const { dataset, version } = earlier;
  const parts = version.parts.map((part) => ({
    ...catalog.partFile(dataset, part),
    label: `${dataset}/${part.name}`,
    folders: [],
    published: publishedAs(dataset, version, part),
  }));
  return [
    ...inspected,
    { name: dataset, files: await inspections.of(parts, {}, report, signal), others: [], models: [] },
  ];
}
