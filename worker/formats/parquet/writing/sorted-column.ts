import { ByteBuffer, copyBytes, OVERHANG, withRoom } from '../../cells/byte-buffer.ts';
import { ABSENT, type Vector } from '../../cells/column-reader.ts';
import { PHYSICAL } from '../schema.ts';
import { VALUE_BYTES } from './chunk-writer.ts';
import { type PlainColumn, WORD_BYTES } from './plain-column.ts';

/** Where rows go when they are sorted by their fragment, which keeps their order within each. */
export interface RowOrder {
  /** For each row. */
  ids: Int32Array;
  places: Int32Array;
  /** For each fragment, the place of its first row; and then the number of all rows. */
  firsts: Int32Array;
}

export function orderOf(ids: Int32Array): RowOrder {
  let greatest = 0;
  for (let row = 0; row < ids.length; row++) greatest = Math.max(greatest, ids[row] ?? 0);
  const counts = new Int32Array(greatest + 1);
  const places = new Int32Array(ids.length);
  for (let row = 0; row < ids.length; row++) {
    const id = ids[row] ?? 0;
    const before = counts[id] ?? 0;
    places[row] = before;
    counts[id] = before + 1;
  }
  const firsts = startsOf(counts, 0);
  for (let row = 0; row < ids.length; row++) places[row] = (places[row] ?? 0) + (firsts[ids[row] ?? 0] ?? 0);
  return { ids, places, firsts };
}

/** Where stretches of these sizes start, with a gap after each; and then where the last gap ends. */
function startsOf(sizes: Int32Array, gap: number): Int32Array {
  const starts = new Int32Array(sizes.length + 1);
  for (let at = 0; at < sizes.length; at++) starts[at + 1] = (starts[at] ?? 0) + (sizes[at] ?? 0) + gap;
  return starts;
}

/**
 * A column with its rows sorted by fragment. The values are read in their old order and written to where they belong,
 * which is several times faster than fetching them in the new one, because the processor need not wait for a write.
 */
export class SortedColumn {
  readonly block = new ByteBuffer(1024);
  /** For each row: the length of its text, or its boolean; 0 for another value, and ABSENT for null. */
  #marks: Int32Array = new Int32Array(0);
  /** For each fragment, where its next value is to be taken from. */
  #next: Int32Array = new Int32Array(0);
  #physical: number = PHYSICAL.bytes;

  sort(column: PlainColumn, order: RowOrder): void {
    this.#physical = column.physical;
    this.#marks = withRoom(this.#marks, order.ids.length);
    const size = VALUE_BYTES[column.physical];
    const sizes = size === undefined ? textSizes(column, order) : fixedSizes(size, order);
    // Copying may write a little past a value's end.
    this.#next = startsOf(sizes, OVERHANG);
    this.block.reserve(this.#next.at(-1) ?? 0);
    if (column.physical === PHYSICAL.boolean) this.#moveBooleans(column, order);
    else if (size === undefined) this.#moveTexts(column, order);
    else this.#moveFixed(column, order, size);
  }

  #moveBooleans({ starts }: PlainColumn, { places }: RowOrder): void {
    const marks = this.#marks;
    for (let row = 0; row < places.length; row++) marks[places[row] ?? 0] = starts[row] ?? ABSENT;
  }

  #moveTexts({ starts, block: { view: from } }: PlainColumn, { ids, places }: RowOrder): void {
    const [marks, ends, to] = [this.#marks, this.#next.slice(), this.block.view];
    for (let row = 0; row < ids.length; row++) {
      const start = starts[row] ?? ABSENT;
      const length = start === ABSENT ? ABSENT : from.getInt32(start, true);
      marks[places[row] ?? 0] = length;
      if (length <= 0) continue;
      const id = ids[row] ?? 0;
      const end = ends[id] ?? 0;
      copyBytes(from, start + WORD_BYTES, start + WORD_BYTES + length, to, end);
      ends[id] = end + length;
    }
  }

  #moveFixed({ starts, block: { view: from } }: PlainColumn, { ids, places }: RowOrder, size: number): void {
    const [marks, ends, to] = [this.#marks, this.#next.slice(), this.block.view];
    marks.fill(0, 0, ids.length);
    for (let row = 0; row < ids.length; row++) {
      const start = starts[row] ?? ABSENT;
      if (start === ABSENT) {
        marks[places[row] ?? 0] = ABSENT;
        continue;
      }
      const id = ids[row] ?? 0;
      const end = ends[id] ?? 0;
      for (let done = 0; done < size; done += WORD_BYTES)
        to.setInt32(end + done, from.getInt32(start + done, true), true);
      ends[id] = end + size;
    }
  }

  /** Puts the rows from `first` up to `end` into the vector. They must be the next ones of the fragment. */
  take(id: number, first: number, end: number, vector: Vector): void {
    const marks = this.#marks.subarray(first, end);
    const start = this.#next[id] ?? 0;
    vector.ranges = withRoom(vector.ranges, 2 * marks.length);
    const size = VALUE_BYTES[this.#physical];
    if (size === undefined) {
      this.#next[id] = takeTexts(marks, start, vector);
      return;
    }
    takePresence(marks, vector);
    const words = (vector.present * size) / WORD_BYTES;
    vector.values = withRoom(vector.values, words);
    if (this.#physical === PHYSICAL.boolean) takeBooleans(marks, vector);
    else vector.values.set(new Int32Array(this.block.bytes.buffer, start, words));
    this.#next[id] = start + vector.present * size;
  }
}

const fixedSizes = (size: number, { firsts }: RowOrder) =>
  firsts.slice(1).map((end, id) => size * (end - (firsts[id] ?? 0)));

function textSizes({ starts, block: { view } }: PlainColumn, { ids, firsts }: RowOrder): Int32Array {
  const sizes = new Int32Array(firsts.length - 1);
  for (let row = 0; row < ids.length; row++) {
    const start = starts[row] ?? ABSENT;
    const id = ids[row] ?? 0;
    if (start !== ABSENT) sizes[id] = (sizes[id] ?? 0) + view.getInt32(start, true);
  }
  return sizes;
}

/** Gives where the next text starts. */
function takeTexts(lengths: Int32Array, first: number, { ranges }: Vector): number {
  let at = first;
  for (let row = 0; row < lengths.length; row++) {
    const length = lengths[row] ?? ABSENT;
    ranges[2 * row] = length === ABSENT ? ABSENT : at;
    at += Math.max(0, length);
    ranges[2 * row + 1] = at;
  }
  return at;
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
