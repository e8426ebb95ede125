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
  /** The present row, and those that do not fit. */
  row: number;
  misfits: number[];
}

export interface Shredder {
  add(value: number, definition: number, repetition: number): void;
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

function isOfKind(shredding: Shredding, value: number, wanted: number): boolean {
  const kind = shredding.tape.kindOf(value);
  if (kind === wanted || kind === NULL) return kind === wanted;
  if (!shredding.request.reading.nulls?.includes(shredding.tape.cellOf(value))) shredding.misfits.push(shredding.row);
  return false;
}

class StructShredder implements Shredder {
  readonly #shredding: Shredding;
  readonly #keys: Keys;
  readonly #fields: Shredder[];
  readonly #values: number[];

  constructor(shredding: Shredding, names: string[], fields: Shredder[]) {
    this.#shredding = shredding;
    this.#keys = new Keys(names, names.length);
    this.#fields = fields;
    this.#values = names.map(() => MISSING);
  }

  add(value: number, definition: number, repetition: number): void {
    const values = this.#values;
    const isThere = isOfKind(this.#shredding, value, OBJECT);
    if (isThere && !this.#findValues(value)) this.#shredding.misfits.push(this.#shredding.row);
    for (let place = 0; place < values.length; place++) {
      this.#fields[place]?.add(values[place] ?? MISSING, isThere ? definition + 1 : definition, repetition);
      values[place] = MISSING;
    }
  }

  /** False if a value has no field to go to. */
  #findValues(object: number): boolean {
    const { tape } = this.#shredding;
    for (let value = tape.firstIn(object), end = tape.after(object); value < end; value = tape.after(value)) {
      const place = this.#keys.placeOf(tape, value);
      if (place === NO_ROOM) return false;
      const earlier = this.#values[place] ?? MISSING;
      if (earlier !== MISSING && !tape.areSame(earlier, value)) return false;
      this.#values[place] = value;
    }
    return true;
  }
}

class ListShredder implements Shredder {
  readonly #shredding: Shredding;
  readonly #item: Shredder;
  readonly #depth: number;

  constructor(shredding: Shredding, item: Shredder, depth: number) {
    this.#shredding = shredding;
    this.#item = item;
    this.#depth = depth;
  }

  add(value: number, definition: number, repetition: number): void {
    const { tape } = this.#shredding;
    if (!isOfKind(this.#shredding, value, LIST)) {
      this.#item.add(MISSING, definition, repetition);
      return;
    }
    const first = tape.firstIn(value);
    const end = tape.after(value);
    if (first === end) this.#item.add(MISSING, definition + 1, repetition);
    for (let item = first; item < end; item = tape.after(item))
      this.#item.add(item, definition + 2, item === first ? repetition : this.#depth);
  }
}

class Leaf implements Shredder {
  readonly vector = new Vector();
  readonly reader: ValueReader;
  readonly #shredding: Shredding;
  readonly #levels = new Levels();
  #values: Int32Array = new Int32Array(0);
  #rows: Int32Array = new Int32Array(0);
  #count = 0;

  constructor(shredding: Shredding, type: ColumnType, known: Profile | undefined) {
    this.#shredding = shredding;
    this.reader = new ValueReader(shredding.tape, { reading: shredding.request.reading, type }, false, known);
    this.vector.levels = this.#levels;
    shredding.leaves.push(this);
  }

  add(value: number, definition: number, repetition: number): void {
    const at = this.#count++;
    const levels = this.#levels;
    if (at === this.#values.length) {
      this.#values = withRoom(this.#values, at + 1);
      this.#rows = withRoom(this.#rows, at + 1);
      levels.definitions = withRoom(levels.definitions, at + 1);
      levels.repetitions = withRoom(levels.repetitions, at + 1);
    }
    this.#values[at] = value;
    this.#rows[at] = this.#shredding.row;
    levels.definitions[at] = definition;
    levels.repetitions[at] = repetition;
  }

  /** Fills its vector with the values that were added since the last time. */
  parse(): void {
    for (const at of this.reader.read(this.#values, 1, this.#count, this.vector))
      this.#shredding.misfits.push(must(this.#rows[at]));
    this.#levels.count = this.#count;
    this.#count = 0;
  }
}
