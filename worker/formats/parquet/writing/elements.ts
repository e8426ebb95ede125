import { type Column, type ColumnType, sameType, TEXT, type TimeUnit } from '../../../../jobs/types/column-type.ts';
import type { Element } from '../footer.ts';
import { OPTIONAL, PHYSICAL, REPEATED } from '../schema.ts';

// The engine stores these types in the same way, so parts agree whichever of the two has written them.

const UNITS: Record<TimeUnit, object> = { ms: { field_1: {} }, us: { field_2: {} }, ns: { field_3: {} } };
/** The annotations that older readers go by. */
const CONVERTED = { text: 0, list: 3, decimal: 5, date: 6, time: 8, ms: 9, us: 10, unsigned: 11, signed: 15, json: 19 };

function storageOf(type: ColumnType): Partial<Element> | undefined {
  switch (type.kind) {
    case 'null':
    case 'text':
      return { physical: PHYSICAL.bytes, converted: CONVERTED.text };
    case 'json':
      return { physical: PHYSICAL.bytes, converted: CONVERTED.json, logical: { field_12: {} } };
    case 'boolean':
    case 'float':
    case 'double':
      return { physical: PHYSICAL[type.kind] };
    case 'date':
      return { physical: PHYSICAL.int32, converted: CONVERTED.date };
    case 'uuid':
      return { physical: PHYSICAL.fixedBytes, length: 16, logical: { field_14: {} } };
    case 'integer': {
      const converted = (type.signed ? CONVERTED.signed : CONVERTED.unsigned) + Math.log2(type.bits / 8);
      return { physical: type.bits === 64 ? PHYSICAL.int64 : PHYSICAL.int32, converted };
    }
    case 'decimal': {
      const { precision, scale } = type;
      const annotation = {
        converted: CONVERTED.decimal,
        precision,
        scale,
        logical: { field_5: { field_1: scale, field_2: precision } },
      };
      if (precision > 18) return { ...annotation, physical: PHYSICAL.fixedBytes, length: 16 };
      return { ...annotation, physical: precision > 9 ? PHYSICAL.int64 : PHYSICAL.int32 };
    }
    case 'timestamp': {
      const logical = { field_8: { field_1: type.zoned, field_2: UNITS[type.unit] } };
      return { physical: PHYSICAL.int64, converted: type.unit === 'ns' ? undefined : CONVERTED[type.unit], logical };
    }
    case 'time': {
      const logical = { field_7: { field_1: false, field_2: UNITS[type.unit] } };
      return type.zoned
        ? undefined
        : { physical: PHYSICAL.int64, converted: type.unit === 'ns' ? undefined : CONVERTED.time, logical };
    }
    default:
      return undefined;
  }
}

/** The type, with text in the place of whatever only the engine can write. */
export function writableAs(type: ColumnType): ColumnType {
  if (type.kind === 'list') return { kind: 'list', item: writableAs(type.item) };
  if (type.kind !== 'struct') return storageOf(type) ? type : TEXT;
  return { kind: 'struct', fields: type.fields.map((field) => ({ ...field, type: writableAs(field.type) })) };
}

/** Whether a column of this type can be written without the engine. */
export const isWritable = (type: ColumnType): boolean => sameType(writableAs(type), type);

export function elementOf({ name, type }: Column): Element {
  const element = { name, repetition: OPTIONAL };
  if (type.kind === 'struct') return { ...element, children: type.fields.map(elementOf) };
  if (type.kind !== 'list') return { ...storageOf(type), ...element, children: [] };
  const items = { name: 'list', repetition: REPEATED, children: [elementOf({ name: 'element', type: type.item })] };
  return { ...element, converted: CONVERTED.list, children: [items] };
}

export interface HighestLevels {
  definition: number;
  repetition: number;
}

export const FLAT: HighestLevels = { definition: 1, repetition: 0 };

/** The values of a column that each get a chunk of their own. */
export function leavesOf(type: ColumnType, highest = FLAT): { type: ColumnType; highest: HighestLevels }[] {
  const { definition, repetition } = highest;
  if (type.kind === 'list') return leavesOf(type.item, { definition: definition + 2, repetition: repetition + 1 });
  if (type.kind !== 'struct') return [{ type, highest }];
  return type.fields.flatMap((field) => leavesOf(field.type, { definition: definition + 1, repetition }));
}

/** Whether a type can be written without the engine, and is not nested. */
export const isFlat = (type: ColumnType): boolean => storageOf(type) !== undefined;
