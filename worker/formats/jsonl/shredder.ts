import type { CellRequest } from '../../../jobs/cells/cell-parser.ts';
import { emptyProfile, type Profile } from '../../../jobs/cells/profile.ts';
import { must } from '../../../jobs/errors.ts';
import type { ColumnType } from '../../../jobs/types/column-type.ts';
import { withRoom } from '../cells/byte-buffer.ts';
import { Levels, Vector } from '../cells/column-reader.ts';
import { Keys, NO_ROOM } from './keys.ts';
import { LIST, NULL, OBJECT } from './syntax.ts';
import { MISSING, type Tape } from './tape.ts';
import { ValueReader } from './value-reader.ts';

// Parquet stores a nested column as its leaves, and with each value two levels: how many of the things above it are
// there (definition), and the depth of the list that it adds an item to, or 0 for a new row (repetition).

/** What the parts of one column share. */
export interface Shredding {
  tape: Tape;
  request: CellRequest;
  leaves: Leaf[];
  /** The rows that do not fit. */
  misfits: number[];
}

/** A block's places for a value at one depth. Each has its value or MISSING, `stride` apart; its row; and its levels. */
export interface Slots {
  values: Int32Array;
  stride: number;
  rows: Int32Array;
  levels: Levels;
}

export interface Shredder {
  read(slots: Slots): void;
}

/** `lists` is the number of lists above it. */
export function shredderOf(shredding: Shredding, type: ColumnType, known: Profile | undefined, lists = 0): Shredder {
  if (type.kind === 'list') {
    const item = shredderOf(shredding, type.item, known && (known.item ?? emptyProfile()), lists + 1);
    return new ListShredder(shredding, item, lists + 1);
  }
  if (type.kind !== 'struct') return new Leaf(shredding, type, known);
  const profiles = new Map(known?.fields?.map((profile) => [profile.key, profile]));
  const fields = type.fields.map(({ name, type }) =>
    shredderOf(shredding, type, known && (profiles.get(name) ?? emptyProfile()), lists),
  );
  const names = type.fields.map(({ name }) => name);
  return new StructShredder(shredding, names, fields);
}

/** The slots of a column itself: one for each row, with nothing above it. */
export function slotsOfRows(values: Int32Array, stride: number, count: number): Slots {
  const rows = new Int32Array(count);
  for (let row = 0; row < count; row++) rows[row] = row;
  const levels = new Levels();
  levels.count = count;
  levels.definitions = new Int32Array(count);
  levels.repetitions = levels.definitions;
  return { values, stride, rows, levels };
}

function isOfKind(shredding: Shredding, value: number, wanted: number, row: number): boolean {
  const kind = shredding.tape.kindOf(value);
  if (kind === wanted || kind === NULL) return kind === wanted;
  if (!shredding.request.reading.nulls?.includes(shredding.tape.cellOf(value))) shredding.misfits.push(row);
  return false;
}

class StructShredder implements Shredder {
  readonly #shredding: Shredding;
  readonly #keys: Keys;
  readonly #fields: Shredder[];
  readonly #levels = new Levels();
  /** For each slot, the value of each field. */
  #values: Int32Array = new Int32Array(0);

  constructor(shredding: Shredding, names: string[], fields: Shredder[]) {
    this.#shredding = shredding;
    this.#keys = new Keys(names, names.length);
    this.#fields = fields;
  }

  read({ values, stride, rows, levels: above }: Slots): void {
    const { count } = above;
    const width = this.#fields.length;
    const levels = this.#levels;
    levels.count = count;
    levels.definitions = withRoom(levels.definitions, count);
    levels.repetitions = above.repetitions;
    this.#values = withRoom(this.#values, count * width).fill(MISSING, 0, count * width);
    for (let slot = 0; slot < count; slot++) {
      const value = values[slot * stride] ?? MISSING;
      const row = rows[slot] ?? 0;
      const isThere = isOfKind(this.#shredding, value, OBJECT, row);
      levels.definitions[slot] = (above.definitions[slot] ?? 0) + (isThere ? 1 : 0);
      if (isThere && !this.#findValues(value, slot * width)) this.#shredding.misfits.push(row);
    }
    for (const [place, field] of this.#fields.entries())
      field.read({ values: this.#values.subarray(place), stride: width, rows, levels });
  }

  /** False if a value has no field to go to. */
  #findValues(object: number, first: number): boolean {
    const { tape } = this.#shredding;
    const values = this.#values;
    const end = tape.after(object);
    for (let value = tape.firstIn(object); value < end; value = tape.after(value)) {
      value = this.#keys.placeKnown(tape, value, end, values, first);
      if (value === end) break;
      const place = this.#keys.placeOf(tape, value);
      if (place === NO_ROOM) return false;
      const earlier = values[first + place] ?? MISSING;
      if (earlier !== MISSING && !tape.areSame(earlier, value)) return false;
      values[first + place] = value;
    }
    return true;
  }
}

class ListShredder implements Shredder {
  readonly #shredding: Shredding;
  readonly #item: Shredder;
  readonly #depth: number;
  readonly #items: Slots = { values: new Int32Array(0), stride: 1, rows: new Int32Array(0), levels: new Levels() };

  constructor(shredding: Shredding, item: Shredder, depth: number) {
    this.#shredding = shredding;
    this.#item = item;
    this.#depth = depth;
  }

  read({ values, stride, rows, levels }: Slots): void {
    const { tape } = this.#shredding;
    this.#items.levels.count = 0;
    for (let slot = 0; slot < levels.count; slot++) {
      const list = values[slot * stride] ?? MISSING;
      const row = rows[slot] ?? 0;
      const definition = levels.definitions[slot] ?? 0;
      const repetition = levels.repetitions[slot] ?? 0;
      if (!isOfKind(this.#shredding, list, LIST, row)) {
        this.#add(MISSING, row, definition, repetition);
        continue;
      }
      const first = tape.firstIn(list);
      const end = tape.after(list);
      if (first === end) this.#add(MISSING, row, definition + 1, repetition);
      for (let item = first; item < end; item = tape.after(item))
        this.#add(item, row, definition + 2, item === first ? repetition : this.#depth);
    }
    this.#item.read(this.#items);
  }

  #add(value: number, row: number, definition: number, repetition: number): void {
    const items = this.#items;
    const { levels } = items;
    const at = levels.count++;
    if (at === items.values.length) {
      items.values = withRoom(items.values, at + 1);
      items.rows = withRoom(items.rows, at + 1);
      levels.definitions = withRoom(levels.definitions, at + 1);
      levels.repetitions = withRoom(levels.repetitions, at + 1);
    }
    items.values[at] = value;
    items.rows[at] = row;
    levels.definitions[at] = definition;
    levels.repetitions[at] = repetition;
  }
}

class Leaf implements Shredder {
  readonly vector = new Vector();
  readonly reader: ValueReader;
  readonly #shredding: Shredding;

  constructor(shredding: Shredding, type: ColumnType, known: Profile | undefined) {
    this.#shredding = shredding;
    this.reader = new ValueReader(shredding.tape, { reading: shredding.request.reading, type }, false, known);
    shredding.leaves.push(this);
  }

  read({ values, stride, rows, levels }: Slots): void {
    this.vector.levels = levels;
    for (const slot of this.reader.read(values, stride, levels.count, this.vector))
      this.#shredding.misfits.push(must(rows[slot]));
  }
}
