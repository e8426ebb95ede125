import { expressionsOf } from '../../definition/expression-rules.ts';
import type { Source } from '../../definition/source-schema.ts';
import { must } from '../../errors.ts';
import { columnsNamedIn } from '../../expressions/parse.ts';
import { parseType } from '../../types/column-type.ts';
import { findColumn } from '../column-lookup.ts';
import type { SourceInput } from '../inputs.ts';
import type { Derivation, PlanColumn, PlanNode } from '../nodes.ts';
import { byId } from '../nodes.ts';
import { checkStrictFiles } from '../typing/strict.ts';
import { buildAdd, splitTypes } from './add.ts';
import type { BuildContext } from './context.ts';
import type { Inherited } from './inherited.ts';
import { placeOfOthers } from './names.ts';
import { castsOf, chosenColumns, declaredTypes, project, renamedColumns } from './project.ts';
import { buildTimeFilter, buildWhere } from './row-steps.ts';

export interface Shaping {
  source: Source;
  owner: string;
  inherited: Inherited;
  /** The names that the job's `add` uses, which stay at hand even if the source leaves them out. */
  usedByJob: readonly string[];
  /** Its files, if they must be alike. */
  strictFiles: SourceInput | undefined;
}

export const namesUsedBy = (add: Source['add']): string[] =>
  expressionsOf(add).flatMap(([, text]) => columnsNamedIn(text));

/** A source's keys apply in this order: columns, rename, types, add, time, where. */
export function shapeSource(input: PlanNode, shaping: Shaping, context: BuildContext): PlanNode {
  const { source, owner } = shaping;
  const { findings } = context;
  const chosen = chosenColumns(input, source, owner, findings);
  const columns = columnsAtHand(input, chosen, shaping, context);
  const types = splitTypes(columns, source);
  let node = typedProjection(input, { chosen, columns, types: types.before }, shaping, context);
  node = buildAdd(node, source.add, types.after, owner, context);
  if (source.time) node = buildTimeFilter(node, source.time, owner, findings);
  if (source.where !== undefined) node = buildWhere(node, source.where, owner);
  return finalColumns(node, input, shaping);
}

/** The chosen columns under their new names, and those left out that an expression uses. */
function columnsAtHand(
  input: PlanNode,
  chosen: readonly PlanColumn[],
  { source, owner, usedByJob }: Shaping,
  { findings }: BuildContext,
): readonly PlanColumn[] {
  const { kept, others } = renamedColumns(input, chosen, source.rename, owner, findings);
  const { add, time, where } = source;
  const names = [...namesUsedBy(add), ...columnsNamedIn(where), ...(time?.column ? [time.column] : []), ...usedByJob];
  const candidates = [...kept, ...others.filter(({ name }) => !kept.some((column) => column.name === name))];
  const used = new Set(names.map((name) => findColumn(candidates, name)));
  const carried = others.filter((column) => used.has(column)).map((column) => ({ ...column, leftOut: true }));
  return carried.length > 0 ? [...kept, ...carried] : kept;
}

function typedProjection(
  input: PlanNode,
  own: { chosen: readonly PlanColumn[]; columns: readonly PlanColumn[]; types: Record<string, string> },
  { source, owner, inherited, strictFiles }: Shaping,
  { findings }: BuildContext,
): PlanNode {
  const { chosen, columns } = own;
  const jobWide = columns.flatMap((column) => {
    const type = inherited.typeOf(column);
    return type === undefined ? [] : [[column.id, must(parseType(type))] as const];
  });
  const declared = declaredTypes({ columns, unknown: input.unknown }, own.types, owner, findings);
  const types = new Map([...jobWide, ...declared]);

  if (strictFiles && input.kind === 'scan') {
    const scanned = byId(input.columns);
    const stated = { order: source.columns !== undefined, types: new Set(types.keys()) };
    const compared = chosen.map(({ id }) => must(scanned.get(id)));
    checkStrictFiles(compared, strictFiles, stated, findings);
  }

  const appended = columns.flatMap((column): Derivation[] => {
    const to = types.has(column.id) || column.leftOut || source.summarize ? undefined : inherited.appendedTo(column);
    return to === undefined ? [] : [{ kind: 'appended', id: column.id, to }];
  });
  return project(input, owner, { columns, derivations: [...castsOf(types), ...appended] });
}

/** `columns` may give an added column its place, and `exclude` may drop one that only later expressions needed. */
function finalColumns(node: PlanNode, input: PlanNode, { source, owner, usedByJob }: Shaping): PlanNode {
  const { add = {}, exclude = [], columns: listed = [], rename = {} } = source;
  const given: readonly PlanColumn[] = node.columns;
  const carriedForJob = new Set(source.summarize ? [] : usedByJob.map((name) => findColumn(given, name)));
  const isScratch = ({ name }: PlanColumn) =>
    Object.hasOwn(add, name) && exclude.includes(name) && !input.columns.some((column) => column.name === name);
  const columns = given.flatMap((column) => {
    if (!column.leftOut && !isScratch(column)) return [column];
    return carriedForJob.has(column) ? [{ ...column, leftOut: true }] : [];
  });
  if (listed.some((name) => Object.hasOwn(add, name))) {
    const order = listed.map((name) => findColumn(columns, Object.hasOwn(rename, name) ? must(rename[name]) : name));
    const rest =
      placeOfOthers(
        columns.map(({ name }) => name),
        listed,
      ) ?? order.length;
    const placeOf = (column: PlanColumn) => (order.includes(column) ? order.indexOf(column) : rest);
    columns.sort((a, b) => placeOf(a) - placeOf(b));
  }
  const isSame = columns.length === given.length && columns.every((column, at) => column === given[at]);
  return isSame ? node : project(node, owner, { columns });
}
