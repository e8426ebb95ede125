import picomatch from 'picomatch';
import { isGuard } from '../../infra/catalog/guards.ts';
import { DATA_FILE } from '../../infra/catalog/import-file.ts';
import { nameOf } from '../../infra/store/location.ts';
import { withoutExtendedGlobs } from '../../infra/store/path-glob.ts';
import { unique } from '../../jobs/collections.ts';
import { type Diagnostic, diagnostic, say, setting } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { listed } from '../../jobs/wording.ts';
import { isSystemLitter, isUnfinished, isUploadLitter } from './litter.ts';

// What the files in a folder or an archive are, going by their paths below it. A pattern is a glob, split at its slashes.

export type Role = 'data' | 'litter' | 'unfinished' | 'marked' | 'guard' | 'foreign';

/** Hive and Athena write data files with no extension. */
const BARE_DATA_FILE = /^(part-|\d{6}_\d|\d{8}_\d{6}_)[^.]*$/;
const isMarker = (segment: string) => segment.startsWith('_') && !segment.includes('=');

/** It ends with an extension, so it means files, and not folders with all that they hold. */
export const namesFiles = (pattern: string[]): boolean => /\.\w+$/.test(pattern.at(-1) ?? '');

export function matcherOf(pattern: string[]): (relative: string) => boolean {
  const glob = withoutExtendedGlobs(pattern.join('/'));
  if (!glob) return () => true;
  return picomatch(namesFiles(pattern) ? glob : [glob, `${glob}/**`], { dot: true });
}

export function roleOf(relative: string, pattern: string[]): Role {
  const name = nameOf(relative);
  if (isSystemLitter(name)) return 'litter';
  if (isGuard(name)) return 'guard';
  if (relative.split('/').some(isMarker) && !pattern.some(isMarker)) return DATA_FILE.test(name) ? 'marked' : 'litter';
  // A glob that spells out an extension means those files, even *.done.
  if (namesFiles(pattern)) return 'data';
  if (isUploadLitter(name)) return isUnfinished(name) ? 'unfinished' : 'litter';
  return DATA_FILE.test(name) || BARE_DATA_FILE.test(name) ? 'data' : 'foreign';
}

/** A glob for all the kinds among these files, so that whoever follows it loses none of them. */
export function globFor(place: string, files: { location: string }[]): string {
  const endings = unique(files.flatMap(({ location }) => DATA_FILE.exec(location)?.[0].slice(1) ?? [])).sort();
  return `${place}/**/*.${endings.length > 1 ? `{${endings.join(',')}}` : (endings[0] ?? 'csv')}`;
}

/** `advice` says how to do without them. */
export function refuseForeign(place: string, names: string[], advice: string): void {
  if (names.length === 0) return;
  const words = `${place} holds ${listed(names)}, which by its name is of no kind that can be read. ${advice}`;
  throw new UnionyardError('bad_data', diagnostic('foreign_files', words));
}

/** A dataset has no path to put a glob in, so the refusal says where it goes. */
export function advisingFiles(error: unknown, source: string): unknown {
  const [found] = error instanceof UnionyardError ? error.diagnostics : [];
  if (found?.code !== 'foreign_files') return error;
  const words = say`${found.message} For a dataset, put the part below its folder into ${setting('files')}.`;
  return new UnionyardError('bad_data', diagnostic(found.code, words, { source }));
}

export function passedOver(place: string, unfinished: string[], marked: string[]): Diagnostic[] {
  const reasons = [
    ['unfinished_uploads', 'as named like an unfinished upload', unfinished],
    ['work_in_progress', 'because a name that starts with _ marks work in progress', marked],
  ] as const;
  return reasons
    .filter(([, , names]) => names.length > 0)
    .map(([code, reason, names]) => diagnostic(code, `Passed over in ${place}, ${reason}: ${listed(names)}.`));
}
