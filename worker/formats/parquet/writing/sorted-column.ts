import { ABSENT } from '../../../../jobs/cells/cell-parser.ts';
import { OVERHANG, WORD_BYTES } from '../../../../jobs/cells/words.ts';
import { ByteBuffer, copyBytes, withRoom } from '../../cells/byte-buffer.ts';
import type { Vector } from '../../cells/column-reader.ts';
import { PHYSICAL } from '../schema.ts';
import { VALUE_BYTES } from './chunk-writer.ts';
import type { PlainColumn } from './plain-column.ts';
import { type RowOrder, startsOf } from './row-order.ts';

export class TooLarge extends Error {}

/** A column that takes fewer bytes than this for each row has few distinct values, which stay in the processor's cache. */
const FEW_BYTES = 2;

/**
 * A column with its rows sorted by fragment. The values are read in their old order and written to where they belong,
 * which is several times faster than fetching them in the new one, because the processor need not wait for a write.
 */
export class SortedColumn {
  readonly #moved = new ByteBuffer(1024);
  /** Where the values are. */
  block = this.#moved;
  /** For each row: where its text starts, or its boolean; 0 for another value, and ABSENT for null. */
  #marks: Int32Array = new Int32Array(0);
  /** For each fragment, where its next value is to be taken from. */
  #next: Int32Array = new Int32Array(0);
  #physical: number = PHYSICAL.bytes;

  /** Its values may take `room` bytes. */
  sort(column: PlainColumn, order: RowOrder, room: number): void {
    const rows = order.ids.length;
    this.#physical = column.physical;
    this.#marks = withRoom(this.#marks, rows);
    const size = VALUE_BYTES[column.physical];
    const sizes = size === undefined ? textSizes(column, order) : fixedSizes(size, order);
    if (sizes.reduce((all, each) => all + each, 0) > room) throw new TooLarge();

    const hasFewTexts = size === undefined && column.block.length < FEW_BYTES * rows;
    if (hasFewTexts || column.physical === PHYSICAL.boolean) {
      this.block = column.block;
      this.#moveStarts(column, order);
      return;
    }
    // Copying may write a little past a value's end.
    this.#next = startsOf(sizes, OVERHANG);
    this.block = this.#moved;
    this.block.reserve(this.#next.at(-1) ?? 0);
    if (size === undefined) this.#moveTexts(column, order);
    else this.#moveFixed(column, order, size);
  }

  #moveStarts({ starts }: PlainColumn, { places }: RowOrder): void {
    const marks = this.#marks.fill(ABSENT, 0, places.length);
    for (let row = 0; row < places.length; row++) {
      const start = starts[row] ?? ABSENT;
      if (start !== ABSENT) marks[places[row] ?? 0] = start;
    }
  }

  #moveTexts({ starts, block: { view: from } }: PlainColumn, { ids, places }: RowOrder): void {
    const marks = this.#marks.fill(ABSENT, 0, places.length);
    const ends = this.#next;
    const to = this.block.view;
    for (let row = 0; row < ids.length; row++) {
      const start = starts[row] ?? ABSENT;
      if (start === ABSENT) continue;
      const size = WORD_BYTES + from.getInt32(start, true);
      const id = ids[row] ?? 0;
      const end = ends[id] ?? 0;
      marks[places[row] ?? 0] = end;
      copyBytes(from, start, start + size, to, end);
      ends[id] = end + size;
    }
  }

  #moveFixed({ starts, block: { view: from } }: PlainColumn, { ids, places }: RowOrder, size: number): void {
    const marks = this.#marks.fill(0, 0, places.length);
    const ends = this.#next.slice();
    const to = this.block.view;
    for (let row = 0; row < ids.length; row++) {
      const start = starts[row] ?? ABSENT;
      if (start === ABSENT) {
        marks[places[row] ?? 0] = ABSENT;
        continue;
      }
      const id = ids[row] ?? 0;
      const end = ends[id] ?? 0;
      if (size > 2 * WORD_BYTES) copyBytes(from, start, start + size, to, end);
      else {
        // Both words are copied for a value of one, too, which costs less than a loop.
        const low = from.getInt32(start, true);
        const high = from.getInt32(start + WORD_BYTES, true);
        to.setInt32(end, low, true);
        to.setInt32(end + WORD_BYTES, high, true);
      }
      ends[id] = end + size;
    }
  }

  /** Puts the rows from `first` up to `end` into the vector. They must be the next ones of the fragment. */
  take(id: number, first: number, end: number, vector: Vector): void {
    const marks = this.#marks.subarray(first, end);
    vector.ranges = withRoom(vector.ranges, 2 * marks.length);
    const size = VALUE_BYTES[this.#physical];
    if (size === undefined) {
      takeTexts(marks, this.block.view, vector);
      return;
    }
    takePresence(marks, vector);
    const words = (vector.present * size) / WORD_BYTES;
    vector.values = withRoom(vector.values, words);
    if (this.#physical === PHYSICAL.boolean) {
      takeBooleans(marks, vector);
      return;
    }
    const start = this.#next[id] ?? 0;
    vector.values.set(new Int32Array(this.block.bytes.buffer, start, words));
    this.#next[id] = start + vector.present * size;
  }
}

const fixedSizes = (size: number, { firsts }: RowOrder) =>
  Float64Array.from(firsts.subarray(1), (end, id) => size * (end - (firsts[id] ?? 0)));

function textSizes({ starts, block: { view } }: PlainColumn, { ids, firsts }: RowOrder): Float64Array {
  const sizes = new Float64Array(firsts.length - 1);
  for (let row = 0; row < ids.length; row++) {
    const start = starts[row] ?? ABSENT;
    const id = ids[row] ?? 0;
    if (start !== ABSENT) sizes[id] = (sizes[id] ?? 0) + WORD_BYTES + view.getInt32(start, true);
  }
  return sizes;
}

function takeTexts(starts: Int32Array, view: DataView, { ranges }: Vector): void {
  for (let row = 0; row < starts.length; row++) {
    const start = starts[row] ?? ABSENT;
    const first = start === ABSENT ? ABSENT : start + WORD_BYTES;
    ranges[2 * row] = first;
    ranges[2 * row + 1] = start === ABSENT ? ABSENT : first + view.getInt32(start, true);
  }
}

function takePresence(marks: Int32Array, vector: Vector): void {
  const { ranges } = vector;
  let present = 0;
  for (let row = 0; row < marks.length; row++) {
    const mark = marks[row] ?? ABSENT;
    ranges[2 * row] = mark;
    if (mark !== ABSENT) present++;
  }
  vector.present = present;
}

function takeBooleans(marks: Int32Array, { values }: Vector): void {
  for (let row = 0, filled = 0; row < marks.length; row++)
    if (marks[row] !== ABSENT) values[filled++] = marks[row] ?? 0;
}
