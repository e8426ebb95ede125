import { type ColumnType, isZoned } from '../../../jobs/types/column-type.ts';
import type { Chunk, Metadata } from './footer.ts';
import { type Decoding, isInt64, leavesOf, type Meaning } from './meaning.ts';
import { UnreadableColumn } from './schema.ts';
import { timeBounds } from './statistics.ts';

export const SPARK_SCHEMA_KEY = 'org.apache.spark.sql.parquet.row.metadata';
const VERSION_KEY = 'org.apache.spark.version';
const UTC = /^((Etc\/)?(UTC|GMT|UCT|Universal|Zulu)|Z|(UTC|GMT)?[+-]00:?00)$/;
/** From here on both calendars, and both of Java's tables of time zones, agree. */
export const CALENDARS_AGREE = '1900-01-01';

export interface SparkField {
  name: string;
  type: unknown;
}

export const isFromSpark = (metadata: Metadata): boolean => VERSION_KEY in metadata || SPARK_SCHEMA_KEY in metadata;

/** Spark stores its intervals as bare integers: microseconds, or months. */
export function sparkMeaning({ type }: SparkField, stored: ColumnType): Meaning | undefined {
  if (typeof type === 'string' && /^interval (day|hour|minute|second)/.test(type) && isInt64(stored))
    return { type: { kind: 'duration', unit: 'us' } };
  const [, interval] =
    /"(?:type|elementType|keyType|valueType)":"(interval [a-z ]+)"/.exec(JSON.stringify({ type })) ?? [];
  if (interval) throw new UnreadableColumn(`holds Spark's ${interval}, which would turn into bare numbers`);
  return undefined;
}

/** Spark counted by the Julian calendar before 3.0, in INT96 before 3.1, and does since where the footer says so. */
export function legacyCalendar(
  metadata: Metadata,
  type: ColumnType,
  int96: boolean,
  chunks: Chunk[],
): Decoding | undefined {
  if (!isFromSpark(metadata)) return undefined;
  const [major = 0, minor = 0] = (metadata[VERSION_KEY] ?? '0').split('.').map(Number);
  const legacy = major < 3 || 'org.apache.spark.legacyDateTime' in metadata;
  const legacyInt96 = major < 3 || (major === 3 && minor === 0) || 'org.apache.spark.legacyINT96' in metadata;
  const leaves = leavesOf(type);
  const dates = legacy && leaves.some((leaf) => leaf.kind === 'date');
  const instants = (int96 ? legacyInt96 : legacy) && leaves.some(isZoned);
  if (!dates && !instants) return undefined;
  // An instant after 1970 has a positive bound, whatever its unit.
  const isRecent = (chunk: Chunk) => {
    const [least = -Infinity] = timeBounds(chunk, type.kind === 'date' ? 'days' : 1n) ?? [];
    return least >= (type.kind === 'date' ? Date.parse(CALENDARS_AGREE) : 0);
  };
  if (leaves[0] === type && chunks.every(isRecent)) return undefined;
  const zone = UTC.test(metadata['org.apache.spark.timeZone'] ?? '') ? 'utc' : 'local';
  return { kind: 'julian', dates, instants: instants ? zone : undefined };
}
