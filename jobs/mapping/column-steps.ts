import { groupBy } from '../collections.ts';
import type { Source } from '../definition/source-schema.ts';
import { must } from '../errors.ts';
import { constant } from '../expressions/bind.ts';
import { type ColumnType, isTemporal, isZoned, parseType, TEXT } from '../types/column-type.ts';
import { quoted } from '../wording.ts';
import type { Claim } from './claims.ts';
import type { Read, Value } from './flow.ts';
import {
  type Context,
  declaredField,
  deliver,
  type Field,
  findField,
  missingField,
  type Shape,
  type Want,
} from './shape.ts';

/** The places of these names. One that is missing is a conflict, unless the shape's columns are unknown. */
export function placesOf(shape: Shape, names: string[], key: string, owner: string, { findings }: Context): number[] {
  return names.map((name) => {
    const place = findField(shape.fields, name);
    if (!shape.unknown) findings.lookUp(key, name, place < 0 ? missingField(shape.fields, name, owner) : undefined);
    return place;
  });
}

export function selected(shape: Shape, places: number[]): Shape {
  const inner = (want: Want): Want =>
    typeof want.field === 'number' ? { ...want, field: must(places[want.field]) } : want;
  return {
    ...shape,
    fields: places.map((place) => must(shape.fields[place])),
    feeds: (wants) => shape.feeds(wants.map(inner)),
  };
}

export function chooseColumns(shape: Shape, { columns, exclude }: Source, owner: string, context: Context): Shape {
  if (columns)
    return selected(
      shape,
      [...new Set(placesOf(shape, columns, 'columns', owner, context))].filter((place) => place >= 0),
    );
  if (!exclude) return shape;
  // A misspelt name would let through what was meant to stay out, so it is refused like any other.
  const dropped = placesOf(shape, exclude, 'exclude', owner, context);
  return selected(
    shape,
    [...shape.fields.keys()].filter((place) => !dropped.includes(place)),
  );
}

export function renameColumns(shape: Shape, rename: Record<string, string>, owner: string, context: Context): Shape {
  const places = placesOf(shape, Object.keys(rename), 'rename', owner, context);
  const names = Object.values(rename);
  const fields = shape.fields.map((field, at) => ({ ...field, name: names[places.indexOf(at)] ?? field.name }));
  for (const [name, group] of groupBy(fields, (field) => field.name)) {
    if (group.length > 1)
      context.findings.conflict(`rename: ${owner} would have two columns named ${quoted(name)}.`, { column: name });
  }
  return { ...shape, fields };
}

export function typesByPlace(
  shape: Shape,
  types: Record<string, string>,
  owner: string,
  context: Context,
): Map<number, ColumnType> {
  const places = placesOf(shape, Object.keys(types), 'types', owner, context);
  return new Map(
    Object.values(types)
      .map((name, at) => [must(places[at]), must(parseType(name))] as const)
      .filter(([place]) => place >= 0),
  );
}

/** Gives fields the types that the job declares. A value that does not fit is a bad row, even one that is filtered later. */
export function declareTypes(
  shape: Shape,
  types: Map<number, ColumnType>,
  owner: string,
  { findings }: Context,
): Shape {
  if (types.size === 0) return shape;
  const fields = shape.fields.map((field, at): Field => {
    const type = types.get(at);
    if (type) findings.reviewReading(field, type);
    if (type && isZoned(type) && field.claims.some(lacksZone))
      findings.notice(`${field.name} is declared timestamptz, so its times that have no zone are taken as UTC.`, {
        column: field.name,
      });
    return type ? { ...declaredField(field.name, type, owner), declaredFor: 'all' } : field;
  });
  const typeOf = (want: Want) => (typeof want.field === 'number' ? types.get(want.field) : undefined);
  const forced = (field: Want['field'], type: ColumnType): Want => ({ field, type, forced: true });
  const checked = [...types].filter(([, type]) => type.kind !== 'text').map(([field, type]) => forced(field, type));
  const inner = (want: Want): Want => {
    const type = typeOf(want);
    return type ? { ...forced(want.field, type), fallback: want.fallback } : want;
  };
  return {
    ...shape,
    fields,
    feeds: (wants) =>
      shape.feeds([...wants.map(inner), ...checked]).map((feed) => ({
        ...feed,
        values: wants.map((want, at) => {
          const value = must(feed.values[at]);
          return typeOf(want) ? deliver(value, want, must(fields[want.field as number]).name) : value;
        }),
        // A type that is declared above a filter does not apply to the rows which that filter drops.
        checks:
          feed.filters.length > 0 ? feed.checks : [...feed.checks, ...feed.values.slice(wants.length).filter(isRead)],
      })),
  };
}

const lacksZone = (claim: Claim) =>
  claim.kind === 'cells' ? claim.profile.signs.unzoned : isTemporal(claim.type) && !isZoned(claim.type);
const isRead = (value: Value): value is Read => value.kind === 'read';

/** Adds the column that says where each row came from: first for its source, last for its file. */
export function addOrigin(
  shape: Shape,
  origin: 'source' | 'file',
  name: string | undefined,
  { findings }: Context,
): Shape {
  if (name === undefined) return shape;
  if (shape.fields.some((field) => field.name === name)) {
    findings.conflict(
      `${origin}Column: there is already a column ${quoted(name)}. Choose another name, or "exclude" it.`,
      { column: name },
    );
  }
  const field = declaredField(name, TEXT, `${origin}Column`);
  const [place, shift] = origin === 'source' ? [0, 1] : [shape.fields.length, 0];
  const inner = (want: Want): Want => {
    if (want.field === place) return { field: origin, type: TEXT };
    return typeof want.field === 'number' ? { ...want, field: want.field - shift } : want;
  };
  return {
    ...shape,
    fields: shape.fields.toSpliced(place, 0, field),
    feeds: (wants) => answer(shape, wants, inner, place, name),
  };
}

function answer(shape: Shape, wants: Want[], inner: (want: Want) => Want, place: number, name: string) {
  return shape.feeds(wants.map(inner)).map((feed) => ({
    ...feed,
    values: feed.values.map((value, at) =>
      wants[at]?.field === place ? deliver(value, must(wants[at]), name) : value,
    ),
  }));
}

/** Makes every row say that it comes from `name`, whichever source within gave it. */
export function named(shape: Shape, name: string): Shape {
  return {
    ...shape,
    feeds: (wants) =>
      shape.feeds(wants).map((feed) => ({
        ...feed,
        values: feed.values.map((value, at) => (wants[at]?.field === 'source' ? constant(name, TEXT) : value)),
      })),
  };
}
