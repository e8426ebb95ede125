import { groupBy, only, unique } from '../../collections.ts';
import { must } from '../../errors.ts';
import { findColumn } from '../column-lookup.ts';
import type { Findings } from '../findings.ts';
import type { ResultColumn, SourceMemory, Target } from '../inputs.ts';
import { resultNames } from '../inputs.ts';
import * as messages from '../messages.ts';
import type { Derivation, PlanColumn, PlanNode, Scan } from '../nodes.ts';
import { frozen } from '../nodes.ts';
import type { BuildContext } from './context.ts';
import type { NamingStep } from './names.ts';
import { traceNames } from './names.ts';
import { project } from './project.ts';

// A `rename` that is added to an appending job also applies to the rows that the target holds. Those have already been
// through the job's earlier renames, which must not apply twice.

export interface SourceNaming {
  steps: readonly NamingStep[];
  /** What the last run remembered, and what this one will. */
  before: SourceMemory | undefined;
  now: SourceMemory;
}

/** A column of the target under the name that it now gets. */
export interface PublishedColumn extends ResultColumn {
  formerNames: string[];
}

/** For each published name, the names that the files' columns behind it now get. */
function recordedMoves(sources: SourceNaming[]): Map<string, string[]> {
  const moves = sources.flatMap(({ before, now }) => {
    const present = resultNames(now);
    return [...(before?.renamed ? resultNames(before) : [])].flatMap(([written, was]) => {
      const name = present.get(written) ?? written;
      // Taking a rename away leaves the rows as they are: the feed has probably just stopped using the old name.
      return was === null ? [] : [{ was, now: name === written ? was : name }];
    });
  });
  const grouped = [...groupBy(moves, ({ was }) => was)];
  return new Map(grouped.map(([was, own]) => [was, unique(own.map(({ now }) => now))]));
}

/** Says for each published column which name it is to have. */
function newNames(earlier: Scan, result: PlanNode, sources: SourceNaming[], target: Target, findings: Findings) {
  const names = earlier.columns.map(({ name }) => name);
  const recorded = recordedMoves(sources);
  const traced = sources
    .filter(({ steps }) => steps.some(({ rename }) => rename))
    .map(({ steps }) => traceNames(names, steps));
  const given = new Set(result.columns.map(({ name }) => name));
  const fromFiles = new Set(sources.flatMap(({ now }) => [...resultNames(now).values()]));

  return names.map((name, at) => {
    const moves = recorded.get(name);
    // A name that the job still gives is in use, unless the record shows that it has passed to another column.
    if (given.has(name) && !(moves && fromFiles.has(name))) return name;
    const traces = traced.map((own) => must(own[at])).filter((trace) => trace.leftOutAt === undefined);
    const destinations = moves ?? unique(traces.map((trace) => trace.name).filter((to) => to !== name));
    const moved = destinations.find((to) => to !== name);
    if (moved === undefined) return name;
    if (only(destinations) && !target.namesOfOthers?.includes(name))
      return findColumn<PlanColumn>(result.columns, moved)?.name ?? moved;
    findings.notice(messages.earlierNotRenamed(target.name, name, moved));
    return name;
  });
}

/** The target's rows under the names that the job now gives. Columns that get one name are joined. */
export function renamedEarlier(
  earlier: Scan,
  result: PlanNode,
  { sources, target }: { sources: SourceNaming[]; target: Target },
  { findings, nextId }: BuildContext,
): { node: PlanNode; published: Map<string, PublishedColumn> } {
  const names = newNames(earlier, result, sources, target, findings);
  const newName = new Map(earlier.columns.map(({ name }, at) => [name, must(names[at])]));
  const published = new Map<string, PublishedColumn>();
  for (const [name, group] of groupBy(target.columns, (column) => newName.get(column.name) ?? column.name)) {
    const verbatim = group.every((column) => column.verbatim);
    published.set(name, { ...group[0], name, verbatim, formerNames: group.map((column) => column.name) });
  }
  const scan: Scan = frozen({
    ...earlier,
    columns: earlier.columns.map((column, at) => ({ ...column, name: must(names[at]) })),
  });
  if (unique(names).length === names.length) return { node: scan, published };

  const derivations: Derivation[] = [];
  const columns = [...groupBy(scan.columns, ({ name }) => name)].map(([name, group]) => {
    if (group.length === 1) return { id: group[0].id, name };
    const id = nextId();
    derivations.push({ kind: 'join', id, from: group.map((column) => column.id) });
    return { id, name };
  });
  return { node: project(scan, 'the earlier rows', { columns, derivations }), published };
}
