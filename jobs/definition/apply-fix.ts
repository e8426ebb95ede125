import { unique } from '../collections.ts';
import type { Place } from '../diagnostics.ts';
import type { AdvisedKey, JobFix, Removal, Setting } from '../fixes.ts';
import { nameSources } from '../plan/source-names.ts';
import { allSources } from './job.ts';
import type { Definition } from './job-schema.ts';
import type { Source } from './source-schema.ts';

type Section = Record<string, unknown>;

const OF_A_SOURCE = /^(csv\.|time\.|(columns|exclude|fromPath|minFiles|name|optional|sheet|version|where)$)/;
/** Setting one of these lists adds to it. */
const GROWING: AdvisedKey[] = ['exclude', 'csv.nulls'];

/** Whether the fix changes one source, and not the job as a whole. A query's tables share the job's `csv`. */
export function needsSource({ query }: Definition, fix: JobFix): boolean {
  if (fix.kind === 'type' || fix.kind === 'keepCommon') return false;
  if (fix.kind === 'rename') return fix.source !== undefined && query === undefined;
  if (fix.key.startsWith('csv.')) return query === undefined;
  return OF_A_SOURCE.test(fix.key) || fix.source !== undefined;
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

const pathOf = (key: AdvisedKey): string[] => (key === 'job.name' ? ['name'] : key.split('.'));

const entryOf = (section: unknown, key: string): unknown => new Map(Object.entries(section ?? {})).get(key);

/** What a job or a source has at a key. */
export const valueAt = (owner: Definition | Source, key: AdvisedKey): unknown => pathOf(key).reduce(entryOf, owner);

/** The section with a value changed. What that leaves empty is left out. */
function update(section: unknown, [key, ...deeper]: string[], change: (old: unknown) => unknown): unknown {
  if (key === undefined) return change(section);
  const changed = { ...(section as Section), [key]: update(entryOf(section, key), deeper, change) };
  const entries = Object.entries(changed).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

const updated = <T>(owner: T, path: string[], change: (old: unknown) => unknown): T =>
  (update(owner, path, change) ?? {}) as T;

function withoutColumn(old: unknown, column: string): unknown {
  if (typeof old !== 'object') return old === column ? undefined : old;
  if (!Array.isArray(old)) return update(old, [column], () => undefined);
  // An entry of `orderBy` may have a direction after the name.
  const left = old.filter((entry) => entry !== column && entry.replace(/\s+(asc|desc)$/i, '') !== column);
  return left.length > 0 ? left : undefined;
}

function withRemoval<T extends Source>(owner: T, { key, column }: Removal): T {
  return updated(owner, pathOf(key), (old) => (column === undefined ? undefined : withoutColumn(old, column)));
}

/** A column may be known by the name that a rename gave it, while `rename` and `exclude` take the one in the file. */
function originalsOf({ rename = {} }: Source, name: string): string[] {
  const renamed = Object.keys(rename).filter((from) => rename[from] === name);
  return renamed.length > 0 ? renamed : [name];
}

function withRename<T extends Source>(owner: T, from: string, to: string): T {
  return originalsOf(owner, from).reduce(
    (next, original) => updated(next, ['rename', original], () => (original === to ? undefined : to)),
    owner,
  );
}

function withExcluded<T extends Source>(source: T, column: string): T {
  if (source.columns?.includes(column)) return withRemoval(source, { kind: 'unset', key: 'columns', column });
  return originalsOf(source, column).reduce((next, original) => {
    const unnamed = withRemoval(next, { kind: 'unset', key: 'rename', column: original });
    if (unnamed.columns) return withRemoval(unnamed, { kind: 'unset', key: 'columns', column: original });
    return { ...unnamed, exclude: unique([...(unnamed.exclude ?? []), original]) };
  }, source);
}

function withSetting<T extends Source>(owner: T, { key, value, column }: Setting): T {
  if (key === 'exclude') return [value ?? []].flat().map(String).reduce(withExcluded, owner);
  if (key === 'rename' && column !== undefined) return withRename(owner, column, String(value));
  if (key === 'columns') return { ...owner, exclude: undefined, columns: value };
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
  if (!needsSource(definition, fix)) return withFix(definition, fix);
  const wanted = at === undefined ? undefined : allSources(definition.sources ?? [])[at];
  const within = (source: Source): Source => {
    if (source === wanted) return withFix(source, fix);
    return source.sources ? { ...source, sources: source.sources.map(within) } : source;
  };
  return { ...definition, sources: definition.sources?.map(within) };
}
