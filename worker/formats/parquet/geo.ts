import type { Column, ColumnType } from '../../../jobs/types/column-type.ts';
import { crsName, projjsonOf, UNKNOWN_CRS } from '../../../jobs/types/crs.ts';
import type { Metadata } from './footer.ts';
import type { Meaning } from './meaning.ts';
import { UnreadableColumn } from './schema.ts';

export const GEO_KEY = 'geo';

/** A column as GeoParquet describes it. Without `crs` it is in longitude and latitude; null is an unknown system. */
export interface GeoColumn {
  encoding?: string;
  crs?: object | string | null | undefined;
  edges?: string | undefined;
  epoch?: number;
}

type Geometry = Extract<ColumnType, { kind: 'geometry' }>;

function crsText(crs: GeoColumn['crs']): string | undefined {
  if (crs === null) return UNKNOWN_CRS;
  return typeof crs === 'object' ? JSON.stringify(crs) : crs;
}

export function geoMeaning({ encoding = 'WKB', crs, edges = 'planar', epoch }: GeoColumn, stored: ColumnType): Meaning {
  if (typeof epoch === 'number')
    throw new UnreadableColumn(`has coordinates of the epoch ${epoch}, which would be lost`);
  if (encoding !== 'WKB' || stored.kind !== 'binary')
    throw new UnreadableColumn(`is a geometry in the encoding ${encoding}, and only WKB keeps its coordinate system`);
  if (edges !== 'planar' && edges !== 'spherical')
    throw new UnreadableColumn(`is a geometry with ${edges} edges, which would be lost`);
  const text = crsText(crs);
  return { type: { kind: 'geometry', spherical: edges === 'spherical', inMetadata: true, ...(text && { crs: text }) } };
}

/** Unlike GeoParquet, GeoArrow takes a missing system for an unknown one. */
export function geoArrowMeaning(metadata: string, stored: ColumnType): Meaning {
  const { crs = null, edges }: GeoColumn = JSON.parse(metadata || '{}');
  return geoMeaning({ crs, edges }, stored);
}

/** Parquet's own geometry type may only point to its system, as `projjson:` and a key of the metadata. */
export function withOwnCrs(type: Geometry, metadata: Metadata): ColumnType {
  if (!type.crs?.startsWith('projjson:')) return type;
  return { ...type, crs: metadata[type.crs.slice('projjson:'.length)] ?? type.crs };
}

/** Nothing, if the column is to have Parquet's own type. GeoParquet knows systems only as PROJJSON. */
export function geoColumnOf({ crs = '', spherical, inMetadata }: Geometry): GeoColumn | undefined {
  const system = crs === UNKNOWN_CRS ? null : projjsonOf(crs);
  if (!inMetadata || (system === undefined && crsName(crs) !== undefined)) return undefined;
  return { encoding: 'WKB', crs: system, edges: spherical ? 'spherical' : undefined };
}

/** The value of `geo`. */
export function geoMetadataOf(columns: Column[]): string | undefined {
  const entries = columns.flatMap(({ name, type }) => {
    const column = type.kind === 'geometry' && geoColumnOf(type);
    return column ? [[name, { ...column, geometry_types: [] }] as const] : [];
  });
  const [first] = entries;
  return first && JSON.stringify({ version: '1.1.0', primary_column: first[0], columns: Object.fromEntries(entries) });
}
