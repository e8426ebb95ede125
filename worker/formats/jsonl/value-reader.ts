import { bytesOfText, equals } from '../../../jobs/cells/cell-bytes.ts';
import type { CellRequest } from '../../../jobs/cells/cell-parser.ts';
import { ABSENT } from '../../../jobs/cells/cell-parser.ts';
import type { Profile } from '../../../jobs/cells/profile.ts';
import { isTemporal, isTextual } from '../../../jobs/types/column-type.ts';
import { withRoom } from '../cells/byte-buffer.ts';
import { ColumnReader, type Vector } from '../cells/column-reader.ts';
import { refuseOtherThanIso } from './iso-strings.ts';
import { BOOLEAN, LIST, NULL, NUMBER, OBJECT, STRING } from './syntax.ts';
import { END, KIND_MASK, MISSING, START, TAG, type Tape } from './tape.ts';

const SCALARS = STRING | NUMBER | BOOLEAN;
const NESTED = OBJECT | LIST;

/** The kinds of values that may become a type. A string is never a number or a boolean, unless the job says so. */
function kindsFor({ type, forced }: CellRequest): number {
  if (isTextual(type)) return SCALARS | NESTED;
  if (forced) return SCALARS;
  return isTemporal(type) || type.kind === 'time' || type.kind === 'uuid' ? STRING : NUMBER | BOOLEAN;
}

/** Makes cells of values, and has them parsed as a type that is not nested. */
export class ValueReader {
  /** It has met a kind of value that its sample lacks. */
  isUnforeseen = false;
  readonly #tape: Tape;
  readonly #cells: ColumnReader;
  readonly #kinds: number;
  readonly #foreseen: number;
  readonly #asJson: number;
  readonly #asTheyStand: number;
  readonly #wantsIso: boolean;
  readonly #nulls: Uint8Array[];

  /** `known` is what the sample showed, where the type is a guess. */
  constructor(tape: Tape, request: CellRequest, asText: boolean, known: Profile | undefined) {
    this.#tape = tape;
    this.#cells = new ColumnReader({ ...request, guessed: known !== undefined }, asText);
    this.#kinds = kindsFor(request);
    this.#foreseen = known && !request.forced ? (known.kinds ?? 0) : SCALARS | NESTED;
    this.#asJson = request.type.kind === 'json' ? SCALARS | NESTED : NESTED;
    this.#wantsIso = isTemporal(request.type) && !request.forced;
    this.#nulls = request.reading.nulls?.map(bytesOfText) ?? [];
    this.#asTheyStand = this.#nulls.length > 0 ? 0 : this.#kinds & ~this.#asJson;
  }

  /** Reads `count` values that lie `stride` apart. Gives those that do not fit, which are left null. */
  read(values: Int32Array, stride: number, count: number, vector: Vector): number[] {
    const misfits: number[] = [];
    vector.ranges = withRoom(vector.ranges, 2 * count);
    for (let at = 0; at < count; at++) {
      at = this.#placeUsual(values, stride, at, count, vector.ranges);
      if (at < count && !this.#placeAny(values[at * stride] ?? MISSING, vector.ranges, 2 * at)) misfits.push(at);
    }
    if (this.#wantsIso) refuseOtherThanIso(this.#tape.block.bytes, vector.ranges, count, misfits);
    return misfits.concat(this.#cells.read(this.#tape.block, vector, count));
  }

  /** Most values are null, or are cells as they stand and of a foreseen kind. Gives the first that is not. */
  #placeUsual(values: Int32Array, stride: number, first: number, count: number, ranges: Int32Array): number {
    const { words } = this.#tape;
    const unusual = ~(this.#asTheyStand & this.#foreseen);
    let at = first | 0;
    for (; at < count; at++) {
      const value = values[Math.imul(at, stride)] ?? MISSING;
      const kind = value === MISSING ? NULL : (words[value | TAG] ?? 0) & KIND_MASK;
      const entry = at << 1;
      if ((kind & unusual) !== 0) break;
      if (kind === NULL) {
        ranges[entry] = ABSENT;
        continue;
      }
      const quote = kind === STRING ? 1 : 0;
      const start = words[value | START] ?? 0;
      const end = words[value | END] ?? 0;
      ranges[entry] = start + quote;
      ranges[entry | 1] = end - quote;
    }
    return at;
  }

  /** False for a value that does not fit. */
  #placeAny(value: number, ranges: Int32Array, at: number): boolean {
    const kind = this.#tape.kindOf(value);
    const isNull = !this.#place(value, kind, ranges, at);
    this.isUnforeseen ||= !isNull && (kind & ~this.#foreseen) !== 0;
    const fits = isNull || (kind & this.#kinds) !== 0;
    if (isNull || !fits) ranges[at] = ABSENT;
    return fits;
  }

  /** Puts the range of a value's cell. False for one that the source names as null. */
  #place(value: number, kind: number, ranges: Int32Array, at: number): boolean {
    const tape = this.#tape;
    if (kind === STRING) tape.placeString(value, ranges, at);
    else {
      ranges[at] = tape.startOf(value);
      ranges[at + 1] = tape.endOf(value);
    }
    if (this.#nulls.length > 0 && kind & SCALARS && this.#isNull(ranges[at] ?? 0, ranges[at + 1] ?? 0)) return false;
    if (kind & this.#asJson) tape.placeJson(value, ranges, at);
    return true;
  }

  #isNull(start: number, end: number): boolean {
    return this.#nulls.some((word) => equals(this.#tape.block.bytes, start, end, word));
  }
}
