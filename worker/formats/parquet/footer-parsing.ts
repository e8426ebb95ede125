import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { type Chunk, type Element, type Footer, leafPaths, MAGIC, type RowGroup, type Thrift } from './footer.ts';

/** After a footer stand its length and the magic bytes. */
export const TRAILER_BYTES = 8;

const text = (bytes: Uint8Array | undefined) => Buffer.from(bytes ?? []).toString();

export const thriftIn = ({ buffer, byteOffset, length }: Buffer): Thrift =>
  deserializeTCompactProtocol({ view: new DataView(buffer, byteOffset, length), offset: 0 });

/** No chunk may run past `dataEnd`. */
export function parseFooter(raw: Thrift, dataEnd: number): Footer {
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
