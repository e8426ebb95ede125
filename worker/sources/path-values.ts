import { percentDecoded } from '../../infra/catalog/partition-folders.ts';
import { relativeTo } from '../../infra/store/location.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { diagnostic, say, setting } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { NULL_IN_FOLDER } from '../../jobs/records/partition-values.ts';
import { spanOfPath, spanOfTime } from '../../jobs/time/dated-paths.ts';
import { parsePathPattern, valuesInPath } from '../../jobs/time/path-pattern.ts';
import { count, quoted } from '../../jobs/wording.ts';
import { ARCHIVE_ENDING } from './archives/member.ts';
import type { ResolvedFile } from './resolved-file.ts';

type LabelledFile = Omit<ResolvedFile, 'folders'>;

/** The files with what their paths say: the values of `key=value` folders and of `fromPath`, and their time. */
export function withPathValues(files: LabelledFile[], source: Source, base: string, timezone: string): ResolvedFile[] {
  const described = files.map((file) => ({
    ...file,
    folders: file.published || file.table ? [] : foldersOf(file.location, base, source),
  }));
  const matched = source.fromPath === undefined ? described : withPattern(described, source.fromPath);
  if (!source.time || source.time.column !== undefined) return matched;
  // A period's bounds are already on the job's clocks.
  const zone = source.time.last === 'period' ? 'UTC' : timezone;
  return matched.map((file) => withSpan(file, base, zone));
}

function withPattern(files: ResolvedFile[], text: string): ResolvedFile[] {
  const pattern = parsePathPattern(text);
  const matched: ResolvedFile[] = [];
  const strays: string[] = [];
  for (const file of files) {
    const values = valuesInPath(pattern, file.location);
    if (values) matched.push({ ...file, fromPath: { pattern: text, values } });
    // An archive that cannot be opened has no members for the pattern to fit.
    else if (file.fault) matched.push(file);
    else strays.push(file.label);
  }
  const [file] = strays;
  if (file === undefined) return matched;
  const others = strays.length > 1 ? `, nor ${count(strays.length - 1, 'other file')}` : '';
  throw new UnionyardError(
    'bad_data',
    diagnostic(
      'path_mismatch',
      say`The pattern ${quoted(text)} does not fit the end of ${file}${others}. Change ${setting('fromPath')}, or narrow the path with a glob.`,
      { file },
    ),
  );
}

function withSpan(file: ResolvedFile, base: string, zone: string): ResolvedFile {
  const stated = file.fromPath?.values.find(({ time }) => time)?.time;
  const span = stated ? spanOfTime(stated, zone) : spanOfPath(file.location, base.length, zone);
  if (span || file.fault) return { ...file, span };
  throw new UnionyardError(
    'bad_data',
    diagnostic(
      'undated_path',
      say`${file.label} has no date in its path (such as 2026/03/14, dt=2026-03-14 or 20260314), so the time filter cannot pick it. Filter rows with ${setting('time.column')}, or say where its date is with ${setting('fromPath')}.`,
      { file: file.label },
    ),
  );
}

/** The `key=value` folders below the source's own, and those that its own path ends with. A dataset's name is only a name. */
function foldersOf(location: string, base: string, { dataset }: Source): ResolvedFile['folders'] {
  const isKeyed = (segment: string) => /^[^=]+=/.test(segment);
  const above = dataset === undefined ? base.split('/') : [];
  const below = relativeTo(base, location)
    .split('/')
    .slice(0, -1)
    .map((name) => name.replace(ARCHIVE_ENDING, ''));
  return [...above.slice(above.findLastIndex((segment) => !isKeyed(segment)) + 1), ...below.filter(isKeyed)].map(
    (segment) => {
      const value = segment.slice(segment.indexOf('=') + 1);
      return [
        percentDecoded(segment.slice(0, segment.indexOf('='))),
        value === NULL_IN_FOLDER ? null : percentDecoded(value),
      ];
    },
  );
}
