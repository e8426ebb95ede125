import { groupBy } from '../../collections.ts';
import type { Union as Job } from '../../definition/job.ts';
import type { Source } from '../../definition/source-schema.ts';
import { must } from '../../errors.ts';
import { parseType } from '../../types/column-type.ts';
import type { Findings } from '../findings.ts';
import type { MappingRequest, SourceInput } from '../inputs.ts';
import * as messages from '../messages.ts';
import type { Append, ColumnId, Derivation, PlanColumn, PlanNode, Scan, Schema } from '../nodes.ts';
import { byId, frozen } from '../nodes.ts';
import { isTransparent, leavesOf, nameSources } from '../source-names.ts';
import { checkStrictFiles } from '../typing/strict.ts';
import type { BuildContext } from './context.ts';
import { castsOf, chosenColumns, declaredTypes, project, renamedColumns, withOrigin } from './project.ts';
import { buildAggregate, buildOperation, buildSort, buildTimeFilter, buildWhere } from './row-steps.ts';
import type { ScannedSource } from './scan.ts';
import { buildScan, commaColumns } from './scan.ts';
import { buildUnion } from './union.ts';

export interface BuiltPlan {
  root: PlanNode;
  /** In the order of `Scan.source`. The target's rows come last. */
  sources: ScannedSource[];
}

interface Scope extends BuildContext {
  names: Map<Source, string>;
  scans: Map<Source, Scan>;
  /** The files of each source whose files must be alike. */
  strictInputs: Map<Source, SourceInput>;
  /** The nested unions that are all of a job whose order is the default one. */
  wrappers: Set<Source>;
}

/** What is known, by name, of the result's columns. It reaches down as far as the names stay the same. */
interface Inherited {
  types: Record<string, string>;
  published: ReadonlyMap<string, ColumnId>;
}

interface Branch {
  node: PlanNode;
  /** It is a union with a source, however deep, that has no `_time`. */
  untimed: boolean;
}

const NOTHING: Inherited = { types: {}, published: new Map() };
const NEWEST_FIRST = ['_time desc'];

/** The first pass: a job and its inspected files become nodes, and every name of a column becomes an id. */
export function buildPlan(request: MappingRequest, findings: Findings): BuiltPlan {
  const { union: job, inputs, earlier, keepOrder } = request;
  let lastId = 0;
  const context: BuildContext = { findings, nextId: () => ++lastId };
  const names = nameSources(job.sources);
  const leaves = leavesOf(job.sources);
  const commas = commaColumns(inputs);
  const sources = leaves.map((leaf, index) =>
    buildScan({ index, name: must(names.get(leaf)), input: must(inputs[index]), csv: leaf.csv ?? {} }, context, commas),
  );
  const target = earlier && buildScan({ ...earlier, index: sources.length, csv: {} }, context);

  const strict = new Set(strictLeavesOf(job));
  const scope: Scope = {
    ...context,
    names,
    scans: new Map(leaves.map((leaf, index) => [leaf, must(sources[index]).scan])),
    strictInputs: new Map(leaves.flatMap((leaf, index) => (strict.has(leaf) ? [[leaf, must(inputs[index])]] : []))),
    wrappers: new Set(job.orderBy || keepOrder ? [] : wrappersOf(job.sources)),
  };
  const result = buildResult(request, scope, new Map(target?.scan.columns.map(({ name, id }) => [name, id])));
  if (!target) return { root: result, sources };
  return { root: buildAppend(target.scan, result, request, sources, context), sources: [...sources, target] };
}

function buildResult(
  { union: job, output, keepOrder }: MappingRequest,
  scope: Scope,
  published: Inherited['published'],
): PlanNode {
  const combined = combine(job, 'The result', scope, { types: {}, published });
  let node = withOrigin(combined.node, 'file', job.fileColumn, scope);
  const isTimed = !keepOrder && hasTime(node) && !combined.untimed;
  const orderBy = job.orderBy ?? (isTimed ? NEWEST_FIRST : 'none');
  if (orderBy !== 'none') node = buildSort(node, orderBy, scope.findings);
  if (job.sourceColumn !== undefined) noticeSharedNames([...scope.names.values()], scope.findings);
  if (output.format !== 'csv') return node;
  return project(node, 'the result', { derivations: node.columns.map(({ id }) => ({ kind: 'cell', id })) });
}

function buildAppend(
  earlier: Scan,
  result: PlanNode,
  { union: job, target }: MappingRequest,
  sources: ScannedSource[],
  context: BuildContext,
): Append {
  const members = [
    { name: earlier.name, node: earlier },
    { name: 'the new rows', node: result },
  ];
  const spellings = leavesOf(job.sources).map((leaf, index) => ({
    csv: leaf.csv ?? {},
    memory: target?.shared ? undefined : sources[index]?.memory,
  }));
  const verbatim = (target?.columns ?? []).filter((column) => column.verbatim).map(({ name }) => name);
  return frozen({ ...buildUnion(members, {}, context), kind: 'append', spellings, verbatim });
}

