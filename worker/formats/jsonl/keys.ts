import { withRoom } from '../cells/byte-buffer.ts';
import { UNLISTED } from './spellings.ts';
import { KIND_BITS, MISSING, NEXT, TAG, type Tape } from './tape.ts';

export const NO_ROOM = -1;

/** Numbers the keys of like objects. A key that was met before is found by its spelling, without making a string. */
export class Keys {
  readonly names: string[];
  readonly #known: number;
  readonly #most: number;
  readonly #places: Map<string, number>;
  /** Each place plus one. */
  #bySpelling: Int32Array = new Int32Array(16);

  constructor(known: readonly string[], most: number) {
    this.names = [...known];
    this.#known = known.length;
    this.#most = most;
    this.#places = new Map(known.map((name, place) => [name, place]));
  }

  /** The place of a value's key. A new key gets the next one, if there is room. */
  placeOf(tape: Tape, value: number): number {
    const spelling = tape.spellingOf(value);
    const known = spelling < this.#bySpelling.length ? (this.#bySpelling[spelling] ?? 0) : 0;
    return known > 0 ? known - 1 : this.#learn(tape.keyOf(value), spelling);
  }

  /**
   * Puts an object's values from `from` up to `end` into `cells`, each at `first` plus its key's place. It stops at a key
   * that it was not told of, has not yet met in this spelling, or finds filled, and gives that value or else `end`.
   */
  placeKnown(tape: Tape, from: number, end: number, cells: Int32Array, first: number): number {
    const { words } = tape;
    const places = this.#bySpelling;
    const known = this.#known | 0;
    let value = from | 0;
    for (; value < end; value = words[value | NEXT] ?? end) {
      const spelling = (words[value | TAG] ?? 0) >> KIND_BITS;
      const place = spelling < places.length ? (places[spelling] ?? 0) : 0;
      const cell = (first + place - 1) | 0;
      if (place === 0 || place > known || cells[cell] !== MISSING) break;
      cells[cell] = value;
    }
    return value;
  }

  #learn(name: string, spelling: number): number {
    const place = this.#places.get(name) ?? this.names.length;
    if (place >= this.#most) return NO_ROOM;
    this.names[place] = name;
    this.#places.set(name, place);
    if (spelling === UNLISTED) return place;
    this.#bySpelling = withRoom(this.#bySpelling, spelling + 1);
    this.#bySpelling[spelling] = place + 1;
    return place;
  }
}
