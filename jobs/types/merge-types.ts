import {
  type ColumnType,
  DOUBLE,
  decimalType,
  digitsOf,
  isExact,
  isFloating,
  isTemporal,
  isTextual,
  isZoned,
  sameType,
  TEXT,
  type TimeUnit,
  UNSIGNED_64_DIGITS,
} from './column-type.ts';

type IntegerType = Extract<ColumnType, { kind: 'integer' }>;
type Fields = Extract<ColumnType, { kind: 'struct' }>['fields'];

const UNITS: TimeUnit[] = ['ms', 'us', 'ns'];
const finerUnit = (...types: ColumnType[]): TimeUnit =>
  UNITS.findLast((unit) => types.some((type) => 'unit' in type && type.unit === unit)) ?? 'us';

/**
 * The type that holds the values of all these declared types, if there is one. It looks at all of them at once, so
 * their order cannot matter. Some merges (an integer into double, decimals wider than 38 digits together, a far date
 * into nanoseconds) hold only for some values; the engine checks each of those as it converts.
 */
export function mergeTypes(all: readonly ColumnType[]): ColumnType | undefined {
  const types = all.filter((type) => type.kind !== 'null');
  const [first] = types;
  if (!first) return all[0];
  if (types.every((type) => sameType(type, first))) return first;
  if (types.every(isTextual)) return TEXT;
  if (types.every((type) => type.kind === 'integer')) return mergeIntegers(types);
  if (types.every(isExact)) {
    const digits = types.map(digitsOf);
    const scale = Math.max(...new Set(digits.map((each) => each.scale)));
    return decimalType(Math.max(...new Set(digits.map((each) => each.whole))) + scale, scale);
  }
  if (types.every((type) => isFloating(type) || type.kind === 'integer')) return DOUBLE;
  if (types.every((type) => isTemporal(type) && isZoned(type) === isZoned(first))) {
    return { kind: 'timestamp', unit: finerUnit(...types), zoned: isZoned(first) };
  }
  if (first.kind === 'time' && types.every((type) => type.kind === 'time' && type.zoned === first.zoned)) {
    return { ...first, unit: finerUnit(...types) };
  }
  return mergeNested(types);
}

function mergeIntegers(types: IntegerType[]): ColumnType {
  const signed = types.some((type) => type.signed);
  const bits = Math.max(...new Set(types.map((type) => (signed && !type.signed ? type.bits * 2 : type.bits))));
  return bits > 64
    ? decimalType(UNSIGNED_64_DIGITS, 0)
    : { kind: 'integer', bits: bits as IntegerType['bits'], signed };
}

function mergeNested(types: ColumnType[]): ColumnType | undefined {
  if (types.every((type) => type.kind === 'list')) {
    const item = mergeTypes(types.map((type) => type.item));
    return item && { kind: 'list', item };
  }
  if (types.every((type) => type.kind === 'map')) {
    const [key, value] = [mergeTypes(types.map((type) => type.key)), mergeTypes(types.map((type) => type.value))];
    return key && value && { kind: 'map', key, value };
  }
  if (!types.every((type) => type.kind === 'struct')) return undefined;
  const all = types.flatMap((type) => type.fields);
  const fields: Fields = [];
  for (const name of new Set(all.map((field) => field.name))) {
    const type = mergeTypes(all.filter((field) => field.name === name).map((field) => field.type));
    // The engine cannot hold two fields of a struct that differ only in letter case.
    if (!type || fields.some((field) => field.name.toLowerCase() === name.toLowerCase())) return undefined;
    fields.push({ name, type });
  }
  return { kind: 'struct', fields };
}
