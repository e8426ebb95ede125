import { sum } from '../../../../jobs/collections.ts';
import type { ColumnType } from '../../../../jobs/types/column-type.ts';
import { ByteBuffer, withRoom } from '../../cells/byte-buffer.ts';
import type { Vector } from '../../cells/column-reader.ts';
import type { Compressor } from '../compressors.ts';
import type { Chunk, Element } from '../footer.ts';
import { DATA_PAGE, DICTIONARY_PAGE, PLAIN, PLAIN_DICTIONARY, pageHeader, RLE } from '../page-headers.ts';
import { PHYSICAL } from '../schema.ts';
import { Bounds } from './bounds.ts';
import { Dictionary } from './dictionary.ts';
import { FLAT } from './elements.ts';
import { PageLevels } from './page-levels.ts';
import { putBits, putPackedRun, putTexts } from './plain-values.ts';

/** What the columns of one file share. */
export interface PageSettings extends Compressor {
  pageBytes: number;
  dictionaryEntries: number;
  /** Where a page is put together. */
  page: ByteBuffer;
}

export const VALUE_BYTES: Record<number, number> = {
  // A boolean takes a word until its page is made.
  [PHYSICAL.boolean]: 4,
  [PHYSICAL.int32]: 4,
  [PHYSICAL.float]: 4,
  [PHYSICAL.int64]: 8,
  [PHYSICAL.double]: 8,
  [PHYSICAL.fixedBytes]: 16,
};
const PAGE_ROWS = 20_000;
/** What a row's level and index take until its page is made. */
const ROW_BYTES = 8;
const DICTIONARY_BYTES = 2 ** 20;
/** Once a column has this many distinct values and hardly a repeat, its dictionary is given up. */
const ENOUGH_TO_JUDGE = 2000;
const HARDLY_A_REPEAT = 0.8;

/** Makes the pages of one column, or of one leaf of a nested one, whose cells then count as rows. There is a chunk for each row group. */
export class ChunkWriter {
  readonly #physical: number;
  /** 0 for text. */
  readonly #valueBytes: number;
  readonly #settings: PageSettings;
  readonly #values = new ByteBuffer(256);
  readonly #bounds: Bounds;
  readonly #levels: PageLevels;
  #indexes: Int32Array = new Int32Array(0);
  #pageRows = 0;
  #pagePresent = 0;

  #pages: Buffer[] = [];
  #plainBytes = 0;
  #rows = 0;
  #present = 0;
  /** A column that has outgrown one is not given another. */
  #dictionary: Dictionary | undefined;

  constructor(type: ColumnType, { physical = PHYSICAL.bytes }: Element, settings: PageSettings, highest = FLAT) {
    this.#levels = new PageLevels(highest);
    this.#physical = physical;
    this.#valueBytes = VALUE_BYTES[physical] ?? 0;
    this.#settings = settings;
    this.#bounds = new Bounds(type, this.#valueBytes);
    const mayIndex =
      settings.dictionaryEntries > 0 && physical !== PHYSICAL.boolean && physical !== PHYSICAL.fixedBytes;
    this.#dictionary = mayIndex ? new Dictionary() : undefined;
  }

  write(block: ByteBuffer, vector: Vector, rows: number): void {
    const present = this.#dictionary
      ? this.#addIndexes(this.#dictionary, block, vector, rows)
      : this.#addValues(block, vector, rows);
    this.#levels.add(vector, rows, present);
    this.#pageRows += rows;
    this.#pagePresent += present;
    this.#rows += rows;
    this.#present += present;
    const isFull =
      this.#pageRows >= PAGE_ROWS || this.#values.length + ROW_BYTES * this.#pageRows >= this.#settings.pageBytes;
    if (isFull) this.#endPage();
  }

  /** The chunk must then end, since parquetjs takes plain pages that follow a dictionary for indexes. */
  get hasOutgrownDictionary(): boolean {
    return this.#isDictionaryFull();
  }

