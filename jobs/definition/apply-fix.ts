import { unique } from '../collections.ts';
import type { Place } from '../diagnostics.ts';
import type { AdvisedKey, JobFix, Removal, Setting } from '../fixes.ts';
import { nameSources } from '../plan/source-names.ts';
import { allSources } from './job.ts';
import type { Definition } from './job-schema.ts';
import { namesColumn, pathOf, updated, valueAt, withoutColumn } from './keys.ts';
import { withRename } from './rename-column.ts';
import type { Source } from './source-schema.ts';

const OF_A_SOURCE =
  /^(csv\.|time\.|(columns|dataset|exclude|files|fromPath|minFiles|name|optional|sheet|version|where)$)/;
/** Setting one of these lists adds to it. */
const GROWING: AdvisedKey[] = ['exclude', 'csv.nulls'];

/** Whether the fix changes one source, and not the job as a whole. A query's tables share the job's `csv`. */
export function needsSource(definition: Definition, fix: JobFix): boolean {
  const hasSources = definition.query === undefined;
  if (fix.kind === 'type' || fix.kind === 'keepCommon') return false;
  if (fix.kind === 'rename') return fix.source !== undefined && hasSources;
  if (fix.key.startsWith('csv.')) return hasSources;
  if (OF_A_SOURCE.test(fix.key)) return true;
  // The job's own `rename` is applied source by source, so it is reported as theirs.
  const isTheJobs = fix.column !== undefined && namesColumn(valueAt(definition, fix.key), fix.column);
  return fix.source !== undefined && hasSources && !isTheJobs;
}

function holds({ path, dataset }: Source, file: string): boolean {
  const [folder = ''] = (path ?? `${dataset}/`).split(/[*?[{]/);
  return file.includes(folder) || folder.endsWith(`/${file}`);
}

/** Where in `allSources` the one source of this name, or with this file, stands. */
export function findSource({ sources = [] }: Definition, { source, file }: Place): number | undefined {
  const all = allSources(sources);
  const names = nameSources(sources);
  const named = all.filter((each) => (source === undefined ? !each.sources : names.get(each) === source));
  const [found, another] = named.length > 1 && file !== undefined ? named.filter((each) => holds(each, file)) : named;
  return found && !another ? all.indexOf(found) : undefined;
}

function withRemoval<T extends Source>(owner: T, { key, column }: Removal): T {
  return updated(owner, pathOf(key), (old) => (column === undefined ? undefined : withoutColumn(old, column)));
}

/** The column may be called by its new name, while `exclude` takes the one in the file. */
function withExcluded<T extends Source>(source: T, column: string): T {
  const renamed = Object.keys(source.rename ?? {}).filter((from) => source.rename?.[from] === column);
  const originals = renamed.length > 0 ? renamed : [column];
  const without = (value: unknown) => [column, ...originals].reduce(withoutColumn, value);
  const unnamed = updated(source, ['rename'], without);
  if (source.columns) return updated(unnamed, ['columns'], without);
  return { ...unnamed, exclude: unique([...(source.exclude ?? []), ...originals]) };
}

function withSetting<T extends Source>(owner: T, { key, value, column }: Setting): T {
  if (key === 'exclude') return [value ?? []].flat().map(String).reduce(withExcluded, owner);
  if (key === 'rename' && column !== undefined) return withRename(owner, column, String(value));
  if (key === 'time.last') return { ...owner, time: { column: owner.time?.column, last: value } };
  if (key === 'columns') return { ...owner, exclude: undefined, columns: value };
  // A job starts in one way only.
  if (key === 'schedule.after') return { ...owner, schedule: { after: value } };
  if (key === 'schedule.cron')
    return { ...owner, schedule: { cron: value, waitFor: (owner as Definition).schedule?.waitFor } };
  const path = column === undefined ? pathOf(key) : [...pathOf(key), column];
  return updated(owner, path, (old) => (GROWING.includes(key) ? unique([old ?? [], value].flat()) : value));
}

function withFix<T extends Source>(owner: T, fix: JobFix): T {
  switch (fix.kind) {
    case 'set':
      return withSetting(owner, fix);
    case 'unset':
      return withRemoval(owner, fix);
    case 'type':
      return updated(owner, ['types', fix.column], () => fix.type);
    case 'rename':
      return withRename(owner, fix.from, fix.to);
    case 'keepCommon':
      return { ...owner, keep: 'common' };
  }
}

/** The job with a fix applied. One that needs a source goes to that at `at` in `allSources`. */
export function applyFix(definition: Definition, fix: JobFix, at?: number): Definition {
  if ('once' in fix && fix.once) return { ...withFix(definition, fix), schedule: undefined, expect: undefined };
  if (!needsSource(definition, fix)) return withFix(definition, fix);
  const wanted = at === undefined ? undefined : allSources(definition.sources ?? [])[at];
  const within = (source: Source): Source => {
    if (source === wanted) return withFix(source, fix);
    return source.sources ? { ...source, sources: source.sources.map(within) } : source;
  };
  return { ...definition, sources: definition.sources?.map(within) };
}
