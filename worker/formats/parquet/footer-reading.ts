import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { type ByteRange, type Pinned, readBytes, type Store } from '../../../infra/store/store.ts';
import { diagnostic } from '../../../jobs/diagnostics.ts';
import { UnionyardError } from '../../../jobs/errors.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { type Chunk, type Element, type Footer, leafPaths, MAGIC, type RowGroup, type Thrift } from './footer.ts';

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
