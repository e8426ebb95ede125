import { snappyUncompress } from 'hyparquet/src/snappy.js';
import { type Pinned, readBytes, type Store } from '../../../infra/store/store.ts';
import type { Chunk } from './footer.ts';
import { BY_DICTIONARY, SNAPPY, UNCOMPRESSED } from './page-headers.ts';
import { pagesOf } from './page-reading.ts';
import { PHYSICAL } from './schema.ts';

const MOST_VALUES = 256;
const MOST_DICTIONARY_BYTES = 16 * 1024;
const LENGTH_BYTES = 4;
const FIXED_SIZES: Record<number, number> = { [PHYSICAL.int32]: 4, [PHYSICAL.int64]: 8 };

/** Every value of a chunk of text or integers, in its plain bytes, if a small dictionary holds them all. */
export async function dictionaryValues(store: Store, file: Pinned, chunk: Chunk): Promise<Buffer[] | undefined> {
  const isSmall = chunk.dataOffset > 0 && chunk.dataOffset <= MOST_DICTIONARY_BYTES;
  // An index takes at most a byte, so a larger chunk has given up its dictionary on the way.
  const isIndexed = chunk.plainBytes <= 2 * Number(chunk.values) + MOST_DICTIONARY_BYTES;
  if (!isSmall || !isIndexed || ![UNCOMPRESSED, SNAPPY].includes(chunk.codec)) return undefined;
  const bytes = await readBytes(store, file, chunk);
  try {
    return valuesIn(bytes, chunk);
  } catch {
    // Damage is reported by whatever reads the rows instead.
    return undefined;
  }
}

function valuesIn(bytes: Buffer, { codec, physical }: Chunk): Buffer[] | undefined {
  const [dictionary, ...pages] = pagesOf(bytes);
  const amount: number | undefined = dictionary?.header.field_7?.field_1;
  if (!dictionary || amount === undefined || amount > MOST_VALUES) return undefined;
  if (dictionary.header.field_2 > MOST_DICTIONARY_BYTES) return undefined;
  if (!pages.every(({ header }) => BY_DICTIONARY.includes(header.field_5?.field_2 ?? header.field_8?.field_4)))
    return undefined;

  const plain = codec === SNAPPY ? Buffer.alloc(dictionary.header.field_2) : dictionary.body;
  if (codec === SNAPPY) snappyUncompress(dictionary.body, plain);
  const size = FIXED_SIZES[physical];
  const values: Buffer[] = [];
  let end = 0;
  while (values.length < amount) {
    const start = size ? end : end + LENGTH_BYTES;
    end = start + (size ?? plain.readUInt32LE(end));
    values.push(plain.subarray(start, end));
  }
  return end === plain.length ? values : undefined;
}
