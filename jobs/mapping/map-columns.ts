import { groupBy } from '../collections.ts';
import type { Output, Union } from '../definition/job.ts';
import type { Source } from '../definition/source-schema.ts';
import { must } from '../errors.ts';
import type { Moment } from '../time/time-range.ts';
import { type Column, type ColumnType, fitsInCell, isNumeric, parseType, TEXT } from '../types/column-type.ts';
import { listed, quoted } from '../wording.ts';
import { converted, heldToPublished, mapEarlier, released } from './appending.ts';
import { addOrigin, chooseColumns, declareTypes, named, renameColumns, typesByPlace } from './column-steps.ts';
import { Findings } from './findings.ts';
import type { Feed, Value } from './flow.ts';
import { readingOfEarlierText } from './habits.ts';
import type { SourceInput } from './inputs.ts';
import type { Member } from './match-columns.ts';
import { sorted, timeFilter, where } from './row-steps.ts';
import { type Context, deliver, type Field, type Shape, verdictOf, type Want, wantOwn } from './shape.ts';
import { isTransparent, leavesOf, nameSources } from './source-names.ts';
import { commaColumns, mapSource, type SourceMapping } from './source-shape.ts';
import { checkStrictFiles, checkStrictTarget } from './strict.ts';
import { summarize } from './summarize.ts';
import { compared, type Stacked, stack } from './union-shape.ts';

export interface ResultColumn extends Column {
  /** Its type rests on CSV cells alone, so that an append may widen it. */
  inferred: boolean;
  /** It has been text from its first row on, so its values are spelt as in their files. */
  verbatim?: boolean | undefined;
}

/** The current version of the dataset that the result goes to, in any mode. */
export interface Target {
  name: string;
  columns: ResultColumn[];
  /** It holds rows of several jobs, whose files may be spelt in other ways. */
  shared: boolean;
}

export interface MappingRequest {
  union: Union;
  output: Output;
  moment: Moment;
  /** One for each source that has rows of its own, in order. */
  inputs: SourceInput[];
  /** The target's current rows, when the result is appended to them. They count as one more source, the last. */
  earlier?: { name: string; input: SourceInput } | undefined;
  target?: Target | undefined;
  /** Rows stay in file order even if every source has `_time`. */
  keepOrder?: boolean | undefined;
}

export interface Mapping {
  columns: ResultColumn[];
  /** The job's rows. */
  feeds: Feed[];
  /** The target's current rows, in the result's columns. */
  earlier?: Feed | undefined;
  sources: (Pick<SourceMapping, 'slots' | 'memory'> & { name: string })[];
  /** The job's own sources and their columns, for the mapping table. */
  members: Member[];
  matches: Stacked['matches'];
  findings: Findings;
}

