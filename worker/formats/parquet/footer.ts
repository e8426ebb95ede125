import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol, ThriftStruct } from 'hyparquet-writer/src/thrift.js';
import { type ByteRange, type Pinned, readBytes, type Store } from '../../../infra/store/store.ts';
import { diagnostic } from '../../../jobs/diagnostics.ts';
import { UnionyardError } from '../../../jobs/errors.ts';
import { LIMITS } from '../../../jobs/limits.ts';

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
const FIRST_READ = 64 * 1024;

const text = (bytes: Uint8Array | undefined) => Buffer.from(bytes ?? []).toString();

/** A Parquet file may be one `range` of a larger file. Its chunks' places then count from the start of the range. */
export async function readFooter(
  store: Store,
  file: Pinned,
  label: string,
  { start, end }: ByteRange = { start: 0, end: file.size },
): Promise<Footer> {
  const size = end - start;
  const refuse = (code: string, why: string, cause?: unknown) =>
    new UnionyardError('bad_data', diagnostic(code, `${label} ${why}.`, { file: label }), { cause });
  const tail = (bytes: number) => readBytes(store, file, { start: Math.max(start, end - bytes), end });
  let bytes = await tail(FIRST_READ);
  const magic = bytes.subarray(-4).toString('latin1');
  if (magic === 'PARE')
    throw refuse('encrypted', 'is an encrypted Parquet file, which cannot be read. Write it without encryption');
  const length = bytes.length >= 12 && magic === 'PAR1' ? bytes.readUInt32LE(bytes.length - 8) + 8 : Infinity;
  if (length > size - 4)
    throw refuse(
      'no_footer',
      'is cut off, or is not a Parquet file: it does not end with a Parquet footer. Copy or write it again',
    );
  if (length > LIMITS.footerBytes)
    throw new UnionyardError(
      'limit',
      diagnostic('footer_too_large', `${label} has a footer of more than 256 MiB, which is the limit.`, {
        file: label,
      }),
    );
  if (length > bytes.length) bytes = await tail(length);
  try {
    const view = new DataView(bytes.buffer, bytes.byteOffset + bytes.length - length, length - 8);
    const raw: Thrift = deserializeTCompactProtocol({ view, offset: 0 });
    if (raw.field_8)
      throw refuse('encrypted_columns', 'has encrypted columns, which cannot be read. Write it without encryption');
    return parseFooter(raw, size - length);
  } catch (error) {
    throw error instanceof UnionyardError
      ? error
      : refuse(
          'damaged_footer',
          `has a damaged Parquet footer (${(error as Error).message}). Copy or write it again`,
          error,
        );
  }
}

function parseFooter(raw: Thrift, dataEnd: number): Footer {
  const flat: Iterator<Thrift> = raw.field_2[Symbol.iterator]();
  const element = (depth: number): Element => {
    const { value: e } = flat.next();
    if (depth > 100) throw new Error('its columns are nested too deeply');
    const children = Array.from({ length: e.field_5 ?? 0 }, () => element(depth + 1));
    return {
      physical: children.length > 0 ? undefined : e.field_1,
      length: e.field_2,
      repetition: e.field_3,
      name: text(e.field_4),
      children,
      converted: e.field_6,
      scale: e.field_7,
      precision: e.field_8,
      logical: e.field_10,
    };
  };
  const columns = element(0).children;
  const chunk = ({ field_1: elsewhere, field_3: meta }: Thrift, leaf: number): Chunk => {
    if (elsewhere?.length) throw new Error('its data lies in other files');
    const [data, dictionary] = [Number(meta.field_9), Number(meta.field_11 ?? 0)];
    // Some writers give 0 for "no dictionary page".
    const start = dictionary >= MAGIC.length && (dictionary < data || data === 0) ? dictionary : data;
    const end = start + Number(meta.field_7);
    if (end > dataEnd || end < start) throw new Error('a column runs past the end of the file');
    const s = meta.field_12;
    // Bounds mean nothing unless the file says that they follow the order of their type.
    const bounds =
      s && raw.field_7?.[leaf]?.field_1
        ? { max: s.field_5, min: s.field_6, maxExact: s.field_7, minExact: s.field_8 }
        : {};
    return {
      start,
      end,
      physical: meta.field_1,
      encodings: meta.field_2,
      codec: meta.field_4,
      values: meta.field_5,
      plainBytes: Number(meta.field_6),
      dataOffset: Math.max(0, data - start),
      statistics: s && { nulls: s.field_3, ...bounds },
    };
  };
  const groups: RowGroup[] = (raw.field_4 ?? []).map((group: Thrift) => ({
    rows: Number(group.field_3),
    chunks: group.field_1.map(chunk),
  }));
  const leaves = leafPaths(columns).length;
  if (groups.some((group) => group.chunks.length !== leaves)) throw new Error('a row group does not match the schema');
  const metadata = Object.fromEntries(
    (raw.field_5 ?? []).map((pair: Thrift) => [text(pair.field_1), text(pair.field_2)]),
  );
  return { columns, metadata, groups: groups.filter((group) => group.rows > 0), createdBy: text(raw.field_6) };
}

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

function flatten(e: Element): Thrift[] {
  const integer = e.logical?.field_10;
  // The writer takes every number for 32 bits wide, but an integer's width is a single byte.
  const logical = integer
    ? {
        field_10: new ThriftStruct([
          [1, 3, integer.field_1],
          [2, integer.field_2 ? 1 : 2, integer.field_2],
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

/** The last bytes of a file. It has no page index, bloom filter or sort order: none would hold. */
export function footerBytes({ columns, metadata, groups, createdBy }: Footer): Buffer {
  const pairs = Object.entries(metadata).map(([key, value]) => ({ field_1: key, field_2: value }));
  const paths = leafPaths(columns);
  const total = (group: RowGroup, size: (chunk: Chunk) => number) =>
    BigInt(group.chunks.reduce((bytes, chunk) => bytes + size(chunk), 0));
  const chunk = ({ statistics: s, ...c }: Chunk, leaf: number): Thrift => ({
    field_2: 0n,
    field_3: {
      field_1: c.physical,
      field_2: c.encodings,
      field_3: paths[leaf],
      field_4: c.codec,
      field_5: c.values,
      field_6: BigInt(c.plainBytes),
      field_7: BigInt(c.end - c.start),
      field_9: BigInt(c.start + c.dataOffset),
      field_11: c.dataOffset > 0 ? BigInt(c.start) : undefined,
      field_12: s && { field_3: s.nulls, field_5: s.max, field_6: s.min, field_7: s.maxExact, field_8: s.minExact },
    },
  });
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
