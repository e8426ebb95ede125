import { most, sum } from '../collections.ts';
import type { Source } from '../definition/source-schema.ts';
import { must } from '../errors.ts';
import { columnsNamedIn, parseExpression } from '../expressions/parse.ts';
import { LIMITS } from '../limits.ts';
import { datatableSource, recordOf, rowsSource } from './inline-sources.ts';
import { QueryFault, type Relation, type Step } from './relation.ts';

/** The keys that shape a source, in the order in which a job applies them. */
const SHAPING = ['columns', 'exclude', 'rename', 'types', 'add', 'where', 'summarize'] as const;

/** `types` alone do not count: they are then those of a datatable, or of a union with one. */
export const isShaped = (source: Source): boolean => SHAPING.some((key) => key !== 'types' && key in source);

export interface CompileOptions {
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

export function compile(relation: Relation, options: CompileOptions): Compiled {
  let compiled: Compiled | undefined;
  for (const step of relation) {
    compiled = compileStep(step, compiled, options);
    if (compiled.depth > LIMITS.nesting)
      throw new QueryFault(step.at, `the steps are nested more than ${LIMITS.nesting} deep, which is the limit`);
    if (compiled.size > LIMITS.sources)
      throw new QueryFault(step.at, `the query has more than ${LIMITS.sources} sources, which is the limit`);
  }
  return must(compiled);
}

function compileStep(step: Step, input: Compiled | undefined, options: CompileOptions): Compiled {
  const leaf = (source: Source) => ({ source, depth: 0, size: 1 });
  switch (step.kind) {
    case 'table':
      return leaf({ table: step.name, ...options.tables });
    case 'rows':
      return leaf(rowsSource(step));
    case 'datatable':
      return leaf(datatableSource(step));
    case 'union':
      return union(step, input, options);
    case 'where':
      return filtered(must(input), step.test, step.at);
    case 'add':
      return extended(must(input), step);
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

const nested = ({ source, depth, size }: Compiled): Compiled => ({
  source: { sources: [source] },
  depth: depth + 1,
  size: size + 1,
});

/** Adds keys to a source or, if it has one that the job would apply after `first`, to a union around it. */
function shaped(input: Compiled, keys: Source, first: (typeof SHAPING)[number]): Compiled {
  const inOrder = SHAPING.slice(SHAPING.indexOf(first)).every((key) => !(key in input.source));
  const shapeable = inOrder ? input : nested(input);
  return { ...shapeable, source: { ...shapeable.source, ...keys } };
}

function checkSyntax(expression: string, at: number): void {
  const parsed = parseExpression(expression);
  if (parsed.kind === 'fault') throw new QueryFault(at, parsed.message.replace(/\.$/, ''));
}

/** The input, ready for an expression. A job's can use a column that the source leaves out, but a query's cannot. */
function readyFor(input: Compiled, expression: string, at: number): Compiled {
  checkSyntax(expression, at);
  const { columns, exclude = [], rename = {}, add = {} } = input.source;
  const given = [...Object.values(rename), ...Object.keys(add)];
  const isGone = (name: string) =>
    !given.includes(name) && (columns ? !columns.includes(name) : exclude.includes(name));
  return columnsNamedIn(expression).some(isGone) ? nested(input) : input;
}

function filtered(given: Compiled, test: string, at: number): Compiled {
  const input = readyFor(given, test, at);
  const { where: earlier, ...source } = input.source;
  if (earlier === undefined || source.summarize) return shaped(input, { where: test }, 'where');
  const where = `${earlier} and ${test}`;
  checkSyntax(where, at);
  return shaped({ ...input, source }, { where }, 'where');
}

function extended(given: Compiled, { name, expression, at }: Extract<Step, { kind: 'add' }>): Compiled {
  const input = readyFor(given, expression, at);
  const { add: earlier = {}, ...source } = input.source;
  const add = { ...earlier, [name]: expression };
  // An object holds a name once, and puts one such as 2024 first.
  const isLast = !Object.hasOwn(earlier, name) && Object.keys(add).at(-1) === name;
  const joins = isLast && Object.keys(add).length <= LIMITS.addedColumns && !source.exclude?.includes(name);
  if (joins && source.where === undefined && !source.summarize) return { ...input, source: { ...source, add } };
  return shaped(nested(input), { add: { [name]: expression } }, 'add');
}

/** A plain union takes the operation itself. Any other source gets a union around it. */
function latest(input: Compiled, { keyed }: Extract<Step, { kind: 'latest' }>): Compiled {
  const plain = isPlainUnion(input.source) ? input : nested(input);
  return { ...plain, source: { ...plain.source, operation: 'latest', ...keyed } };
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

function union(step: Extract<Step, { kind: 'union' }>, input: Compiled | undefined, options: CompileOptions): Compiled {
  const { keep, sourceColumn, optional } = step;
  const inner = optional ? { ...options, tables: { ...options.tables, optional } } : options;
  const members = [...(input ? [input] : []), ...step.members.map((member) => compile(member, inner))];
  // A plain union within one that keeps all columns adds nothing, so a chain of unions is one list.
  const dissolves = ({ source }: Compiled) => keep !== 'common' && isPlainUnion(source);
  const lists = members.map((member) => (dissolves(member) ? must(member.source.sources) : [member.source]));
  // Each link of a chain copies the list, and `flat` is a hundred times slower at that.
  const sources = ([] as Source[]).concat(...lists);
  if (sourceColumn !== undefined && sources.some((source) => source.sourceColumn === sourceColumn && !isShaped(source)))
    throw new QueryFault(
      step.at,
      `an earlier union has added the column ${sourceColumn}; name it in the last union alone`,
    );
  if (sourceColumn !== undefined && options.numbered) nameByPlace(sources);
  // KQL's times are all in UTC, so a datatable's times make those that they meet the same.
  const times = members
    .flatMap(({ source: { types = {}, columns, summarize } }) => (columns || summarize ? [] : Object.entries(types)))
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
function nameByPlace(sources: Source[]): void {
  const flattened = (source: Source): Source[] =>
    source.sources && !source.operation && !isShaped(source) ? source.sources.flatMap(flattened) : [source];
  for (const [place, source] of sources.flatMap(flattened).entries())
    if (source.table === undefined || isShaped(source)) source.name ??= `union_arg${place}`;
}
