import { closeSync, openSync, readSync } from 'node:fs';
import { sum } from '../../../../jobs/collections.ts';
import { UnionyardError } from '../../../../jobs/errors.ts';
import { ByteBuffer, withRoom } from '../../cells/byte-buffer.ts';
import { ABSENT } from '../../cells/column-reader.ts';
import type { Chunk, Element } from '../footer.ts';
import { PLAIN } from '../page-headers.ts';
import { pagesOf } from '../page-reading.ts';
import { PHYSICAL, REQUIRED } from '../schema.ts';
import { VALUE_BYTES } from './chunk-writer.ts';

/** A chunk of a flat column, with neither compression nor a dictionary. */
export interface PlainChunk {
  path: string;
  element: Element;
  chunk: Chunk;
}

export const WORD_BYTES = 4;

/** One column of some row groups, in memory. */
export class PlainColumn {
  readonly block = new ByteBuffer(1024);
  /** For each row, where its value starts in the block. A boolean has its value here. */
  starts: Int32Array = new Int32Array(0);
  physical: number = PHYSICAL.bytes;
  #room: Int32Array = new Int32Array(0);

  load(chunks: PlainChunk[]): void {
    const { block } = this;
    block.length = 0;
    block.reserve(sum(chunks, ({ chunk }) => chunk.end - chunk.start));
    const rows = sum(chunks, ({ chunk }) => Number(chunk.values));
    this.#room = withRoom(this.#room, rows);
    this.starts = this.#room.subarray(0, rows);
    let row = 0;
    for (const { path, element, chunk } of chunks) {
      this.physical = chunk.physical;
      for (const { header, body } of pagesOf(this.#read(path, chunk))) {
        if (header.field_5?.field_2 !== PLAIN)
          throw new UnionyardError('internal', `${path} has a page that is not plain.`);
        const end = row + header.field_5.field_1;
        const values =
          element.repetition === REQUIRED
            ? this.#fill(body.byteOffset, row, end)
            : this.#readLevels(body.byteOffset, row, end);
        this.#findValues(values, row, end);
        row = end;
      }
    }
  }

  #read(path: string, { start, end }: Chunk): Buffer {
    const bytes = Buffer.from(this.block.bytes.buffer, this.block.length, end - start);
    const descriptor = openSync(path, 'r');
    try {
      if (readSync(descriptor, bytes, 0, bytes.length, start) < bytes.length)
        throw new UnionyardError('internal', `${path} is cut off.`);
    } finally {
      closeSync(descriptor);
    }
    this.block.length += bytes.length;
    return bytes;
  }

  #fill(page: number, first: number, end: number): number {
    this.starts.fill(0, first, end);
    return page;
  }

  /** Marks the rows that are null, and gives the place of the page's values. Levels are runs, repeated or packed. */
  #readLevels(page: number, first: number, end: number): number {
    const { bytes, view } = this.block;
    const { starts } = this;
    let at = page + WORD_BYTES;
    for (let row = first; row < end; ) {
      let header = 0;
      for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
        byte = bytes[at++] ?? 0;
        header |= (byte & 0x7f) << shift;
      }
      const length = header >>> 1;
      const isPacked = (header & 1) === 1;
      const rows = Math.min(end - row, isPacked ? 8 * length : length);
      if (!isPacked) starts.fill(bytes[at] ? 0 : ABSENT, row, row + rows);
      else for (let bit = 0; bit < rows; bit++) starts[row + bit] = bitAt(bytes, at, bit) ? 0 : ABSENT;
      at += isPacked ? length : 1;
      row += rows;
    }
    return page + WORD_BYTES + view.getInt32(page, true);
  }

  #findValues(values: number, first: number, end: number): void {
    const { bytes, view } = this.block;
    const { starts } = this;
    if (this.physical === PHYSICAL.boolean) {
      for (let row = first, bit = 0; row < end; row++)
        if (starts[row] !== ABSENT) starts[row] = bitAt(bytes, values, bit++);
      return;
    }
    const size = VALUE_BYTES[this.physical];
    for (let row = first, at = values; row < end; row++) {
      if (starts[row] === ABSENT) continue;
      starts[row] = at;
      at += size ?? WORD_BYTES + view.getInt32(at, true);
    }
  }

  /** Each row's value, for a column of 32-bit integers without nulls. */
  integers(): Int32Array {
    const { view } = this.block;
    const values = this.starts.slice();
    for (let row = 0; row < values.length; row++) values[row] = view.getInt32(values[row] ?? 0, true);
    return values;
  }
}

const bitAt = (bytes: Uint8Array, start: number, bit: number) => ((bytes[start + (bit >> 3)] ?? 0) >> (bit & 7)) & 1;
