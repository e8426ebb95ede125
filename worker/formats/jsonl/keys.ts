import { withRoom } from '../cells/byte-buffer.ts';
import { UNLISTED } from './spellings.ts';
import { SPELLING, type Tape } from './tape.ts';

export const NO_ROOM = -1;

/** Numbers the keys of like objects. A key that was met before is found by its spelling, without making a string. */
export class Keys {
  readonly names: string[];
  readonly #most: number;
  readonly #places: Map<string, number>;
  /** Each place plus one. */
  #bySpelling: Int32Array = new Int32Array(16);

  constructor(known: readonly string[], most: number) {
    this.names = [...known];
    this.#most = most;
    this.#places = new Map(known.map((name, place) => [name, place]));
  }

  /** The place of a value's key. A new key gets the next one, if there is room. */
  placeOf(tape: Tape, value: number): number {
    const spelling = tape.words[value + SPELLING] ?? UNLISTED;
    const known = this.placeOfSpelling(spelling);
    return known >= 0 ? known : this.#learn(tape.keyOf(value), spelling);
  }

  /** Negative unless `placeOf` has met the spelling. */
  placeOfSpelling(spelling: number): number {
    const places = this.#bySpelling;
    return spelling < places.length ? (places[spelling] ?? 0) - 1 : -1;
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
