import { diagnostic } from '../../../jobs/diagnostics.ts';
import { UnionyardError } from '../../../jobs/errors.ts';
import type { ColumnType, TimeUnit } from '../../../jobs/types/column-type.ts';
import { ARROW_KEY, type ArrowField, arrowFields } from './arrow-schema.ts';
import { arrowLeaves, arrowMeaning } from './arrow-types.ts';
import type { Chunk, Element, Metadata } from './footer.ts';
import { GEO_KEY, type GeoColumn, geoMeaning, withOwnCrs } from './geo.ts';
import type { Meaning } from './meaning.ts';
import { type PandasMetadata, pandasMeaning, parsePandas } from './pandas.ts';
import { hasInt96, typeOfElement } from './schema.ts';
import { isFromSpark, legacyCalendar, SPARK_SCHEMA_KEY, type SparkField, sparkMeaning } from './spark.ts';

/** What a file's writers say about its columns in the key-value metadata. */
export interface Annotations {
  metadata: Metadata;
  arrow: Map<string, ArrowField> | undefined;
  spark: Map<string, SparkField> | undefined;
  geo: Map<string, GeoColumn> | undefined;
  pandas: PandasMetadata;
}

const byName = <T extends { name: string }>(fields: T[]) => new Map(fields.map((field) => [field.name, field]));

export function annotationsOf(metadata: Metadata, label: string): Annotations {
  const parsed = <T>(key: string, parse: (text: string) => T): T | undefined => {
    const text = metadata[key];
    try {
      return text ? parse(text) : undefined;
    } catch (cause) {
      const message = `${label} has damaged "${key}" metadata, so what its columns mean is not known. Copy or write it again.`;
      throw new UnionyardError('bad_data', diagnostic('damaged_metadata', message, { file: label }), { cause });
    }
  };
  return {
    metadata,
    arrow: parsed(ARROW_KEY, (text) => byName(arrowFields(text))),
    spark: parsed(SPARK_SCHEMA_KEY, (text) => byName<SparkField>(text.startsWith('{') ? JSON.parse(text).fields : [])),
    geo: parsed(GEO_KEY, (text) => new Map(Object.entries<GeoColumn>(JSON.parse(text).columns ?? {}))),
    pandas: parsed('pandas', parsePandas) ?? {},
  };
}

function annotatedMeaning(
  { arrow, spark, geo, pandas }: Annotations,
  name: string,
  stored: ColumnType,
): Meaning | undefined {
  const [geoColumn, arrowField, sparkField] = [geo?.get(name), arrow?.get(name), spark?.get(name)];
  if (geoColumn) return geoMeaning(geoColumn, stored);
  const meaning = arrowField ? arrowMeaning(arrowField, stored) : pandasMeaning(pandas, name, stored);
  return meaning ?? (sparkField && sparkMeaning(sparkField, stored));
}

/** A column's type and decoding. It throws `UnreadableColumn` if its meaning could not be kept. */
export function meaningOf(annotations: Annotations, column: Element, chunks: Chunk[], unit: TimeUnit): Meaning {
  const { metadata, arrow } = annotations;
  const field = arrow?.get(column.name);
  // INT96 does not say whether it is an instant or a time on the wall. Only its writer does.
  const zoned = isFromSpark(metadata) || (field !== undefined && arrowLeaves(field).some((leaf) => leaf.zone));
  const type = typeOfElement(column, { kind: 'timestamp', unit, zoned });
  if (type.kind === 'geometry') return { type: withOwnCrs(type, metadata), decoding: { kind: 'wkb' } };
  const annotated = annotatedMeaning(annotations, column.name, type);
  if (annotated) return annotated;
  const int96 = hasInt96(column);
  const calendar = legacyCalendar(metadata, type, int96, chunks);
  return { type, decoding: calendar ?? (int96 && zoned ? { kind: 'cast' } : undefined) };
}
