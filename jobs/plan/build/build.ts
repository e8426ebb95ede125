import { groupBy } from '../../collections.ts';
import type { Union as Job } from '../../definition/job.ts';
import type { Source } from '../../definition/source-schema.ts';
import { must } from '../../errors.ts';
import type { Findings } from '../findings.ts';
import type { MappingRequest, SourceInput } from '../inputs.ts';
import * as messages from '../messages.ts';
import type { Append, Member, PlanNode, Scan, Schema } from '../nodes.ts';
import { frozen } from '../nodes.ts';
import { isTransparent, leavesOf, nameSources } from '../source-names.ts';
import { buildAdd, splitTypes, withLeftOut, withoutLeftOut } from './add.ts';
import type { BuildContext } from './context.ts';
import { type PublishedColumn, renamedEarlier } from './earlier-names.ts';
import type { Inherited } from './inherited.ts';
import { beforeAdd, beforeRename, NOTHING_INHERITED, withTypes } from './inherited.ts';
import type { NamingStep } from './names.ts';
import { namingSteps, passesNames } from './names.ts';
import { castsOf, declaredTypes, project, renamedColumns, withOrigin } from './project.ts';
import { buildAggregate, buildOperation, buildSort } from './row-steps.ts';
import type { ScannedSource } from './scan.ts';
import { buildScan, commaColumns } from './scan.ts';
import { namesUsedBy, shapeSource } from './shape.ts';
import { buildUnion } from './union.ts';

export interface BuiltPlan {
  root: PlanNode;
  /** In the order of `Scan.source`. The target's rows come last. */
  sources: ScannedSource[];
  /** The columns of the rows that the result is appended to, by the names that they now get. */
  published: ReadonlyMap<string, PublishedColumn>;
}

interface Scope extends BuildContext {
  names: Map<Source, string>;
  scans: Map<Source, Scan>;
  /** The files of each source whose files must be alike. */
  strictInputs: Map<Source, SourceInput>;
  /** The nested unions that are all of a job whose order is the default one. */
  wrappers: Set<Source>;
  /** What is going to choose and rename each source's columns, from its own keys outwards. */
  steps: Map<Source, NamingStep[]>;
}

interface Branch {
  node: PlanNode;
  /** It is a union with a source, however deep, that has no `_time`. */
  lacksTime: boolean;
}

const NEWEST_FIRST = ['_time desc'];

/** The first pass: a job and its inspected files become nodes, and every name of a column becomes an id. */
export function buildPlan(request: MappingRequest, findings: Findings): BuiltPlan {
  const { union: job, inputs, earlier, keepOrder } = request;
  let lastId = 0;
  const context: BuildContext = { findings, nextId: () => ++lastId };
  const names = nameSources(job.sources);
  const leaves = leavesOf(job.sources);
  const commas = commaColumns(inputs);
  const steps = namingSteps(job);
  const sources = leaves.map((leaf, index) => {
    const own = { name: must(names.get(leaf)), input: must(inputs[index]), steps: must(steps.get(leaf)) };
    return buildScan({ ...own, index, csv: leaf.csv ?? {} }, context, commas);
  });
  const target = earlier && buildScan({ ...earlier, index: sources.length, csv: {}, steps: [] }, context);

  const strict = new Set(strictLeavesOf(job));
  const scope: Scope = {
    ...context,
    names,
    steps,
    scans: new Map(leaves.map((leaf, index) => [leaf, must(sources[index]).scan])),
    strictInputs: new Map(leaves.flatMap((leaf, index) => (strict.has(leaf) ? [[leaf, must(inputs[index])]] : []))),
    wrappers: new Set(job.orderBy || keepOrder ? [] : wrappersOf(job.sources)),
  };
  const result = buildResult(request, scope);
  if (!target) return { root: result, sources, published: new Map() };
  const naming = leaves.map((leaf, index) => ({
    steps: must(steps.get(leaf)),
    before: inputs[index]?.memory,
    now: must(sources[index]).memory,
  }));
  const { node, published } = renamedEarlier(
    target.scan,
    result,
    { sources: naming, target: must(request.target) },
    context,
  );
  const root = buildAppend({ name: target.scan.name, node }, result, { request, sources, published }, context);
  return { root, sources: [...sources, target], published };
}

