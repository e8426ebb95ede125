import type { Profile, Sign } from '../../cells/profile.ts';
import { groupBy, sum, unique } from '../../collections.ts';
import { must } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { type ColumnType, isNested, JSON_TEXT, listDepthOf, TEXT } from '../../types/column-type.ts';
import { mergeTypes } from '../../types/merge-types.ts';
import type { Cells, Observation, Resolution, ResolvedColumn } from './observations.ts';

type Stated = Exclude<Observation, Cells>;
type Resolve = (observations: readonly Observation[]) => Resolution;
type Shape = 'object' | 'list';

/** The engine takes about twice as long to prepare a query for each list within a list. */
const MOST_LIST_DEPTH = 8;
const ITEMS = '[]';
const FOREIGN_SIGNS: Record<Shape, Sign[]> = { object: ['scalar', 'list', 'irregular'], list: ['scalar', 'object'] };

const isJson = ({ profile }: Cells) => profile.kinds !== undefined;
const hasValues = ({ profile }: Cells) => Object.keys(profile.signs).length > 0;
const hasSay = (observation: Stated) =>
  observation.type.kind !== 'null' && !('empty' in observation && observation.empty);

/**
 * The type of a column that JSON has given objects or lists, now or in an earlier run. Each field, and the items, get
 * their types from `resolve`, as a column would. It gives nothing for any other column.
 */
export function resolveNested(observations: readonly Observation[], resolve: Resolve): Resolution | undefined {
  const cells = observations.filter((each) => each.kind === 'cells').filter(hasValues);
  const stated = observations.filter((each) => each.kind !== 'cells').filter(hasSay);
  const inferred = stated.every(({ kind }) => kind === 'inferred');
  if (stated.length === 0) return ofCells(cells, resolve);
  if (!cells.some(isJson) && stated.every(({ kind }) => kind === 'declared')) return undefined;
  if (stated.every(({ type }) => type.kind === 'json'))
    return { type: cells.every(isJson) ? JSON_TEXT : TEXT, inferred };
  if (!stated.some(({ type }) => isNested(type))) return undefined;

  const clash = { type: TEXT, inferred: false, clash: stated };
  if (unique(stated.map(({ type }) => type.kind)).length > 1) return clash;
  const shape = stated[0]?.type.kind === 'list' ? 'list' : 'object';
  // Such a type stays nested, and a value that it cannot be widened to hold is a bad row.
  const widened = ofParts(shape, [...stated, ...cells], resolve) ?? ofParts(shape, stated, resolve);
  if (widened?.parts?.some(({ resolution }) => resolution.clash)) return clash;
  const type = widened?.type ?? mergeTypes(stated.map((each) => each.type));
  if (!type) return clash;
  const foreign =
    shown(cells, FOREIGN_SIGNS[shape]) ??
    shown(
      cells.filter((each) => !isJson(each)),
      ['text', 'number'],
    );
  const isPublished = stated.some(({ published }) => published);
  return { ...widened, type, inferred, misfit: isPublished && foreign ? { kind: 'value', ...foreign } : undefined };
}

function ofCells(cells: Cells[], resolve: Resolve): Resolution | undefined {
  const first = shown(cells, ['object', 'list']);
  if (!first) return undefined;
  if (!cells.every(isJson)) return { type: TEXT, inferred: true, reason: { kind: 'value', ...first } };
  const shape = first.observation.profile.signs.object ? 'object' : 'list';
  const foreign = shown(cells, FOREIGN_SIGNS[shape]);
  const nested = foreign ? undefined : ofParts(shape, cells, resolve);
  if (nested) return nested;

  const asJson = { type: JSON_TEXT, inferred: true };
  if (shown(cells, ['scalar', shape === 'list' ? 'object' : 'list']))
    return { ...asJson, untyped: { ...must(foreign), why: 'mixed' } };
  if (shape === 'list') return { ...asJson, untyped: { ...first, why: 'deep' } };
  if (foreign || cells.some(({ profile }) => profile.fields?.length))
    return { ...asJson, untyped: { ...(foreign ?? first), why: 'irregular' } };
  // Parquet has no struct without fields, but a later row may bring some.
  return { ...asJson, open: true, untyped: { ...first, why: 'empty' } };
}

function shown(cells: Cells[], signs: Sign[]) {
  for (const observation of cells) {
    const [example] = signs.flatMap((sign) => observation.profile.signs[sign] ?? []);
    if (example) return { observation, example };
  }
  return undefined;
}

function ofParts(shape: Shape, observations: Observation[], resolve: Resolve): Resolution | undefined {
  const named = groupBy(
    observations.flatMap((observation) => partsOf(shape, observation)),
    ({ name }) => name,
  );
  if (shape === 'object' && !canBeFields([...named.keys()])) return undefined;
  const fields = [...(shape === 'list' ? [ITEMS] : named.keys())].map((name): ResolvedColumn => {
    const own = named.get(name)?.map(({ observation }) => observation) ?? [];
    const resolution = resolve(own);
    return { name, type: resolution.type, observations: own, resolution };
  });
  if (shape === 'list') {
    const list: ColumnType = { kind: 'list', item: must(fields[0]).type };
    return listDepthOf(list) > MOST_LIST_DEPTH ? undefined : { type: list, inferred: true, parts: fields };
  }
  const type: ColumnType = { kind: 'struct', fields: fields.map(({ name, type }) => ({ name, type })) };
  const parts = fields.map((field) => ({ ...field, name: `.${field.name}` }));
  return keysIn(type) > LIMITS.nestedKeys ? undefined : { type, inferred: true, parts };
}

/** What an observation says about each field, or about the items. */
function partsOf(shape: Shape, observation: Observation): { name: string; observation: Observation }[] {
  if (observation.kind === 'cells') {
    const { fields, item } = observation.profile;
    const profiles: Profile[] = (shape === 'list' ? item && [item] : fields) ?? [];
    return profiles.map((profile) => ({
      name: profile.key ?? ITEMS,
      observation: { ...observation, column: profile.key ?? observation.column, profile },
    }));
  }
  const { type } = observation;
  // `whole` counts the digits of a column, and says nothing about its parts.
  const part = (name: string, own: ColumnType) => ({
    name,
    observation: { ...observation, type: own, whole: undefined },
  });
  if (type.kind === 'list') return [part(ITEMS, type.item)];
  return type.kind === 'struct' ? type.fields.map((field) => part(field.name, field.type)) : [];
}

/** The engine needs a name for each field, and takes two that differ only in letter case for one. */
function canBeFields(names: string[]): boolean {
  if (names.length === 0 || names.length > LIMITS.nestedKeys) return false;
  const areDistinct = unique(names.map((name) => name.toLowerCase())).length === names.length;
  return areDistinct && names.every((name) => name !== '' && !name.includes('\0'));
}

function keysIn(type: ColumnType): number {
  if (type.kind === 'list') return keysIn(type.item);
  return type.kind === 'struct' ? sum(type.fields, (field) => 1 + keysIn(field.type)) : 0;
}
