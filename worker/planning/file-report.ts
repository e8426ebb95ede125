import { groupBy } from '../../jobs/collections.ts';
import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { type ErrorCode, UnionyardError } from '../../jobs/errors.ts';
import { type FileNotice, inFile, kindOf, oneOfEachKind, tallied } from '../../jobs/file-findings.ts';
import type { InspectedFile } from '../formats/inspection.ts';
import type { Report } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { Inspections } from './inspections.ts';
import { unopened } from './partition-pruning.ts';

/** Gathers what is found in single files, so that a thousand files with one fault give one message. */
export class FileReport {
  readonly #faults: { failure: ErrorCode; found: Diagnostic }[] = [];
  readonly #notices: Diagnostic[] = [];

  fault(file: string, { code, diagnostics }: UnionyardError): void {
    for (const found of diagnostics) this.#faults.push({ failure: code, found: { ...found, file } });
  }

  notice(file: string, notice: FileNotice): void {
    this.#notices.push(inFile(file, notice));
  }

  addTo(report: Report): void {
    // A fault with no code but its failure's, such as one of the store, may have nothing in common with the next.
    const groups = groupBy(this.#faults, ({ failure, found }) =>
      found.code === failure ? found.message : kindOf(found),
    );
    for (const [first, ...others] of groups.values())
      report.problems.push(
        new UnionyardError(first.failure, tallied([first.found, ...others.map(({ found }) => found)])),
      );
    report.notices.push(...oneOfEachKind(this.#notices));
  }
}

/** Inspects files side by side, and reports the faults in the order of the files. Gives those that can be read. */
export async function inspectEach(
  files: ResolvedFile[],
  csv: CsvOptions,
  { inspections, signal }: { inspections: Inspections; signal: AbortSignal },
  fileReport: FileReport,
): Promise<InspectedFile[]> {
  const results = await Promise.all(
    files.map(async (file) => {
      const report: Report = { notices: [], problems: [] };
      const described = unopened(file);
      const inspected = described ? [described] : await inspections.of([file], csv, report, signal);
      return { file, inspected, problems: report.problems };
    }),
  );
  for (const { file, problems } of results) for (const problem of problems) fileReport.fault(file.label, problem);
  return results.flatMap(({ inspected }) => inspected);
}
