import type { Column, ColumnType, TimeUnit } from '../../../../jobs/types/column-type.ts';
import type { Element } from '../footer.ts';
import { OPTIONAL, PHYSICAL } from '../schema.ts';

// The engine stores these types in the same way, so parts agree whichever of the two has written them.

const UNITS: Record<TimeUnit, object> = { ms: { field_1: {} }, us: { field_2: {} }, ns: { field_3: {} } };
/** The annotations that older readers go by. */
const CONVERTED = { text: 0, decimal: 5, date: 6, time: 8, ms: 9, us: 10, unsigned: 11, signed: 15, json: 19 };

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

/** Whether a column of this type can be written without the engine. */
export const isFlat = (type: ColumnType): boolean => storageOf(type) !== undefined;

export const elementOf = ({ name, type }: Column): Element => ({
  ...storageOf(type),
  name,
  repetition: OPTIONAL,
  children: [],
});
