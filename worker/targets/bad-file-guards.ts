import { isWithin } from '../../infra/store/location.ts';
import type { Union } from '../../jobs/definition/job.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import type { Wording } from '../../jobs/diagnostics.ts';
import { diagnostic, mention, permit, say } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { oneOfEachKind } from '../../jobs/file-findings.ts';
import { leavesOf } from '../../jobs/plan/source-names.ts';
import { count, listed } from '../../jobs/wording.ts';
import { isArchiveName } from '../sources/archives/member.ts';
import type { BadFile, ResolvedSource } from '../sources/resolve.ts';
import { inputNameOf } from './input-records.ts';
import type { Batching, BatchRequest } from './target.ts';

// Where going on without a file would lose rows or give wrong ones, the run fails as it would without `badFiles`.

const refusal = (code: string, words: string | Wording, badFiles: BadFile[]) =>
  new UnionyardError('bad_data', [diagnostic(code, words), ...oneOfEachKind(badFiles.map(({ fault }) => fault))]);

const namesOf = (badFiles: BadFile[]) => listed(badFiles.map(({ file }) => file.label));

/** The sources whose missing rows would put rows into the result. */
function subtractedIn({ operation = 'union', sources = [] }: Pick<Source, 'operation' | 'sources'>): Source[] {
  if (operation === 'diff') return leavesOf(sources);
  const own = operation.startsWith('except') ? leavesOf(sources.slice(1)) : [];
  return [...own, ...sources.flatMap(subtractedIn)];
}

export function checkSourcesWithout(union: Union, sources: ResolvedSource[]): UnionyardError[] {
  const subtracted = subtractedIn(union);
  return sources.flatMap(({ definition, name, files, badFiles = [] }) => {
    const { minFiles = 0 } = definition;
    if (badFiles.length === 0) return [];
    if (subtracted.includes(definition)) {
      const words = `${namesOf(badFiles)} cannot be set aside: other rows are compared with those of ${name}, so the result would be wrong.`;
      return [refusal('compared_file_bad', words, badFiles)];
    }
    if (files.length >= minFiles) return [];
    const words = say`${name} has ${count(files.length, 'file')} that can be read, and ${mention('minFiles')} asks for ${minFiles}.`;
    return [refusal('too_few_files', words, badFiles)];
  });
}

export function checkSomeFileIsLeft(sources: ResolvedSource[]): UnionyardError[] {
  const badFiles = sources.flatMap((source) => source.badFiles ?? []);
  if (badFiles.length === 0 || sources.some(({ files }) => files.some(({ size }) => size > 0))) return [];
  const words = 'No file can be read, which may be a fault of the job rather than of the files. So none is set aside.';
  return [refusal('every_file_bad', words, badFiles)];
}

/** For a run into a dataset, once it is known which batches stay. */
export function checkTargetWithout(request: BatchRequest, { kept, byFile }: Batching): UnionyardError[] {
  const { job, base, sources, catalog, permissions } = request;
  const staying = new Set(kept.map(({ key }) => key));
  const leaving = base?.batches.filter(({ key }) => !staying.has(key)) ?? [];
  const inputs = new Set(
    leaving.flatMap((batch) => batch.inputs.flatMap(({ file, size }) => (size > 0 ? [file] : []))),
  );
  // An archive that cannot be opened answers for the members that it had.
  const wasLoaded = (name: string) =>
    inputs.has(name) || (isArchiveName(name) && [...inputs].some((input) => isWithin(input, name)));
  const lost = sources.flatMap(({ badFiles = [] }) =>
    badFiles.filter(({ file }) => wasLoaded(inputNameOf(catalog, file))),
  );
  if (lost.length > 0 && !permissions.allowMissing) {
    const words = say`${job.target.dataset} holds rows of ${namesOf(lost)}, which can no longer be read, and this run would drop them. Mend or remove the file, or ask with ${permit('allowMissing')}.`;
    return [refusal('loaded_file_bad', words, lost)];
  }
  // In a feed that has worked before, the one file of a day may well be bad.
  const hasWorked = byFile && base?.batches.some((batch) => batch.job === job.name);
  return hasWorked ? [] : checkSomeFileIsLeft(sources);
}