function buildResult({ union: job, output, keepOrder, earlier }: MappingRequest, scope: Scope): PlanNode {
  const combined = combine(
    job,
    'The result',
    scope,
    earlier ? { ...NOTHING_INHERITED, appendedTo: ({ name }) => name } : NOTHING_INHERITED,
  );
  let node = withOrigin(combined.node, 'file', job.fileColumn, scope);
  const isTimed = !keepOrder && hasTime(node) && !combined.lacksTime;
  const orderBy = job.orderBy ?? (isTimed ? NEWEST_FIRST : 'none');
  if (orderBy !== 'none') node = buildSort(node, orderBy, scope.findings);
  if (job.sourceColumn !== undefined) noticeSharedNames([...scope.names.values()], scope.findings);
  const kind = output.format === 'csv' ? 'cell' : output.layout;
  if (!kind) return node;
  return project(node, 'the result', { derivations: node.columns.map(({ id }) => ({ kind, id })) });
}

function buildAppend(
  earlier: Member,
  result: PlanNode,
  { request, sources, published }: { request: MappingRequest } & Omit<BuiltPlan, 'root'>,
  context: BuildContext,
): Append {
  const { union: job, target } = request;
  const members = [earlier, { name: 'the new rows', node: result }];
  const spellings = leavesOf(job.sources).map((leaf, index) => ({
    csv: leaf.csv ?? {},
    memory: target?.shared ? undefined : sources[index]?.memory,
  }));
  const verbatim = [...published].filter(([, column]) => column.verbatim).map(([name]) => name);
  return frozen({ ...buildUnion(members, {}, context), kind: 'append', spellings, verbatim });
}

/** Sources are combined in this order: the job's rename, union, types, add, operation, sourceColumn. */
function combine(union: Source | Job, owner: string, scope: Scope, inherited: Inherited): Branch {
  // Only the job has a `timezone`.
  const isJob = 'timezone' in union;
  // A nested union's own `rename`, `types` and `add` come after its operation, like those of any source.
  const { rename, types = {}, add } = isJob ? union : ({} as Source);
  const known = beforeAdd(union.operation === 'diff' ? NOTHING_INHERITED : inherited, add);
  const passed = union.match === 'position' ? NOTHING_INHERITED : beforeRename(withTypes(known, types), rename);
  const usedByJob = namesUsedBy(add);
  const branches = (union.sources ?? []).map((source) => {
    const name = ownerOf(source, scope);
    const { node, lacksTime } = buildSource(source, scope, passed, usedByJob);
    const { kept } = renamedColumns(node, node.columns, rename, name, scope.findings);
    return { name, node: project(node, name, { columns: kept }), lacksTime };
  });
  const members = branches.map(({ name, node }) => ({ name, node }));
  const laterSteps = isJob || !passesNames(union) ? [] : scope.steps.get(union);
  const stacked = withLeftOut(members, (given) => buildUnion(given, union, scope, laterSteps), scope);

  // `types` may name a column that `keep` drops.
  const { before, after } = splitTypes(stacked.matches, { types, add });
  declaredTypes({ columns: stacked.matches, unknown: stacked.unknown }, before, owner, scope.findings);
  const declared = declaredTypes({ columns: stacked.columns, unknown: true }, before, owner, scope.findings);
  const typed = project(stacked, owner, { derivations: castsOf(declared) });
  const input = withoutLeftOut(buildAdd(typed, add, after, owner, scope), owner);
  const lacksTime = branches.some((branch) => branch.lacksTime || (!branch.node.unknown && !hasTime(branch.node)));
  const time = lacksTime ? undefined : timeOf(input);
  const combined = buildOperation({ input, union: stacked, owner, time }, union, scope);
  return { node: withOrigin(combined, 'source', union.sourceColumn, scope), lacksTime };
}

/** A source's rows are shaped, and then summarized. */
function buildSource(source: Source, scope: Scope, outer: Inherited, usedByJob: readonly string[]): Branch {
  const owner = ownerOf(source, scope);
  const scan = scope.scans.get(source);
  const inherited = beforeAdd(outer, source.add);
  const passed = source.rename || source.summarize ? NOTHING_INHERITED : inherited;
  const { node: rows, lacksTime } = scan ? { node: scan, lacksTime: false } : combine(source, owner, scope, passed);
  let node = rows;
  // Rows are interleaved by a `_time` that is about to be dropped or renamed, too.
  if (scope.wrappers.has(source) && losesTime(source) && hasTime(node) && !lacksTime)
    node = buildSort(node, NEWEST_FIRST, scope.findings);
  node = shapeSource(node, { source, owner, inherited, usedByJob, strictFiles: scope.strictInputs.get(source) }, scope);
  if (source.summarize) node = buildAggregate(node, source.summarize, owner, scope);
  // A scan's rows already have its name, until they are summarized.
  const needsName = scan ? source.summarize : !isTransparent(source);
  if (needsName) node = project(node, owner, { alias: scope.names.get(source) });
  return { node, lacksTime };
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
