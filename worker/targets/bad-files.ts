import { digestOf } from '../../infra/catalog/digest.ts';
import { uniqueBy } from '../../jobs/collections.ts';
import type { Union } from '../../jobs/definition/job.ts';
import { type Diagnostic, diagnostic, say, wordingOf } from '../../jobs/diagnostics.ts';
import { must } from '../../jobs/errors.ts';
import type { Outcome } from '../../jobs/records/run-record.ts';
import type { Version } from '../../jobs/records/version.ts';
import { count, listed } from '../../jobs/wording.ts';
import { READER_REVISION } from '../formats/inspect-file.ts';
import type { PlanServices } from '../planning/plan.ts';
import { screenFiles } from '../planning/screen-files.ts';
import { type BadFile, type ResolvedSource, reporting } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import { checkSourcesWithout } from './bad-file-guards.ts';
import { inputNameOf } from './input-records.ts';

const MOST_NOTICES = 20;
const MOST_IN_RECORD = 1000;

/** One entry for each file, although several sources may lead to it. */
export const badFilesOf = (sources: ResolvedSource[]): BadFile[] =>
  uniqueBy(
    sources.flatMap(({ badFiles = [] }) => badFiles),
    ({ file }) => file.location,
  );

/**
 * The sources without the files that cannot be read, for a job that sets those aside. A file that `base` was made
 * from, as it is now, is not among them: if it no longer reads, the job has changed and not the file.
 */
export async function withoutBadFiles(
  union: Union & { name: string },
  sources: ResolvedSource[],
  base: Version | undefined,
  services: PlanServices,
): Promise<ResolvedSource[]> {
  if (!union.badFiles) return sources;
  const { catalog, report } = services;
  const idOf = (name: string, stamp: string) => `${stamp} ${name}`;
  const idOfFile = (file: ResolvedFile) => idOf(inputNameOf(catalog, file), file.stamp);
  const ownBatches = (version: Version | undefined) => version?.batches.filter(({ job }) => job === union.name) ?? [];
  const loaded = new Set(ownBatches(base).flatMap(({ inputs }) => inputs.map(({ file, stamp }) => idOf(file, stamp))));
  const errors = await reporting({ notices: [], problems: [] }, undefined, () =>
    catalog.baseFor(must(union.errorsInto)),
  );
  const recorded = new Map(
    ownBatches(errors).flatMap(({ inputs, unreadable, loaded: by }) =>
      inputs.flatMap(({ file, stamp }) =>
        unreadable ? [[idOf(file, stamp), { ...unreadable, recordedBy: by?.run }] as const] : [],
      ),
    ),
  );

  const bad = new Map<string, BadFile>();
  const suspects = sources.map((source) => {
    const reading = digestOf([READER_REVISION, source.definition, union.match]);
    const isOpen = (file: ResolvedFile) => !file.published && !loaded.has(idOfFile(file));
    for (const file of [...source.files, ...source.others].filter(isOpen)) {
      const known = recorded.get(idOfFile(file));
      if (known?.reading === reading) bad.set(file.location, { ...known, file, source: source.name, isNew: false });
    }
    const memory = base?.memory.find((each) => each.job === union.name && each.source === source.name);
    const files = source.files.filter((file) => isOpen(file) && !bad.has(file.location));
    return { source, files, remembered: memory?.columns ?? [], reading };
  });
  const faults = await screenFiles(union, suspects, services);
  for (const { source, files, reading } of suspects) {
    for (const file of files) {
      const fault = faults.get(file.location);
      if (fault) bad.set(file.location, { file, source: source.name, fault, reading, isNew: true });
    }
  }

  const isSound = (file: ResolvedFile) => !bad.has(file.location);
  const remaining = sources.map((source) => ({
    ...source,
    files: source.files.filter(isSound),
    others: source.others.filter(isSound),
    badFiles: source.files.flatMap((file) => bad.get(file.location) ?? []),
  }));
  report.problems.push(...checkSourcesWithout(union, remaining));
  report.notices.push(...noticesOf(badFilesOf(remaining), must(union.errorsInto)));
  return remaining;
}

function noticesOf(badFiles: BadFile[], errorsInto: string): Diagnostic[] {
  const explained = badFiles.filter(({ isNew }) => isNew).slice(0, MOST_NOTICES);
  const notices = explained.map(({ file, fault }) => {
    const words = say`${file.label} is set aside in ${errorsInto}, and gives no rows until it changes: ${wordingOf(fault)}`;
    return diagnostic('file_set_aside', words, { ...fault, file: file.label });
  });
  const rest = badFiles.filter((bad) => !explained.includes(bad)).map(({ file }) => file.label);
  if (rest.length === 0) return notices;
  const files = count(rest.length, explained.length > 0 ? 'more file' : 'file');
  const message = `${files} cannot be read, and ${rest.length === 1 ? 'is' : 'are'} set aside in ${errorsInto}: ${listed(rest)}.`;
  return [...notices, diagnostic('files_set_aside', message)];
}

/** As a run's record lists them, the new ones first. */
export function badFilesInRecord(sources: ResolvedSource[]): Outcome['badFiles'] {
  return badFilesOf(sources)
    .sort((a, b) => Number(b.isNew) - Number(a.isNew))
    .slice(0, MOST_IN_RECORD)
    .map(({ file, source, fault }) => ({
      file: file.label,
      source,
      code: fault.code,
      message: fault.message,
      fix: fault.fix,
      wording: fault.wording,
    }));
}