/** Decides the result's columns and types, and how each source gives them. */
export function mapColumns({ union, output, moment, inputs, earlier, target, keepOrder }: MappingRequest): Mapping {
  const context: Context = { findings: new Findings(), moment, timezone: union.timezone };
  const names = nameSources(union.sources);
  const leaves = leavesOf(union.sources);
  const commas = commaColumns(inputs);
  const sources = leaves.map((leaf, index) => {
    const name = must(names.get(leaf));
    return { name, ...mapSource(index, name, must(inputs[index]), leaf.csv ?? {}, context, commas) };
  });
  const leafShapes = new Map(leaves.map((leaf, index) => [leaf, must(sources[index]).shape]));
  const old = earlier && mapEarlier(sources.length, earlier.name, earlier.input, context);

  const scope: Scope = {
    context,
    names,
    leafShapes,
    strictInputs: new Map(strictLeavesOf(union).map((leaf) => [leaf, must(inputs[leaves.indexOf(leaf)])])),
    untimed: new Set(),
    whole: new Set(union.orderBy || keepOrder ? [] : wrappersOf(union.sources)),
  };
  const top = combine(union, 'The result', scope, { types: {}, published: old?.shape.fields ?? [] });
  let shape = addOrigin(top.shape, 'file', union.fileColumn, context);
  const orderBy =
    union.orderBy ?? (!keepOrder && hasTime(shape) && !scope.untimed.has(union) ? ['_time desc'] : 'none');
  if (orderBy !== 'none') shape = sorted(shape, orderBy, context);
  if (output.format === 'csv') shape = asCells(shape, context);
  if (union.sourceColumn !== undefined) noticeSharedNames([...names.values()], context);

  if (union.strict && target) {
    const files = inputs.flatMap((input) => input.files.map((file) => file.label));
    checkStrictTarget(shape, files, target, context.findings);
  }

  const publishedAs = (name: string) => (earlier ? target?.columns.find((column) => column.name === name) : undefined);
  if (earlier && old) {
    const spellings = leaves.map((leaf, index) => ({
      csv: leaf.csv ?? {},
      memory: target?.shared ? undefined : sources[index]?.memory,
    }));
    const readingOf = (name: string) => readingOfEarlierText(spellings, Boolean(publishedAs(name)?.verbatim));
    const fresh = released(shape);
    const retyped = converted(old, fresh, readingOf, context);
    sources.push({ name: earlier.name, ...retyped });
    shape = stack(
      [
        { name: earlier.name, shape: retyped.shape },
        { name: 'the new rows', shape: fresh },
      ],
      {},
      context,
    );
  }
  const wants = shape.fields.map((field, place): Want => {
    const want = wantOwn(shape, place, context);
    return output.format === 'csv' && keepsDigits(field, want.type) ? { ...want, written: true } : want;
  });
  const isPlainCsv = output.format === 'csv' && !output.csv?.bom && !output.csv?.dateFormat;
  const feeds = shape.feeds(wants).map((feed) => (isPlainCsv ? asWritten(feed) : feed));
  context.findings.closeLookups();
  return {
    columns: shape.fields.map((field) => resultColumn(field, publishedAs(field.name))),
    earlier: earlier ? feeds.shift() : undefined,
    feeds,
    sources: sources.map(({ name, slots, memory }) => ({ name, slots, memory })),
    members: top.members,
    matches: top.matches,
    findings: context.findings,
  };
}

function resultColumn(field: Field, published: ResultColumn | undefined): ResultColumn {
  const { type, inferred } = verdictOf(field);
  const verbatim = type.kind === 'text' && (!published || published.type.kind === 'null' || published.verbatim);
  return { name: field.name, type, inferred, ...(verbatim && { verbatim }) };
}

/** The sources whose files must be alike. A nested union is as strict as the one around it, unless it says otherwise. */
function strictLeavesOf(union: Source | Union, around = false): Source[] {
  const strict = union.strict ?? around;
  return (union.sources ?? []).flatMap((source) => {
    if (source.sources) return strictLeavesOf(source, strict);
    return strict ? [source] : [];
  });
}

interface Scope {
  context: Context;
  names: Map<Source, string>;
  leafShapes: Map<Source, Shape>;
  strictInputs: Map<Source, SourceInput>;
  /** The unions with a source, however deep, that has no `_time`. */
  untimed: Set<Source | Union>;
  /** The nested unions that are all of a job whose order is the default one. */
  whole: Set<Source>;
}

/** What is known, by name, of the result's columns. It reaches down as far as the names stay the same. */
interface Inherited {
  types: Record<string, string>;
  published: Field[];
}

const NOTHING: Inherited = { types: {}, published: [] };

function combine(union: Source | Union, owner: string, scope: Scope, inherited: Inherited) {
  const { context } = scope;
  // A nested union's own `types` come after its `columns` and `rename`, like those of any source.
  const own = 'timezone' in union ? (union.types ?? {}) : {};
  const passed = union.match === 'position' ? NOTHING : { ...inherited, types: { ...inherited.types, ...own } };
  const members = (union.sources ?? []).map((source) => ({
    name: scope.names.get(source) ?? 'a nested union',
    shape: shapeOf(source, scope, passed),
  }));
  const lacksTime = members.some(({ shape }) => !shape.unknown && !hasTime(shape));
  if (lacksTime || union.sources?.some((source) => scope.untimed.has(source))) scope.untimed.add(union);
  const stacked = stack(members, union, context);
  const everyColumn = { ...stacked, fields: stacked.matches.map(({ name }) => ({ name, claims: [] })) };
  typesByPlace(everyColumn, own, owner, context);
  let shape = declareTypes(stacked, typesByPlace({ ...stacked, unknown: true }, own, owner, context), owner, context);
  if (union.operation && union.operation !== 'union') shape = compared(shape, stacked, union.operation, context);
  return { shape: addOrigin(shape, 'source', union.sourceColumn, context), members, matches: stacked.matches };
}

