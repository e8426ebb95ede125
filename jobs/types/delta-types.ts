import { type ColumnType, decimalType, TEXT, UNSIGNED_64_DIGITS } from './column-type.ts';

/** The types within a type that hold no others. */
export function leavesOfType(type: ColumnType): ColumnType[] {
  if (type.kind === 'list') return leavesOfType(type.item);
  if (type.kind === 'map') return [...leavesOfType(type.key), ...leavesOfType(type.value)];
  return type.kind === 'struct' ? type.fields.flatMap((field) => leavesOfType(field.type)) : [type];
}

/** The names of the fields within a type, struct by struct. */
export function fieldNamesOf(type: ColumnType): string[][] {
  if (type.kind === 'list') return fieldNamesOf(type.item);
  if (type.kind === 'map') return [...fieldNamesOf(type.key), ...fieldNamesOf(type.value)];
  if (type.kind !== 'struct') return [];
  return [type.fields.map(({ name }) => name), ...type.fields.flatMap((field) => fieldNamesOf(field.type))];
}

const WIDER_BITS = { 8: 16, 16: 32, 32: 64 } as const;

/** As text they would lose their order, and as numbers or bytes their unit or coordinate system. */
export const hasNoDeltaType = ({ kind }: ColumnType): boolean => ['duration', 'interval', 'geometry'].includes(kind);

/** The type in which a Delta table holds such values. Nanoseconds fit only if they are whole microseconds, which is checked for each. */
export function storedInDelta(type: ColumnType): ColumnType {
  switch (type.kind) {
    case 'integer':
      if (type.signed) return type;
      if (type.bits === 64) return decimalType(UNSIGNED_64_DIGITS, 0);
      return { kind: 'integer', bits: WIDER_BITS[type.bits], signed: true };
    case 'timestamp':
      return { ...type, unit: 'us' };
    case 'time':
    case 'uuid':
    case 'json':
      return TEXT;
    case 'list':
      return { kind: 'list', item: storedInDelta(type.item) };
    case 'map':
      return { kind: 'map', key: storedInDelta(type.key), value: storedInDelta(type.value) };
    case 'struct':
      return { kind: 'struct', fields: type.fields.map(({ name, type: own }) => ({ name, type: storedInDelta(own) })) };
    default:
      return type;
  }
}