  /** Gives how many of the rows have a value. */
  #addValues(block: ByteBuffer, vector: Vector, rows: number): number {
    const { values, present, plainTexts } = vector;
    if (this.#valueBytes === 0 && !plainTexts) return putTexts(block.view, vector, rows, this.#values);
    this.#values.append(plainTexts ?? new Uint8Array(values.buffer, values.byteOffset, present * this.#valueBytes));
    return present;
  }

  #addIndexes(dictionary: Dictionary, block: ByteBuffer, vector: Vector, rows: number): number {
    const first = this.#pagePresent;
    this.#indexes = withRoom(this.#indexes, first + rows);
    const present =
      this.#valueBytes === 0
        ? dictionary.addTexts(block.view, vector, rows, this.#indexes, first)
        : dictionary.addWords(vector, this.#valueBytes / 4, this.#indexes, first);
    // While no page refers to it, a dictionary that does not pay can go without a trace.
    if (this.#pages.length === 0 && this.#isDictionaryFull(this.#present + present)) {
      dictionary.expand(this.#indexes.subarray(0, first + present), this.#valueBytes, this.#values);
      this.#dictionary = undefined;
    }
    return present;
  }

  #isDictionaryFull(present = this.#present): boolean {
    if (!this.#dictionary) return false;
    const { size, values } = this.#dictionary;
    const isUnique = size >= ENOUGH_TO_JUDGE && size > HARDLY_A_REPEAT * present;
    return isUnique || size > this.#settings.dictionaryEntries || values.length > DICTIONARY_BYTES;
  }

  #endPage(): void {
    if (this.#pageRows === 0) return;
    const { page } = this.#settings;
    const values = this.#values;
    const isIndexed = this.#dictionary !== undefined && this.#pagePresent > 0;
    page.length = 0;
    this.#levels.moveTo(page);
    if (isIndexed) {
      const width = Math.max(1, 32 - Math.clz32((this.#dictionary?.size ?? 1) - 1));
      page.append(Uint8Array.of(width));
      putPackedRun(this.#indexes, this.#pagePresent, width, page);
    } else if (this.#physical === PHYSICAL.boolean)
      putBits(new Int32Array(values.bytes.buffer, 0, this.#pagePresent), this.#pagePresent, 1, page);
    else page.append(values.filled);
    this.#bounds.add(values);
    const details = [this.#pageRows, isIndexed ? PLAIN_DICTIONARY : PLAIN, RLE, RLE];
    this.#pages.push(...this.#pageOf(DATA_PAGE, details, page.filled));
    values.length = 0;
    this.#pageRows = 0;
    this.#pagePresent = 0;
  }

  #pageOf(type: number, details: number[], body: Buffer): Buffer[] {
    const packed = this.#settings.compress(body);
    const header = pageHeader(type, body.length, packed.length, details);
    this.#plainBytes += header.length + body.length;
    return [header, packed];
  }

  /** Ends the chunk, and gives its bytes and its description, as if it started the file. */
  endChunk(): { chunk: Chunk; bytes: Buffer[] } {
    this.#endPage();
    const dictionary = this.#dictionary?.size ? this.#dictionary : undefined;
    const first = dictionary ? this.#pageOf(DICTIONARY_PAGE, [dictionary.size, PLAIN], dictionary.values.filled) : [];
    if (dictionary) this.#bounds.add(dictionary.values);
    const bytes = [...first, ...this.#pages];
    const chunk: Chunk = {
      start: 0,
      end: sum(bytes, (piece) => piece.length),
      physical: this.#physical,
      encodings: dictionary ? [PLAIN, RLE, PLAIN_DICTIONARY] : [PLAIN, RLE],
      codec: this.#settings.codec,
      values: BigInt(this.#rows),
      plainBytes: this.#plainBytes,
      dataOffset: sum(first, (piece) => piece.length),
      statistics: { ...this.#bounds.statistics(), nulls: BigInt(this.#rows - this.#present) },
    };
    if (this.#isDictionaryFull()) this.#dictionary = undefined;
    this.#dictionary?.clear();
    this.#pages = [];
    this.#plainBytes = 0;
    this.#rows = 0;
    this.#present = 0;
    this.#bounds.clear();
    return { chunk, bytes };
  }
}
