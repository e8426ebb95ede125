import { gunzipSync } from 'node:zlib';
import { decompress } from 'fzstd';
import { parquetMetadata, parquetReadObjects, parquetSchema } from 'hyparquet';
import { parquetWriteBuffer, type SchemaElement } from 'hyparquet-writer';
import type { Action } from './actions.ts';
import { ACTION_KINDS, parseAction } from './parse-actions.ts';

// A checkpoint is a Parquet file with one action in each row, and a column for each kind of action.

const COMPRESSORS = {
  GZIP: (bytes: Uint8Array) => gunzipSync(bytes),
  ZSTD: (bytes: Uint8Array) => decompress(bytes),
};

export async function parseCheckpoint(bytes: Buffer): Promise<Action[]> {
  const file = new Uint8Array(bytes).buffer;
  const metadata = parquetMetadata(file);
  const present = parquetSchema(metadata).children.map(({ element }) => element.name);
  const columns = present.filter((name) => ACTION_KINDS.includes(name));
  const rows = await parquetReadObjects({ file, metadata, columns, compressors: COMPRESSORS });
  return rows.map(parseAction);
}

/** A field and those within it, as Parquet lists them. */
type Field = SchemaElement[];

const leaf = (name: string, type: 'BOOLEAN' | 'INT32' | 'INT64'): Field => [
  { name, type, repetition_type: 'OPTIONAL' },
];
const text = (name: string, repetition: 'OPTIONAL' | 'REQUIRED' = 'OPTIONAL'): Field => [
  { name, type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: repetition },
];
const group = (element: SchemaElement, fields: Field[]): Field => [
  { repetition_type: 'OPTIONAL', ...element, num_children: fields.length },
  ...fields.flat(),
];
const struct = (name: string, ...fields: Field[]) => group({ name }, fields);
const texts = (name: string) =>
  group({ name, converted_type: 'LIST' }, [group({ name: 'list', repetition_type: 'REPEATED' }, [text('element')])]);
const textMap = (name: string) =>
  group({ name, converted_type: 'MAP' }, [
    group({ name: 'key_value', repetition_type: 'REPEATED' }, [text('key', 'REQUIRED'), text('value')]),
  ]);

const COLUMNS = [
  struct(
    'protocol',
    leaf('minReaderVersion', 'INT32'),
    leaf('minWriterVersion', 'INT32'),
    texts('readerFeatures'),
    texts('writerFeatures'),
  ),
  struct(
    'metaData',
    text('id'),
    struct('format', text('provider'), textMap('options')),
    text('schemaString'),
    texts('partitionColumns'),
    textMap('configuration'),
    leaf('createdTime', 'INT64'),
  ),
  struct('txn', text('appId'), leaf('version', 'INT64')),
  struct(
    'add',
    text('path'),
    textMap('partitionValues'),
    leaf('size', 'INT64'),
    leaf('modificationTime', 'INT64'),
    leaf('dataChange', 'BOOLEAN'),
    text('stats'),
  ),
  struct(
    'remove',
    text('path'),
    leaf('deletionTimestamp', 'INT64'),
    leaf('dataChange', 'BOOLEAN'),
    textMap('partitionValues'),
    leaf('size', 'INT64'),
  ),
];

/** The writer takes a long only as a bigint. */
const withLongs = (fields: object) =>
  Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [name, typeof value === 'number' ? BigInt(value) : value]),
  );

export function checkpointBytes(actions: Action[]): Buffer {
  const columnData = (['protocol', 'metaData', 'txn', 'add', 'remove'] as const).map((name) => ({
    name,
    data: actions.map(({ [name]: fields }) => (fields && name !== 'protocol' ? withLongs(fields) : (fields ?? null))),
  }));
  const schema = [{ name: 'checkpoint', num_children: COLUMNS.length }, ...COLUMNS.flat()];
  return Buffer.from(parquetWriteBuffer({ columnData, schema, statistics: false }));
}
