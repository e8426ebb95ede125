import { crc32, deflateRawSync } from 'node:zlib';

function littleEndian(...fields) {
  return Buffer.concat(
    fields.map(([bytes, value]) => {
      const field = Buffer.alloc(bytes);
      field.writeUIntLE(value, 0, bytes);
      return field;
    }),
  );
}

/**
 * A writer of zip archives that shares nothing with the product's reader, and can be told to lie. It takes contents by
 * name, or a list of `[name, content, stated]`, where `stated` may give the `method`, the `size` and the `crc`.
 */
export function zipOf(members) {
  const [bodies, directory] = [[], []];
  let offset = 0;
  for (const [path, content, stated] of Array.isArray(members) ? members : Object.entries(members)) {
    const [name, bytes] = [Buffer.from(path), Buffer.from(content)];
    const { method = 8, size = bytes.length, crc = crc32(bytes) } = stated ?? {};
    const packed = method === 8 ? deflateRawSync(bytes, { level: 1 }) : bytes;
    const [version, utf8Names, dosTime] = [20, 0x800, 0x5c210000];
    const facts = Buffer.concat([
      littleEndian([2, version], [2, utf8Names], [2, method], [4, dosTime]),
      littleEndian([4, crc], [4, packed.length], [4, size], [2, name.length], [2, 0]),
    ]);
    const body = Buffer.concat([littleEndian([4, 0x04034b50]), facts, name, packed]);
    const start = littleEndian([4, 0x02014b50], [2, version]);
    directory.push(Buffer.concat([start, facts, Buffer.alloc(10), littleEndian([4, offset]), name]));
    bodies.push(body);
    offset += body.length;
  }
  const listing = Buffer.concat(directory);
  const amount = [2, directory.length % 2 ** 16];
  const end = littleEndian([4, 0x06054b50], [4, 0], amount, amount, [4, listing.length], [4, offset], [2, 0]);
  return Buffer.concat([...bodies, listing, end]);
}
