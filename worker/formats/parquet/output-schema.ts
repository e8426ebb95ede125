import { type Column, type ColumnType, NULL } from '../../../jobs/types/column-type.ts';
import { ARROW_KEY } from './arrow-schema.ts';
import { arrowSchemaOf } from './arrow-writing.ts';
import type { Element, Metadata, Schema } from './footer.ts';
import { GEO_KEY, geoColumnOf, geoMetadataOf } from './geo.ts';

function annotated(element: Element, type: ColumnType): Element {
  if (type.kind !== 'geometry' || geoColumnOf(type)) return element;
  const logical = type.spherical
    ? { field_18: { field_1: type.crs, field_2: type.algorithm } }
    : { field_17: { field_1: type.crs } };
  return { ...element, logical };
}

/** The engine's columns under their real names, with the annotations and the metadata that it cannot write. */
export function labelled(elements: Element[], columns: Column[]): Schema {
  const named = elements.map((element, at) => {
    const { name = '', type = NULL } = columns[at] ?? {};
    return annotated({ ...element, name }, type);
  });
  const metadata: Metadata = {};
  const geo = geoMetadataOf(columns);
  if (geo) metadata[GEO_KEY] = geo;
  // Parquet has no type of its own for a duration.
  if (columns.some(({ type }) => type.kind === 'duration')) metadata[ARROW_KEY] = arrowSchemaOf(columns);
  return { columns: named, metadata };
}
