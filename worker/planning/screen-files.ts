import pLimit from 'p-limit';
import type { Union } from '../../jobs/definition/job.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { must } from '../../jobs/errors.ts';
import { fileFaultIn } from '../../jobs/file-findings.ts';
import { missingHeaders } from '../../jobs/plan/missing-headers.ts';
import { inspectionKey } from '../formats/inspect-file.ts';
import type { InspectedFile } from '../formats/inspection.ts';
import type { ResolvedSource } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import { bytesOf, numbered, streamsOf } from '../stages/units.ts';
import { pack, partitionsFor } from './partition.ts';
import { cuttingOf, type PlanServices } from './plan.ts';
import { unitsOfAllColumns } from './survey-files.ts';

/** The files of a source that may be set aside, and the names of its columns in earlier runs. */
export interface Suspects {
  source: ResolvedSource;
  files: ResolvedFile[];
  remembered: string[];
}

/**
 * What is wrong with each file that cannot be read, by location. Only heads and footers are looked at, until one file
 * has failed further in. Then all are read through at once, so that the next fault does not cost another attempt.
 */
export async function screenFiles(
  union: Union,
  suspects: Suspects[],
  services: PlanServices,
): Promise<Map<string, Diagnostic>> {
  const faults = new Map<string, Diagnostic>();
  const noting = <T>(file: ResolvedFile, work: Promise<T[]>): Promise<T[]> =>
    work.catch((error) => {
      const fault = fileFaultIn(error);
      if (!fault) throw error;
      faults.set(file.location, fault);
      return [];
    });

  const inspected: InspectedFile[][] = [];
  for (const { source, files, remembered } of suspects) {
    const inspect = (file: ResolvedFile) =>
      services.inspections.inputsOf(file, source.definition.csv ?? {}, services.signal);
    const own = (await Promise.all(files.map((file) => noting(file, inspect(file))))).flat();
    for (const { file, fault } of missingHeaders(union, source.definition, own, remembered))
      faults.set(must(own.find(({ label }) => label === file)).location, must(fault.diagnostics[0]));
    inspected.push(own);
  }
  if (!services.wrong.includes('files')) return faults;

  const { readThrough } = services.inspections;
  const keyOf = (file: InspectedFile) => inspectionKey(file, file.csv);
  const files = inspected.flat().filter((file) => !faults.has(file.location));
  const unread = files.filter((file) => !readThrough.has(keyOf(file)));
  const cutting = cuttingOf(union, services, true);
  const totalBytes = bytesOf(unread);
  const perFile = await pLimit(8).map(unread, (file, index) =>
    noting(file, unitsOfAllColumns(file, index, { ...cutting, totalBytes })),
  );
  const units = numbered(perFile.flat());
  const results = await services.runStage(
    'find bad files',
    pack(units, partitionsFor(totalBytes, cutting.sizing)).map((partition) => ({
      streams: streamsOf(partition),
      types: [],
      sink: { kind: 'faults' },
    })),
  );
  // Of a file's several faults, the first is kept.
  for (const { location, fault } of results.flatMap((result) => result.faults ?? []).reverse())
    faults.set(location, fault);
  for (const file of unread) readThrough.set(keyOf(file), faults.get(file.location));
  for (const file of files) {
    const fault = readThrough.get(keyOf(file));
    if (fault) faults.set(file.location, fault);
  }
  return faults;
}
