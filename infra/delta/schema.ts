import {
  BOOLEAN,
  type Column,
  type ColumnType,
  DATE,
  DOUBLE,
  INTEGER,
  parseType,
  sameType,
  TEXT,
  TIMESTAMP,
  TIMESTAMPTZ,
  typeName,
} from '../../jobs/types/column-type.ts';

type DeltaType =
  | string
  | { type: 'array'; elementType: DeltaType; containsNull: boolean }
  | { type: 'map'; keyType: DeltaType; valueType: DeltaType; valueContainsNull: boolean }
  | { type: 'struct'; fields: { name: string; type: DeltaType; nullable: boolean; metadata: object }[] };

const PRIMITIVES = new Map<string, ColumnType>([
  ['string', TEXT],
  ['boolean', BOOLEAN],
  ['byte', { kind: 'integer', bits: 8, signed: true }],
  ['short', { kind: 'integer', bits: 16, signed: true }],
  ['integer', { kind: 'integer', bits: 32, signed: true }],
  ['long', INTEGER],
  ['float', { kind: 'float' }],
  ['double', DOUBLE],
  ['binary', { kind: 'binary' }],
  ['date', DATE],
  ['timestamp', TIMESTAMPTZ],
  ['timestamp_ntz', TIMESTAMP],
  ['void', { kind: 'null' }],
]);

function deltaTypeOf(type: ColumnType): DeltaType {
  switch (type.kind) {
    // A column without any value is written as text.
    case 'null':
      return 'string';
    case 'decimal':
      return typeName(type);
    case 'list':
      return { type: 'array', elementType: deltaTypeOf(type.item), containsNull: true };
    case 'map':
      return {
        type: 'map',
        keyType: deltaTypeOf(type.key),
        valueType: deltaTypeOf(type.value),
        valueContainsNull: true,
      };
    case 'struct': {
      const fields = type.fields.map(({ name, type: own }) => ({ name, type: deltaTypeOf(own) }));
      return { type: 'struct', fields: fields.map((field) => ({ ...field, nullable: true, metadata: {} })) };
    }
    default: {
      const [name] = [...PRIMITIVES].find(([, primitive]) => sameType(primitive, type)) ?? [];
      if (name === undefined) throw new Error(`Delta has no type ${typeName(type)}.`);
      return name;
    }
  }
}

export const schemaStringOf = (columns: Column[]): string =>
  JSON.stringify(deltaTypeOf({ kind: 'struct', fields: columns }));

function columnTypeOf(type: DeltaType): ColumnType {
  if (typeof type === 'string') {
    const known = type.startsWith('decimal(') ? parseType(type) : PRIMITIVES.get(type);
    if (!known) throw new Error(`its schema has the unknown type ${type}`);
    return known;
  }
  if (type.type === 'array') return { kind: 'list', item: columnTypeOf(type.elementType) };
  if (type.type === 'map') return { kind: 'map', key: columnTypeOf(type.keyType), value: columnTypeOf(type.valueType) };
  const fields = type.fields.map((field) => ({ name: String(field.name), type: columnTypeOf(field.type) }));
  return { kind: 'struct', fields };
}

export function columnsOfSchema(schemaString: string): Column[] {
  const root = columnTypeOf(JSON.parse(schemaString));
  if (root.kind !== 'struct') throw new Error('its schema has no columns');
  return root.fields;
}
