import { groupBy } from '../../../jobs/collections.ts';
import {
  BOOLEAN,
  type ColumnType,
  DATE,
  DOUBLE,
  MOST_DIGITS,
  NULL,
  TEXT,
  TIMESTAMP,
  type TimeUnit,
  typeName,
} from '../../../jobs/types/column-type.ts';
import type { Element, Thrift } from './footer.ts';

export const PHYSICAL = {
  boolean: 0,
  int32: 1,
  int64: 2,
  int96: 3,
  float: 4,
  double: 5,
  bytes: 6,
  fixedBytes: 7,
} as const;
export const [REQUIRED, OPTIONAL, REPEATED] = [0, 1, 2];

/** A column that the engine would not read exactly. The message finishes a sentence about it. */
export class UnreadableColumn extends Error {}

const integer = (bits: number, signed: boolean) => ({ kind: 'integer', bits, signed }) as ColumnType;
function unitOf(unit: Thrift): TimeUnit {
  if (unit.field_1) return 'ms';
  return unit.field_2 ? 'us' : 'ns';
}

/** The annotations of older writers, by their number. */
const CONVERTED: Record<number, ColumnType> = {
  0: TEXT,
  4: TEXT,
  6: DATE,
  7: { kind: 'time', unit: 'ms', zoned: false },
  8: { kind: 'time', unit: 'us', zoned: false },
  9: { kind: 'timestamp', unit: 'ms', zoned: true },
  10: { kind: 'timestamp', unit: 'us', zoned: true },
  ...Object.fromEntries(
    [8, 16, 32, 64].flatMap((bits, at) => [
      [11 + at, integer(bits, false)],
      [15 + at, integer(bits, true)],
    ]),
  ),
  19: { kind: 'json' },
  21: { kind: 'interval' },
};

const BARE: ColumnType[] = [BOOLEAN, integer(32, true), integer(64, true), TIMESTAMP, { kind: 'float' }, DOUBLE];

function storedType({ physical = 0, converted = -1, logical: l = {}, ...element }: Element): ColumnType {
  if (l.field_1 || l.field_4) return TEXT;
  if (l.field_5 || converted === 5) {
    return {
      kind: 'decimal',
      precision: l.field_5?.field_2 ?? element.precision ?? 0,
      scale: l.field_5?.field_1 ?? element.scale ?? 0,
    };
  }
  if (l.field_6) return DATE;
  if (l.field_7) return { kind: 'time', unit: unitOf(l.field_7.field_2), zoned: l.field_7.field_1 };
  if (l.field_8) return { kind: 'timestamp', unit: unitOf(l.field_8.field_2), zoned: l.field_8.field_1 };
  if (l.field_10) return integer(l.field_10.field_1, l.field_10.field_2);
  if (l.field_11) return NULL;
  if (l.field_12) return { kind: 'json' };
  if (l.field_14) return { kind: 'uuid' };
  if (l.field_15) return { kind: 'float' };
  const shape = l.field_17 ?? l.field_18;
  if (shape)
    return {
      kind: 'geometry',
      spherical: Boolean(l.field_18),
      crs: shape.field_1 && Buffer.from(shape.field_1).toString(),
      algorithm: shape.field_2,
    };
  return CONVERTED[converted] ?? BARE[physical] ?? { kind: 'binary' };
}

function leafType(element: Element, int96: ColumnType): ColumnType {
  if (element.physical === PHYSICAL.int96) return int96;
  const type = storedType(element);
  if (type.kind === 'decimal' && type.precision > MOST_DIGITS) {
    throw new UnreadableColumn(
      `is ${typeName(type)}, and a decimal of more than ${MOST_DIGITS} digits would be rounded`,
    );
  }
  if (type.kind === 'time' && type.zoned && type.unit === 'ns')
    throw new UnreadableColumn('is a zoned time of day in nanoseconds, which would be rounded');
  // The engine has no type for these in milliseconds; microseconds hold every value.
  const coarse = (type.kind === 'time' || (type.kind === 'timestamp' && type.zoned)) && type.unit === 'ms';
  return coarse ? { ...type, unit: 'us' } : type;
}

/** A column's type, by the format's rules for lists and maps, including those for older writers. `int96`: that of its INT96 times. */
export function typeOfElement(element: Element, int96: ColumnType): ColumnType {
  const single = (e: Element): ColumnType => {
    const [inner] = e.children;
    if (!inner) return leafType(e, int96);
    if (e.logical?.field_16) throw new UnreadableColumn('is a variant, which has no one type');
    const wraps = e.children.length === 1 && inner.repetition === REPEATED;
    if (wraps && (e.logical?.field_2 || e.converted === 1 || e.converted === 2)) {
      const [key, value] = inner.children;
      if (!key || !value) throw new UnreadableColumn('is a map without values, which the engine cannot read');
      return { kind: 'map', key: typeOfElement(key, int96), value: typeOfElement(value, int96) };
    }
    if (wraps && (e.logical?.field_3 || e.converted === 3)) {
      const [item] = inner.children;
      const isItem =
        !item ||
        inner.children.length > 1 ||
        item.repetition === REPEATED ||
        inner.name === 'array' ||
        inner.name === `${e.name}_tuple`;
      return { kind: 'list', item: isItem ? single(inner) : typeOfElement(item, int96) };
    }
    const twins = [...groupBy(e.children, (child) => child.name.toLowerCase()).values()].find(
      (group) => group.length > 1,
    );
    if (twins)
      throw new UnreadableColumn(
        `has fields that differ only in letter case (${twins[0].name}), which the engine would mix up`,
      );
    return {
      kind: 'struct',
      fields: e.children.map((child) => ({ name: child.name, type: typeOfElement(child, int96) })),
    };
  };
  return element.repetition === REPEATED ? { kind: 'list', item: single(element) } : single(element);
}

export const hasInt96 = (element: Element): boolean =>
  element.physical === PHYSICAL.int96 || element.children.some(hasInt96);

/** Equal for two columns exactly when a chunk of one can stand in the other. */
export function storageOf(element: Element): string {
  const { physical, length, repetition, children } = element;
  if (children.length > 0) return `${repetition}{${children.map(storageOf).join()}}`;
  return [repetition, physical, physical === PHYSICAL.fixedBytes ? length : '', typeName(storedType(element))].join(
    ' ',
  );
}
