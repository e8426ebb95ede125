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
  /** For each row, ABSENT for null, if there are any. Where the values were not moved, the others have their text's start or their boolean. */
  #marks: Int32Array = new Int32Array(0);
  /** For each fragment, where its next value is to be taken from. */
  #next: Int32Array = new Int32Array(0);
  #hasNulls = false;
  #physical: number = PHYSICAL.bytes;

  /** Its values may take `room` bytes. */
  sort(column: PlainColumn, order: RowOrder, room: number): void {
    const rows = order.ids.length;
    this.#physical = column.physical;
    this.#hasNulls = column.hasNulls;
    this.#marks = withRoom(this.#marks, rows);
    const size = VALUE_BYTES[column.physical];
    const sizes = size === undefined ? textSizes(column, order) : fixedSizes(size, order);
    if (sizes.reduce((all, each) => all + each, 0) > room) throw new TooLarge();

    const hasFewTexts = size === undefined && column.block.length < FEW_BYTES * rows;
    if (hasFewTexts || column.physical === PHYSICAL.boolean) {
      this.block = column.block;
      moveStarts(column, order, this.#marks.fill(ABSENT, 0, rows));
      return;
    }
    if (column.hasNulls) markNulls(column, order, this.#marks.fill(0, 0, rows));
    // Copying may write a little past a value's end.
    this.#next = startsOf(sizes, OVERHANG);
    this.block = this.#moved;
    this.block.reserve(this.#next.at(-1) ?? 0);
    if (size === undefined) moveTexts(column, order, this.block.view, this.#next.slice());
    else moveFixed(column, order, this.block.view, this.#next.slice(), size);
  }

  /** Puts the rows from `first` up to `end` into the vector. They must be the next ones of the fragment. */
  take(id: number, first: number, end: number, vector: Vector): void {
    const marks = this.#marks.subarray(first, end);
    const { bytes, view } = this.block;
    const start = this.#next[id] ?? 0;
    const size = VALUE_BYTES[this.#physical];
    vector.ranges = withRoom(vector.ranges, 2 * marks.length);
    vector.plainTexts = undefined;
    if (this.block !== this.#moved && size === undefined) {
      takeTextsAt(marks, view, vector);
      return;
    }
    vector.ranges.fill(0, 0, 2 * marks.length);
    vector.present = this.#hasNulls ? takeNulls(marks, vector) : marks.length;
    if (this.#physical === PHYSICAL.boolean) vector.values = booleansOf(marks, vector.present);
    else if (size === undefined) {
      this.#next[id] = takeTextsFrom(start, marks.length, view, vector);
      vector.plainTexts = bytes.subarray(start, this.#next[id]);
    } else {
      vector.values = new Int32Array(bytes.buffer, start, (vector.present * size) / WORD_BYTES);
      this.#next[id] = start + vector.present * size;
    }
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

function moveStarts({ starts }: PlainColumn, { places }: RowOrder, marks: Int32Array): void {
  for (let row = 0; row < places.length; row++) {
    const start = starts[row] ?? ABSENT;
    if (start !== ABSENT) marks[places[row] ?? 0] = start;
  }
}

function markNulls({ starts }: PlainColumn, { places }: RowOrder, marks: Int32Array): void {
  for (let row = 0; row < places.length; row++) if (starts[row] === ABSENT) marks[places[row] ?? 0] = ABSENT;
}

/** `ends` has, for each fragment, where its next value goes. */
function moveTexts({ starts, block: { view: from } }: PlainColumn, { ids }: RowOrder, to: DataView, ends: Int32Array) {
  for (let row = 0; row < ids.length; row++) {
    const start = starts[row] ?? ABSENT;
    if (start === ABSENT) continue;
    const size = WORD_BYTES + from.getInt32(start, true);
    const id = ids[row] ?? 0;
    const end = ends[id] ?? 0;
    ends[id] = end + size;
    copyBytes(from, start, start + size, to, end);
  }
}

function moveFixed(column: PlainColumn, { ids }: RowOrder, to: DataView, ends: Int32Array, size: number): void {
  const { starts } = column;
  const from = column.block.view;
  for (let row = 0; row < ids.length; row++) {
    const start = starts[row] ?? ABSENT;
    if (start === ABSENT) continue;
    const id = ids[row] ?? 0;
    const end = ends[id] ?? 0;
    ends[id] = end + size;
    if (size > 2 * WORD_BYTES) copyBytes(from, start, start + size, to, end);
    else {
      // Both words are copied for a value of one, too, which costs less than a loop.
      const low = from.getInt32(start, true);
      const high = from.getInt32(start + WORD_BYTES, true);
      to.setInt32(end, low, true);
      to.setInt32(end + WORD_BYTES, high, true);
    }
  }
}

function takeTextsAt(starts: Int32Array, view: DataView, { ranges }: Vector): void {
  for (let row = 0; row < starts.length; row++) {
    const start = starts[row] ?? ABSENT;
    const first = start === ABSENT ? ABSENT : start + WORD_BYTES;
    ranges[2 * row] = first;
    ranges[2 * row + 1] = start === ABSENT ? ABSENT : first + view.getInt32(start, true);
  }
}

/** Takes texts that follow each other, and gives the place after them. */
function takeTextsFrom(start: number, rows: number, view: DataView, { ranges }: Vector): number {
  let at = start | 0;
  for (let entry = 0; entry < 2 * rows; entry += 2) {
    if (ranges[entry] === ABSENT) continue;
    ranges[entry] = at + WORD_BYTES;
    at += WORD_BYTES + view.getInt32(at, true);
    ranges[entry + 1] = at;
  }
  return at;
}

/** Gives the number of the other rows. */
function takeNulls(marks: Int32Array, { ranges }: Vector): number {
  let present = marks.length;
  for (let row = 0; row < marks.length; row++) {
    // This is ABSENT or 0. Which cannot be foreseen, so it takes no branch.
    const absent = (marks[row] ?? 0) >> 31;
    ranges[2 * row] = absent;
    present += absent;
  }
  return present;
}

function booleansOf(marks: Int32Array, present: number): Int32Array {
  const values = new Int32Array(present);
  for (let row = 0, filled = 0; row < marks.length; row++)
    if (marks[row] !== ABSENT) values[filled++] = marks[row] ?? 0;
  return values;
}
