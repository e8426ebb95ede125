import { crsName } from './crs.ts';

export type TimeUnit = 'ms' | 'us' | 'ns';

export type ColumnType =
  /** `null`: no value has been seen, so the column has no say in a merge. It is written as text. */
  | { kind: 'null' | 'text' | 'json' | 'boolean' | 'float' | 'double' | 'date' | 'binary' | 'uuid' | 'interval' }
  | { kind: 'integer'; bits: 8 | 16 | 32 | 64; signed: boolean }
  | { kind: 'decimal'; precision: number; scale: number }
  | { kind: 'timestamp' | 'time'; unit: TimeUnit; zoned: boolean }
  /** A length of time, as a 64-bit count of its unit. */
  | { kind: 'duration'; unit: 'us' | 'ns' }
  /**
   * `crs`: the coordinate system, as PROJJSON or by a name. Without it, longitude and latitude.
   * `inMetadata`: it came as bytes that the metadata describes, and not as Parquet's own type, which some readers reject.
   */
  | { kind: 'geometry'; spherical: boolean; crs?: string; algorithm?: number; inMetadata?: boolean }
  | { kind: 'list'; item: ColumnType }
  | { kind: 'map'; key: ColumnType; value: ColumnType }
  | { kind: 'struct'; fields: { name: string; type: ColumnType }[] };

export interface Column {
  name: string;
  type: ColumnType;
}

export const NULL: ColumnType = { kind: 'null' };
export const TEXT: ColumnType = { kind: 'text' };
export const JSON_TEXT: ColumnType = { kind: 'json' };
export const BOOLEAN: ColumnType = { kind: 'boolean' };
export const INTEGER: ColumnType = { kind: 'integer', bits: 64, signed: true };
export const DOUBLE: ColumnType = { kind: 'double' };
export const DATE: ColumnType = { kind: 'date' };
export const TIMESTAMP: ColumnType = { kind: 'timestamp', unit: 'us', zoned: false };
export const TIMESTAMPTZ: ColumnType = { kind: 'timestamp', unit: 'us', zoned: true };

export const MOST_DIGITS = 38;
export const UNSIGNED_64_DIGITS = 20;

const NAMED = new Map<string, ColumnType>([
  ['text', TEXT],
  ['boolean', BOOLEAN],
  ['integer', INTEGER],
  ['double', DOUBLE],
  ['date', DATE],
  ['timestamp', TIMESTAMP],
  ['timestamptz', TIMESTAMPTZ],
  ['timestamp_ns', { kind: 'timestamp', unit: 'ns', zoned: false }],
  ['timestamptz_ns', { kind: 'timestamp', unit: 'ns', zoned: true }],
]);

export const TYPE_NAMES = [...NAMED.keys(), 'decimal(p,s)'];

export function parseType(name: string): ColumnType | undefined {
  const plain = name.toLowerCase().replaceAll(' ', '');
  const decimal = /^decimal\((\d+),(\d+)\)$/.exec(plain);
  if (!decimal) return NAMED.get(plain);
  const [precision, scale] = [Number(decimal[1]), Number(decimal[2])];
  return precision >= 1 && precision <= MOST_DIGITS && scale <= precision ? decimalType(precision, scale) : undefined;
}

export function decimalType(precision: number, scale: number): ColumnType {
  return { kind: 'decimal', precision: Math.min(MOST_DIGITS, precision), scale };
}

export function typeName(type: ColumnType): string {
  switch (type.kind) {
    case 'null':
      return 'empty';
    case 'integer':
      return type.bits === 64 && type.signed ? 'integer' : `${type.signed ? '' : 'u'}int${type.bits}`;
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'timestamp':
    case 'time':
      return `${type.kind}${type.zoned ? 'tz' : ''}${type.unit === 'us' ? '' : `_${type.unit}`}`;
    case 'duration':
      return type.unit === 'us' ? 'duration' : 'duration_ns';
    case 'geometry': {
      const crs = crsName(type.crs);
      return `${type.spherical ? 'geography' : 'geometry'}${crs === undefined ? '' : `(${crs})`}`;
    }
    case 'list':
      return `list<${typeName(type.item)}>`;
    case 'map':
      return `map<${typeName(type.key)}, ${typeName(type.value)}>`;
    case 'struct':
      return `struct<${type.fields.map((field) => `${JSON.stringify(field.name)}: ${typeName(field.type)}`).join(', ')}>`;
    default:
      return type.kind;
  }
}

export const sameType = (a: ColumnType, b: ColumnType): boolean => typeName(a) === typeName(b);
export const isFloating = ({ kind }: ColumnType): boolean => kind === 'float' || kind === 'double';
export const isExact = ({ kind }: ColumnType): boolean => kind === 'integer' || kind === 'decimal';
export const isNumeric = (type: ColumnType): boolean => isExact(type) || isFloating(type);
export const isTemporal = ({ kind }: ColumnType): boolean => kind === 'date' || kind === 'timestamp';
export const isTextual = ({ kind }: ColumnType): boolean => kind === 'text' || kind === 'json';
export const isNested = ({ kind }: ColumnType): boolean => kind === 'list' || kind === 'struct';
export const isZoned = (type: ColumnType): boolean => type.kind === 'timestamp' && type.zoned;

/** Whether `INTEGER` holds all its values. */
export const fitsInteger = (type: ColumnType): boolean => type.kind === 'integer' && (type.signed || type.bits < 64);

/** How many lists lie within each other at most. A map is a list of entries. */
export function listDepthOf(type: ColumnType): number {
  if (type.kind === 'list') return 1 + listDepthOf(type.item);
  if (type.kind === 'map') return 1 + Math.max(listDepthOf(type.key), listDepthOf(type.value));
  return type.kind === 'struct' ? Math.max(0, ...type.fields.map((field) => listDepthOf(field.type))) : 0;
}

/** Whether a CSV cell can hold a value of this type and be read back as one. */
export function fitsInCell(type: ColumnType): boolean {
  return isNumeric(type) || isTemporal(type) || ['null', 'text', 'boolean'].includes(type.kind);
}

/** The digits that an exact number may have before and after its point. */
export function digitsOf(type: ColumnType): { whole: number; scale: number } {
  if (type.kind === 'decimal') return { whole: type.precision - type.scale, scale: type.scale };
  if (type.kind !== 'integer') return { whole: 0, scale: 0 };
  return { whole: { 8: 3, 16: 5, 32: 10, 64: type.signed ? 19 : UNSIGNED_64_DIGITS }[type.bits], scale: 0 };
}

/** A type as a file stores it, with `null` again wherever the type that it was written from had no value. */
export function withEmpties(stored: ColumnType, written: ColumnType): ColumnType {
  if (written.kind === 'null') return NULL;
  if (stored.kind === 'list' && written.kind === 'list')
    return { kind: 'list', item: withEmpties(stored.item, written.item) };
  if (stored.kind !== 'struct' || written.kind !== 'struct') return stored;
  const fields = stored.fields.map(({ name, type }, at) => ({
    name,
    type: withEmpties(type, written.fields[at]?.type ?? type),
  }));
  return { kind: 'struct', fields };
}
