import { Builder } from 'flatbuffers';
import type { Column, ColumnType } from '../../../jobs/types/column-type.ts';
import { ARROW, ARROW_UNITS, CONTINUATION } from './arrow-schema.ts';

/** A field of a FlatBuffers table. A table is the list of its fields, in the order of Schema.fbs and Message.fbs. */
type Value =
  { byte: number } | { short: number } | { int: number } | { text: string } | { table: Table } | { tables: Table[] };
type Table = (Value | undefined)[];

const VERSION_5 = 4;
const SCHEMA_MESSAGE = 1;

function pointerTo(builder: Builder, value: Value): number | undefined {
  if ('text' in value) return builder.createString(value.text);
  if ('table' in value) return build(builder, value.table);
  if (!('tables' in value)) return undefined;
  const items = value.tables.map((table) => build(builder, table));
  builder.startVector(4, items.length, 4);
  for (const item of items.toReversed()) builder.addOffset(item);
  return builder.endVector();
}

function build(builder: Builder, table: Table): number {
  const pointers = table.map((value) => value && pointerTo(builder, value));
  builder.startObject(table.length);
  for (const [place, value] of table.entries()) {
    if (!value) continue;
    if ('byte' in value) builder.addFieldInt8(place, value.byte, null);
    else if ('short' in value) builder.addFieldInt16(place, value.short, null);
    else if ('int' in value) builder.addFieldInt32(place, value.int, null);
    else builder.addFieldOffset(place, pointers[place] ?? 0, 0);
  }
  return builder.endObject();
}

const unitOf = ({ unit }: { unit: (typeof ARROW_UNITS)[number] }): Value => ({ short: ARROW_UNITS.indexOf(unit) });

/** The Arrow type of what the engine stores for a type: its number, its details and its children. */
function arrowType(type: ColumnType): [number, Table?, Table[]?] {
  switch (type.kind) {
    case 'null':
    case 'text':
    case 'json':
      return [ARROW.text];
    case 'binary':
    case 'geometry':
      return [ARROW.binary];
    case 'boolean':
      return [ARROW.boolean];
    case 'integer':
      return [ARROW.int, [{ int: type.bits }, { byte: Number(type.signed) }]];
    case 'float':
      return [ARROW.float, [{ short: 1 }]];
    case 'double':
      return [ARROW.float, [{ short: 2 }]];
    case 'decimal':
      return [ARROW.decimal, [{ int: type.precision }, { int: type.scale }]];
    case 'date':
      return [ARROW.date, [{ short: 0 }]];
    case 'time':
      return [ARROW.time, [unitOf(type), { int: 64 }]];
    case 'timestamp':
      return [ARROW.timestamp, [unitOf(type), type.zoned ? { text: 'UTC' } : undefined]];
    case 'duration':
      return [ARROW.duration, [unitOf(type)]];
    case 'uuid':
      return [ARROW.fixedBinary, [{ int: 16 }]];
    case 'interval':
      return [ARROW.fixedBinary, [{ int: 12 }]];
    case 'list':
      return [ARROW.list, [], [field({ name: 'element', type: type.item })]];
    case 'struct':
      return [ARROW.struct, [], type.fields.map((each) => field(each))];
    case 'map': {
      const pair = [field({ name: 'key', type: type.key }, false), field({ name: 'value', type: type.value })];
      return [ARROW.map, [], [fieldTable('key_value', false, [ARROW.struct, [], pair])]];
    }
  }
}

function fieldTable(
  name: string,
  nullable: boolean,
  [type, details = [], children = []]: ReturnType<typeof arrowType>,
): Table {
  return [
    { text: name },
    { byte: Number(nullable) },
    { byte: type },
    { table: details },
    undefined,
    { tables: children },
  ];
}

const field = ({ name, type }: Column, nullable = true): Table => fieldTable(name, nullable, arrowType(type));

/** The value of `ARROW:schema`. Readers want every column in it, or none. */
export function arrowSchemaOf(columns: Column[]): string {
  const builder = new Builder();
  const schema: Table = [undefined, { tables: columns.map((column) => field(column)) }];
  builder.finish(build(builder, [{ short: VERSION_5 }, { byte: SCHEMA_MESSAGE }, { table: schema }]));
  const message = builder.asUint8Array();
  const padded = Math.ceil(message.length / 8) * 8;
  const framed = Buffer.alloc(8 + padded);
  framed.writeInt32LE(CONTINUATION);
  framed.writeInt32LE(padded, 4);
  framed.set(message, 8);
  return framed.toString('base64');
}
