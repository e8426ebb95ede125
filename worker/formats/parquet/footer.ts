import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol, ThriftStruct } from 'hyparquet-writer/src/thrift.js';
import type { ByteRange } from '../../../infra/store/store.ts';
import { must } from '../../../jobs/errors.ts';

// Footers are read and written at the Thrift level, where statistics stay raw bytes and so cannot be rounded.
// The field numbers are those of parquet.thrift.

// biome-ignore lint/suspicious/noExplicitAny: a Thrift struct is untyped until this module names its fields
export type Thrift = { [field: `field_${number}`]: any };

export interface Element {
  physical?: number | undefined;
  length?: number | undefined;
  repetition?: number | undefined;
  name: string;
  children: Element[];
  converted?: number | undefined;
  scale?: number | undefined;
  precision?: number | undefined;
  logical?: Thrift | undefined;
}

export interface Statistics {
  nulls?: bigint | undefined;
  min?: Uint8Array | undefined;
  max?: Uint8Array | undefined;
  minExact?: boolean | undefined;
  maxExact?: boolean | undefined;
}

export interface Chunk extends ByteRange {
  physical: number;
  encodings: number[];
  codec: number;
  values: bigint;
  plainBytes: number;
  /** How far the first data page lies from the start: 0 without a dictionary page. */
  dataOffset: number;
  statistics?: Statistics | undefined;
}

export interface RowGroup {
  rows: number;
  /** One for each leaf of the schema. */
  chunks: Chunk[];
}

/** A file's key-value metadata. */
export type Metadata = Record<string, string>;

export interface Schema {
  columns: Element[];
  metadata: Metadata;
}

export interface Footer extends Schema {
  groups: RowGroup[];
  createdBy: string;
}

/** Readers work around these writers' faults by their names, which a spliced file does not carry. */
export const FAULTY_WRITERS =
  /^$|^parquet-mr( version 1\.[0-9]\.|$)|^parquet-cpp version 1\.[0-2]\.|^impala version [12]\./;

export const MAGIC = Buffer.from('PAR1');

export function leafPaths(elements: Element[]): string[][] {
  return elements.flatMap(({ name, children }) =>
    children.length > 0 ? leafPaths(children).map((path) => [name, ...path]) : [[name]],
  );
}

/** For each column, the places of its chunks in a row group. */
export function chunkPlaces(columns: Element[]): number[][] {
  let next = 0;
  return columns.map((column) => leafPaths([column]).map(() => next++));
}

/** The same row group, once its bytes have moved by so many. */
export const movedBy = (bytes: number, { rows, chunks }: RowGroup): RowGroup => ({
  rows,
  chunks: chunks.map((chunk) => ({ ...chunk, start: chunk.start + bytes, end: chunk.end + bytes })),
});

/** Where the last chunk ends, in a file that has its chunks in order. */
export const endOfChunks = ({ groups }: Footer): number => groups.at(-1)?.chunks.at(-1)?.end ?? MAGIC.length;

/** The types of Thrift's compact protocol. A boolean's value is its type. */
const [BYTE, I32, I64, BINARY, LIST, STRUCT] = [3, 5, 6, 8, 9, 12];
const typeOfBoolean = (value: boolean | undefined) => (value ? 1 : 2);

function flatten(e: Element): Thrift[] {
  const integer = e.logical?.field_10;
  // The writer takes every number for 32 bits wide, but an integer's width is a single byte.
  const logical = integer
    ? {
        field_10: new ThriftStruct([
          [1, BYTE, integer.field_1],
          [2, typeOfBoolean(integer.field_2), integer.field_2],
        ]),
      }
    : e.logical;
  const own = {
    field_1: e.physical,
    field_2: e.length,
    field_3: e.repetition,
    field_4: e.name,
    field_5: e.children.length || undefined,
    field_6: e.converted,
    field_7: e.scale,
    field_8: e.precision,
    field_10: logical,
  };
  return [own, ...e.children.flatMap(flatten)];
}

/** A footer may have thousands of these, and the writer takes several times as long to work out their types. */
function chunkMetadata(chunk: Chunk, path: Buffer[]): ThriftStruct {
  const { statistics } = chunk;
  return new ThriftStruct([
    [1, I32, chunk.physical],
    [2, LIST, chunk.encodings],
    [3, LIST, path],
    [4, I32, chunk.codec],
    [5, I64, chunk.values],
    [6, I64, BigInt(chunk.plainBytes)],
    [7, I64, BigInt(chunk.end - chunk.start)],
    [9, I64, BigInt(chunk.start + chunk.dataOffset)],
    [11, I64, chunk.dataOffset > 0 ? BigInt(chunk.start) : undefined],
    [
      12,
      STRUCT,
      statistics &&
        new ThriftStruct([
          [3, I64, statistics.nulls],
          [5, BINARY, statistics.max],
          [6, BINARY, statistics.min],
          [7, typeOfBoolean(statistics.maxExact), statistics.maxExact],
          [8, typeOfBoolean(statistics.minExact), statistics.minExact],
        ]),
    ],
  ]);
}

/** The last bytes of a file. It has no page index, bloom filter or sort order: none would hold. */
export function footerBytes({ columns, metadata, groups, createdBy }: Footer): Buffer {
  const pairs = Object.entries(metadata).map(([key, value]) => ({ field_1: key, field_2: value }));
  const paths = leafPaths(columns).map((path) => path.map((name) => Buffer.from(name)));
  const total = (group: RowGroup, size: (chunk: Chunk) => number) =>
    BigInt(group.chunks.reduce((bytes, chunk) => bytes + size(chunk), 0));
  const chunk = (each: Chunk, leaf: number) =>
    new ThriftStruct([
      [2, I64, 0n],
      [3, STRUCT, chunkMetadata(each, must(paths[leaf]))],
    ]);
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, {
    field_1: 1,
    field_2: flatten({ name: 'schema', children: columns }),
    field_3: BigInt(groups.reduce((rows, group) => rows + group.rows, 0)),
    field_4: groups.map((group) => ({
      field_1: group.chunks.map(chunk),
      field_2: total(group, (each) => each.plainBytes),
      field_3: BigInt(group.rows),
      field_5: BigInt(group.chunks[0]?.start ?? 0),
      field_6: total(group, (each) => each.end - each.start),
    })),
    field_5: pairs.length > 0 ? pairs : undefined,
    field_6: createdBy,
    field_7: paths.map(() => ({ field_1: {} })),
  });
  writer.appendUint32(writer.offset);
  writer.appendBytes(MAGIC);
  return Buffer.from(writer.getBuffer());
}

/** In the form that parquet-java parses; it distrusts the statistics of a writer whose name it cannot. */
export const CREATED_BY = 'unionyard version 1.0.0 (build 0)';
