import type { Reading } from '../cells/reading.ts';
import { type ColumnType, isNumeric, sameType } from '../types/column-type.ts';
import { mergeTypes } from '../types/merge-types.ts';
import { familyOf } from './claims.ts';
import { declareTypes } from './column-steps.ts';
import type { Value } from './flow.ts';
import type { SourceInput } from './inputs.ts';
import { type Context, type Field, type Shape, verdictOf } from './shape.ts';
import { mapSource, type SourceMapping } from './source-shape.ts';

/** The rows that the target already holds, as a source. */
export function mapEarlier(index: number, name: string, input: SourceInput, context: Context): SourceMapping {
  const mapping = mapSource(index, name, input, {}, context);
  const fields = mapping.shape.fields.map((field) => ({
    ...field,
    claims: field.claims.map((claim) => ({ ...claim, published: true })),
  }));
  return { ...mapping, shape: { ...mapping.shape, fields } };
}

/** Keeps a stray cell from making text of a published column already in its source, where filters and sorts see it. */
export function heldToPublished(shape: Shape, published: Field[]): Shape {
  const fields = shape.fields.map((field) => {
    const earlier = published.find(({ name }) => name === field.name);
    if (!earlier || !familyOf(verdictOf(earlier).type)) return field;
    const { type, inferred } = verdictOf(field);
    return type.kind === 'text' && inferred ? { ...field, claims: [...field.claims, ...earlier.claims] } : field;
  });
  return { ...shape, fields };
}

/** The new rows with their own claims alone, now that they meet the earlier rows themselves. */
export function released(shape: Shape): Shape {
  const fields = shape.fields.map((field) => ({ ...field, claims: field.claims.filter((claim) => !claim.published) }));
  return { ...shape, fields };
}

/** The type that the job's `types` ask a published column to change to, if any. */
function typeAskedFor(earlier: Field, fresh: Field | undefined): ColumnType | undefined {
  if (!fresh?.declaredFor) return undefined;
  const [from, to] = [verdictOf(earlier).type, verdictOf(fresh).type];
  if (from.kind === 'null' || sameType(from, to)) return undefined;
  // What one source declares does not narrow the rows of the others.
  const widens = (isNumeric(from) && isNumeric(to)) || mergeTypes([from, to]) !== undefined;
  return fresh.declaredFor === 'some' && widens ? undefined : to;
}

/** The earlier rows in the types that the job declares for the new ones. `readingOf` says how a column of text is read. */
export function converted(
  earlier: SourceMapping,
  fresh: Shape,
  readingOf: (column: string) => Reading,
  context: Context,
): SourceMapping {
  const types = new Map<number, ColumnType>();
  const readings = new Map<number, Reading>();
  for (const [place, field] of earlier.shape.fields.entries()) {
    const type = typeAskedFor(
      field,
      fresh.fields.find(({ name }) => name === field.name),
    );
    if (type) types.set(place, type);
    if (type && verdictOf(field).type.kind === 'text') readings.set(place, readingOf(field.name));
  }
  const withReading = (value: Value): Value =>
    value.kind === 'read' ? { ...value, published: true, reading: readings.get(value.column) } : value;
  const shape: Shape = {
    ...earlier.shape,
    feeds: (wants) => earlier.shape.feeds(wants).map((feed) => ({ ...feed, values: feed.values.map(withReading) })),
  };
  return {
    ...earlier,
    shape: declareTypes(shape, types, 'the earlier rows', context),
    slots: earlier.slots.map((own) =>
      own.map((slot, place) =>
        slot?.kind === 'cell' ? { ...slot, reading: readings.get(place) ?? slot.reading } : slot,
      ),
    ),
  };
}
