import { ABSENT } from '../../../../jobs/cells/cell-parser.ts';
import { type ByteBuffer, withRoom } from '../../cells/byte-buffer.ts';
import type { Vector } from '../../cells/column-reader.ts';
import type { HighestLevels } from './elements.ts';
import { putLevels } from './plain-values.ts';

/** The levels of one page. For a column that is not nested, that is 1 for a value and 0 for a null. */
export class PageLevels {
  readonly #highest: HighestLevels;
  #definitions: Int32Array = new Int32Array(0);
  #repetitions: Int32Array = new Int32Array(0);
  #count = 0;
  #present = 0;

  constructor(highest: HighestLevels) {
    this.#highest = highest;
  }

  /** `present` of the cells have a value. */
  add(vector: Vector, count: number, present: number): void {
    const { levels } = vector;
    const first = this.#count;
    this.#count += count;
    if (this.#present + present < this.#count) this.#addDefinitions(vector, first, present);
    if (this.#highest.repetition > 0) {
      this.#repetitions = withRoom(this.#repetitions, this.#count).fill(0, first, this.#count);
      if (levels) this.#repetitions.set(levels.repetitions.subarray(0, count), first);
    }
    this.#present += present;
  }

  /** They are kept only once the page has a null. */
  #addDefinitions({ ranges, levels }: Vector, first: number, present: number): void {
    const count = this.#count - first;
    this.#definitions = withRoom(this.#definitions, this.#count);
    const definitions = this.#definitions;
    definitions.fill(this.#highest.definition, this.#present === first ? 0 : first, this.#count);
    if (present === 0 && !levels) definitions.fill(0, first, this.#count);
    else if (present < count)
      for (let at = 0; at < count; at++)
        if (ranges[2 * at] === ABSENT) definitions[first + at] = levels?.definitions[at] ?? 0;
  }

  /** Writes them at the start of a page, and forgets them. */
  moveTo(page: ByteBuffer): void {
    const { definition, repetition } = this.#highest;
    if (repetition > 0) putLevels(this.#repetitions, this.#count, repetition, undefined, page);
    putLevels(this.#definitions, this.#count, definition, this.#onlyDefinition(), page);
    this.#count = 0;
    this.#present = 0;
  }

  #onlyDefinition(): number | undefined {
    const { definition } = this.#highest;
    if (this.#present === this.#count) return definition;
    return this.#present === 0 && definition === 1 ? 0 : undefined;
  }
}