/** A source is shaped in this order: columns, rename, types, time, where, summarize. */
function shapeOf(source: Source, scope: Scope, inherited: Inherited): Shape {
  const { context } = scope;
  const name = scope.names.get(source);
  const owner = name ?? 'a nested union';
  const passed = source.rename || source.summarize ? NOTHING : inherited;
  let shape = scope.leafShapes.get(source) ?? combine(source, owner, scope, passed).shape;
  // Rows are interleaved by a `_time` that is about to be dropped or renamed, too.
  if (scope.whole.has(source) && losesTime(source) && hasTime(shape) && !scope.untimed.has(source))
    shape = sorted(shape, ['_time desc'], context);
  shape = chooseColumns(shape, source, owner, context);
  const chosen = shape.fields;
  if (source.rename) shape = renameColumns(shape, source.rename, owner, context);
  const jobWide = shape.fields.flatMap((field, place) =>
    Object.hasOwn(inherited.types, field.name)
      ? [[place, must(parseType(must(inherited.types[field.name])))] as const]
      : [],
  );
  const types = new Map([...jobWide, ...typesByPlace(shape, source.types ?? {}, owner, context)]);
  const input = scope.strictInputs.get(source);
  const settled = { order: source.columns !== undefined, types: new Set(types.keys()) };
  if (input) checkStrictFiles(chosen, input, settled, context.findings);
  shape = declareTypes(shape, types, owner, context);
  if (!source.summarize) shape = heldToPublished(shape, inherited.published);
  if (source.time) shape = timeFilter(shape, source.time, owner, context);
  if (source.where !== undefined) shape = where(shape, source.where, owner, context);
  if (source.summarize) shape = summarize(shape, source.summarize, owner, context);
  return name === undefined || isTransparent(source) ? shape : named(shape, name);
}

const wrappersOf = ([only, ...others]: Source[]): Source[] =>
  only?.sources && others.length === 0 && !only.summarize ? [only, ...wrappersOf(only.sources)] : [];

const losesTime = ({ columns, exclude, rename }: Source) =>
  columns?.includes('_time') === false || exclude?.includes('_time') || rename?._time !== undefined;

const hasTime = ({ fields }: Shape) => fields.some((field) => field.name === '_time');

/** In CSV, a column of lists, bytes and the like is a column of text. */
function asCells(shape: Shape, context: Context): Shape {
  const odd = [...shape.fields.keys()].filter((place) => !fitsInCell(verdictOf(must(shape.fields[place])).type));
  const fields = shape.fields.map(
    (field, place): Field =>
      odd.includes(place)
        ? { name: field.name, claims: [{ kind: 'declared', type: TEXT, source: 'the result', file: 'the result' }] }
        : field,
  );
  const inner = (want: Want): Want =>
    typeof want.field === 'number' && odd.includes(want.field)
      ? { ...wantOwn(shape, want.field, context), written: true }
      : want;
  return { ...shape, fields, feeds: (wants) => shape.feeds(wants.map(inner)) };
}

/** Gives every value as text, so that a cell which is already written as CSV output has it is checked but never cast. */
function asWritten(feed: Feed): Feed {
  const values = feed.values.map((value): Value => {
    const isCell =
      value.kind === 'read' && feed.origin.kind === 'source' && !value.forced && value.type.kind !== 'null';
    return isCell ? { ...value, type: TEXT } : deliver(value, { field: 0, type: TEXT }, '');
  });
  return { ...feed, values };
}

function keepsDigits(field: Field, type: ColumnType): boolean {
  return isNumeric(type) && type.kind !== 'integer' && field.claims.some((claim) => claim.kind !== 'declared');
}

function noticeSharedNames(names: string[], { findings }: Context): void {
  const shared = [...groupBy(names, (name) => name)].filter(
    ([name, group]) => group.length > 1 && !name.startsWith('union_arg'),
  );
  if (shared.length === 0) return;
  findings.notice(
    `Several sources are called ${listed(shared.map(([name]) => quoted(name)))}, so the source column cannot tell them apart. Give each a "name", or add a "fileColumn".`,
  );
}
