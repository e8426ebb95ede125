import type { CellRequest } from '../../../jobs/cells/cell-parser.ts';
import type { Profile } from '../../../jobs/cells/profile.ts';
import { isNested, TEXT } from '../../../jobs/types/column-type.ts';
import type { Vector } from '../cells/column-reader.ts';
import { type Shredder, type Shredding, shredderOf, slotsOfRows } from './shredder.ts';
import type { Tape } from './tape.ts';
import { ValueReader } from './value-reader.ts';

/** Turns the values under one key into a column of any type. */
export class JsonColumn {
  /** It has met a value that the sample may not have foreseen, so that its type has to be settled again. */
  isUnforeseen = false;
  readonly #isGuessed: boolean;
  readonly #shredding: Shredding;
  readonly #shredder: Shredder | undefined;
  /** For a value that is not nested, and for a nested one that is wanted as text. */
  readonly #whole: ValueReader | undefined;

  constructor(tape: Tape, request: CellRequest, asText: boolean, known: Profile | undefined) {
    this.#isGuessed = known !== undefined && !request.forced;
    this.#shredding = { tape, request, leaves: [], misfits: [] };
    this.#shredder = isNested(request.type) ? shredderOf(this.#shredding, request.type, known) : undefined;
    if (!this.#shredder) this.#whole = new ValueReader(tape, request, asText, known);
    else if (asText) this.#whole = new ValueReader(tape, { ...request, type: TEXT }, true, known);
  }

  /** Reads the values of `rows` rows, which lie `stride` apart. Gives the rows that do not fit. */
  read(values: Int32Array, stride: number, rows: number, vector: Vector): number[] {
    const shredding = this.#shredding;
    const { leaves } = shredding;
    shredding.misfits = this.#whole?.read(values, stride, rows, vector) ?? [];
    if (this.#shredder) {
      this.#shredder.read(slotsOfRows(values, stride, rows));
      if (!this.#whole) vector.leaves = leaves.map((leaf) => leaf.vector);
    }
    const hasNewKind = this.#whole?.isUnforeseen || leaves.some(({ reader }) => reader.isUnforeseen);
    this.isUnforeseen = hasNewKind || (this.#isGuessed && shredding.misfits.length > 0);
    return shredding.misfits;
  }
}
