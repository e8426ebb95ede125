import { unique } from '../../../jobs/collections.ts';
import { allSources } from '../../../jobs/definition/job.ts';
import type { Definition } from '../../../jobs/definition/job-schema.ts';
import { entryOf, updated, withoutColumn } from '../../../jobs/definition/keys.ts';
import { originalsOf, withRename } from '../../../jobs/definition/rename-column.ts';
import { renamerOf } from '../../../jobs/plan/build/names.ts';
import type { PlanReport } from '../../../jobs/records/reports.ts';

export type Column = PlanReport['columns'][number];

export const isAdded = (column: Column): boolean => column.sources.length === 0;

/** Only its default makes it a column, so every row has that value. */
export const isOnlyDefault = (column: Column): boolean => !isAdded(column) && !column.sources.includes(true);

export const membersWith = ({ members }: PlanReport, column: Column): string[] =>
  members.filter((_, at) => column.sources[at]);

export const membersWithout = ({ members }: PlanReport, column: Column): string[] =>
  members.filter((_, at) => column.sources[at] === false);

/** Two columns of one source cannot become one. */
export const membersWithBoth = ({ members }: PlanReport, a: Column, b: Column): string[] =>
  members.filter((_, at) => a.sources[at] && b.sources[at]);

/** For each member, its columns' names before the job's `rename`. Those of a nested union are not known. */
export function namesInMembers(plan: PlanReport): string[][] {
  return plan.members.map((member, at) => {
    const source = plan.definition.sources?.[at];
    const headers = plan.sources.find(({ name }) => name === member)?.headers ?? [];
    const names = unique(headers.flatMap(({ columns }) => columns));
    const chosen = names.filter((name) => !source?.exclude?.includes(name));
    return [...chosen.map(renamerOf(names, source?.rename)), ...Object.keys(source?.add ?? {})];
  });
}

/** The job with a column under another name. If a column has that name already, the two become one. */
export function withColumnNamed(definition: Definition, plan: PlanReport, column: Column, to: string): Definition {
  const known = new Set(namesInMembers(plan).flat());
  const isPlain = allSources(plan.definition.sources ?? []).every(({ sources, rows }) => !sources && !rows);
  const all = originalsOf(definition, column.name);
  // A name that only an earlier rename made up needs no entry of its own.
  const originals = all.length > 1 && isPlain ? all.filter((name) => name !== column.name || known.has(name)) : all;
  const renamed = withRename(definition, column.name, to, originals);
  const other = plan.columns.find(({ name }) => name === to && name !== column.name);
  const isWhole = other && column.sources.every((has, at) => has || other.sources[at]);
  return isWhole ? updated(renamed, ['defaults'], (defaults) => withoutColumn(defaults, to)) : renamed;
}

/** The names that the job's `rename` turns into this one. */
export const formerNamesOf = ({ rename = {} }: Definition, name: string): string[] =>
  Object.keys(rename).filter((from) => entryOf(rename, from) === name);

export const unusableName = (name: string): string | false =>
  name === '__proto__' && 'A job cannot name a column called __proto__.';
