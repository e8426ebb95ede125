import { groupBy, unique } from '../../collections.ts';
import type { Union } from '../../definition/job.ts';
import type { Source } from '../../definition/source-schema.ts';
import { must } from '../../errors.ts';
import { findField } from '../column-lookup.ts';

// What `columns`, `exclude` and `rename` do to names. Columns that are going to get one name are one column from the
// start, so a scan and a union look ahead with the same functions that the projections later apply.

/** The keys of one source, or of the job, that choose and rename columns. */
export type NamingStep = Pick<Source, 'columns' | 'exclude' | 'rename' | 'summarize'>;

/** What becomes of a name. */
export interface NameTrace {
  /** The last name that it gets. */
  name: string;
  /** Its name before each step. */
  trail: string[];
  /** The step that leaves it out, if one does. */
  leftOutAt?: number | undefined;
}

/** Whether a nested union gives its members' columns as they are named, so that a later `rename` is one of theirs. */
export const passesNames = ({ match, keep, operation }: Source): boolean =>
  match !== 'position' && keep !== 'common' && operation !== 'diff';

/** For every source, its own step and those of the unions around it. The last is the job's, or one that does nothing. */
export function namingSteps(job: Union): Map<Source, NamingStep[]> {
  const steps = new Map<Source, NamingStep[]>();
  const visit = (source: Source, around: NamingStep[]) => {
    const own = [source, ...around];
    steps.set(source, own);
    for (const inner of source.sources ?? []) visit(inner, passesNames(source) ? own : [{}]);
  };
  for (const source of job.sources) visit(source, [{ rename: job.rename }]);
  return steps;
}

/** A finder of the names that the job's spellings stand for. */
function finderOf(names: readonly string[]): (wanted: string) => string | undefined {
  const columns = unique(names).map((name) => ({ name }));
  return (wanted) => columns[findField(columns, wanted)]?.name;
}

/** Gives each of these names the one that it has after a `rename`. */
export function renamerOf(names: readonly string[], rename: Source['rename'] = {}): (name: string) => string {
  const find = finderOf(names);
  const renamed = new Map<string | undefined, string>();
  for (const [from, to] of Object.entries(rename)) {
    const name = find(from);
    if (name === from || !renamed.has(name)) renamed.set(name, to);
  }
  return (name) => renamed.get(name) ?? name;
}

/** Where `columns` has the `*` that stands for all that it does not name, unless a column is called so. */
export function placeOfOthers(names: readonly string[], columns: string[] = []): number | undefined {
  return columns.includes('*') && !names.includes('*') ? columns.indexOf('*') : undefined;
}

/** Whether a step takes a column. `columns` may call it by its old or by its new name. */
export function chooserOf(names: readonly string[], step: NamingStep): (name: string) => boolean {
  const { columns, exclude = [], rename = {} } = step;
  if (placeOfOthers(names, columns) !== undefined) return () => true;
  const listed = new Set((columns ?? exclude).map(finderOf(names)));
  if (!columns) return (name) => !listed.has(name);
  const newName = renamerOf(names, rename);
  const listedAsNew = new Set(columns.filter((name) => !Object.hasOwn(rename, name)));
  return (name) => listed.has(name) || listedAsNew.has(newName(name));
}

/** Follows names through a source's own step and those of the unions around it. */
export function traceNames(names: readonly string[], steps: readonly NamingStep[]): NameTrace[] {
  const traces: NameTrace[] = names.map((name) => ({ name, trail: [] }));
  for (const [at, step] of steps.entries()) {
    const present = traces.filter(({ leftOutAt }) => leftOutAt === undefined).map(({ name }) => name);
    const isChosen = chooserOf(present, step);
    const newName = renamerOf(present, step.rename);
    const groupKeys = step.summarize && new Set(step.summarize.by?.map(finderOf(present.map(newName))));
    for (const trace of traces) {
      if (!isChosen(trace.name) || groupKeys?.has(newName(trace.name)) === false) trace.leftOutAt ??= at;
      trace.trail.push(trace.name);
      trace.name = newName(trace.name);
    }
  }
  return traces;
}

/** The places of the names that end up as one column, for each such column. */
export function groupByFinalName(traces: readonly NameTrace[]): [number, ...number[]][] {
  const keyOf = ({ name, leftOutAt }: NameTrace) => `${leftOutAt} ${name}`;
  return [...groupBy(traces.keys(), (at) => keyOf(must(traces[at]))).values()];
}

/** Every name that any of these has on its way. */
export const namesOnTheWay = (traces: readonly NameTrace[]): string[] =>
  unique(traces.flatMap(({ trail, name }) => [...trail, name]));
