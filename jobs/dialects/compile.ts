import { most, sum } from '../collections.ts';
import type { Source } from '../definition/source-schema.ts';
import { must } from '../errors.ts';
import { parseExpression } from '../expressions/parse.ts';
import { LIMITS } from '../limits.ts';
import { datatableSource, recordOf, rowsSource } from './inline-sources.ts';
import { QueryFault, type Relation, type Step } from './relation.ts';

/** The keys that shape a source, in the order in which a job applies them. */
const SHAPING = ['columns', 'exclude', 'rename', 'types', 'where', 'summarize'] as const;

/** `types` alone do not count: they are then those of a datatable, or of a union with one. */
export const isShaped = (source: Source): boolean => SHAPING.some((key) => key !== 'types' && key in source);

export interface Compiling {
  /** Subqueries are called union_arg<N> after their place, as inline rows are, and not after their table. */
  numbered: boolean;
  /** What every table gets. */
  tables: Pick<Source, 'csv' | 'optional'>;
}

interface Compiled {
  source: Source;
  /** Of the sources within it: how deep they lie, and how many they are. */
  depth: number;
  size: number;
}

export function compile(relation: Relation, compiling: Compiling): Compiled {
  let compiled: Compiled | undefined;
  for (const step of relation) {
    compiled = apply(step, compiled, compiling);
    if (compiled.depth > LIMITS.nesting)
      throw new QueryFault(step.at, `the steps are nested more than ${LIMITS.nesting} deep, which is the limit`);
    if (compiled.size > LIMITS.sources)
      throw new QueryFault(step.at, `the query has more than ${LIMITS.sources} sources, which is the limit`);
  }
  return must(compiled);
}

function apply(step: Step, input: Compiled | undefined, compiling: Compiling): Compiled {
  const leaf = (source: Source) => ({ source, depth: 0, size: 1 });
  switch (step.kind) {
    case 'table':
      return leaf({ table: step.name, ...compiling.tables });
    case 'rows':
      return leaf(rowsSource(step));
    case 'datatable':
      return leaf(datatableSource(step));
    case 'union':
      return union(step, input, compiling);
    case 'where':
      return filtered(must(input), step.test, step.at);
    case 'exclude':
      return shaped(must(input), { exclude: step.names }, 'columns');
    case 'rename':
      return shaped(must(input), { rename: recordOf(step.pairs, step.at) }, 'rename');
    case 'select':
      return shaped(must(input), selection(step), 'columns');
    case 'latest':
      return latest(must(input), step);
    case 'summarize':
      return shaped(must(input), { summarize: { by: step.by, values: recordOf(step.values, step.at) } }, 'summarize');
  }
}

/** Adds keys to a source or, if it has one that the job would apply after `first`, to a union around it. */
function shaped({ source, depth, size }: Compiled, keys: Source, first: (typeof SHAPING)[number]): Compiled {
  const inOrder = SHAPING.slice(SHAPING.indexOf(first)).every((key) => !(key in source));
  return inOrder
    ? { source: { ...source, ...keys }, depth, size }
    : { source: { sources: [source], ...keys }, depth: depth + 1, size: size + 1 };
}

function filtered(input: Compiled, test: string, at: number): Compiled {
  const { where: earlier, ...source } = input.source;
  const joins = earlier !== undefined && !source.summarize;
  const where = joins ? `${earlier} and ${test}` : test;
  const parsed = parseExpression(where);
  if (parsed.kind === 'fault') throw new QueryFault(at, parsed.message.replace(/\.$/, ''));
  return shaped(joins ? { ...input, source } : input, { where }, 'where');
}

/** A plain union takes the operation itself. Any other source gets a union around it. */
function latest({ source, depth, size }: Compiled, { keyed }: Extract<Step, { kind: 'latest' }>): Compiled {
  const keys = { operation: 'latest', ...keyed } as const;
  if (isPlainUnion(source)) return { source: { ...source, ...keys }, depth, size };
  return { source: { sources: [source], ...keys }, depth: depth + 1, size: size + 1 };
}

const isPlainUnion = (source: Source) => Object.keys(source).join() === 'sources';

function selection({ columns, at }: Extract<Step, { kind: 'select' }>): Source {
  const names = recordOf(
    columns.map(({ from, to }) => [from, to ?? from] as const),
    at,
  );
  const renamed = Object.entries(names).filter(([from, to]) => from !== to);
  const typed = columns.flatMap(({ from, to, type }) => (type ? [[to ?? from, type] as const] : []));
  return {
    columns: columns.map(({ from }) => from),
    ...(renamed.length > 0 && { rename: Object.fromEntries(renamed) }),
    ...(typed.length > 0 && { types: recordOf(typed, at) }),
  };
}

function union(step: Extract<Step, { kind: 'union' }>, input: Compiled | undefined, compiling: Compiling): Compiled {
  const { keep, sourceColumn, optional } = step;
  const inner = optional ? { ...compiling, tables: { ...compiling.tables, optional } } : compiling;
  const members = [...(input ? [input] : []), ...step.members.map((member) => compile(member, inner))];
  // A plain union within one that keeps all columns adds nothing, so a chain of unions is one list.
  const dissolves = ({ source }: Compiled) => keep !== 'common' && isPlainUnion(source);
  const sources = members.flatMap((member) => (dissolves(member) ? must(member.source.sources) : member.source));
  if (sourceColumn !== undefined && sources.some((source) => source.sourceColumn === sourceColumn && !isShaped(source)))
    throw new QueryFault(
      step.at,
      `an earlier union has added the column ${sourceColumn}; name it in the last union alone`,
    );
  if (sourceColumn !== undefined && compiling.numbered) number(sources);
  // KQL's times are all in UTC, so a datatable's times make those that they meet the same.
  const times = sources
    .flatMap(({ types = {}, columns, summarize }) => (columns || summarize ? [] : Object.entries(types)))
    .filter(([, type]) => type === 'timestamptz');
  const types = times.length > 0 && { types: Object.fromEntries(times) };
  return {
    source: {
      sources,
      ...types,
      ...(keep === 'common' && { keep }),
      ...(sourceColumn !== undefined && { sourceColumn }),
    },
    depth: most(members, (member) => member.depth + Number(!dissolves(member))),
    size: 1 + sum(members, (member) => member.size - Number(dissolves(member))),
  };
}

/** Names every member but a bare table after its place. The members of a union within count one by one. */
function number(sources: Source[]): void {
  const flattened = (source: Source): Source[] =>
    source.sources && !source.operation && !isShaped(source) ? source.sources.flatMap(flattened) : [source];
  for (const [place, source] of sources.flatMap(flattened).entries())
    if (source.table === undefined || isShaped(source)) source.name ??= `union_arg${place}`;
}
