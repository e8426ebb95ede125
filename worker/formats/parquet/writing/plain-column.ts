import { closeSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { ABSENT } from '../../../../jobs/cells/cell-parser.ts';
import { WORD_BYTES } from '../../../../jobs/cells/words.ts';
import { sum } from '../../../../jobs/collections.ts';
import { ByteBuffer, withRoom } from '../../cells/byte-buffer.ts';
import type { Chunk, Thrift } from '../footer.ts';
import { readRuns, type Stretch } from '../level-runs.ts';
import { BY_DICTIONARY, PLAIN, RLE } from '../page-headers.ts';
import { DamagedPage, pagesOf } from '../page-reading.ts';
import { PHYSICAL } from '../schema.ts';
import { type Unpack, unpackerOf } from '../unpack.ts';
import { VALUE_BYTES } from './chunk-writer.ts';
import { countPresent, findBooleans, findFixed, findIndexed, findTexts, insertNulls } from './value-starts.ts';

/** A chunk of a flat column in a local file. */
export interface StoredChunk {
  path: string;
  chunk: Chunk;
  required: boolean;
}

/** One column of a row group: a chunk, or the plain bytes of the value that all its rows have. */
export type ColumnSource = { rows: number } & (StoredChunk | { constant: Uint8Array | null });

export const plainBytesOf = (source: ColumnSource): number => ('chunk' in source ? source.chunk.plainBytes : 0);

/** One column of some row groups, in memory. Its pages are decompressed, and their values are found but not moved. */
export class PlainColumn {
  readonly block = new ByteBuffer(1024);
  /** For each row, where its value starts in the block. A boolean has its value here. */
  starts: Int32Array = new Int32Array(0);
  hasNulls = false;
  physical: number = PHYSICAL.bytes;
  readonly #packed = new ByteBuffer(1024);
  #room: Int32Array = new Int32Array(0);
  #levels: Int32Array = new Int32Array(0);

  /** Throws `DamagedPage` for any page that it cannot read. */
  async load(sources: ColumnSource[], physical: number): Promise<void> {
    this.physical = physical;
    this.hasNulls = sources.some((source) => 'constant' in source && !source.constant);
    this.block.length = 0;
    this.block.reserve(sum(sources, plainBytesOf));
    const rows = sum(sources, (source) => source.rows);
    this.#room = withRoom(this.#room, rows);
    this.starts = this.#room.subarray(0, rows);
    let first = 0;
    for (const source of sources) {
      const starts = this.starts.subarray(first, first + source.rows);
      if ('chunk' in source) this.#loadChunk(source, await unpackerOf(source.chunk.codec), starts);
      else starts.fill(source.constant ? this.#addConstant(source.constant) : ABSENT);
      first += source.rows;
      // The buffers that a native library gives are freed only between turns of the event loop.
      await setImmediate();
    }
  }

  #addConstant(value: Uint8Array): number {
    const { block } = this;
    const start = block.length;
    if (this.physical === PHYSICAL.bytes) block.append(new Uint8Array(Int32Array.of(value.length).buffer));
    block.append(value);
    return start;
  }

  #loadChunk({ path, chunk, required }: StoredChunk, unpack: Unpack, starts: Int32Array): void {
    const { block } = this;
    const limit = block.length + chunk.plainBytes;
    let entries = new Int32Array(0);
    let left = starts;
    for (const { header, body } of pagesOf(this.#read(path, chunk))) {
      const { field_2: size, field_5: data, field_7: dictionary } = header;
      const start = block.length;
      if (start + size > limit) throw new DamagedPage('is larger than the footer says');
      block.append(unpacked(unpack, body, size));
      if (block.length !== start + size) throw new DamagedPage('does not decompress to its stated size');
      const page = { view: block.view, start, end: block.length };
      const amount = (dictionary ?? data)?.field_1;
      if (!(amount >= 0 && amount <= (dictionary ? size : left.length))) throw new DamagedPage('is of another kind');
      if (dictionary) {
        entries = new Int32Array(amount);
        this.#findPlain(page, entries);
        continue;
      }
      const own = left.subarray(0, amount);
      if (required) this.#findValues(page, data, entries, own);
      else this.#findOptional(page, data, entries, own);
      left = left.subarray(amount);
    }
    if (left.length > 0) throw new DamagedPage('is missing');
  }

  #read(path: string, { start, end }: Chunk): Buffer {
    const packed = this.#packed;
    const descriptor = openSync(path, 'r');
    try {
      packed.length = 0;
      packed.reserve(end - start);
      packed.length = readSync(descriptor, packed.bytes, 0, end - start, start);
      return packed.filled;
    } finally {
      closeSync(descriptor);
    }
  }

  /** The page starts with the size of its levels. They are 1 for a value, and 0 for null. */
  #findOptional(page: Stretch, data: Thrift, entries: Int32Array, starts: Int32Array): void {
    const end = page.start + WORD_BYTES + page.view.getUint32(page.start, true);
    if (data.field_3 !== RLE || end > page.end) throw new DamagedPage('has levels that cannot be read');
    this.#levels = withRoom(this.#levels, starts.length);
    const levels = this.#levels.subarray(0, starts.length);
    const areAlike = readRuns({ ...page, start: page.start + WORD_BYTES, end }, 1, levels);
    const present = areAlike ? (levels[0] ?? 0) * levels.length : countPresent(levels);
    this.hasNulls ||= present < levels.length;
    if (present > 0) this.#findValues({ ...page, start: end }, data, entries, starts.subarray(0, present));
    insertNulls(levels, present, starts);
  }

  #findValues(values: Stretch, { field_2: encoding }: Thrift, entries: Int32Array, starts: Int32Array): void {
    if (encoding === PLAIN) this.#findPlain(values, starts);
    else if (BY_DICTIONARY.includes(encoding)) findIndexed(values, entries, starts);
    else throw new DamagedPage('has another encoding');
  }

  #findPlain(values: Stretch, starts: Int32Array): void {
    const size = VALUE_BYTES[this.physical];
    if (this.physical === PHYSICAL.boolean) findBooleans(values, starts);
    else if (size === undefined) findTexts(values, starts);
    else findFixed(values, size, starts);
  }

  /** Each row's value, for a column of 32-bit integers without nulls. */
  integers(): Int32Array {
    const { view } = this.block;
    const values = this.starts.slice();
    for (let row = 0; row < values.length; row++) values[row] = view.getInt32(values[row] ?? 0, true);
    return values;
  }
}

function unpacked(unpack: Unpack, body: Buffer, size: number): Uint8Array {
  try {
    return unpack(body, size);
  } catch (cause) {
    throw new DamagedPage('does not decompress', { cause });
  }
}