/** Sources are combined in this order: union, types, operation, sourceColumn. */
function combine(union: Source | Job, owner: string, scope: Scope, inherited: Inherited): Branch {
  // A nested union's own `types` come after its `columns` and `rename`, like those of any source.
  const types = 'timezone' in union ? (union.types ?? {}) : {};
  const known = union.operation === 'diff' ? NOTHING : inherited;
  const passed = union.match === 'position' ? NOTHING : { ...known, types: { ...known.types, ...types } };
  const branches = (union.sources ?? []).map((source) => ({
    name: ownerOf(source, scope),
    ...buildSource(source, scope, passed),
  }));
  const members = branches.map(({ name, node }) => ({ name, node }));
  const stacked = buildUnion(members, union, scope);

  // `types` may name a column that `keep` drops.
  declaredTypes({ columns: stacked.matches, unknown: stacked.unknown }, types, owner, scope.findings);
  const declared = declaredTypes({ columns: stacked.columns, unknown: true }, types, owner, scope.findings);
  const input = project(stacked, owner, { derivations: castsOf(declared) });
  const untimed = branches.some((branch) => branch.untimed || (!branch.node.unknown && !hasTime(branch.node)));
  const time = untimed ? undefined : timeOf(input);
  const combined = buildOperation({ input, union: stacked, owner, time }, union, scope);
  return { node: withOrigin(combined, 'source', union.sourceColumn, scope), untimed };
}

/** A source's keys apply in this order: columns, rename, types, time, where, summarize. */
function buildSource(source: Source, scope: Scope, inherited: Inherited): Branch {
  const owner = ownerOf(source, scope);
  const scan = scope.scans.get(source);
  const passed = source.rename || source.summarize ? NOTHING : inherited;
  const { node: rows, untimed } = scan ? { node: scan, untimed: false } : combine(source, owner, scope, passed);
  let node = rows;
  // Rows are interleaved by a `_time` that is about to be dropped or renamed, too.
  if (scope.wrappers.has(source) && losesTime(source) && hasTime(node) && !untimed)
    node = buildSort(node, NEWEST_FIRST, scope.findings);
  node = projectSource(node, source, scope, inherited);
  if (source.time) node = buildTimeFilter(node, source.time, owner, scope.findings);
  if (source.where !== undefined) node = buildWhere(node, source.where, owner);
  if (source.summarize) node = buildAggregate(node, source.summarize, owner, scope);
  // A scan's rows already have its name, until they are summarized.
  const needsName = scan ? source.summarize : !isTransparent(source);
  if (needsName) node = project(node, owner, { alias: scope.names.get(source) });
  return { node, untimed };
}

/** One projection for a source's `columns` or `exclude`, its `rename` and its `types`. */
function projectSource(input: PlanNode, source: Source, scope: Scope, inherited: Inherited): PlanNode {
  const { findings } = scope;
  const { unknown } = input;
  const owner = ownerOf(source, scope);
  const chosen = chosenColumns<PlanColumn>(input, source, owner, findings);
  const columns = renamedColumns({ columns: chosen, unknown }, source.rename, owner, findings);
  const jobWide = columns
    .filter(({ name }) => Object.hasOwn(inherited.types, name))
    .map(({ id, name }) => [id, must(parseType(must(inherited.types[name])))] as const);
  const types = new Map([...jobWide, ...declaredTypes({ columns, unknown }, source.types ?? {}, owner, findings)]);

  const files = scope.strictInputs.get(source);
  if (files && input.kind === 'scan') {
    const scanned = byId(input.columns);
    const stated = { order: source.columns !== undefined, types: new Set(types.keys()) };
    const compared = chosen.map(({ id }) => must(scanned.get(id)));
    checkStrictFiles(compared, files, stated, findings);
  }

  const { published } = source.summarize ? NOTHING : inherited;
  const appended = columns
    .filter(({ id, name }) => published.has(name) && !types.has(id))
    .map(({ id, name }): Derivation => ({ kind: 'appended', id, to: must(published.get(name)) }));
  return project(input, owner, { columns, derivations: [...castsOf(types), ...appended] });
}

const ownerOf = (source: Source, { names }: Scope) => names.get(source) ?? 'a nested union';

/** The sources whose files must be alike. A nested union is as strict as the one around it, unless it says otherwise. */
function strictLeavesOf(union: Source | Job, around = false): Source[] {
  const strict = union.strict ?? around;
  return (union.sources ?? []).flatMap((source) => {
    if (source.sources) return strictLeavesOf(source, strict);
    return strict ? [source] : [];
  });
}

const wrappersOf = ([only, ...others]: Source[]): Source[] =>
  only?.sources && others.length === 0 && !only.summarize ? [only, ...wrappersOf(only.sources)] : [];

const losesTime = ({ columns, exclude, rename }: Source) =>
  columns?.includes('_time') === false || exclude?.includes('_time') || rename?._time !== undefined;

const timeOf = ({ columns }: Schema) => columns.find(({ name }) => name === '_time');
const hasTime = (schema: Schema) => timeOf(schema) !== undefined;

function noticeSharedNames(names: string[], findings: Findings): void {
  const shared = [...groupBy(names, (name) => name)]
    .filter(([name, group]) => group.length > 1 && !name.startsWith('union_arg'))
    .map(([name]) => name);
  if (shared.length > 0) findings.notice(messages.sharedNames(shared));
}
