import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import { type ErrorCode, UnionyardError } from '../../jobs/errors.ts';
import { FileFault, type FileFinding, type FileNotice, oneOfEachKind } from '../../jobs/file-findings.ts';
import type { InspectedFile } from '../formats/inspection.ts';
import type { Report } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { Inspections } from './inspections.ts';

/** Gathers what is found in single files, so that a thousand files with one fault give one message. */
export class FileReport {
  readonly #faults: (FileFinding & { code: ErrorCode })[] = [];
  readonly #notices: FileFinding[] = [];

  /** An error that states no kind is like those that differ from it only in the file and in numbers, such as the line. */
  fault(file: string, error: UnionyardError): void {
    const { code, message } = error;
    const kind = error instanceof FileFault ? error.kind : message.replaceAll(file, '').replace(/\b\d[\d,]*/g, '');
    this.#faults.push({ file, kind, code, message });
  }

  notice(file: string, notice: FileNotice): void {
    const { kind, text } = typeof notice === 'string' ? { kind: notice, text: notice } : notice;
    this.#notices.push({ file, kind, message: `${file} ${text}` });
  }

  addTo(report: Report): void {
    for (const { code, message } of oneOfEachKind(this.#faults))
      report.problems.push(new UnionyardError(code, message));
    for (const { message } of oneOfEachKind(this.#notices)) report.notices.push(message);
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
      const inspected = await inspections.of([file], csv, report, signal);
      return { file, inspected, problems: report.problems };
    }),
  );
  for (const { file, problems } of results) for (const problem of problems) fileReport.fault(file.label, problem);
  return results.flatMap(({ inspected }) => inspected);
}
